//! Every function that a unit defines, with the way to name an instantiation of it as a kernel.

use std::ops::Range;

use crate::lex::{Kind, Symbol};
use crate::unit::{Body, Decl, DeclKind, Param, Pos, Scope, Unit, scan_params};

/// A function or a method that has a body.
pub struct Routine {
    pub decl: Decl,
    pub body: Range<Pos>,
    pub namespace: Scope,
    pub name: Name,
}

/// A qualified name with a gap for each template argument.
#[derive(Clone, Default)]
pub struct Name {
    pieces: Vec<Piece>,
    pub slots: Vec<Slot>,
}

#[derive(Clone)]
enum Piece {
    Text(String),
    Slot(usize),
}

/// A template parameter of a routine or of its class.
#[derive(Clone, Copy)]
pub struct Slot {
    pub param: Param,
    /// The template's name, and the parameter's place in its list.
    pub template: Symbol,
    pub index: usize,
}

impl Name {
    pub fn spell<'a>(&'a self, argument: impl Fn(usize) -> &'a str) -> String {
        let spell = |piece: &'a Piece| match piece {
            Piece::Text(text) => text.as_str(),
            Piece::Slot(slot) => argument(*slot),
        };
        self.pieces.iter().map(spell).collect()
    }

    fn push(&mut self, text: &str) {
        self.pieces.push(Piece::Text(text.to_owned()));
    }

    /// Adds the parameters of a template head, up to one that only serves `enable_if`.
    fn add_slots(&mut self, unit: &Unit, template: Symbol, head: Option<Pos>) -> Range<usize> {
        let first = self.slots.len();
        let params = head.map(|open| scan_params(&unit.tokens, open)).unwrap_or_default();
        let needed = params.into_iter().take_while(|param| param.name.is_some() || param.default.is_none());
        self.slots.extend(needed.enumerate().map(|(index, param)| Slot { param, template, index }));
        first..self.slots.len()
    }

    /// Adds source text, with a gap wherever it names a parameter.
    fn add_written(&mut self, unit: &Unit, written: Range<Pos>) {
        for at in written {
            let token = unit.tokens[at];
            if token.is_word() && unit.tokens[at - 1].is_word() && !self.ends_in_scope() {
                self.push(" ");
            }
            let slot = self.slots.iter().position(|slot| slot.param.name == Some(token.symbol));
            match slot.filter(|_| unit.tokens.kind(at - 1) != Kind::Scope) {
                Some(slot) => self.pieces.push(Piece::Slot(slot)),
                None if token.kind == Kind::Comma => self.push(", "),
                None if token.kind == Kind::Ellipsis => {}
                None => self.push(unit.text(token.symbol)),
            }
        }
    }

    fn ends_in_scope(&self) -> bool {
        self.pieces
            .last()
            .is_none_or(|last| matches!(last, Piece::Text(text) if text.is_empty() || text.ends_with("::")))
    }

    /// Adds a class or a function, whose name is the tokens `written`, with its arguments.
    fn add_template(&mut self, unit: &Unit, decl: &Decl, written: Range<Pos>) {
        let slots = self.add_slots(unit, decl.name, decl.head);
        self.add_written(unit, written);
        if decl.pattern.is_none() && !slots.is_empty() {
            for slot in slots.clone() {
                self.push(if slot == slots.start { "<" } else { ", " });
                self.pieces.push(Piece::Slot(slot));
            }
            self.push(">");
        }
    }
}

/// `a::b::` for a namespace.
pub fn path_of(unit: &Unit, namespace: Scope) -> String {
    let names = unit.outwards(namespace).filter_map(|scope| unit[scope].name);
    names.fold(String::new(), |inner, name| format!("{}::{inner}", unit.text(name)))
}

/// The routines of a unit, in the order of their bodies.
pub fn routines(unit: &mut Unit) -> Vec<Routine> {
    let outermost = unit.decls().filter(|decl| decl.is_users() && unit.is_namespace(decl.scope));
    let mut waiting: Vec<(Decl, Scope, Option<Name>)> = outermost.map(|decl| (decl, decl.scope, None)).collect();
    let mut found = Vec::new();
    while let Some((decl, namespace, owner)) = waiting.pop() {
        let prefix = |unit: &Unit| {
            owner.clone().unwrap_or_else(|| Name { pieces: vec![Piece::Text(path_of(unit, namespace))], slots: vec![] })
        };
        match decl.kind {
            DeclKind::Class { body: Some(brace), .. } => {
                let mut name = prefix(unit);
                let end = decl.pattern.and_then(|open| unit.tokens.after_angles(open)).unwrap_or(decl.at + 1);
                name.add_template(unit, &decl, decl.at..end);
                name.push("::");
                const LONGEST_NAME: usize = 1000;
                if name.pieces.len() < LONGEST_NAME {
                    let members = unit.class_members(&decl, brace);
                    waiting.extend(members.into_iter().map(|member| (member, namespace, Some(name.clone()))));
                }
            }
            DeclKind::Function(function) if let Body::Braces(brace) = function.body => {
                let mut name = prefix(unit);
                if let Some(qualifier) = decl.qualifier {
                    if let Some(open) = (qualifier..decl.at).find(|&at| unit.tokens.kind(at) == Kind::Less) {
                        name.add_slots(unit, unit.tokens[open - 1].symbol, decl.outer_heads[0]);
                    }
                    name.add_written(unit, qualifier..decl.at);
                }
                name.add_template(unit, &decl, decl.at..function.params);
                found.push(Routine { decl, body: brace..unit.tokens.after(brace), namespace, name });
            }
            _ => {}
        }
    }
    found.sort_by_key(|routine| routine.body.start);
    found
}
