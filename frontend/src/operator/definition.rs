//! Reads the types of an operator from the text of its definition, for a survey, which runs no host code.

use std::ops::Range;
use std::path::{Path, PathBuf};

use vfjit_ir::read_text;

use super::{DataType, Port, entries, kernel_file};
use crate::Unit;
use crate::lex::Kind;
use crate::preprocess::integer;
use crate::unit::Pos;

/// What a definition says for the Ascend 950.
#[derive(Default)]
pub struct Definition {
    pub kernel: Option<PathBuf>,
    /// The inputs and outputs in each variant of their types.
    pub variants: Vec<Vec<Port>>,
    /// Whether it computes a list of types, which is then taken to be of floats.
    pub has_guesses: bool,
}

/// The lists that follow `Input("name")` or `Output("name")`.
struct Lists {
    name: String,
    is_output: bool,
    types: Vec<Option<DataType>>,
    formats: Vec<String>,
}

impl Definition {
    /// What is not understood is left out.
    pub fn of(operator: &Path) -> Definition {
        let folder_name = operator.file_name().unwrap_or_default().to_string_lossy();
        let Some(unit) = read(operator) else {
            return Definition { kernel: kernel_file(operator, &[&folder_name]), ..Definition::default() };
        };
        let text = Text { config: config(&unit), unit: &unit };
        let stem = text.calls("ExtendCfgInfo").filter(|&at| text.string(at + 2) == "opFile.value");
        let stem = stem.filter(|&at| text.is_for_card(at)).last().map(|at| text.string(at + 4));
        let stems: Vec<_> = stem.into_iter().chain([&*folder_name]).collect();
        let (variants, has_guesses) = text.variants();
        Definition { kernel: kernel_file(operator, &stems), variants, has_guesses }
    }
}

fn read(operator: &Path) -> Option<Unit> {
    let paths = entries(&operator.join("op_host"));
    let defines = |path: &&PathBuf| read_text(path).is_ok_and(|text| text.contains("OP_ADD"));
    let path = paths.iter().filter(|path| path.extension().is_some_and(|it| it == "cpp")).find(defines)?;
    Unit::from_file(path, &Default::default()).ok()
}

/// The name of the object that configures the card, and the body of the function that makes it, if one does.
fn config(unit: &Unit) -> Option<(&str, Range<Pos>)> {
    let text = Text { unit, config: None };
    let added = text.calls("AddConfig").find(|&at| text.string(at + 2) == "ascend950")?;
    let name = text.word(added + 4);
    let assigned = (0..added).rev().find(|&at| text.word(at) == name && unit.tokens.kind(at + 1) == Kind::Assign);
    let maker = text.word(assigned.map_or(added + 4, |at| at + 2));
    let braces = text.calls(maker).map(|at| unit.tokens.find(at + 1, &[Kind::OpenBrace, Kind::Semicolon]));
    let brace = braces.into_iter().find(|&at| unit.tokens.kind(at) == Kind::OpenBrace);
    Some((name, brace.map_or(0..0, |brace| brace..unit.tokens.after(brace))))
}

struct Text<'a> {
    unit: &'a Unit,
    config: Option<(&'a str, Range<Pos>)>,
}

impl<'a> Text<'a> {
    fn word(&self, at: Pos) -> &'a str {
        self.unit.text(self.unit.tokens[at].symbol)
    }

    fn string(&self, at: Pos) -> &'a str {
        self.word(at).trim_matches('"')
    }

    fn calls(&self, name: &str) -> impl Iterator<Item = Pos> {
        let all = 0..self.unit.tokens.from(0).len();
        all.filter(move |&at| self.word(at) == name && self.unit.tokens.kind(at + 1) == Kind::OpenParen)
    }

    /// The first word of the statement around a token, which names the object that it sets up.
    fn receiver(&self, at: Pos) -> &'a str {
        let ends = |&at: &Pos| matches!(self.unit.tokens.kind(at), Kind::Semicolon | Kind::OpenBrace);
        self.word((0..at).rev().find(ends).map_or(0, |end| end + 1))
    }

    fn is_for_card(&self, at: Pos) -> bool {
        let is_in = |(name, body): &(&str, Range<Pos>)| match body.is_empty() {
            true => self.receiver(at) == *name,
            false => body.contains(&at),
        };
        self.config.as_ref().is_some_and(is_in)
    }

    fn variants(&self) -> (Vec<Vec<Port>>, bool) {
        let ports: Vec<_> = self.calls("Input").chain(self.calls("Output")).collect();
        if ports.iter().any(|&at| !self.word(at + 2).starts_with('"')) {
            return (Vec::new(), true);
        }
        let general = ports.iter().filter(|&&at| matches!(self.receiver(at), "this" | "Input" | "Output"));
        let mut all: Vec<Lists> = Vec::new();
        // The card's own lists replace the general ones.
        for lists in general.chain(ports.iter().filter(|&&at| self.is_for_card(at))).map(|&at| self.lists(at)) {
            match all.iter_mut().find(|known| (&known.name, known.is_output) == (&lists.name, lists.is_output)) {
                Some(known) => *known = lists,
                None => all.push(lists),
            }
        }
        let has_guesses = all.iter().any(|lists| lists.types.is_empty());
        all.iter_mut().filter(|lists| lists.types.is_empty()).for_each(|it| it.types.push(DataType::named("DT_FLOAT")));
        let port = |lists: &Lists, variant: usize| {
            let format = lists.formats.get(variant).or(lists.formats.first()).map_or("FORMAT_ND", |it| it).to_owned();
            Some(Port { name: lists.name.clone(), data_type: lists.types[variant % lists.types.len()]?, format })
        };
        let count = all.iter().map(|lists| lists.types.len()).max().unwrap_or(0);
        ((0..count).filter_map(|variant| all.iter().map(|lists| port(lists, variant)).collect()).collect(), has_guesses)
    }

    fn lists(&self, port: Pos) -> Lists {
        let chain = port..self.unit.tokens.find(port, &[Kind::Semicolon]);
        let list = |names: [&str; 2]| {
            chain.clone().find(|&at| names.contains(&self.word(at))).map_or(Vec::new(), |at| self.items(at + 2))
        };
        let number = |at: Pos| integer(&self.unit.sources, self.unit.tokens.slice(at..at + 1));
        let data_type = |at| DataType::named(self.word(at)).or_else(|| DataType::numbered(number(at)?));
        Lists {
            name: self.string(port + 2).to_owned(),
            is_output: self.word(port) == "Output",
            types: list(["DataType", "DataTypeList"]).into_iter().map(data_type).collect(),
            formats: list(["Format", "FormatList"]).into_iter().map(|at| self.word(at).to_owned()).collect(),
        }
    }

    /// The last token of each item of a braced list, or of the one that initializes the variable named here.
    fn items(&self, at: Pos) -> Vec<Pos> {
        let tokens = &self.unit.tokens;
        let is_declared = |&other: &Pos| {
            self.word(other) == self.word(at) && matches!(tokens.kind(other + 1), Kind::Assign | Kind::OpenBrace)
        };
        let start = if tokens.kind(at) == Kind::OpenBrace { Some(at) } else { (0..at).rev().find(is_declared) };
        let open = start.map(|start| tokens.find(start, &[Kind::OpenBrace, Kind::Semicolon]));
        let inside = open.map_or(0..0, |open| open + 1..tokens.after(open) - 1);
        inside
            .filter(|&at| {
                tokens[at].kind != Kind::Comma && matches!(tokens.kind(at + 1), Kind::Comma | Kind::CloseBrace)
            })
            .collect()
    }
}
