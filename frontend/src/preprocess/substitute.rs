//! Puts a call's arguments into its macro's body, and obeys `#`, `##` and `__VA_OPT__`.

use vfjit_ir::Error;

use super::Preprocessor;
use super::macros::{Macro, parenthesized};
use crate::lex::{Kind, Token, lex};

/// The kind of the token that stands for an empty operand of `##`.
const PLACEMARKER: Kind = Kind::End;

pub(super) struct Call<'a> {
    name: Token,
    definition: &'a Macro,
    arguments: Vec<Vec<Token>>,
    /// Each argument is expanded once at most, and only if that is needed.
    expanded: Vec<Option<Vec<Token>>>,
    omits_rest: bool,
    depth: usize,
}

impl<'a> Call<'a> {
    pub fn new(name: Token, definition: &'a Macro, mut arguments: Vec<Vec<Token>>, depth: usize) -> Self {
        let count = definition.params.as_ref().map_or(0, Vec::len);
        let omits_rest = arguments.len() < count;
        arguments.resize(count, Vec::new());
        Call { name, definition, arguments, expanded: vec![None; count], omits_rest, depth }
    }
}

impl Preprocessor<'_> {
    /// What a call is replaced by, before that is scanned again.
    pub(super) fn substitute(&mut self, mut call: Call) -> Result<Vec<Token>, Error> {
        let (body, mut made) = (&call.definition.body, Vec::new());
        self.fill(&mut call, body, &mut made)?;
        remove_placemarkers(&mut made);
        if let Some(first) = made.first_mut() {
            first.flags &= !Token::SPACED;
        }
        Ok(made)
    }

    /// Appends what a body, or the inside of a `__VA_OPT__`, makes.
    fn fill(&mut self, call: &mut Call, mut body: &[Token], made: &mut Vec<Token>) -> Result<(), Error> {
        let (mut pastes, mut space) = (false, 0);
        while let Some((&token, rest)) = body.split_first() {
            body = rest;
            if token.kind == Kind::Paste {
                pastes = true;
                continue;
            }
            let start = made.len();
            let is_raw = pastes || body.first().is_some_and(|next| next.kind == Kind::Paste);
            if token.kind == Kind::Hash && call.definition.params.is_some() {
                let mut operand = Vec::new();
                body = self.fill_one(call, body[0], &body[1..], true, &mut operand)?;
                made.push(self.stringize(operand, call.name)?);
            } else {
                body = self.fill_one(call, token, body, is_raw, made)?;
            }
            self.spend(1 + made.len() - start, call.name)?;
            space |= token.flags & Token::SPACED;
            let Some(first) = made.get_mut(start) else { continue };
            let is_rest = call.definition.is_variadic && call.definition.param(token) == Some(call.arguments.len() - 1);
            if !std::mem::take(&mut pastes) {
                first.flags = first.flags & !Token::SPACED | space;
            } else if is_rest && made[start - 1].kind == Kind::Comma {
                // `, ## __VA_ARGS__` pastes nothing, and drops the comma if those arguments are left out.
                if call.omits_rest {
                    made.remove(start - 1);
                }
            } else {
                let pasted = self.paste(made[start - 1], made[start], call.name)?;
                made.splice(start - 1..=start, pasted);
            }
            space = 0;
        }
        Ok(())
    }

    /// Appends what one token of a body makes, and gives what is left of the body after it.
    fn fill_one<'b>(
        &mut self,
        call: &mut Call,
        token: Token,
        mut rest: &'b [Token],
        is_raw: bool,
        made: &mut Vec<Token>,
    ) -> Result<&'b [Token], Error> {
        let start = made.len();
        match call.definition.param(token) {
            Some(index) if is_raw => made.extend(&call.arguments[index]),
            Some(index) => {
                made.extend(self.argument(call, index)?);
                return Ok(rest);
            }
            None if self.is_option(call.definition, token) => {
                let inner = parenthesized(rest).expect("the definition was checked");
                rest = &rest[inner.len() + 2..];
                if !self.argument(call, call.arguments.len() - 1)?.is_empty() {
                    self.fill(call, inner, made)?;
                }
            }
            None => made.push(token),
        }
        if made.len() == start {
            made.push(Token { kind: PLACEMARKER, flags: 0, ..token });
        }
        Ok(rest)
    }

    /// An argument with its macros expanded.
    fn argument<'c>(&mut self, call: &'c mut Call, index: usize) -> Result<&'c [Token], Error> {
        match &mut call.expanded[index] {
            Some(expanded) => Ok(expanded),
            none => Ok(none.insert(self.expanded(&call.arguments[index], call.depth + 1)?)),
        }
    }

    fn stringize(&mut self, mut tokens: Vec<Token>, name: Token) -> Result<Token, Error> {
        remove_placemarkers(&mut tokens);
        let mut text = String::from('"');
        for (index, &token) in tokens.iter().enumerate() {
            self.spend(1 + self.text(token).len(), name)?;
            if index > 0 && token.has(Token::SPACED) {
                text.push(' ');
            }
            match token.kind {
                Kind::String | Kind::Character => text.push_str(&escaped(self.text(token))),
                _ => text.push_str(self.text(token)),
            }
        }
        text.push('"');
        Ok(Token { kind: Kind::String, flags: 0, symbol: self.sources.symbols.intern(&text), ..name })
    }

    /// Gives one token, or the two halves of `>>`. What pastes into no token is an error only if it is reached.
    fn paste(&mut self, left: Token, right: Token, name: Token) -> Result<Vec<Token>, Error> {
        let mut tokens = Vec::new();
        if left.kind == PLACEMARKER || right.kind == PLACEMARKER {
            tokens.push(if left.kind == PLACEMARKER { right } else { left });
        } else {
            let text = [self.text(left), self.text(right)].concat();
            self.spend(text.len(), name)?;
            lex(&text, left.origin, &mut self.sources.symbols, &mut tokens);
            if tokens.len() != 1 && !matches!(&*text, ">>" | ">>=") {
                tokens = vec![Token { kind: Kind::Stray, symbol: self.sources.symbols.intern(&text), ..left }];
            }
        }
        tokens[0].flags = tokens[0].flags & !Token::SPACED | left.flags & Token::SPACED;
        Ok(tokens)
    }
}

fn remove_placemarkers(tokens: &mut Vec<Token>) {
    let mut space = 0;
    tokens.retain_mut(|token| {
        token.flags |= space;
        space = if token.kind == PLACEMARKER { token.flags & Token::SPACED } else { 0 };
        token.kind != PLACEMARKER
    });
}

/// Text as it is spelt inside a string literal.
pub(super) fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}
