//! Defines and expands macros.

use std::rc::Rc;

use vfjit_ir::{Code, Error};

use super::Preprocessor;
use crate::lex::{Kind, Symbol, Token, lex};
use crate::limits;

struct Macro {
    /// `None` for a macro that takes no parentheses.
    params: Option<Vec<Symbol>>,
    /// Whether its last parameter takes all the remaining arguments.
    is_variadic: bool,
    body: Vec<Token>,
}

#[derive(Clone, Default)]
struct Slot {
    definition: Option<Rc<Macro>>,
    is_expanding: bool,
}

/// The macros, by symbol.
#[derive(Default)]
pub(super) struct Macros(Vec<Slot>);

impl Macros {
    pub fn contains(&self, name: Symbol) -> bool {
        self.0.get(name.index()).is_some_and(|slot| slot.definition.is_some())
    }

    pub fn remove(&mut self, name: Symbol) {
        self.slot(name).definition = None;
    }

    fn slot(&mut self, name: Symbol) -> &mut Slot {
        if self.0.len() <= name.index() {
            self.0.resize(name.index() + 1, Slot::default());
        }
        &mut self.0[name.index()]
    }
}

/// Tokens that wait to be expanded: first those that macros made, in reverse, then the rest of the text.
struct Input<'a> {
    made: Vec<Token>,
    text: std::slice::Iter<'a, Token>,
}

impl Input<'_> {
    fn next(&mut self, macros: &mut Macros) -> Option<Token> {
        while let Some(mut token) = self.made.pop() {
            if token.kind == Kind::End {
                macros.slot(token.symbol).is_expanding = false;
                continue;
            }
            if macros.contains(token.symbol) && macros.slot(token.symbol).is_expanding {
                token.flags |= Token::PAINTED;
            }
            return Some(token);
        }
        self.text.next().copied()
    }

    fn opens_arguments(&self) -> bool {
        let next = self.made.iter().rev().chain(self.text.clone()).find(|token| token.kind != Kind::End);
        next.is_some_and(|token| token.kind == Kind::OpenParen)
    }
}

impl Preprocessor<'_> {
    pub(super) fn define(&mut self, at: Token, operands: &[Token]) -> Result<(), Error> {
        let Some((name, mut body)) = operands.split_first().filter(|(name, _)| name.is_word()) else {
            return Err(self.sources.error(Code::Syntax, at, "expected the name of a macro"));
        };
        let (mut params, mut is_variadic) = (None, false);
        if body.first().is_some_and(|open| open.kind == Kind::OpenParen && !open.has(Token::SPACED)) {
            let close = body.iter().position(|token| token.kind == Kind::CloseParen);
            let close =
                close.ok_or_else(|| self.sources.error(Code::Syntax, *name, "expected `)` after parameters"))?;
            is_variadic = body[close - 1].kind == Kind::Ellipsis;
            let rest = self.sources.symbols.intern("__VA_ARGS__");
            let names = body[1..close].split(|token| token.kind == Kind::Comma).filter_map(<[Token]>::first);
            let names = names.map(|name| if name.kind == Kind::Ellipsis { rest } else { name.symbol });
            if params.insert(Vec::from_iter(names)).len() > limits::MACRO_PARAMS {
                let message = format!("this macro has more than {} parameters", limits::MACRO_PARAMS);
                return Err(self.sources.error(Code::Limit, *name, message));
            }
            body = &body[close + 1..];
        }
        self.macros.slot(name.symbol).definition = Some(Rc::new(Macro { params, is_variadic, body: body.to_vec() }));
        Ok(())
    }

    /// Appends `text` with every macro expanded.
    pub(super) fn expand(&mut self, text: &[Token], output: &mut Vec<Token>, depth: usize) -> Result<(), Error> {
        let mut input = Input { made: Vec::new(), text: text.iter() };
        while let Some(token) = input.next(&mut self.macros) {
            let slot = self.macros.0.get(token.symbol.index()).filter(|slot| !slot.is_expanding);
            let definition = slot.and_then(|slot| slot.definition.clone()).filter(|definition| {
                !token.has(Token::PAINTED) && (definition.params.is_none() || input.opens_arguments())
            });
            let Some(definition) = definition else {
                output.push(token);
                continue;
            };
            if depth == limits::TEXT_NESTING {
                let message = format!("macro calls nest more than {} deep", limits::TEXT_NESTING);
                return Err(self.sources.error(Code::Limit, token, message));
            }
            let arguments = self.arguments(token, &definition, &mut input)?;
            let mut made = vfjit_ir::with_stack(depth, || self.substitute(token, &definition, &arguments, depth))?;
            if let Some(first) = made.first_mut() {
                first.flags = first.flags & !Token::SPACED | token.flags & Token::SPACED;
            }
            self.macros.slot(token.symbol).is_expanding = true;
            input.made.push(Token { kind: Kind::End, ..token });
            let placed = |made: &Token| Token { origin: token.origin, line: token.line, column: token.column, ..*made };
            input.made.extend(made.iter().rev().map(placed));
        }
        Ok(())
    }

    fn arguments(&mut self, name: Token, definition: &Macro, input: &mut Input) -> Result<Vec<Vec<Token>>, Error> {
        let Some(params) = &definition.params else { return Ok(Vec::new()) };
        input.next(&mut self.macros);
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0usize);
        loop {
            self.spend(1, name)?;
            let Some(token) = input.next(&mut self.macros) else {
                return Err(self.sources.error(Code::Syntax, name, "this macro call has no closing `)`"));
            };
            let takes_commas = definition.is_variadic && arguments.len() + 1 == params.len();
            match token.kind {
                Kind::CloseParen if depth == 0 => break,
                Kind::Comma if depth == 0 && !takes_commas => arguments.push(std::mem::take(&mut argument)),
                kind => {
                    depth = depth + usize::from(kind == Kind::OpenParen) - usize::from(kind == Kind::CloseParen);
                    argument.push(token);
                }
            }
        }
        if !(params.is_empty() && argument.is_empty()) {
            arguments.push(argument);
        }
        if definition.is_variadic && arguments.len() + 1 == params.len() {
            arguments.push(Vec::new());
        }
        if arguments.len() != params.len() {
            let text = self.sources.symbols.text(name.symbol);
            let message = format!("the macro `{text}` takes {} arguments, not {}", params.len(), arguments.len());
            return Err(self.sources.error(Code::Syntax, name, message));
        }
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        name: Token,
        definition: &Macro,
        arguments: &[Vec<Token>],
        depth: usize,
    ) -> Result<Vec<Token>, Error> {
        let param = |token: &Token| definition.params.as_ref()?.iter().position(|&param| param == token.symbol);
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut made: Vec<Token> = Vec::new();
        // Where the operand that a `##` would extend starts, and whether one is waiting.
        let (mut operand, mut pastes) = (0, false);
        let mut body = definition.body.iter().peekable();
        while let Some(token) = body.next() {
            if token.kind == Kind::Paste {
                pastes = true;
                continue;
            }
            let start = made.len();
            let is_raw = pastes || body.peek().is_some_and(|next| next.kind == Kind::Paste);
            match (param(token), body.peek().and_then(|next| param(next))) {
                (_, Some(index)) if token.kind == Kind::Hash => {
                    body.next();
                    let text = format!("{:?}", self.sources.symbols.spell(&arguments[index]));
                    self.spend(text.len(), name)?;
                    made.push(Token { kind: Kind::String, symbol: self.sources.symbols.intern(&text), ..*token });
                }
                (Some(index), _) if is_raw => made.extend(&arguments[index]),
                (Some(index), _) => {
                    if expanded[index].is_none() {
                        self.expand(&arguments[index], expanded[index].insert(Vec::new()), depth + 1)?;
                    }
                    made.extend(expanded[index].iter().flatten());
                }
                _ => made.push(*token),
            }
            self.spend(1 + made.len() - start, name)?;
            let is_rest = definition.is_variadic && param(token) == Some(arguments.len() - 1);
            if !std::mem::take(&mut pastes) {
                operand = start;
            } else if is_rest && start > operand && made[start - 1].kind == Kind::Comma {
                // `, ## __VA_ARGS__` drops the comma before no arguments.
                made.truncate(if made.len() == start { start - 1 } else { made.len() });
            } else if start > operand && made.len() > start {
                let pasted = self.paste(made[start - 1], made[start], name)?;
                made.splice(start - 1..=start, pasted);
            }
        }
        Ok(made)
    }

    fn paste(&mut self, left: Token, right: Token, name: Token) -> Result<Vec<Token>, Error> {
        let text = [left, right].map(|token| self.sources.symbols.text(token.symbol)).concat();
        self.spend(text.len(), name)?;
        let mut tokens = Vec::new();
        lex(&text, left.origin, &mut self.sources.symbols, &mut tokens);
        Ok(tokens)
    }
}
