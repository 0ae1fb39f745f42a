//! The keywords of a call that are not the kernel's.

use std::num::NonZero;

use pyo3::prelude::*;
use vfjit::{Call, Checks, DEFAULT_MAX_STEPS, Error};

use crate::errors::argument_error;

pub trait Options {
    /// Takes a keyword, and says whether it is an option.
    fn take(&mut self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<bool>;
}

/// An option's value, or an error that names the option.
pub fn parsed<'py, T: FromPyObjectOwned<'py>>(name: &str, value: &Bound<'py, PyAny>) -> PyResult<T> {
    value.extract().map_err(|_| argument_error(value.py(), format!("the option `{name}` cannot be {value:?}")))
}

pub struct RunOptions {
    pub blocks: u32,
    pub threads: Option<NonZero<usize>>,
    pub max_steps: u64,
    pub checks: Checks,
}

impl Default for RunOptions {
    fn default() -> RunOptions {
        RunOptions { blocks: 1, threads: None, max_steps: DEFAULT_MAX_STEPS, checks: Checks::default() }
    }
}

impl Options for RunOptions {
    fn take(&mut self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<bool> {
        match name {
            "blocks" | "max_steps" | "sanitize" | "cross_check" if value.is_none() => {}
            "blocks" => self.blocks = parsed(name, value)?,
            "threads" => self.threads = parsed(name, value)?,
            "max_steps" => self.max_steps = parsed(name, value)?,
            "sanitize" => self.checks.sanitize = value.is_truthy()?,
            "cross_check" => self.checks.cross_check = value.is_truthy()?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

impl RunOptions {
    pub fn threads(&self) -> NonZero<usize> {
        self.threads.unwrap_or_else(vfjit::cores)
    }

    pub fn apply(&self, call: &mut Call) -> Result<(), Error> {
        call.set_max_steps(self.max_steps);
        call.set_threads(self.threads());
        call.set_blocks(self.blocks)
    }

    pub fn run(&self, call: &mut Call) -> Result<(), Error> {
        self.apply(call).and_then(|()| call.run_with(self.checks))
    }
}
