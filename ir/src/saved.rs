//! Text as editors save it. Every reader of text starts here.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Code, Error};

/// The longest text that is read, be it source, `.vir` or arguments.
pub const MAX_TEXT_BYTES: usize = 32 << 20;

/// The [decoded](decode_text) text of a file. One that is too large is refused without being read to its end.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::with_capacity(16 << 10);
    File::open(path)
        .and_then(|file| file.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::new(Code::Argument, format!("cannot read `{}`: {error}", path.display())))?;
    Ok(decode_text(&path.to_string_lossy(), &bytes)?.into_owned())
}

/// The text of the file at `path`: UTF-16 if a BOM says so, and else UTF-8, with U+FFFD for any other bytes.
pub fn decode_text<'a>(path: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, Error> {
    check_size(path, bytes.len())?;
    Ok(encoding_rs::UTF_8.decode(bytes).0)
}

/// A text with no BOM, in which each line ends with LF, whether it was saved with that, CRLF or CR.
pub fn plain_text<'a>(path: &str, text: &'a str) -> Result<Cow<'a, str>, Error> {
    check_size(path, text.len())?;
    if text.contains('\0') {
        let error = Error::new(Code::Syntax, format!("`{path}` holds NUL bytes, so it is not text"));
        return Err(error.note("if it is UTF-16 with no BOM, or UTF-32, save it as UTF-8"));
    }
    let text = text.trim_start_matches('\u{feff}');
    if !text.contains('\r') {
        return Ok(text.into());
    }
    let mut plain = String::with_capacity(text.len());
    for line in text.split('\n') {
        plain.extend(line.trim_end_matches('\r').split('\r').flat_map(|part| [part, "\n"]));
    }
    plain.pop();
    Ok(plain.into())
}

fn check_size(path: &str, bytes: usize) -> Result<(), Error> {
    if bytes > MAX_TEXT_BYTES {
        return Err(Error::new(Code::Limit, format!("`{path}` is larger than {} MiB", MAX_TEXT_BYTES >> 20)));
    }
    Ok(())
}
