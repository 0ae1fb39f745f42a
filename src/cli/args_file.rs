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
        Value::Array(items) if items.is_empty() => arguments.push((name, "[]".to_owned())),
        Value::Array(items) => {
            (0..).zip(items).for_each(|(index, value)| flatten(format!("{name}[{index}]"), value, arguments));
        }
        Value::String(text) => arguments.push((name, text)),
        Value::Bool(_) => arguments.push((name, value.to_string())),
        Value::Number(number) => {
            let text = number.to_string();
            arguments.push((name, as_integer(&text).unwrap_or(text)));
        }
    }
}

/// The digits of a whole number that has a fraction or an exponent, as some writers give every number.
fn as_integer(text: &str) -> Option<String> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_end_matches('0');
    if significant.trim_start_matches('-').is_empty() {
        // A negative zero keeps its form, and so its sign.
        return significant.is_empty().then(|| "0".to_owned());
    }
    let zeros = i64::from(exponent.parse::<i32>().ok()?) + whole.len() as i64 - significant.len() as i64;
    let number = significant.parse::<i128>().ok()?.checked_mul(10i128.checked_pow(zeros.try_into().ok()?)?)?;
    (i128::from(i64::MIN)..=u64::MAX.into()).contains(&number).then(|| number.to_string())
}
