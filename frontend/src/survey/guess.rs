//! The likely arguments of a template parameter, from its kind, its name, and what the source compares it with.

use rustc_hash::FxHashMap;

use super::census::Uses;
use super::outline::{Slot, path_of};
use crate::cxx::{self, Domain};
use crate::lex::{Kind, Symbol, Token};
use crate::unit::{Decl, DeclKind, Pos, Scope, Takes, Unit, scan_params};

const TYPES: [&str; 14] = [
    "float",
    "half",
    "bfloat16_t",
    "int32_t",
    "int8_t",
    "fp8_e4m3fn_t",
    "fp4x2_e2m1_t",
    "uint8_t",
    "uint32_t",
    "uint16_t",
    "int64_t",
    "int16_t",
    "hifloat8_t",
    "uint64_t",
];
const INTEGERS: [&str; 9] = ["1", "0", "2", "3", "4", "8", "32", "64", "128"];

/// The type that a parameter or a macro of this name most likely stands for, if its name tells.
pub fn type_by_name(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_index = has(&["idx", "index", "indices", "argmax", "id_t", "ids", "count", "target"]);
    is_index.then_some("int32_t").or(has(&["mask"]).then_some("uint8_t"))
}

/// Makes and remembers guesses for one unit.
pub struct Guesser<'a> {
    uses: &'a Uses,
    /// What each name is compared with, by `==`, `!=` or as in `is_same<T, half>`.
    compared: FxHashMap<Symbol, Vec<Pos>>,
    kinds: FxHashMap<(Scope, String), Option<bool>>,
    guesses: FxHashMap<Pos, Vec<String>>,
}

impl<'a> Guesser<'a> {
    pub fn new(unit: &Unit, uses: &'a Uses) -> Guesser<'a> {
        let mut compared: FxHashMap<Symbol, Vec<Pos>> = FxHashMap::default();
        for (at, run) in unit.tokens.from(0).windows(5).enumerate() {
            let is_pair = matches!([run[0].kind, run[2].kind, run[4].kind], [Kind::Less, Kind::Comma, Kind::Greater]);
            if is_pair || matches!(run[2].kind, Kind::Equal | Kind::NotEqual) {
                compared.entry(run[1].symbol).or_default().push(at + 3);
                compared.entry(run[3].symbol).or_default().push(at + 1);
            }
        }
        Guesser { uses, compared, kinds: FxHashMap::default(), guesses: FxHashMap::default() }
    }

    /// The lists of arguments that the source gives to a slot's template.
    pub fn seen(&self, unit: &Unit, slot: &Slot) -> &'a [Vec<String>] {
        self.uses.get(unit.text(slot.template)).map_or(&[], Vec::as_slice)
    }

    /// Whether a text means something in a namespace, of the kind that a slot takes.
    pub fn fits(&mut self, unit: &mut Unit, namespace: Scope, slot: &Slot, text: &str) -> bool {
        let known = self.kinds.entry((namespace, text.to_owned()));
        *known.or_insert_with(|| cxx::names_type(unit, namespace, text)) == Some(slot.param.takes != Takes::Value)
    }

    /// The default argument of a slot, which a method that is defined out of line does not repeat.
    pub fn default(unit: &Unit, slot: &Slot) -> Option<String> {
        let namesakes = unit.decls().filter(|decl| decl.name == slot.template);
        let declared = namesakes.filter_map(|decl| scan_params(&unit.tokens, decl.head?).get(slot.index).copied());
        let mut params = std::iter::once(slot.param).chain(declared.filter(|param| param.name == slot.param.name));
        let start = params.find_map(|param| param.default)?;
        Some(unit.spell(start..unit.tokens.item_end(start, Kind::Greater)))
    }

    /// The arguments to try for a slot, the likeliest first.
    pub fn guesses(&mut self, unit: &mut Unit, namespace: Scope, slot: &Slot) -> Vec<String> {
        if let Some(known) = self.guesses.get(&slot.param.start) {
            return known.clone();
        }
        let name = slot.param.name.map_or("", |name| unit.text(name)).to_owned();
        let mut all: Vec<String> =
            self.seen(unit, slot).iter().filter_map(|list| list.get(slot.index).cloned()).collect();
        all.extend(Guesser::default(unit, slot));
        let compared = slot.param.name.and_then(|name| self.compared.get(&name)).into_iter().flatten();
        let compared = compared.map(|&at| unit.spell(at..at + 1)).collect::<Vec<_>>();
        let texts = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect::<Vec<_>>();
        all.extend(match slot.param.takes {
            Takes::Value => match cxx::domain(unit, namespace, &slot.param) {
                Domain::Bool => texts(&["true", "false"]),
                Domain::Integers => [compared, texts(&INTEGERS)].concat(),
                Domain::Enumerators(names) => {
                    let start = slot.param.start + usize::from(unit.tokens.kind(slot.param.start) == Kind::Const);
                    let ty = unit.spell(start..slot.param.end - usize::from(slot.param.name.is_some()));
                    let mut names: Vec<_> = names.iter().map(|&name| format!("{ty}::{}", unit.text(name))).collect();
                    names.sort_by_key(|name| !name.ends_with("CAST_RINT"));
                    names
                }
                Domain::Objects(class) => {
                    let named = declared(unit, |decl| {
                        matches!(decl.kind, DeclKind::Variable { .. }) && unit.tokens[decl.at - 1].symbol == class
                    });
                    [named, unnamed_objects(unit, class)].concat()
                }
            },
            _ if name.to_lowercase().contains("tiling") => {
                let is_tiling = |decl: &Decl| {
                    matches!(decl.kind, DeclKind::Class { .. }) && unit.text(decl.name).contains("Tiling")
                };
                [declared(unit, is_tiling), texts(&TYPES[..1])].concat()
            }
            _ if name.contains("Layout") => {
                let is_layout = |decl: &Decl| {
                    matches!(decl.kind, DeclKind::Class { .. }) && unit.text(decl.name).ends_with("Major")
                };
                [declared(unit, is_layout), compared, texts(&TYPES[..1])].concat()
            }
            _ => [texts(type_by_name(&name).as_slice()), texts(&TYPES[..2]), compared, texts(&TYPES[2..])].concat(),
        });
        let mut fitting = Vec::new();
        for text in all {
            if !fitting.contains(&text) && self.fits(unit, namespace, slot, &text) {
                fitting.push(text);
            }
        }
        self.guesses.insert(slot.param.start, fitting.clone());
        fitting
    }
}

/// Values of a class that have no name outside a function: those that the source spells out, and the empty one.
fn unnamed_objects(unit: &Unit, class: Symbol) -> Vec<String> {
    const MOST: usize = 16;
    let is_definition =
        |run: &[Token]| run[0].symbol == class && [run[2].kind, run[3].kind] == [Kind::Assign, Kind::OpenBrace];
    let braces = unit.tokens.from(0).windows(4).enumerate().filter(|(_, run)| is_definition(run)).map(|(at, _)| at + 3);
    let lists = braces.take(MOST).map(|brace| unit.spell(brace..unit.tokens.after(brace))).chain(["{}".to_owned()]);
    lists.map(|list| format!("{}{list}", unit.text(class))).collect()
}

/// The full names of the source's declarations in namespaces that pass a test, the latest first.
fn declared(unit: &Unit, test: impl Fn(&Decl) -> bool) -> Vec<String> {
    let found = unit.decls().rev().filter(|decl| decl.is_users() && unit.is_namespace(decl.scope) && test(decl));
    found.map(|decl| path_of(unit, decl.scope) + unit.text(decl.name)).collect()
}
