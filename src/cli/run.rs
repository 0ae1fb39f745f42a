//! `vfjit run`.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Array, Buffer, Call, Checks, Engine, Error, Tolerance};
use clap::Args;
use serde_json::{Value, json};

use super::options::{Invocation, named};
use super::progress::watching;
use super::report::Report;
use super::save::{refuse_clashes, save_all};

/// How many elements of a changed buffer are shown.
const SHOWN: usize = 8;
/// A larger buffer is not copied to see what changes in it.
const MAX_COPIED_BYTES: usize = 16 << 20;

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
    /// Also look for unset values, missing barriers and other mistakes that the card does not report
    #[arg(long)]
    sanitize: bool,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0).ok_or("it must be a number, 0 or more")
}

impl Run {
    pub fn run(self) -> Result<Report, Error> {
        let mut call = self.invocation.bind(self.invocation.compile()?)?;
        let kernel = call.kernel().clone();
        self.save.iter().chain(&self.expect).try_for_each(|(name, _)| call.bytes_mut(name).map(drop))?;
        let sources = self.invocation.sources().chain(kernel.function().files.values().map(|file| file.path.as_ref()));
        refuse_clashes(self.save.iter().map(|save| save.1.as_path()), sources)?;
        let goldens = self.expect.iter().map(|(_, path)| Array::read(path)).collect::<Result<Vec<_>, _>>()?;
        let small = |buffer: &Buffer| (buffer.bytes.len() <= MAX_COPIED_BYTES).then(|| call.array(&buffer.name));
        let before = call.buffers().map(|buffer| small(buffer).transpose()).collect::<Result<Vec<_>, _>>()?;

        let runs = if self.cross_check { 2 + u64::from(self.sanitize) } else { 1 };
        let (done, checks) = (Arc::default(), Checks { sanitize: self.sanitize, cross_check: self.cross_check });
        call.count_blocks_in(&done);
        let outcome =
            watching(&done, runs * u64::from(call.blocks() * kernel.function().sub_blocks()), || call.run_with(checks));
        let findings = call.findings().to_vec();
        let output = String::from_utf8_lossy(call.output());
        let mut text = output.to_string();
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        let mut lines = match outcome.and_then(|()| self.compare_and_save(&call, &goldens)) {
            Ok(lines) => lines,
            Err(error) => {
                return Ok(Report::new(json!({ "output": output }), text)
                    .with_findings(findings)
                    .with_error(Some(error)));
            }
        };

        let (mut buffers, mut views) = (Vec::<Value>::new(), Vec::new());
        for (buffer, before) in call.buffers().zip(&before) {
            let after = call.view(&buffer.name)?;
            let width = after.dtype().width().bytes();
            let (span, count) = match (before, call.written(buffer)) {
                (Some(before), _) => changes(before, &after),
                (None, Some(bytes)) => (Some(bytes.start / width..=(bytes.end - 1) / width), None),
                (None, None) => (None, Some(0)),
            };
            views.extend(span.map(|span| view(&buffer.name, &after, span, count)));
            buffers.push(json!({
                "name": buffer.name,
                "space": if buffer.gm.is_some() { "gm" } else { "ub" },
                "address": buffer.gm.is_none().then_some(buffer.bytes.start),
                "type": after.dtype().to_string(),
                "shape": after.shape(),
                "changed": count,
            }));
        }
        if self.save.is_empty() && self.expect.is_empty() {
            lines = if views.is_empty() { vec!["no buffer changed".to_owned()] } else { views };
        }
        if self.sanitize && findings.is_empty() {
            lines.push("the sanitizer found nothing".to_owned());
        }
        if self.cross_check {
            lines.push("the JIT and the interpreter agree on all memory".to_owned());
        }
        let object = json!({
            "kernel": kernel.function().name,
            "engine": if self.sanitize && !self.cross_check { Engine::Interp } else { kernel.engine() }.name(),
            "cross_checked": self.cross_check,
            "buffers": buffers,
            "output": output,
        });
        text.extend(lines.into_iter().map(|line| line + "\n"));
        Ok(Report::new(object, text).with_findings(findings))
    }

    /// Gives a line for each golden file.
    fn compare_and_save(&self, call: &Call, goldens: &[Array]) -> Result<Vec<String>, Error> {
        let mut lines = Vec::new();
        for ((name, path), golden) in self.expect.iter().zip(goldens) {
            call.view(name)?.compare(name, golden, Tolerance { relative: self.rtol, absolute: self.atol })?;
            lines.push(format!("{name} matches {}", path.display()));
        }
        let arrays = self.save.iter().map(|(name, path)| call.view(name).map(|it| (path, it.header_for(path), it)));
        let arrays = arrays.collect::<Result<Vec<_>, _>>()?;
        let files: Vec<_> =
            arrays.iter().map(|(path, header, array)| (path.as_path(), [header, array.bytes()])).collect();
        save_all(&files)?;
        Ok(lines)
    }
}

/// The span of the elements that changed, and their number.
fn changes(before: &Array, after: &Array<&[u8]>) -> (Option<RangeInclusive<usize>>, Option<usize>) {
    if before.bytes() == after.bytes() {
        return (None, Some(0));
    }
    let changed = after.bits().zip(before.bits()).enumerate().filter(|(_, (new, old))| new != old);
    let (first, last, count) =
        changed.fold((usize::MAX, 0, 0), |(first, _, count), (index, _)| (first.min(index), index, count + 1));
    (Some(first..=last), Some(count))
}

/// The start of a span of a buffer, in which `count` elements changed if that is known.
fn view(name: &str, array: &Array<&[u8]>, span: RangeInclusive<usize>, count: Option<usize>) -> String {
    let (first, last) = span.into_inner();
    let shown: Vec<String> = array.bits().take(last + 1).skip(first).take(SHOWN).map(|bits| array.show(bits)).collect();
    let more = if last - first < SHOWN { "" } else { ", ..." };
    let (dtype, shape) = (array.dtype(), array.shape());
    let what = count.map_or("written".to_owned(), |count| format!("{count} changed"));
    format!("{name}: {dtype}{shape:?}, {what}\n  [{first}..={last}] {}{more}", shown.join(", "))
}
