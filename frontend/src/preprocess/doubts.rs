//! Conditionals that turn on a macro whose definition may be missing: one from a lost include, or one that the vendor's
//! build sets.
//!
//! Such a conditional is obeyed as it stands, and its text is put between two marks. So is each use of a macro that it
//! may define. Marked text is an error only if a kernel reaches it.

use rustc_hash::FxHashMap;

use super::{Preprocessor, Sources};
use crate::lex::{Kind, Symbol, Token};
use crate::prelude;

/// Each doubt goes by the name, in a condition, that it comes from.
#[derive(Default)]
pub(super) struct Doubts {
    /// The macros that a conditional in doubt defines or removes, in any of its branches.
    macros: FxHashMap<Symbol, Token>,
    /// One that a use of a macro has raised, and that is not yet marked.
    pub raised: Option<Token>,
    /// The text so far of the branch that is being left out in doubt.
    pub left_out: Vec<Token>,
}

impl Doubts {
    pub fn may_define(&self, name: Symbol) -> bool {
        !self.macros.is_empty() && self.macros.contains_key(&name)
    }
}

impl Sources {
    /// Whether a name that a condition needs may be a macro after all. `defined` asks for no value.
    pub(super) fn may_be_missing(&self, name: Token, needs_value: bool) -> bool {
        let text = self.symbols.text(name.symbol);
        needs_value && prelude::is_set_by_build(text) || !self.lost.is_empty() && !prelude::is_reserved(text)
    }
}

impl Preprocessor<'_> {
    /// The doubt about the text that comes next.
    pub(super) fn doubt(&self) -> Option<Token> {
        self.file.open.last().map_or(self.file.doubt, |conditional| conditional.doubt.or(conditional.outer_doubt))
    }

    /// Raises the doubt about a macro that is used, if there is one.
    pub(super) fn note_use(&mut self, name: Symbol) {
        if !self.doubts.macros.is_empty() {
            self.doubts.raised = self.doubts.raised.or(self.doubts.macros.get(&name).copied());
        }
    }

    /// Whether a name is a macro. That raises a doubt unless it is certain.
    pub(super) fn test_macro(&mut self, name: Token) -> bool {
        let is_defined = self.is_defined(name.symbol);
        self.note_use(name.symbol);
        self.note_side(name);
        if !is_defined && self.sources.may_be_missing(name, false) {
            self.doubts.raised.get_or_insert(name);
        }
        is_defined
    }

    /// Takes note of a `#define` or an `#undef`, whether or not it is obeyed.
    pub(super) fn note_definition(&mut self, operands: &[Token]) {
        let Some(name) = operands.first() else { return };
        let text = self.text(*name).trim_end_matches('_');
        let is_guard = match operands[1..] {
            [] => true,
            [value] => self.text(value) == "1" && (text.ends_with("_H") || text.ends_with("_HPP")),
            _ => false,
        };
        // An include guard is the first thing in its conditional.
        let opens = |last: &mut Token| is_guard && last.kind == Kind::OpenDoubt && last.symbol == name.symbol;
        if let Some(conditional) = self.file.open.last_mut()
            && let Some(mark) = self.output.pop_if(opens)
        {
            (conditional.doubt, conditional.guard) = (None, Some((mark, self.output.len())));
        }
        match self.doubt() {
            Some(doubt) => drop(self.doubts.macros.insert(name.symbol, doubt)),
            None if self.is_active() => drop(self.doubts.macros.remove(&name.symbol)),
            None => {}
        }
    }

    /// Takes note of a word in a condition, if it is a macro that differs between the sides of a mixed kernel.
    pub(super) fn note_side(&mut self, word: Token) {
        self.sources.tests_side |=
            matches!(self.text(word), "__DAV_CUBE__" | "__DAV_VEC__" | "SPLIT_CORE_CUBE" | "SPLIT_CORE_VEC");
    }
}
