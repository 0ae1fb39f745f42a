//! `vfjit check`.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;

use crate::Error;
use crate::check::{Basis, Entry, Finding, Form, Headers, Instantiation, Verdict, check, check_entries};
use clap::{Args, ValueEnum};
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
    /// Check only one kind
    #[arg(long, value_name = "KIND")]
    only: Option<Kind>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Kind {
    Functions,
    Entries,
}

impl Check {
    pub fn run(self) -> Result<Report, Error> {
        let threads = self.threads.unwrap_or_else(crate::cores).get();
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left").expect("it is a template");
        let progress = ProgressBar::no_length().with_style(style);
        let advance = |done: usize, all: usize| {
            progress.set_length(all as u64);
            progress.set_position(done as u64);
        };
        let (compiler, paths) =
            (self.settings.compiler(), |other| if self.only == Some(other) { &[] } else { &self.paths[..] });
        let found = check(&compiler, paths(Kind::Entries), threads, advance)
            .and_then(|findings| Ok((findings, check_entries(&compiler, paths(Kind::Functions), threads, advance)?)));
        progress.finish_and_clear();
        found.map(|(findings, entries)| report(&findings, &entries))
    }
}

fn report(findings: &[Finding], entries: &[Entry]) -> Report {
    let (mut object, summary) = tally("vector functions", findings.iter().map(|finding| &finding.verdict));
    let (mut entry_object, entry_summary) = tally("entries", entries.iter().map(verdict_of));
    object["functions"] = findings.iter().map(function_object).collect();
    entry_object["entries"] = entries.iter().map(self::entry_object).collect();
    object["global"] = entry_object;
    let lines: String = findings.iter().map(function_line).chain(entries.iter().map(entry_line)).collect();
    let gap = if lines.is_empty() { "" } else { "\n" };
    Report::new(object, format!("{lines}{gap}{summary}{}", if entries.is_empty() { "" } else { &entry_summary }))
}

/// The counts of some verdicts and of their reasons, as JSON and as text.
fn tally<'a>(what: &str, verdicts: impl Iterator<Item = &'a Verdict> + Clone) -> (Value, String) {
    let count = |wanted| verdicts.clone().filter(|verdict| status(verdict) == wanted).count();
    let [compiled, needy, refused] = ["compiled", "needs-arguments", "refused"].map(count);
    let (total, mut reasons) = (compiled + needy + refused, BTreeMap::new());
    for error in verdicts.filter_map(|verdict| outcome(verdict).err()) {
        *reasons.entry((error.code.to_string(), &error.message)).or_insert(0usize) += 1;
    }
    let mut reasons: Vec<_> = reasons.into_iter().collect();
    reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));

    let share = (compiled * 1000)
        .checked_div(total)
        .map_or(String::new(), |share| format!(" ({}.{}%)", share / 10, share % 10));
    let mut text = format!(
        "{what}: {total}\n  compiled           {compiled}{share}\n  needing arguments  {needy}\n  \
         refused            {refused}\n{}",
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
    });
    (object, text)
}

/// An entry is as good as its first key that does not compile.
fn worst_try(entry: &Entry) -> &(Option<u64>, Verdict) {
    entry.tries.iter().find(|one| outcome(&one.1).is_err()).unwrap_or(&entry.tries[0])
}

fn verdict_of(entry: &Entry) -> &Verdict {
    &worst_try(entry).1
}

fn status(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Compiled(_) => "compiled",
        Verdict::NeedsArguments(_) => "needs-arguments",
        Verdict::Refused(_) => "refused",
    }
}

fn outcome(verdict: &Verdict) -> Result<&Instantiation, &Error> {
    match verdict {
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

fn reason(error: &Error) -> String {
    let place = error.place.as_ref().map_or(String::new(), |place| format!(", at {place}"));
    format!("[{}] {}{place}", error.code, error.message)
}

fn function_line(finding: &Finding) -> String {
    let mut text = format!("{}:{}: {}: ", finding.path.display(), finding.line, status(&finding.verdict));
    match outcome(&finding.verdict) {
        Ok(found) => {
            text += &found.kernel;
            text.extend(found.reading.defines.iter().map(|define| format!(" -D {define}")));
            text.extend(finding.headers.include_dirs.iter().map(|folder| format!(" -I {}", folder.display())));
            text.extend(finding.headers.forced_includes.iter().map(|file| format!(" --include {}", file.display())));
            text.extend(basis(found).map(|basis| format!(" ({basis})")));
            if found.reading.file != finding.path {
                text += &format!(", through {}", found.reading.file.display());
            }
        }
        Err(error) => {
            text.extend(finding.function.iter().map(|function| format!("{function}: ")));
            text += &reason(error);
        }
    }
    text + "\n"
}

fn entry_line(entry: &Entry) -> String {
    let (key, verdict) = worst_try(entry);
    let mut text = format!("{}:{}: {}: entry {}", entry.path.display(), entry.line, status(verdict), entry.function);
    if entry.key_count > 0 {
        let compiled = entry.tries.iter().filter(|one| outcome(&one.1).is_ok()).count();
        text += &format!(", {compiled} of {} tiling keys", entry.key_count);
    }
    if let Err(error) = outcome(verdict) {
        text += &format!(": {}{}", key.map_or(String::new(), |key| format!("key {key}: ")), reason(error));
    }
    text + "\n"
}

fn verdict_object(verdict: &Verdict) -> Value {
    let found = outcome(verdict).ok();
    json!({
        "status": status(verdict),
        "kernel": found.map(|found| &found.kernel),
        "arguments": found.and_then(basis),
        "source": found.map(|found| found.reading.file.to_string_lossy()),
        "defines": found.map(|found| &found.reading.defines),
        "reason": outcome(verdict).err().map(error_object),
    })
}

fn function_object(finding: &Finding) -> Value {
    let mut object = verdict_object(&finding.verdict);
    object["file"] = json!(finding.path.to_string_lossy());
    (object["line"], object["column"]) = (json!(finding.line), json!(finding.column));
    object["function"] = json!(finding.function);
    let Headers { include_dirs, forced_includes } = &finding.headers;
    for (name, paths) in [("include_dirs", include_dirs), ("forced_includes", forced_includes)] {
        object[name] = paths.iter().map(|path| path.to_string_lossy()).collect();
    }
    object["form"] = json!(match finding.form {
        Form::Block => "__VEC_SCOPE__",
        Form::Function => "__simd_vf__",
        Form::Target => "VF_CALL",
    });
    object
}

fn entry_object(entry: &Entry) -> Value {
    let tried = |(key, verdict): &(Option<u64>, Verdict)| {
        let mut object = verdict_object(verdict);
        object["key"] = json!(key);
        object
    };
    json!({
        "file": entry.path.to_string_lossy(),
        "line": entry.line,
        "function": entry.function,
        "status": status(verdict_of(entry)),
        "keys": entry.key_count,
        "tries": entry.tries.iter().map(tried).collect::<Vec<_>>(),
    })
}
