//! The unit's tokens, and ways to pass over them by their brackets alone.

use std::ops::{Index, Range, RangeInclusive};

use super::attributes::{self, Attribute};
use crate::lex::{Kind, Origin, Token};
use crate::preprocess::{Missing, Sources};

/// The index of a token in its unit.
pub type Pos = usize;

/// Tokens with their brackets paired. Each text ends with [`Kind::End`], which no scan passes.
#[derive(Clone, Default)]
pub struct Tokens {
    tokens: Vec<Token>,
    /// For an opening bracket, the one that closes it. For any other token, itself.
    partners: Vec<u32>,
    /// The attributes that change a layout, in order, each by the token that follows it.
    attributes: Vec<(Pos, Attribute)>,
    /// The runs that a missing macro may change, in order and apart, each with the name of that macro.
    doubts: Vec<(Range<Pos>, Pos)>,
    /// What those runs leave out, in order: the token after it, and the name of the macro.
    missing: Vec<(Pos, Missing, Pos)>,
}

impl Index<Pos> for Tokens {
    type Output = Token;

    fn index(&self, at: Pos) -> &Token {
        &self.tokens[at.min(self.tokens.len() - 1)]
    }
}

impl Tokens {
    /// Appends a text without its attributes, and gives where it starts.
    pub fn append(&mut self, mut text: Vec<Token>, origin: Origin, sources: &mut Sources) -> Pos {
        let start = self.tokens.len();
        let attributes::Extracted { attributes: found, doubts, missing, mut operands } =
            attributes::extract(&mut text, sources);
        let blank = Token { kind: Kind::End, flags: 0, origin, symbol: Kind::Semicolon.symbol(), line: 1, column: 1 };
        text.push(Token { kind: Kind::End, symbol: blank.symbol, ..*text.last().unwrap_or(&blank) });
        let operands_start = start + text.len();
        if !operands.is_empty() {
            operands.push(text[text.len() - 1]);
            text.append(&mut operands);
        }
        self.attributes.extend(found.into_iter().map(|(at, attribute)| (start + at, attribute.moved(operands_start))));
        self.doubts.extend(
            doubts.into_iter().map(|(run, cause)| (start + run.start..start + run.end, operands_start + cause)),
        );
        self.missing.extend(missing.into_iter().map(|(at, what, cause)| (start + at, what, operands_start + cause)));
        if start == 0 {
            self.partners.reserve(text.capacity());
            self.tokens = text;
        } else {
            self.tokens.append(&mut text);
        }
        self.partners.extend(start as u32..self.tokens.len() as u32);
        self.pair(start..operands_start);
        self.pair(operands_start..self.tokens.len());
        start
    }

    /// The attributes that stood before any of these tokens.
    pub fn attributes(&self, range: RangeInclusive<Pos>) -> impl Iterator<Item = Attribute> {
        let first = self.attributes.partition_point(|found| found.0 < *range.start());
        self.attributes[first..].iter().take_while(move |found| found.0 <= *range.end()).map(|found| found.1)
    }

    /// The name of a macro that may be missing, if some tokens depend on one.
    pub fn doubt_in(&self, tokens: Range<Pos>) -> Option<Pos> {
        let first = self.doubts.partition_point(|doubt| doubt.0.end <= tokens.start);
        self.doubts.get(first).filter(|doubt| doubt.0.start < tokens.end).map(|doubt| doubt.1)
    }

    pub fn has_doubts(&self) -> bool {
        !self.doubts.is_empty()
    }

    /// What is left out in doubt just before a token.
    pub fn missing_before(&self, at: Pos) -> &[(Pos, Missing, Pos)] {
        let rest = &self.missing[self.missing.partition_point(|missing| missing.0 < at)..];
        &rest[..rest.partition_point(|missing| missing.0 == at)]
    }

    /// Braces outrank the other brackets, so that a missing `)` spoils only its own function.
    fn pair(&mut self, text: Range<Pos>) {
        let (mut open, mut braces): (Vec<Pos>, usize) = (Vec::new(), 0);
        for at in text.clone() {
            let opener = match self.kind(at) {
                Kind::CloseParen => Kind::OpenParen,
                Kind::CloseBracket => Kind::OpenBracket,
                Kind::CloseBrace if braces > 0 => {
                    while open.pop_if(|last| self.kind(*last) != Kind::OpenBrace).is_some() {}
                    braces -= 1;
                    Kind::OpenBrace
                }
                kind if kind.opens() => {
                    braces += usize::from(kind == Kind::OpenBrace);
                    open.push(at);
                    continue;
                }
                _ => continue,
            };
            if let Some(last) = open.pop_if(|last| self.kind(*last) == opener) {
                self.partners[last] = at as u32;
            }
        }
        for unclosed in open {
            if self.kind(unclosed) == Kind::OpenBrace {
                self.partners[unclosed] = text.end as u32 - 2;
            }
        }
    }

    /// The kind of a token.
    pub fn kind(&self, at: Pos) -> Kind {
        self[at].kind
    }

    /// The tokens from one on.
    pub fn from(&self, at: Pos) -> &[Token] {
        &self.tokens[at.min(self.tokens.len())..]
    }

    /// A run of tokens.
    pub fn slice(&self, range: Range<Pos>) -> &[Token] {
        self.tokens.get(range).unwrap_or_default()
    }

    /// What follows a token, or the whole bracket that it opens.
    pub fn after(&self, at: Pos) -> Pos {
        if self.kind(at) == Kind::End { at } else { self.partners[at] as Pos + 1 }
    }

    /// The first token of one of these kinds outside brackets, or else the end of the enclosing braces.
    pub fn find(&self, mut at: Pos, kinds: &[Kind]) -> Pos {
        while !kinds.contains(&self.kind(at)) && !matches!(self.kind(at), Kind::CloseBrace | Kind::End) {
            at = self.after(at);
        }
        at
    }

    /// What follows the `>` that closes the `<` at `open`, if it looks like a list of template arguments.
    pub fn after_angles(&self, open: Pos) -> Option<Pos> {
        // The bound keeps a long run of comparisons linear.
        const LONGEST: usize = 4096;
        let (mut at, mut depth) = (open + 1, 1);
        // In `A<B::n < 3>`, only the spacing tells which `<` compares.
        let compares = |at| !self.is_spaced(open) && self.is_spaced(at);
        for _ in 0..LONGEST {
            match self.kind(at) {
                Kind::Less if self.opens_angles(at) && !compares(at) => depth += 1,
                Kind::Greater if depth == 1 => return Some(at + 1),
                Kind::Greater => depth -= 1,
                Kind::Assign if self.kind(open - 1) != Kind::Template => return None,
                kind if kind.closes() || kind == Kind::Semicolon => return None,
                _ => {}
            }
            at = self.after(at);
        }
        None
    }

    fn opens_angles(&self, at: Pos) -> bool {
        use Kind::*;
        at > 0 && matches!(self.kind(at - 1), Name | Template | StaticCast | ReinterpretCast | ConstCast)
    }

    /// Whether a `<` has space on both sides.
    fn is_spaced(&self, at: Pos) -> bool {
        let is_spaced = |token: &Token| token.has(Token::SPACED) && !token.has(Token::STARTS_LINE);
        is_spaced(&self[at + 1]) && (is_spaced(&self[at]) || self.kind(at - 1) == Kind::Template)
    }

    /// What follows a token, its bracket, or its template arguments.
    pub fn step(&self, at: Pos) -> Pos {
        let angles = (self.kind(at) == Kind::Less && self.opens_angles(at)).then(|| self.after_angles(at));
        let is_symmetric =
            |&end: &Pos| !self.is_spaced(at) || self[end - 1].has(Token::SPACED) || self.kind(end - 2) == Kind::Greater;
        angles.flatten().filter(is_symmetric).unwrap_or_else(|| self.after(at))
    }

    /// The comma, the semicolon, the closing bracket or the token of kind `stop` that ends an item of a list.
    pub fn item_end(&self, mut at: Pos, stop: Kind) -> Pos {
        while !matches!(self.kind(at), Kind::Comma | Kind::Semicolon)
            && self.kind(at) != stop
            && !self.kind(at).closes()
        {
            at = self.step(at);
        }
        at
    }

    /// The same for an argument, which declares nothing. So in `a < b, c > d`, the `d` shows that both compare.
    pub fn argument_end(&self, mut at: Pos, stop: Kind) -> Pos {
        while !matches!(self.kind(at), Kind::Comma | Kind::Semicolon)
            && self.kind(at) != stop
            && !self.kind(at).closes()
        {
            let next = self.step(at);
            let compares = self.kind(at) == Kind::Less && matches!(self.kind(next), Kind::Name | Kind::Number);
            at = if compares { at + 1 } else { next };
        }
        at
    }

    /// What follows the statement at `at`, found by its brackets alone.
    pub fn statement_end(&self, mut at: Pos) -> Pos {
        use Kind::*;
        // The `if` and `do` statements that wait for the end of the statement inside them.
        let mut open: Vec<Kind> = Vec::new();
        loop {
            match self.kind(at) {
                kind @ (If | For | While | Switch) => {
                    open.extend((kind == If).then_some(If));
                    at = self.after(at + 1 + usize::from(self.kind(at + 1) == Constexpr));
                    continue;
                }
                kind @ (Do | VecScope) => {
                    open.extend((kind == Do).then_some(Do));
                    at += 1;
                    continue;
                }
                OpenBrace => at = self.after(at),
                _ => {
                    at = self.find(at, &[Semicolon]);
                    at += usize::from(self.kind(at) == Semicolon);
                }
            }
            loop {
                match open.pop() {
                    None => return at,
                    Some(Do) => at = self.after(self.find(at, &[Semicolon])),
                    Some(_) if self.kind(at) == Else => break at += 1,
                    Some(_) => {}
                }
            }
        }
    }

    /// Whether any token of a run is of this kind.
    pub fn contains(&self, range: Range<Pos>, kind: Kind) -> bool {
        self.slice(range).iter().any(|token| token.kind == kind)
    }
}
