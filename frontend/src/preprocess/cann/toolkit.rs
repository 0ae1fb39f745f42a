//! Finds the libraries in an installed toolkit, or in checkouts of asc-devkit and opbase.

use std::path::{Path, PathBuf};

use vfjit_ir::{Code, Error};

use crate::Options;
use crate::operator::entries;

/// The header that includes all of the high-level API.
pub const HIGH_LEVEL_API: &str = "include/adv_api/kernel_api.h";

#[derive(Clone, Default)]
pub struct Toolkit {
    /// The folder that holds `include/adv_api` and `impl/adv_api`.
    pub devkit: Option<PathBuf>,
    /// opbase's folders `op_common`.
    pub opbase: Vec<PathBuf>,
}

/// Where the options find asc-devkit and opbase.
pub fn cann_folders(options: &Options) -> Result<(Option<PathBuf>, Option<PathBuf>), Error> {
    let Toolkit { devkit, opbase } = Toolkit::of(options)?;
    let real = |folder: &Path| folder.canonicalize().ok();
    Ok((devkit.as_deref().and_then(real), opbase.first().and_then(|common| real(common.ancestors().nth(2)?))))
}

impl Toolkit {
    pub fn of(options: &Options) -> Result<Toolkit, Error> {
        if options.cann.is_empty() { Ok(Toolkit::installed()) } else { Toolkit::find(&options.cann) }
    }

    /// That which the vendor's `set_env.sh` names. An older one lacks the libraries, and must not stop other kernels.
    fn installed() -> Toolkit {
        let home = std::env::var_os("ASCEND_HOME_PATH").filter(|home| !home.is_empty());
        home.and_then(|home| Toolkit::find(&[home.into()]).ok()).unwrap_or_default()
    }

    /// Each library comes from the first path that has it.
    fn find(paths: &[PathBuf]) -> Result<Toolkit, Error> {
        let mut toolkit = Toolkit::default();
        for path in paths {
            // A toolkit is installed under a folder such as `x86_64-linux`, and checkouts may lie side by side.
            let folders: Vec<_> = std::iter::once(path.clone()).chain(entries(path)).collect();
            let mut devkits = folders.iter().flat_map(|folder| [folder.clone(), folder.join("asc")]);
            let devkit = devkits.find(|folder| folder.join(HIGH_LEVEL_API).is_file());
            let opbase = folders.iter().find(|folder| folder.join("pkg_inc/op_common/atvoss").is_dir());
            if devkit.is_none() && opbase.is_none() {
                return Err(holds_neither(path));
            }
            toolkit.devkit = toolkit.devkit.or(devkit);
            if let Some(opbase) = opbase.filter(|_| toolkit.opbase.is_empty()) {
                toolkit.opbase = vec![opbase.join("pkg_inc/op_common"), opbase.join("include/op_common")];
            }
        }
        Ok(toolkit)
    }

    /// The header of opbase that an include names. Of those under `include`, only `op_kernel` is for kernels.
    pub fn header(&self, include: &str) -> Option<PathBuf> {
        let include = include.strip_prefix("op_common/").unwrap_or(include);
        let folders = self.opbase.iter().take(if include.starts_with("op_kernel/") { 2 } else { 1 });
        folders
            .map(|folder| folder.join(include))
            .find(|path| !include.contains("..") && self.holds(path) && path.is_file())
    }

    /// Whether a file is one of opbase's.
    pub fn holds(&self, file: &Path) -> bool {
        self.opbase.iter().any(|folder| file.starts_with(folder))
    }
}

fn holds_neither(path: &Path) -> Error {
    let fault = if path.is_dir() { "holds neither a CANN toolkit nor asc-devkit or opbase" } else { "is not a folder" };
    Error::new(Code::Argument, format!("the CANN path `{}` {fault}", path.display()))
        .note(format!("`{HIGH_LEVEL_API}` and `pkg_inc/op_common/atvoss` are sought there, and one folder down"))
}
