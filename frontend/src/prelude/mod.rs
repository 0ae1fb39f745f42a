//! The built-in names. Most are written in C++, in the crate's folder `headers`.
//!
//! A header is cut into parts, as `cut.rs` describes. A part is lexed only when one of its names is looked up in its
//! namespace, so that the prelude can grow at no cost to a kernel that does not use it.

#[cfg(feature = "live-headers")]
mod cut;
mod elsewhere;
mod includes;
mod names;
mod parts;

use vfjit_ir::{Attribute, Element};

pub use self::elsewhere::Elsewhere;
pub use self::includes::{
    Coverage, coverage, is_listed, is_overloaded_by, is_reserved, is_set_by_build, is_stood_for, macros_of,
};
pub use self::names::Names;
use self::parts::PARTS;
use crate::api;
use crate::cxx::Ty;
use crate::lex::{Origin, Symbol};
use crate::unit::{Body, Decl, DeclKind, FunctionDecl, Scope, Unit};

/// The predefined macros.
pub const MACROS: &str = include_str!("../../headers/macros.h");

/// Other names for namespaces, each in `AscendC`.
const NAMESPACE_ALIASES: &[(&str, &str)] = &[("MicroAPI", "AscendC::Reg")];

/// The global types that are no keywords to the lexer, besides the numbers.
const PRIMITIVES: &[(&str, Ty)] = &[
    ("__vector", Ty::VECTOR),
    ("vector_bool", Ty::MASK),
    ("vector_address", Ty::OFFSET),
    ("wchar_t", Ty::WCHAR),
    ("char16_t", Ty::CHAR16),
    ("char32_t", Ty::CHAR32),
];

/// What users call the type of a register.
pub fn primitive_name(ty: Ty) -> &'static str {
    match ty.unqualified() {
        Ty::MASK => "MaskReg",
        Ty::OFFSET => "AddrReg",
        _ => "RegType",
    }
}

/// Whether a built-in function only makes a vector function of another.
pub fn is_launcher(name: &str) -> bool {
    matches!(name, "VF_CALL" | "asc_vf_call")
}

/// A library of which the prelude has only a part, so that a name that it lacks may well exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    Vendor,
    Standard,
}

impl Library {
    /// The library in an outermost namespace.
    pub fn named(namespace: &str) -> Option<Library> {
        match namespace {
            "AscendC" => Some(Library::Vendor),
            "std" => Some(Library::Standard),
            _ => None,
        }
    }
}

/// What a hidden field of a built-in class holds, when the object is an input.
#[derive(Clone, Copy)]
pub enum FieldRole {
    /// The buffer that has the object's name.
    Buffer,
    /// The size of that buffer.
    Size,
    /// A pointer that is not null.
    IsInput,
    /// Zero.
    State,
}

pub fn field_role(name: &str) -> Option<FieldRole> {
    match name {
        "__bound" => Some(FieldRole::Buffer),
        "__bytes" => Some(FieldRole::Size),
        "__is_input" => Some(FieldRole::IsInput),
        _ => name.starts_with("__").then_some(FieldRole::State),
    }
}

/// How much of the prelude a unit has read.
#[derive(Clone, Default)]
pub struct Loaded {
    /// The namespaces of the parts.
    namespaces: Vec<Scope>,
    /// For each part, whether it has been read.
    is_read: Vec<bool>,
    /// For each symbol, how many of the built-ins of that name have been declared.
    declared: Vec<Declared>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Declared {
    None,
    /// All but the parts in namespaces where it has not been sought.
    Some,
    All,
}

/// Every built-in name that a kernel may use.
pub fn names() -> impl Iterator<Item = &'static str> {
    let parts = PARTS.names().map(|(name, _)| name);
    parts
        .chain(Element::ALL.iter().map(|element| element.c_name()))
        .chain(api::rows().flat_map(|row| row.names.iter()))
        .filter(|name| !name.starts_with("__"))
}

impl Unit {
    /// Makes the built-in namespaces.
    pub(crate) fn open_prelude(&mut self) {
        self.prelude.namespaces = PARTS.namespaces().map(|path| self.built_in_namespace(path)).collect();
        self.prelude.is_read = vec![false; PARTS.count()];
        for (alias, path) in NAMESPACE_ALIASES {
            let (vendor, target) = (self.built_in_namespace("AscendC"), self.built_in_namespace(path));
            let alias = self.sources.symbols.intern(alias);
            self.declare_built_in(vendor, alias, DeclKind::Namespace(target));
        }
        let (base, vendor) = (self.built_in_namespace("Ops::Base"), self.built_in_namespace("AscendC"));
        self.add_directive(base, vendor, 0);
    }

    pub(crate) fn built_in_namespace(&mut self, path: &str) -> Scope {
        path.split(':').filter(|name| !name.is_empty()).fold(Scope::GLOBAL, |scope, name| {
            let name = self.sources.symbols.intern(name);
            self.open_namespace(scope, name)
        })
    }

    /// Declares the built-ins of this name in these namespaces, the first time that it is sought there.
    pub(crate) fn seek_built_in(&mut self, name: Symbol, scopes: &[Scope]) {
        let declared = &mut self.prelude.declared;
        declared.resize(declared.len().max(name.index() + 1), Declared::None);
        let before = std::mem::replace(&mut declared[name.index()], Declared::All);
        if before == Declared::All {
            return;
        }
        let text = self.text(name).to_owned();
        for part in PARTS.declaring(&text) {
            match scopes.contains(&self.prelude.namespaces[PARTS.get(part).1]) {
                true => self.read_part(part),
                false => self.prelude.declared[name.index()] = Declared::Some,
            }
        }
        if before == Declared::None {
            let numbers = Element::ALL.iter().map(|&element| (element.c_name(), Ty::number(element)));
            if let Some((_, ty)) = numbers.chain(PRIMITIVES.iter().copied()).find(|primitive| primitive.0 == text) {
                self.declare_built_in(Scope::GLOBAL, name, DeclKind::Primitive(ty));
            }
            let lists = Names::test_for(&text);
            for row in api::rows().filter(|row| lists(row.names)) {
                self.declare_row(row, name);
            }
        }
    }

    /// The same in all namespaces, for a name that the arguments of a call may lead to.
    pub(crate) fn seek_built_in_everywhere(&mut self, name: Symbol) {
        self.seek_built_in(name, &self.prelude.namespaces.clone());
    }

    fn read_part(&mut self, part: usize) {
        if !std::mem::replace(&mut self.prelude.is_read[part], true) {
            let (text, namespace) = PARTS.get(part);
            let start = self.append(text, Origin::BUILT_IN);
            self.skim(self.prelude.namespaces[namespace], start).expect("the prelude is within the limits");
        }
    }

    fn declare_row(&mut self, row: &'static api::Row, name: Symbol) {
        let scope = self.built_in_namespace(row.namespace);
        let start = self.append(row.signature, Origin::BUILT_IN);
        let head = self.tokens.after_angles(start + 1).filter(|_| row.signature.starts_with("template"));
        let params = self.tokens.find(head.unwrap_or(start), &[crate::lex::Kind::OpenParen]);
        let function = FunctionDecl::new(params, Body::Row(row));
        let plain = self.plain(DeclKind::Function(function), scope, params);
        self.declare(Decl { name, start: head.unwrap_or(start), head: head.map(|_| start + 1), ..plain });
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_part_lists_the_names_that_it_declares() {
        let empty = Unit::from_text("empty.asc", "", &Default::default()).unwrap();
        for part in 0..PARTS.count() {
            let mut unit = empty.clone();
            unit.read_part(part);
            let declared: BTreeSet<_> = unit
                .names()
                .skip(empty.names().count())
                .map(|name| unit.text(name))
                .filter(|&name| name != "<guide>")
                .collect();
            assert_eq!(declared, PARTS.names().filter(|entry| entry.1 == part).map(|entry| entry.0).collect());
        }
    }
}
