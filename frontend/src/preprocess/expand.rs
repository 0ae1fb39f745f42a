//! Finds the calls of macros in a text, and scans again what they make.

use std::borrow::Cow;

use vfjit_ir::{Code, Error};

use super::macros::{Macro, Macros, Meaning, Special};
use super::substitute::{Call, escaped};
use super::{Preprocessor, Reader};
use crate::lex::{Kind, Token};
use crate::{limits, prelude};

/// Where a text stands.
pub(super) enum Context<'a, 'r> {
    /// Between directives. A macro's arguments may go on past the next, and `_Pragma` is obeyed.
    File(&'a mut Reader<'r>),
    /// In an `#if`, where `defined` and `__has_include` are operators.
    Condition,
    /// In a macro's argument or another directive.
    Operand,
}

/// Tokens that wait to be expanded: first those that macros made, in reverse, then the text from `at` on.
struct Input<'a, 'r> {
    made: Vec<Token>,
    text: Cow<'a, [Token]>,
    at: usize,
    context: Context<'a, 'r>,
}

impl Input<'_, '_> {
    fn next(&mut self, macros: &mut Macros) -> Option<Token> {
        while let Some(mut token) = self.made.pop() {
            let slot = macros.slot(token.symbol);
            if token.kind == Kind::End {
                slot.is_expanding = false;
                continue;
            }
            if slot.is_expanding {
                token.flags |= Token::PAINTED;
            }
            return Some(token);
        }
        let token = *self.text.get(self.at)?;
        self.at += 1;
        Some(token)
    }

    fn is_next(&self, kind: Kind) -> bool {
        let next = self.made.iter().rev().chain(&self.text[self.at..]).find(|token| token.kind != Kind::End);
        next.is_some_and(|token| token.kind == kind)
    }

    fn eat(&mut self, kind: Kind, macros: &mut Macros) -> bool {
        self.is_next(kind) && self.next(macros).is_some()
    }
}

impl Preprocessor<'_> {
    /// An operand with every macro expanded.
    pub(super) fn expanded(&mut self, text: &[Token], depth: usize) -> Result<Vec<Token>, Error> {
        let mut output = Vec::new();
        vfjit_ir::with_stack(depth, || self.expand(text, Context::Operand, &mut output, depth))?;
        Ok(output)
    }

    /// Appends `text` with every macro expanded.
    pub(super) fn expand(
        &mut self,
        text: &[Token],
        context: Context,
        output: &mut Vec<Token>,
        depth: usize,
    ) -> Result<(), Error> {
        let mut input = Input { made: Vec::new(), text: text.into(), at: 0, context };
        // The space before a macro goes to whatever comes next, which `#` can show.
        let mut space = 0;
        while let Some(mut token) = input.next(&mut self.macros) {
            token.flags |= std::mem::take(&mut space);
            let is_free = self.may_expand(token.symbol) && !token.has(Token::PAINTED);
            if !is_free && token.is_word() {
                self.note_use(token.symbol);
            }
            let kept = if is_free { self.replace(token, &mut input, depth)? } else { Some(token) };
            match kept {
                Some(mut token) => {
                    if matches!(input.context, Context::File(_)) {
                        self.packing.mark(std::slice::from_mut(&mut token));
                        if let Some(doubt) = self.doubts.raised.take() {
                            output.extend([
                                Token { kind: Kind::OpenDoubt, ..doubt },
                                token,
                                Token { kind: Kind::CloseDoubt, ..doubt },
                            ]);
                            continue;
                        }
                    }
                    output.push(token);
                }
                None => space = token.flags & Token::SPACED,
            }
        }
        Ok(())
    }

    /// Gives the token that stands for `name` in the output, or else puts what it makes back into the input.
    fn replace(&mut self, name: Token, input: &mut Input, depth: usize) -> Result<Option<Token>, Error> {
        if depth == limits::TEXT_NESTING {
            let message = format!("macro calls nest more than {} deep", limits::TEXT_NESTING);
            return Err(self.sources.error(Code::Limit, name, message));
        }
        let definition = match self.meaning(name.symbol).clone() {
            Meaning::Special(special) => return self.special(special, name, input, depth),
            Meaning::Macro(definition) if definition.params.is_none() || input.is_next(Kind::OpenParen) => definition,
            _ => return Ok(Some(name)),
        };
        // `constexpr float FLT_MAX = ...` is legal in source that does not include the macro's header.
        if definition.gives_way && input.is_next(Kind::Assign) {
            self.macros.slot(name.symbol).meaning = Meaning::Undefined;
            return Ok(Some(name));
        }
        self.note_use(name.symbol);
        let arguments = self.arguments(name, &definition, input)?;
        let made = self.substitute(Call::new(name, &definition, arguments, depth))?;
        self.macros.slot(name.symbol).is_expanding = true;
        input.made.push(Token { kind: Kind::End, ..name });
        let placed = |made: &Token| Token { origin: name.origin, line: name.line, column: name.column, ..*made };
        input.made.extend(made.iter().rev().map(placed));
        Ok(None)
    }

    fn special(
        &mut self,
        special: Special,
        name: Token,
        input: &mut Input,
        depth: usize,
    ) -> Result<Option<Token>, Error> {
        let number = match (special, &input.context) {
            (Special::Line, _) => i64::from(name.line) + self.file.line_shift,
            (Special::IncludeLevel, _) => self.file.depth as i64,
            (Special::Counter, _) => {
                self.counter += 1;
                self.counter as i64 - 1
            }
            (Special::File, _) => {
                let path = || format!("\"{}\"", escaped(&self.file.path.to_string_lossy()));
                let symbol = self.file.presumed_name.unwrap_or_else(|| self.sources.symbols.intern(&path()));
                return Ok(Some(Token { kind: Kind::String, symbol, ..name }));
            }
            (Special::Pragma, Context::File(_)) => {
                let operand = self.operand(name, input)?;
                let operand = self.expanded(&operand, depth + 1)?;
                return self.pragma_operator(name, &operand).map(|()| None);
            }
            (Special::Defined, Context::Condition) => {
                let is_call = input.eat(Kind::OpenParen, &mut self.macros);
                let operand = input.next(&mut self.macros);
                let operand = self.macro_name(name, operand.as_slice())?;
                if is_call && !input.eat(Kind::CloseParen, &mut self.macros) {
                    return Err(self.syntax(operand, "expected `)` after this name"));
                }
                self.note_use(operand.symbol);
                if !self.is_defined(operand.symbol) {
                    // It keeps the name, which matters only if this operand does.
                    return Ok(Some(Token { kind: Kind::OpenDoubt, ..operand }));
                }
                1
            }
            (Special::HasInclude, Context::Condition) => {
                let operand = self.operand(name, input)?;
                let (written, found) = self.find_header(name, &operand, depth + 1)?;
                (found.is_some() || prelude::is_listed(&written)).into()
            }
            _ => return Ok(Some(name)),
        };
        Ok(Some(Token { kind: Kind::Number, symbol: self.sources.symbols.intern(&number.to_string()), ..name }))
    }

    /// What is in the parentheses after an operator.
    fn operand(&mut self, name: Token, input: &mut Input) -> Result<Vec<Token>, Error> {
        if !input.is_next(Kind::OpenParen) {
            return Err(self.syntax(name, format!("expected `(` after `{}`", self.text(name))));
        }
        Ok(self.list(name, 1, input)?.concat())
    }

    /// The arguments of a call. Those for `...` come as one, which is missing if not even a comma leads to it.
    fn arguments(&mut self, name: Token, definition: &Macro, input: &mut Input) -> Result<Vec<Vec<Token>>, Error> {
        let Some(count) = definition.params.as_ref().map(Vec::len) else { return Ok(Vec::new()) };
        let mut arguments = self.list(name, if definition.is_variadic { count } else { usize::MAX }, input)?;
        let least = count - usize::from(definition.is_variadic);
        if least == 0 && matches!(&arguments[..], [only] if only.is_empty()) {
            arguments.clear();
        }
        if !(least..=count).contains(&arguments.len()) {
            let message = format!("the macro `{}` takes {count} arguments, not {}", self.text(name), arguments.len());
            return Err(self.syntax(name, message));
        }
        Ok(arguments)
    }

    /// Reads the parentheses that come next, and cuts them at commas into `most` items at most.
    fn list(&mut self, name: Token, most: usize, input: &mut Input) -> Result<Vec<Vec<Token>>, Error> {
        input.next(&mut self.macros);
        let (mut items, mut item, mut depth) = (Vec::new(), Vec::new(), 0usize);
        loop {
            self.spend(1, name)?;
            let Some(token) = input.next(&mut self.macros) else {
                self.read_on(name, input)?;
                continue;
            };
            match token.kind {
                Kind::CloseParen if depth == 0 => break,
                Kind::Comma if depth == 0 && items.len() + 1 < most => items.push(std::mem::take(&mut item)),
                kind => {
                    depth = depth + usize::from(kind == Kind::OpenParen) - usize::from(kind == Kind::CloseParen);
                    item.push(token);
                }
            }
        }
        items.push(item);
        Ok(items)
    }

    /// Obeys a directive that stands among a macro's arguments, and takes the text after it.
    fn read_on(&mut self, name: Token, input: &mut Input) -> Result<(), Error> {
        match &mut input.context {
            Context::File(reader) if reader.next.is_some() => {
                let mut text = Vec::new();
                self.read_directive(reader, true)?;
                self.read_lines(reader, &mut text)?;
                (input.text, input.at) = (text.into(), 0);
                Ok(())
            }
            _ => Err(self.syntax(name, "this macro call has no closing `)`")),
        }
    }
}
