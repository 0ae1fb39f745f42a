//! What the targets that read source share.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use vfjit_frontend::{Options, Unit};
use vfjit_ir::{Error, decode_text};

/// The only folder that the input can include from.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("target/includes/{}", std::process::id()));
    fs::create_dir_all(&folder).expect("the target folder can be written");
    folder
});

/// Preprocesses and skims an input, which can include itself as `self.h`.
pub fn read(input: &[u8]) -> Result<Unit, Error> {
    let (path, text) = (FOLDER.join("self.h"), decode_text("self.h", input)?);
    if text.contains("self") {
        fs::write(&path, input).expect("the target folder can be written");
    } else {
        // What an earlier input left must not decide what this one does.
        let _ = fs::remove_file(&path);
    }
    let options = Options { include_root: Some(FOLDER.clone()), ..Options::default() };
    Unit::from_text(&path.to_string_lossy(), &text, &options)
}
