//! `--args FILE`.

use std::path::Path;

use crate::read_text_file;
use crate::{Code, Error};
use serde_json::Value;

/// The arguments in a JSON file, as the command line would write them.
pub fn read(path: &Path) -> Result<Vec<(String, String)>, Error> {
    let refuse =
        |why: String| Error::new(Code::Argument, format!("cannot read arguments from {}: {why}", path.display()));
    let text = read_text_file(path)?;
    let json =
        serde_json::from_str(&text).map_err(|cause| match text.contains("NaN") || text.contains("Infinity") {
            true => refuse(cause.to_string())
                .note("JSON has no `NaN` or `Infinity`: write the string \"nan\", \"inf\" or \"-inf\""),
            false => refuse(cause.to_string()),
        })?;
    let Value::Object(object) = json else { return Err(refuse("it is not a JSON object".to_owned())) };
    let mut arguments = Vec::new();
    object.into_iter().for_each(|(name, value)| flatten(name, value, &mut arguments));
    Ok(arguments)
}

/// A number keeps its digits, so that it is rounded only once.
fn flatten(name: String, value: Value, arguments: &mut Vec<(String, String)>) {
    match value {
        Value::Null => arguments.push((name, "nullptr".to_owned())),
        Value::Object(fields) => {
            fields.into_iter().for_each(|(field, value)| flatten(format!("{name}.{field}"), value, arguments));
        }
        Value::Array(items) => {
            (0..).zip(items).for_each(|(index, value)| flatten(format!("{name}[{index}]"), value, arguments));
        }
        Value::String(text) => arguments.push((name, text)),
        Value::Bool(_) => arguments.push((name, value.to_string())),
        Value::Number(number) => {
            // Some writers give every number a fraction. A negative zero keeps it, and so its sign.
            let text = number.to_string();
            let whole = text
                .split_once('.')
                .filter(|(whole, fraction)| *whole != "-0" && fraction.bytes().all(|digit| digit == b'0'));
            arguments.push((name, whole.map_or(&*text, |parts| parts.0).to_owned()));
        }
    }
}
