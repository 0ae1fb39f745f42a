//! `vfjit check`.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;

use crate::Error;
use crate::check::{Basis, Finding, Form, Instantiation, Verdict, check};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::options::Settings;
use super::report::{Report, error_object};

/// More reasons than this would bury the counts. The JSON report has them all.
const MAX_REASONS_SHOWN: usize = 10;

#[derive(Args)]
pub struct Check {
    /// Source files, or folders to search
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    /// Host threads [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
}

impl Check {
    pub fn run(self) -> Result<Report, Error> {
        let threads = self.threads.unwrap_or_else(crate::cores).get();
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left").expect("it is a template");
        let progress = ProgressBar::no_length().with_style(style);
        let findings = check(&self.settings.compiler(), &self.paths, threads, |done, all| {
            progress.set_length(all as u64);
            progress.set_position(done as u64);
        });
        progress.finish_and_clear();
        Ok(report(&findings?))
    }
}

fn report(findings: &[Finding]) -> Report {
    let count = |wanted| findings.iter().filter(|finding| status(finding) == wanted).count();
    let (total, [compiled, needy, refused]) = (findings.len(), ["compiled", "needs-arguments", "refused"].map(count));
    let mut reasons = BTreeMap::new();
    for error in findings.iter().filter_map(|finding| outcome(finding).err()) {
        *reasons.entry((error.code.to_string(), &error.message)).or_insert(0usize) += 1;
    }
    let mut reasons: Vec<_> = reasons.into_iter().collect();
    reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));

    let mut text: String = findings.iter().map(line).collect();
    let share = (compiled * 1000)
        .checked_div(total)
        .map_or(String::new(), |share| format!(" ({}.{}%)", share / 10, share % 10));
    text += &format!(
        "{}vector functions: {total}\n  compiled           {compiled}{share}\n  needing arguments  {needy}\n  \
         refused            {refused}\n{}",
        if total == 0 { "" } else { "\n" },
        if reasons.is_empty() { "" } else { "commonest reasons:\n" },
    );
    for ((code, message), count) in reasons.iter().take(MAX_REASONS_SHOWN) {
        text += &format!("  {count:>5}  [{code}] {message}\n");
    }
    let reason = |((code, message), count)| json!({ "code": code, "message": message, "count": count });
    let object = json!({
        "total": total,
        "compiled": compiled,
        "needs_arguments": needy,
        "refused": refused,
        "reasons": reasons.into_iter().map(reason).collect::<Vec<_>>(),
        "functions": findings.iter().map(object).collect::<Vec<_>>(),
    });
    Report::new(object, text)
}

fn status(finding: &Finding) -> &'static str {
    match finding.verdict {
        Verdict::Compiled(_) => "compiled",
        Verdict::NeedsArguments(_) => "needs-arguments",
        Verdict::Refused(_) => "refused",
    }
}

fn outcome(finding: &Finding) -> Result<&Instantiation, &Error> {
    match &finding.verdict {
        Verdict::Compiled(found) => Ok(found),
        Verdict::NeedsArguments(error) | Verdict::Refused(error) => Err(error),
    }
}

fn basis(found: &Instantiation) -> Option<&'static str> {
    match found.basis {
        Basis::Plain => None,
        Basis::Seen => Some("seen"),
        Basis::Guessed => Some("guessed"),
    }
}

fn line(finding: &Finding) -> String {
    let mut text = format!("{}:{}: {}: ", finding.path.display(), finding.line, status(finding));
    match outcome(finding) {
        Ok(found) => {
            text += &found.kernel;
            text.extend(found.reading.defines.iter().map(|define| format!(" -D {define}")));
            text.extend(basis(found).map(|basis| format!(" ({basis})")));
            if found.reading.file != finding.path {
                text += &format!(", through {}", found.reading.file.display());
            }
        }
        Err(error) => {
            text.extend(finding.function.iter().map(|function| format!("{function}: ")));
            text += &format!("[{}] {}", error.code, error.message);
            text.extend(error.place.iter().map(|place| format!(", at {place}")));
        }
    }
    text + "\n"
}

fn object(finding: &Finding) -> Value {
    let found = outcome(finding).ok();
    json!({
        "file": finding.path.to_string_lossy(),
        "line": finding.line,
        "column": finding.column,
        "form": match finding.form {
            Form::Block => "__VEC_SCOPE__",
            Form::Function => "__simd_vf__",
            Form::Target => "VF_CALL",
        },
        "function": finding.function,
        "status": status(finding),
        "kernel": found.map(|found| &found.kernel),
        "arguments": found.and_then(basis),
        "source": found.map(|found| found.reading.file.to_string_lossy()),
        "defines": found.map(|found| &found.reading.defines),
        "reason": outcome(finding).err().map(error_object),
    })
}
