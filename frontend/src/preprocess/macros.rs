//! The table of macros, and `#define`.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use vfjit_ir::{Code, Error};

use super::{Preprocessor, predefined};
use crate::lex::{Kind, Origin, Symbol, Token, lex};
use crate::limits;

/// A macro that is replaced by tokens.
pub(super) struct Macro {
    /// `None` for a macro that takes no parentheses.
    pub params: Option<Vec<Symbol>>,
    /// Whether its last parameter takes all the remaining arguments.
    pub is_variadic: bool,
    pub body: Vec<Token>,
    /// Whether it is a predefined number, whose name the source may declare for itself.
    pub gives_way: bool,
}

impl Macro {
    /// The index of the parameter that a token names.
    pub fn param(&self, token: Token) -> Option<usize> {
        self.params.as_ref()?.iter().position(|&param| param == token.symbol)
    }
}

/// A name whose meaning the preprocessor works out.
#[derive(Clone, Copy)]
pub(super) enum Special {
    Line,
    File,
    Counter,
    IncludeLevel,
    Pragma,
    Defined,
    HasInclude,
}

/// What a name is to the preprocessor.
#[derive(Clone, Default)]
pub(super) enum Meaning {
    /// It has not been sought among the predefined macros yet.
    #[default]
    Unseen,
    Undefined,
    /// A macro that is replaced by its own name, and so needs no expanding.
    Itself,
    Special(Special),
    Macro(Rc<Macro>),
}

#[derive(Clone, Default)]
pub(super) struct Slot {
    pub meaning: Meaning,
    pub is_expanding: bool,
}

/// The macros, by symbol.
#[derive(Default)]
pub(super) struct Macros {
    slots: Vec<Slot>,
    /// What `#pragma push_macro` has saved.
    pushed: FxHashMap<Symbol, Vec<Meaning>>,
}

impl Macros {
    #[inline]
    pub fn slot(&mut self, name: Symbol) -> &mut Slot {
        if self.slots.len() <= name.index() {
            self.slots.resize(name.index() + 64, Slot::default());
        }
        &mut self.slots[name.index()]
    }

    pub fn push(&mut self, name: Symbol) {
        let meaning = self.slot(name).meaning.clone();
        self.pushed.entry(name).or_default().push(meaning);
    }

    pub fn pop(&mut self, name: Symbol) {
        if let Some(meaning) = self.pushed.get_mut(&name).and_then(Vec::pop) {
            self.slot(name).meaning = meaning;
        }
    }
}

impl Preprocessor<'_> {
    /// What a name means now. It is never [`Meaning::Unseen`].
    #[inline]
    pub(super) fn meaning(&mut self, name: Symbol) -> &Meaning {
        if matches!(self.macros.slot(name).meaning, Meaning::Unseen) {
            self.macros.slot(name).meaning = self.predefined(name);
        }
        &self.macros.slot(name).meaning
    }

    pub(super) fn may_expand(&mut self, name: Symbol) -> bool {
        matches!(self.meaning(name), Meaning::Special(_) | Meaning::Macro(_))
    }

    pub(super) fn is_defined(&mut self, name: Symbol) -> bool {
        !matches!(self.meaning(name), Meaning::Undefined | Meaning::Special(Special::Defined))
    }

    /// Whether a name is now a macro for `0`.
    pub(super) fn is_zero(&mut self, name: &str) -> bool {
        let [name, zero] = [name, "0"].map(|text| self.sources.symbols.intern(text));
        matches!(self.meaning(name), Meaning::Macro(it) if matches!(it.body[..], [only] if only.symbol == zero))
    }

    fn predefined(&mut self, name: Symbol) -> Meaning {
        Meaning::Special(match self.sources.symbols.text(name) {
            "__LINE__" => Special::Line,
            "__FILE__" => Special::File,
            "__COUNTER__" => Special::Counter,
            "__INCLUDE_LEVEL__" => Special::IncludeLevel,
            "_Pragma" => Special::Pragma,
            "defined" => Special::Defined,
            "__has_include" | "__has_include_next" => Special::HasInclude,
            text => {
                let inherited = self.inherited.as_ref().and_then(|index| index.definition(text));
                let Some(line) = inherited.or_else(|| predefined::definition(text)) else { return Meaning::Undefined };
                let mut tokens = Vec::new();
                lex(line, Origin::BUILT_IN, &mut self.sources.symbols, &mut tokens);
                return self.definition(tokens[0], &tokens[1..]).expect("a predefined macro is well formed");
            }
        })
    }

    /// Defines the macros of a standard header, but for those that the source has.
    pub(super) fn define_those_of(&mut self, include: &str) {
        for line in crate::prelude::macros_of(include) {
            let mut tokens = Vec::new();
            lex(line, Origin::BUILT_IN, &mut self.sources.symbols, &mut tokens);
            if !self.is_defined(tokens[0].symbol) {
                let meaning = self.definition(tokens[0], &tokens[1..]).expect("a predefined macro is well formed");
                self.macros.slot(tokens[0].symbol).meaning = meaning;
            }
        }
    }

    /// The name that the directive `at` is about.
    pub(super) fn macro_name(&self, at: Token, operands: &[Token]) -> Result<Token, Error> {
        let name = operands.first().copied().filter(|&name| self.sources.is_identifier(name));
        name.ok_or_else(|| self.syntax(at, "expected the name of a macro"))
    }

    /// Obeys `#define` or `#undef`.
    pub(super) fn define(&mut self, at: Token, operands: &[Token]) -> Result<(), Error> {
        let name = self.macro_name(at, operands)?;
        if self.text(name) == "defined" {
            return Err(self.syntax(name, "`defined` cannot be the name of a macro"));
        }
        self.macros.slot(name.symbol).meaning =
            if self.text(at) == "undef" { Meaning::Undefined } else { self.definition(name, &operands[1..])? };
        Ok(())
    }

    fn definition(&mut self, name: Token, mut body: &[Token]) -> Result<Meaning, Error> {
        let (mut params, mut is_variadic) = (None, false);
        if body.first().is_some_and(|open| open.kind == Kind::OpenParen && !open.has(Token::SPACED)) {
            let close = body.iter().position(|token| token.kind == Kind::CloseParen);
            let close = close.ok_or_else(|| self.syntax(name, "expected `)` after parameters"))?;
            is_variadic = body[close - 1].kind == Kind::Ellipsis;
            params = Some(self.params(name, &body[1..close])?);
            body = &body[close + 1..];
        } else if matches!(body, [only] if only.symbol == name.symbol) {
            return Ok(Meaning::Itself);
        }
        let gives_way = name.origin == Origin::BUILT_IN && body.iter().any(|token| token.kind == Kind::Number);
        let definition = Macro { params, is_variadic, body: body.to_vec(), gives_way };
        self.check_operators(&definition, body, false)?;
        Ok(Meaning::Macro(Rc::new(definition)))
    }

    fn params(&mut self, name: Token, list: &[Token]) -> Result<Vec<Symbol>, Error> {
        let mut params = Vec::new();
        let mut items = list.split(|token| token.kind == Kind::Comma).filter(|_| !list.is_empty()).peekable();
        while let Some(item) = items.next() {
            let is_rest = |dots: Token| dots.kind == Kind::Ellipsis;
            let param = match (item, items.peek()) {
                (&[dots], None) if is_rest(dots) => self.sources.symbols.intern("__VA_ARGS__"),
                (&[param, dots], None) if param.is_word() && is_rest(dots) => param.symbol,
                (&[param], _) if param.is_word() => param.symbol,
                _ => return Err(self.syntax(*item.first().unwrap_or(&name), "expected the name of a parameter")),
            };
            if params.len() == limits::MACRO_PARAMS {
                let message = format!("this macro has more than {} parameters", limits::MACRO_PARAMS);
                return Err(self.sources.error(Code::Limit, name, message));
            }
            if params.contains(&param) {
                return Err(self.syntax(item[0], "this macro has two parameters of one name"));
            }
            params.push(param);
        }
        Ok(params)
    }

    /// Checks that each `#`, `##` and `__VA_OPT__` has its operands, so that substitution can rely on it.
    fn check_operators(&self, definition: &Macro, body: &[Token], is_optional: bool) -> Result<(), Error> {
        if let Some(&end) = [body.first(), body.last()].into_iter().flatten().find(|end| end.kind == Kind::Paste) {
            return Err(self.syntax(end, "`##` needs a token on each side"));
        }
        for (at, &token) in body.iter().enumerate().filter(|_| definition.params.is_some()) {
            let is_operand = |&next: &Token| definition.param(next).is_some() || self.is_option(definition, next);
            if token.kind == Kind::Hash && !body.get(at + 1).is_some_and(is_operand) {
                return Err(self.syntax(token, "expected a parameter after `#`"));
            }
            if self.is_option(definition, token) {
                let inner = parenthesized(&body[at + 1..]).filter(|_| !is_optional);
                let message = "`__VA_OPT__` needs parentheses, with no other `__VA_OPT__` in them";
                self.check_operators(definition, inner.ok_or_else(|| self.syntax(token, message))?, true)?;
            }
        }
        Ok(())
    }

    /// Whether a token in a macro's body is the operator `__VA_OPT__`.
    pub(super) fn is_option(&self, definition: &Macro, token: Token) -> bool {
        definition.is_variadic && self.text(token) == "__VA_OPT__"
    }
}

/// What is inside the parentheses that `tokens` start with.
pub(super) fn parenthesized(tokens: &[Token]) -> Option<&[Token]> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.kind == Kind::OpenParen) - i32::from(token.kind == Kind::CloseParen);
        depth <= 0
    })?;
    tokens.get(1..close)
}
