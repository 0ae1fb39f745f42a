//! Which files make up an operator's host program, and where their includes are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vfjit_frontend::Options;
use vfjit_frontend::operator::{LEVELS, dependencies, entries, tiling_folder};
use vfjit_ir::{Error, read_text};

use super::cache::{Cache, Inputs};
use super::generated;

/// How many folders deep sources may lie.
const DEPTH: usize = 4;
/// The parts of the high-level API that are for the cube and for other cards' links. They are large, and never built.
const NOT_OF_VECTORS: &[&str] = &["conv", "conv_backprop", "hccl", "matmul"];

pub struct Sources {
    /// The files that are always built.
    pub own: Vec<PathBuf>,
    /// Folders of files that are built if they define something that is missing.
    pub libraries: Vec<PathBuf>,
    /// The operator's own come first.
    pub include_dirs: Vec<PathBuf>,
    /// Those of the shipped headers and of the vendor's libraries, whose files need no others.
    common_dirs: Vec<PathBuf>,
    /// Where such files lie.
    common_roots: Vec<PathBuf>,
    devkit: Option<PathBuf>,
    /// The checkouts that `--cann` does not name.
    pub absent: Vec<&'static str>,
}

/// The C++ files under a folder, but for those of other cards and of the `aclnn` interface.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    fn walk(path: PathBuf, depth: usize) -> Vec<PathBuf> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match path.is_dir() {
            true if depth == 0 || is_of_other_card(&name) || name == "op_api" || name.starts_with('.') => Vec::new(),
            true => entries(&path).into_iter().flat_map(|inner| walk(inner, depth - 1)).collect(),
            false => Vec::from_iter((name.ends_with(".cpp") || name.ends_with(".cc")).then_some(path)),
        }
    }
    entries(folder).into_iter().flat_map(|path| walk(path, DEPTH)).collect()
}

fn is_of_other_card(folder: &str) -> bool {
    folder.strip_prefix("arch").is_some_and(|number| number != "35" && number.parse::<u32>().is_ok())
}

/// The C++ files of an `op_host` for this card, which may share the tiling of an older one.
fn host_files(host: &Path) -> Vec<PathBuf> {
    let shared = host.parent().and_then(tiling_folder).filter(|folder| is_of_other_card(folder));
    [files_under(host), shared.map_or(Vec::new(), |folder| files_under(&host.join(folder)))].concat()
}

impl Sources {
    pub fn of(operator: &Path, shipped: &Path, options: &Options, cache: &Cache) -> Result<Sources, Error> {
        let (host, (devkit, opbase)) = (operator.join("op_host"), vfjit_frontend::operator::cann_folders(options)?);
        let others: Vec<_> = dependencies(operator).iter().map(|other| other.join("op_host")).collect();
        let root = operator.ancestors().skip(1).take(LEVELS).find(|folder| folder.join("common/inc").is_dir());

        let text_of = |path: &PathBuf| read_text(path).unwrap_or_default();
        // The caller gives the shapes of the outputs.
        let only_infers = |text: &str| text.contains("IMPL_OP_INFERSHAPE") && !text.contains("Tiling");
        let mut own: Vec<_> = host_files(&host).into_iter().filter(|path| !only_infers(&text_of(path))).collect();
        let names: Vec<String> = own.iter().flat_map(|path| defined_in(&text_of(path))).collect();
        let registers = |path: &PathBuf| {
            let text = text_of(path);
            let names_it = |name: &String| {
                ["(", "(\""].iter().any(|open| {
                    text.split(&format!("{open}{name}")).skip(1).any(|rest| rest.starts_with([')', ',', '"']))
                })
            };
            !only_infers(&text) && text.contains("Tiling") && !text.contains("OP_ADD") && names.iter().any(names_it)
        };
        own.extend(others.iter().flat_map(|folder| host_files(folder)).filter(registers));

        let under = |base: Option<&Path>, folders: &[&str]| -> Vec<PathBuf> {
            base.into_iter().flat_map(|base| folders.iter().map(move |folder| base.join(folder))).collect()
        };
        let mut common_dirs = [
            vec![shipped.join("include")],
            under(opbase.as_deref(), &["include", "include/op_common", "include/op_common/op_host"]),
            under(opbase.as_deref(), &["pkg_inc", "pkg_inc/op_common"]),
            under(devkit.as_deref(), &["include", "include/adv_api"]),
            Vec::from_iter(devkit.as_deref().map(|devkit| generated::folder(cache, devkit)).transpose()?),
        ]
        .concat();
        common_dirs.retain(|folder| folder.is_dir());
        let mut include_dirs = [
            options.include_dirs.iter().filter_map(|folder| folder.canonicalize().ok()).collect(),
            under(Some(operator), &["op_host", "op_host/arch35", "op_kernel"]),
            // Outside a library, the folder above may hold anything, such as a file named as a standard header is.
            under(root.map(|_| operator), &[".."]),
            others.clone(),
            under(root, &["", "common/inc", "common/inc/op_host"]),
            common_dirs.clone(),
        ]
        .concat();
        include_dirs.retain(|folder| folder.is_dir());
        let api_parts = under(devkit.as_deref(), &["impl/adv_api/tiling"]).into_iter().flat_map(|it| entries(&it));
        let libraries = [
            vec![host],
            others,
            under(root, &["common/src/op_host"]),
            under(opbase.as_deref(), &["src/op_common"]),
            api_parts.filter(|part| !NOT_OF_VECTORS.iter().any(|name| part.ends_with(name))).collect(),
        ]
        .concat();
        let checkouts = [("asc-devkit", &devkit), ("opbase", &opbase)];
        let absent = checkouts.iter().filter(|it| it.1.is_none()).map(|it| it.0).collect();
        let common_roots = [Some(shipped.to_owned()), opbase, devkit.clone()].into_iter().flatten().collect();
        Ok(Sources { own, libraries, include_dirs, common_dirs, common_roots, devkit, absent })
    }

    /// Whether a file is shipped or the vendor's, and so the same for all operators.
    pub fn is_common(&self, path: &Path) -> bool {
        self.common_roots.iter().any(|root| path.starts_with(root)) && !self.own.iter().any(|own| own == path)
    }

    /// What a source depends on, given its includes. A new header in any folder of the user's may hide one of those.
    pub fn inputs_of(&self, source: &Path, includes: Vec<PathBuf>) -> Inputs {
        let searched = self.include_dirs_of(source).iter().map(PathBuf::as_path);
        let users = searched.clone().filter(|folder| !self.common_dirs.iter().any(|common| common == folder));
        let parents = includes.iter().filter_map(|path| path.parent());
        let beside = parents.filter(|parent| users.clone().any(|folder| parent.starts_with(folder)));
        let folders: BTreeSet<_> = beside.chain(users.clone()).collect();
        let found = includes.iter().flat_map(|path| searched.clone().filter_map(|it| path.strip_prefix(it).ok()));
        let names: BTreeSet<_> =
            found.chain(includes.iter().map(PathBuf::as_path).filter(|it| it.is_relative())).collect();
        // The first part that is missing stands for all the names under it.
        let first_absent = |folder: &Path, name: &Path| {
            let mut path = folder.to_owned();
            name.iter().find_map(|part| {
                path.push(part);
                (!path.exists()).then(|| path.clone())
            })
        };
        let absent = folders.iter().flat_map(|folder| names.iter().filter_map(|name| first_absent(folder, name)));
        let absent = Vec::from_iter(absent.collect::<BTreeSet<_>>());
        Inputs { read: includes.into_iter().filter(|path| path.is_absolute() || path.is_file()).collect(), absent }
    }

    pub fn is_of_devkit(&self, source: &Path) -> bool {
        self.devkit.as_ref().is_some_and(|devkit| source.starts_with(devkit.join("impl")))
    }

    /// Where a file's includes are sought. What all operators share is built once, as that does not depend on them.
    pub fn include_dirs_of(&self, source: &Path) -> &[PathBuf] {
        if self.is_common(source) { &self.common_dirs } else { &self.include_dirs }
    }
}

/// Whether a source may act without being called, by its look: through a macro at its outermost level, or a registry.
pub fn may_register(text: &str) -> bool {
    let is_macro = |name: &str| !name.is_empty() && name.chars().all(|it| matches!(it, 'A'..='Z' | '0'..='9' | '_'));
    text.lines().filter(|line| !line.starts_with('#')).any(|line| {
        let line_names = |word| line.to_ascii_lowercase().contains(word);
        line.split_once('(').is_some_and(|it| is_macro(it.0))
            || ["regist", "impl_op", "op_add"].into_iter().any(line_names)
    })
}

/// The operators that a text adds.
fn defined_in(text: &str) -> Vec<String> {
    let names = text.split("OP_ADD(").skip(1).filter_map(|rest| rest.split([')', ',']).next());
    names.map(|name| name.trim().to_owned()).collect()
}
