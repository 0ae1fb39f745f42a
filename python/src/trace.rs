//! `Kernel.trace`.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use vfjit::cli::{origin_object, step_object};
use vfjit::trace::{Event, Filter, Span, Summary, Window, trace};
use vfjit::{Call, Error};

use crate::arguments::Given;
use crate::errors::{argument_error, call_error, tell};
use crate::interrupt::detached;
use crate::kernel::{Kernel, write_back};
use crate::options::{Options, RunOptions, parsed};

#[derive(Default)]
pub struct TraceOptions {
    pub run: RunOptions,
    filter: Filter,
    at: Vec<String>,
    first: Option<u64>,
    last: Option<usize>,
}

impl Options for TraceOptions {
    fn take(&mut self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<bool> {
        let is_list = value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>();
        let each = || if is_list { value.extract() } else { Ok(vec![value.clone()]) };
        match name {
            "blocks" | "max_steps" => return self.run.take(name, value),
            "line" | "round" | "block" | "at" if value.is_none() => {}
            "line" => {
                let refuse = |why| argument_error(value.py(), format!("the option `line` cannot be {value:?}: {why}"));
                self.filter.lines =
                    each()?.iter().map(|line| line.to_string().parse().map_err(refuse)).collect::<PyResult<_>>()?;
            }
            "round" => self.filter.rounds = parsed::<BTreeMap<_, _>>(name, value)?.into_iter().collect(),
            "block" => self.filter.blocks = each()?.iter().map(|block| parsed(name, block)).collect::<PyResult<_>>()?,
            "at" => self.at = each()?.iter().map(ToString::to_string).collect(),
            "first" => self.first = parsed(name, value)?,
            "last" => self.last = parsed(name, value)?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// The parts of a trace as text, and its steps as JSON.
#[derive(Default)]
struct Shown {
    paragraphs: Vec<String>,
    steps: Vec<String>,
    output: Vec<u8>,
}

pub fn run<'py>(
    py: Python<'py>,
    kernel: &Kernel,
    given: &Given,
    options: &TraceOptions,
) -> PyResult<Bound<'py, PyAny>> {
    let mut shown = Shown::default();
    let summary = detached(py, |stop| {
        kernel.with_call(Some(stop), |call| given.with_bound(call, 0, |call| follow(call, options, &mut shown))?)
    })?;
    let Summary { matched, origins, fault } = summary.map_err(|error| call_error(py, &error, &[]))?;
    tell(py, &shown.output, &[])?;
    let fault = match fault {
        Some(error) if !error.code.is_fault() => return Err(call_error(py, &error, &[])),
        fault => fault.map(|fault| call_error(py, &fault, &[]).into_value(py)),
    };
    shown.paragraphs.extend(origins.iter().map(|origin| format!("\n{origin}")));
    let origins: Vec<String> = origins.iter().map(|origin| origin_object(origin).to_string()).collect();
    let class = py.import("vfjit._trace")?.getattr("Trace")?;
    class.call1((shown.paragraphs.join("\n"), shown.steps, origins, matched, fault))
}

fn follow(call: &mut Call, options: &TraceOptions, shown: &mut Shown) -> Result<Summary, Error> {
    options.run.apply(call)?;
    let spans = options.at.iter().map(|text| Span::parse(text, call)).collect::<Result<_, _>>()?;
    let filter = Filter { spans, ..options.filter.clone() };
    let summary = trace(call, &filter, Window::of(options.first, options.last), |event| match event {
        Event::Step(step) => {
            shown.paragraphs.push(step.to_string());
            shown.steps.push(step_object(step).to_string());
        }
        Event::LeftOut(count) => {
            shown.paragraphs.push(format!("... {count} left out; see them with `first` or `last`"))
        }
    })?;
    shown.output = call.output().to_vec();
    if summary.fault.is_none() {
        write_back(call);
    }
    Ok(summary)
}
