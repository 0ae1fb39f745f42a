//! The library's errors as Python's exceptions and warnings, in the words of the command but for its options.

use pyo3::prelude::*;
use vfjit::cli::{error_object, render};
use vfjit::{Code, Error};

/// The keyword that stands for an option of the command, with any value.
fn keyword(option: &str) -> Option<String> {
    Some(match option.split_once(' ').unwrap_or((option, "")) {
        ("--max-steps", "") => "max_steps=".to_owned(),
        ("--no-reserved-ub", "") => "reserve_ub=False".to_owned(),
        ("--operator", _) => "name=".to_owned(),
        ("--threads", count) => format!("threads={count}"),
        ("-D", definition) => format!("defines=[{definition:?}]"),
        _ => return None,
    })
}

/// The text, with a keyword in place of each option that it quotes.
fn with_keywords(text: &str) -> String {
    let pieces = text.split('`').enumerate();
    let pieces = pieces.map(|(at, piece)| keyword(piece).filter(|_| at % 2 == 1).unwrap_or_else(|| piece.to_owned()));
    pieces.collect::<Vec<_>>().join("`")
}

fn instance<'py>(py: Python<'py>, class: &str, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let notes = error.notes.iter().map(|note| with_keywords(note)).collect();
    let error = &Error { message: with_keywords(&error.message), notes, ..error.clone() };
    py.import("vfjit._errors")?.getattr(class)?.call1((render(error, false), error_object(error).to_string()))
}

fn exception(made: PyResult<Bound<'_, PyAny>>) -> PyErr {
    made.map_or_else(|failure| failure, PyErr::from_value)
}

pub fn compile_error(py: Python<'_>, error: &Error) -> PyErr {
    exception(instance(py, "CompileError", error))
}

/// The error of a call, with all that the sanitizer found in it.
pub fn call_error(py: Python<'_>, error: &Error, findings: &[Error]) -> PyErr {
    let class = match error.code {
        Code::Argument | Code::Limit => "ArgumentError",
        Code::Tiling => "TilingError",
        code if code.is_fault() => "Fault",
        _ => "CompileError",
    };
    exception(instance(py, class, error).and_then(|raised| {
        let findings = findings.iter().map(|finding| instance(py, "Fault", finding));
        raised.setattr("findings", findings.collect::<PyResult<Vec<_>>>()?).map(|()| raised)
    }))
}

pub fn argument_error(py: Python<'_>, message: String) -> PyErr {
    call_error(py, &Error::new(Code::Argument, message), &[])
}

/// Shows what a kernel has printed, and its warnings.
pub fn tell(py: Python<'_>, output: &[u8], findings: &[Error]) -> PyResult<()> {
    if !output.is_empty() {
        py.import("sys")?.getattr("stdout")?.call_method1("write", (String::from_utf8_lossy(output),))?;
    }
    for warning in findings.iter().filter(|finding| finding.code.is_warning()) {
        py.import("warnings")?.call_method1("warn", (instance(py, "KernelWarning", warning)?,))?;
    }
    Ok(())
}
