//! Cuts the headers into their parts. The build script does that, so that no kernel waits for it.
//!
//! | line | meaning |
//! | --- | --- |
//! | `//:: A::B` | The parts that follow are in this namespace. `::` is the global one. |
//! | `//: a b` | A part that declares these names. |
//! | `//* a b` | A part for each of these names, with `$` standing for it. |

use std::path::{Path, PathBuf};

/// The start and the end of a piece of the text.
pub type Span = [u32; 2];

#[derive(Default)]
pub struct Cut {
    pub text: String,
    pub namespaces: Vec<Span>,
    /// The text of each part, and the index of its namespace.
    pub parts: Vec<(Span, u16)>,
    /// Each name, in order, and the index of a part that declares it.
    pub names: Vec<(Span, u16)>,
}

/// Cuts every header under a folder.
pub fn cut(folder: &Path) -> Cut {
    let mut cut = Cut::default();
    let (mut namespaces, mut names) = (Vec::new(), Vec::new());
    for path in files_under(folder) {
        let header = std::fs::read_to_string(&path).expect("a header is text").replace("\r\n", "\n");
        for section in format!("\n{header}").split("\n//:: ").skip(1) {
            let (namespace, rest) = section.split_once('\n').unwrap_or((section, ""));
            if !namespaces.iter().any(|known| known == namespace) {
                namespaces.push(namespace.to_owned());
            }
            let namespace = namespaces.iter().position(|known| known == namespace).expect("it was added") as u16;
            for (declared, text) in parts_of(rest) {
                names.extend(declared.split_whitespace().map(|name| (name.to_owned(), cut.parts.len() as u16)));
                let span = cut.add(&text);
                cut.parts.push((span, namespace));
            }
        }
    }
    names.sort();
    cut.namespaces = namespaces.iter().map(|path| cut.add(path)).collect();
    cut.names = names.iter().map(|(name, part)| (cut.add(name), *part)).collect();
    cut
}

impl Cut {
    fn add(&mut self, piece: &str) -> Span {
        let start = self.text.len() as u32;
        self.text += piece;
        [start, self.text.len() as u32]
    }
}

/// The names and the code of each part in a namespace. A long list of names may take several marked lines.
fn parts_of(section: &str) -> Vec<(String, String)> {
    let mut marked: Vec<(bool, String, String)> = Vec::new();
    for line in section.lines().map(str::trim) {
        match (line.split_at_checked(4), marked.last_mut()) {
            (Some(("//: " | "//* ", more)), Some((_, names, code))) if code.is_empty() => *names += &format!(" {more}"),
            (Some((mark @ ("//: " | "//* "), names)), _) => marked.push((mark == "//* ", names.into(), String::new())),
            (_, Some((_, _, code))) if !line.is_empty() && !line.starts_with("//") => *code += &format!("{line}\n"),
            _ => {}
        }
    }
    let expand = |(is_pattern, names, code): (bool, String, String)| match is_pattern {
        true => names.split_whitespace().map(|name| (name.to_owned(), code.replace('$', name))).collect(),
        false => vec![(names, code)],
    };
    marked.into_iter().flat_map(expand).collect()
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else { return vec![path.to_owned()] };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
        .iter()
        .flat_map(|path| files_under(path))
        .filter(|path| path.extension().is_some_and(|it| it == "h"))
        .collect()
}
