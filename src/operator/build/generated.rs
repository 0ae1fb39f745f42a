//! The headers that the vendor's build makes for the high-level API, and which a checkout therefore lacks.

use std::path::{Path, PathBuf};
use std::{fs, io};

use vfjit_frontend::operator::{entries_within, tiling_structs};
use vfjit_ir::Error;

use super::cache::Cache;

/// How many folders deep the API's headers lie.
const DEPTH: usize = 3;

/// A folder of includes for a checkout of asc-devkit.
pub fn folder(cache: &Cache, devkit: &Path) -> Result<PathBuf, Error> {
    let api = devkit.join("include/adv_api");
    let mut files = vec![("vfjit_kernel_tiling.h".into(), format!("#pragma once\n{}\n", tiling_structs(&api)?))];
    // An installed toolkit has the API's folders under `tiling` too.
    for header in entries_within(&api, DEPTH).into_iter().filter(|path| is_tiling_header(path)) {
        let name = header.strip_prefix(&api).unwrap_or(&header);
        let text = format!("#include <tiling/tiling_api.h>\n#include <adv_api/{}>\n", name.display());
        files.push((Path::new("tiling").join(name), text));
    }
    let write = |folder: &Path| -> io::Result<()> {
        files.iter().try_for_each(|(name, text)| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text))
        })
    };
    let make = |folder: &Path| write(folder).map(|()| Vec::new()).map_err(|cause| cache.failure(&cause));
    cache.product(&format!("{files:?}"), "include", make).map(|product| product.path)
}

fn is_tiling_header(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.contains("tiling") && name.ends_with(".h")
}
