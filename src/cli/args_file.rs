//! `--args FILE`.

use std::path::Path;

use crate::read_text_file;
use crate::{Code, Error};
use serde_json::Value;

/// The arguments in a JSON file, as the command line would write them.
pub fn read(path: &Path) -> Result<Vec<(String, String)>, Error> {
    let refuse =
        |why: String| Error::new(Code::Argument, format!("cannot read arguments from {}: {why}", path.display()));
    let json = serde_json::from_str(&read_text_file(path)?).map_err(|cause| refuse(cause.to_string()))?;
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
        Value::Bool(_) | Value::Number(_) => arguments.push((name, value.to_string())),
    }
}
