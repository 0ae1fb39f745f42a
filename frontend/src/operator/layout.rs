//! Where an operator's folder keeps its kernel, and where the operators around it lie.

use std::path::{Path, PathBuf};

use vfjit_ir::read_text;

/// How many folders above an operator its library may start.
pub const LEVELS: usize = 3;

/// What an operator's names have in common: it is `AvgPool3D` where its entry is `avg_pool3_d`.
pub fn plain_name(name: &str) -> String {
    name.trim().replace('_', "").to_lowercase()
}

/// What a folder holds, in order of name.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_unstable();
    paths
}

/// What lies in a folder, and in those up to `depth` below it. The depth also ends a loop of links.
pub fn entries_within(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let within = |path: PathBuf| if depth > 0 && path.is_dir() { entries_within(&path, depth - 1) } else { vec![path] };
    entries(folder).into_iter().flat_map(within).collect()
}

/// Where the library may have an operator of this name, nearest first.
pub fn neighbours(operator: &Path, name: &Path) -> impl Iterator<Item = PathBuf> {
    let roots = operator.ancestors().skip(1).take(LEVELS);
    roots.flat_map(|root| std::iter::once(root.to_owned()).chain(entries(root))).map(move |parent| parent.join(name))
}

/// The operators that its CMake files list as `DEPENDENCIES`.
pub fn dependencies(operator: &Path) -> Vec<PathBuf> {
    let code = host_cmake_code(operator);
    let lists = cmake_arguments(&code, "DEPENDENCIES");
    let names = lists.flat_map(|list| list.split_whitespace().take_while(|word| !word.starts_with(char::is_uppercase)));
    names.filter_map(|name| neighbours(operator, name.as_ref()).find(|other| other.join("op_host").is_dir())).collect()
}

/// The folder in `op_host` that its CMake files give this card as `TILING_DIR`.
pub fn tiling_folder(operator: &Path) -> Option<String> {
    let code = host_cmake_code(operator);
    let card = cmake_list(&code, "COMPUTE_UNIT").iter().position(|unit| *unit == "ascend950")?;
    cmake_list(&code, "TILING_DIR").get(card).map(|folder| (*folder).to_owned())
}

/// The values that follow a keyword in a call. A variable stands for what `set` gives it.
fn cmake_list<'a>(code: &'a str, keyword: &str) -> Vec<&'a str> {
    let words_of = |call: &'a str| call.split_whitespace().map(|word| word.trim_matches('"'));
    let after = |name: &str| {
        let mut calls = code.split(['(', ')']).map(words_of);
        let rest = calls.find_map(|mut words| words.any(|word| word == name).then_some(words));
        rest.into_iter().flatten().take_while(|word| !word.starts_with(char::is_uppercase)).collect::<Vec<_>>()
    };
    let expanded =
        |word: &'a str| word.strip_prefix("${").and_then(|it| it.strip_suffix('}')).map_or(vec![word], after);
    after(keyword).into_iter().flat_map(expanded).collect()
}

/// What follows each use of a word, up to the end of its call.
fn cmake_arguments<'a>(code: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(word).skip(1).filter_map(|rest| rest.split(')').next())
}

fn host_cmake_code(operator: &Path) -> String {
    [operator, &operator.join("op_host")].map(cmake_code).join(" ")
}

/// A folder's `CMakeLists.txt`, without its comments.
fn cmake_code(folder: &Path) -> String {
    let text = read_text(&folder.join("CMakeLists.txt")).unwrap_or_default();
    text.lines().map(|line| line.split('#').next().unwrap_or_default()).collect::<Vec<_>>().join(" ")
}

/// The folder of the operator whose kernel a file belongs to.
pub fn operator_of(file: &Path) -> Option<PathBuf> {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    Some(file.ancestors().find(|folder| folder.ends_with("op_kernel"))?.parent()?.to_owned())
}

/// The source of an operator's kernel for the Ascend 950. `stems` are the names that its definition gives that file.
pub fn kernel_file(operator: &Path, stems: &[&str]) -> Option<PathBuf> {
    let kernels = operator.join("op_kernel");
    let lists = [&kernels, operator].map(cmake_code);
    let listed = lists.iter().filter_map(|list| listed_source(list));
    let named = stems.iter().flat_map(|stem| [format!("{stem}.cpp"), format!("arch35/{stem}.cpp")]);
    listed.chain(named).map(|name| kernels.join(name)).find(|path| path.is_file())
}

/// The kernel that a generated project's `npu_op_kernel_sources` give an operator. `stem` names it by default.
pub fn project_kernel_file(project: &Path, operator: &str, stem: &str) -> Option<PathBuf> {
    let kernels = project.join("op_kernel");
    let code = cmake_code(&kernels);
    let file_of = |call: &str| {
        let words = || call.split_whitespace().map(|word| word.trim_matches('"'));
        let value = |keyword: &str| words().skip_while(|word| *word != keyword).nth(1);
        let is_for_card = call.to_lowercase().contains("ascend950");
        let file = value("KERNEL_FILE").map_or(format!("{stem}.cpp"), str::to_owned);
        let path = kernels.join(value("KERNEL_DIR").unwrap_or_default()).join(file);
        let applies =
            value("OP_TYPE").is_none_or(|name| name == operator) && (is_for_card || value("COMPUTE_UNIT").is_none());
        (applies && path.is_file()).then(|| ((is_for_card, value("OP_TYPE").is_some()), path))
    };
    let calls = cmake_arguments(&code, "npu_op_kernel_sources");
    // The most particular call wins.
    calls.filter_map(file_of).max().map(|found| found.1)
}

/// The `KERNEL_SRC` that a CMake file gives this card.
fn listed_source(code: &str) -> Option<String> {
    let mut calls = cmake_arguments(code, "add_kernel_sources");
    let call = calls.find(|call| call.contains("ascend950") && call.contains("KERNEL_SRC"))?;
    Some(call.split("KERNEL_SRC").nth(1)?.split_whitespace().next()?.trim_matches('"').to_owned())
}
