//! Finds vector functions and uses of templates in a text as it is written, whatever its `#if`s and includes say.

use rustc_hash::FxHashMap;

use super::Form;
use crate::lex::{Kind, Origin, Token, lex};
use crate::preprocess::Sources;
use crate::unit::{Pos, Tokens};

/// The tokens of a text that are outside its directives.
pub struct Text {
    tokens: Tokens,
    sources: Sources,
}

/// The lists of template arguments that are written after each name.
pub type Uses = FxHashMap<String, Vec<Vec<String>>>;

impl Text {
    pub fn new(text: &str) -> Text {
        let (mut sources, mut written, mut tokens) = (Sources::default(), Vec::new(), Tokens::default());
        lex(text, Origin(0), &mut sources.symbols, &mut written);
        let mut in_directive = false;
        written.retain(|token| {
            if token.has(Token::STARTS_LINE) {
                in_directive = token.kind == Kind::Hash;
            }
            !in_directive
        });
        tokens.append(written, Origin(0), &mut sources);
        Text { tokens, sources }
    }

    fn word(&self, at: Pos) -> &str {
        self.sources.symbols.text(self.tokens[at].symbol)
    }

    fn positions(&self) -> std::ops::Range<Pos> {
        0..self.tokens.from(0).len()
    }

    /// Each vector function with the token that marks it, and the `VF_CALL` targets that are defined elsewhere.
    pub fn vector_functions(&self) -> (Vec<(Form, Token)>, Vec<String>) {
        let mut targets: Vec<&str> = self.positions().filter_map(|at| self.target(at)).collect();
        let (mut found, mut defined) = (Vec::new(), Vec::new());
        for at in self.positions() {
            let word = self.word(at);
            if self.tokens.kind(at) == Kind::VecScope {
                found.push((Form::Block, self.tokens[at]));
            } else if word == "__simd_vf__" {
                let end = self.tokens.find(at, &[Kind::OpenBrace, Kind::Semicolon]);
                found.extend((self.tokens.kind(end) == Kind::OpenBrace).then(|| (Form::Function, self.tokens[end])));
            } else if let Some(brace) = targets.contains(&word).then(|| self.body_after(at)).flatten() {
                defined.push(word);
                let is_head = |&at: &Pos| !matches!(self.tokens.kind(at), Kind::Semicolon | Kind::CloseBrace);
                let mut head = (0..at).rev().take_while(is_head);
                if !head.any(|at| matches!(self.word(at), "__simd_vf__" | "__simt_vf__")) {
                    found.push((Form::Target, self.tokens[brace]));
                }
            }
        }
        targets.retain(|target| !defined.contains(target));
        (found, targets.into_iter().map(str::to_owned).collect())
    }

    /// The function that is called here, if this is a `VF_CALL` and not its SIMT namesake, which takes a `dim3` first.
    fn target(&self, at: Pos) -> Option<&str> {
        if !matches!(self.word(at), "VF_CALL" | "asc_vf_call") || self.tokens.kind(at + 1) != Kind::Less {
            return None;
        }
        let last_name =
            |start| (start..).take_while(|&at| matches!(self.tokens.kind(at), Kind::Name | Kind::Scope)).last();
        let first_argument = last_name(self.tokens.after_angles(at + 1)? + 1);
        let is_simt = self.word(at.saturating_sub(2)) == "Simt"
            || first_argument.is_some_and(|at| self.word(at).eq_ignore_ascii_case("dim3"));
        last_name(at + 2).filter(|_| !is_simt).map(|at| self.word(at))
    }

    /// The brace of the function that is defined under the name at `at`.
    fn body_after(&self, at: Pos) -> Option<Pos> {
        let brace = self.tokens.after(at + 1);
        (self.tokens.kind(at + 1) == Kind::OpenParen && self.tokens.kind(brace) == Kind::OpenBrace).then_some(brace)
    }

    /// Adds the lists of template arguments that the text holds.
    pub fn add_uses(&self, uses: &mut Uses) {
        let tokens = &self.tokens;
        for at in self.positions().filter(|&at| tokens.kind(at) == Kind::Name && tokens.kind(at + 1) == Kind::Less) {
            let Some(end) = tokens.after_angles(at + 1) else { continue };
            let (mut arguments, mut start) = (Vec::new(), at + 2);
            while start < end - 1 {
                let stop = tokens.item_end(start, Kind::Greater);
                arguments.push(self.sources.symbols.spell(tokens.slice(start..stop)));
                start = stop + 1;
            }
            const MOST: usize = 64;
            let known = uses.entry(self.word(at).to_owned()).or_default();
            if known.len() < MOST && !known.contains(&arguments) {
                known.push(arguments);
            }
        }
    }
}
