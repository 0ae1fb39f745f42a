//! The tiling structs of the high-level API. The vendor's build writes them into `kernel_tiling.h`, which a checkout
//! lacks, from the host's definitions in the files `*tilingdata.h`.

use std::path::{Path, PathBuf};

use vfjit_ir::{Error, read_text};

use crate::operator::entries;

/// All of them as C++, given the folder `include/adv_api`.
pub fn tiling_structs(api: &Path) -> Result<String, Error> {
    files(api, 3).iter().map(|path| Ok(structs_in(&read_text(path)?) + "\n")).collect()
}

/// The files that define them, in the folders of `include/adv_api`.
pub fn files(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let within = |path: PathBuf| match path.extension() {
        None if depth > 0 => files(&path, depth - 1),
        _ => Vec::from_iter(Some(path).filter(|path| path.to_string_lossy().ends_with("tilingdata.h"))),
    };
    entries(folder).into_iter().flat_map(within).collect()
}

/// The structs that such a file defines, line for line.
pub fn structs_in(text: &str) -> String {
    let mut name = "";
    let lines = text.lines().map(|line| {
        let mut parts = line.split(['(', ')']).map(str::trim);
        let (word, operands) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        match (word, &operands.split(',').map(str::trim).collect::<Vec<_>>()[..]) {
            ("BEGIN_TILING_DATA_DEF", &[begun]) => {
                name = begun;
                format!("namespace AscendC::tiling {{ struct {name} {{")
            }
            ("TILING_DATA_FIELD_DEF", [ty, field]) => format!("{ty} {field} = 0;"),
            ("TILING_DATA_FIELD_DEF_ARR", [ty, length, field]) => format!("{ty} {field}[{length}] = {{}};"),
            ("TILING_DATA_FIELD_DEF_STRUCT", [ty, field]) => format!("{ty} {field};"),
            _ if word.starts_with("END_TILING_DATA_DEF") => format!("}}; }} using AscendC::tiling::{name};"),
            _ => String::new(),
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}
