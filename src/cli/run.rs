//! `vfjit run`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use vfjit::{Array, Error, Tolerance};

use super::options::{Invocation, named};
use super::report::Report;
use super::save::save_all;

/// How many elements of a changed buffer are shown.
const SHOWN: usize = 8;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    invocation: Invocation,
    /// Write a buffer after the run, as .npy or as raw bytes
    #[arg(long, value_name = "NAME=PATH", value_parser = named::<PathBuf>)]
    save: Vec<(String, PathBuf)>,
    /// Compare a buffer with a golden file after the run
    #[arg(long, value_name = "NAME=PATH", value_parser = named::<PathBuf>)]
    expect: Vec<(String, PathBuf)>,
    /// The error that --expect allows, relative to the golden value
    #[arg(long, default_value_t = 0.0, value_parser = tolerance)]
    rtol: f64,
    /// The absolute error that --expect allows
    #[arg(long, default_value_t = 0.0, value_parser = tolerance)]
    atol: f64,
    /// Run both the JIT and the interpreter, and compare all memory
    #[arg(long)]
    cross_check: bool,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0).ok_or("it must be a number, 0 or more")
}

impl Run {
    pub fn run(self) -> Result<Report, Error> {
        let kernel = self.invocation.compile()?;
        let mut call = self.invocation.bind(&kernel)?;
        self.save.iter().chain(&self.expect).try_for_each(|(name, _)| call.bytes_mut(name).map(drop))?;
        let goldens = self.expect.iter().map(|(_, path)| Array::read(path)).collect::<Result<Vec<_>, _>>()?;
        let before = call.buffers().map(|buffer| call.array(&buffer.name)).collect::<Result<Vec<_>, _>>()?;

        if self.cross_check { call.cross_check() } else { call.run() }?;

        let mut lines = Vec::new();
        for ((name, path), golden) in self.expect.iter().zip(&goldens) {
            call.array(name)?.compare(name, golden, Tolerance { relative: self.rtol, absolute: self.atol })?;
            lines.push(format!("{name} matches {}", path.display()));
        }
        let files = self.save.iter().map(|(name, path)| Ok((path.as_path(), call.array(name)?.encode_for(path))));
        save_all(&files.collect::<Result<Vec<_>, Error>>()?)?;

        let (mut buffers, mut views) = (Vec::<Value>::new(), Vec::new());
        for (buffer, before) in call.buffers().zip(&before) {
            let after = call.array(&buffer.name)?;
            let pairs = after.bits().zip(before.bits()).enumerate();
            let changed: Vec<usize> = pairs.filter_map(|(index, (new, old))| (new != old).then_some(index)).collect();
            views.extend(view(&buffer.name, &after, &changed));
            let (name, address, ty) = (&buffer.name, buffer.bytes.start, after.dtype().to_string());
            buffers.push(json!({ "name": name, "address": address, "type": ty, "shape": after.shape(), "changed": changed.len() }));
        }
        if self.save.is_empty() && self.expect.is_empty() {
            lines = if views.is_empty() { vec!["no buffer changed".to_owned()] } else { views };
        }
        if self.cross_check {
            lines.push("the JIT and the interpreter agree on all memory".to_owned());
        }
        let object = json!({
            "kernel": kernel.function().name,
            "engine": kernel.engine().name(),
            "cross_checked": self.cross_check,
            "buffers": buffers,
        });
        Ok(Report::new(object, lines.into_iter().map(|line| line + "\n").collect()))
    }
}

/// The start of what changed in a buffer, if anything did.
fn view(name: &str, array: &Array, changed: &[usize]) -> Option<String> {
    let (&first, &last) = (changed.first()?, changed.last()?);
    let shown: Vec<String> = array.bits().take(last + 1).skip(first).take(SHOWN).map(|bits| array.show(bits)).collect();
    let more = if last - first < SHOWN { "" } else { ", ..." };
    let (dtype, shape, count) = (array.dtype(), array.shape(), changed.len());
    Some(format!("{name}: {dtype}{shape:?}, {count} changed\n  [{first}..={last}] {}{more}", shown.join(", ")))
}
