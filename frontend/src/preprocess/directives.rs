//! Tells directives apart, and obeys conditionals, `#line` and pragmas.

use std::rc::Rc;

use vfjit_ir::{Code, Error};

use super::{Missing, Preprocessor, real_path};
use crate::lex::{Kind, Token, lex};

/// An open `#if`.
pub(super) struct Conditional {
    pub opener: Token,
    is_active: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
    has_else: bool,
    /// About its own conditions so far, and about the text around it.
    pub doubt: Option<Token>,
    pub outer_doubt: Option<Token>,
    /// The doubt that was dropped because it looks like an include guard, and where its mark stood in the output.
    pub guard: Option<(Token, usize)>,
}

impl Preprocessor<'_> {
    /// Whether the conditionals keep the text that comes next.
    pub(super) fn is_active(&self) -> bool {
        self.file.open.last().is_none_or(|conditional| conditional.is_active)
    }

    /// Obeys the directive if it is a conditional, and says whether it was.
    pub(super) fn conditional(&mut self, name: Token, operands: &[Token], is_in_call: bool) -> Result<bool, Error> {
        let word = self.sources.symbols.text(name.symbol);
        let mut innermost = match word {
            "if" | "ifdef" | "ifndef" => Conditional {
                opener: name,
                is_active: false,
                is_settled: !self.is_active(),
                has_else: false,
                doubt: None,
                outer_doubt: self.doubt(),
                guard: None,
            },
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                self.file.open.pop().ok_or_else(|| self.syntax(name, format!("this `#{word}` has no `#if`")))?
            }
            _ => return Ok(false),
        };
        let follows_else = std::mem::replace(&mut innermost.has_else, word == "else");
        // An include guard has one branch.
        if let Some((doubt, at)) = innermost.guard.take().filter(|_| word != "endif" && !is_in_call) {
            self.output.insert(at, doubt);
            innermost.doubt = Some(doubt);
        }
        if self.is_active() && !self.doubts.left_out.is_empty() {
            let text = std::mem::take(&mut self.doubts.left_out);
            let found = if is_in_call { Vec::new() } else { Missing::all_in(&text, &mut self.sources.symbols) };
            self.output.extend(found.into_iter().map(|missing| missing.mark(name)));
        }
        let word = self.sources.symbols.text(name.symbol);
        let earlier = self.doubts.raised.take();
        innermost.is_active = match word {
            "endif" => {
                self.output.extend(innermost.doubt.map(|doubt| Token { kind: Kind::CloseDoubt, ..doubt }));
                self.doubts.raised = earlier;
                return Ok(true);
            }
            _ if follows_else => return Err(self.syntax(name, format!("this `#{word}` comes after `#else`"))),
            _ if innermost.is_settled => false,
            "else" => true,
            "ifdef" | "elifdef" => self.test_macro(self.macro_name(name, operands)?),
            "ifndef" | "elifndef" => !self.test_macro(self.macro_name(name, operands)?),
            _ => self.condition(name, operands)?,
        };
        match std::mem::replace(&mut self.doubts.raised, earlier) {
            // The call that it stands in is marked instead.
            doubt @ Some(_) if is_in_call => self.doubts.raised = doubt,
            Some(doubt) if innermost.doubt.is_none() => {
                self.output.push(Token { kind: Kind::OpenDoubt, ..doubt });
                innermost.doubt = Some(doubt);
            }
            _ => {}
        }
        innermost.is_settled |= innermost.is_active;
        self.file.open.push(innermost);
        Ok(true)
    }

    /// Obeys any other directive. `line` is what follows its `#`.
    pub(super) fn directive(&mut self, line: &[Token], is_in_call: bool) -> Result<(), Error> {
        let (name, operands) = (line[0], &line[1..]);
        let unsupported = |what| Err(self.sources.error(Code::Unsupported, name, format!("{what} is not supported")));
        match self.text(name) {
            "define" | "undef" => self.define(name, operands),
            "include" | "include_next" if is_in_call => unsupported("an include among a macro's arguments"),
            "include" | "include_next" => self.include_directive(name, operands),
            "error" => {
                let message = format!("#error {}", self.sources.symbols.spell(operands));
                Err(self.sources.error(Code::Invalid, name, message))
            }
            "pragma" => self.pragma(name, operands, is_in_call),
            "line" => self.renumber(name, operands),
            _ if name.kind == Kind::Number => self.renumber(name, line),
            "warning" | "ident" | "sccs" => Ok(()),
            word @ ("import" | "embed" | "assert" | "unassert") => unsupported(&format!("`#{word}`")),
            word => Err(self.syntax(name, format!("`#{word}` is not a directive"))),
        }
    }

    fn renumber(&mut self, at: Token, operands: &[Token]) -> Result<(), Error> {
        let expanded = self.expanded(operands, 0)?;
        let number = expanded.first().and_then(|&number| self.text(number).replace('\'', "").parse::<u32>().ok());
        let name = expanded.get(1);
        let Some(number) = number.filter(|_| name.is_none_or(|name| name.kind == Kind::String)) else {
            return Err(self.syntax(at, "expected a line's number, and perhaps a `\"file\"`"));
        };
        self.file.line_shift = i64::from(number) - i64::from(operands.last().unwrap_or(&at).line) - 1;
        self.file.presumed_name = name.map(|name| name.symbol).or(self.file.presumed_name);
        Ok(())
    }

    /// Obeys `_Pragma`, whose operand has been expanded.
    pub(super) fn pragma_operator(&mut self, at: Token, operand: &[Token]) -> Result<(), Error> {
        let text = match *operand {
            [only] if only.kind == Kind::String => string_body(self.text(only)),
            _ => None,
        };
        let Some(text) = text else {
            // A macro of a skipped header may stand for any pragma.
            self.sources.has_unknown_layout = true;
            return Ok(());
        };
        self.spend(text.len(), at)?;
        let mut words = Vec::new();
        lex(&text, at.origin, &mut self.sources.symbols, &mut words);
        self.pragma(at, &words, false)
    }

    /// The pragmas that are not named here change no result.
    fn pragma(&mut self, at: Token, operands: &[Token], is_in_call: bool) -> Result<(), Error> {
        let words: Vec<&str> = operands.iter().map(|word| self.sources.symbols.text(word.symbol)).collect();
        match words[..] {
            ["once", ..] => drop(self.headers.insert(real_path(&self.file.path), Rc::default())),
            // In a call it would reach the arguments before it too.
            ["pack", ..] => self.sources.has_unknown_layout |= is_in_call || self.packing.obey(&words[1..]).is_none(),
            ["align" | "options" | "ms_struct" | "scalar_storage_order", ..] => self.sources.has_unknown_layout = true,
            [verb @ ("push_macro" | "pop_macro"), ref rest @ ..] => {
                let name = if let ["(", name, ")", ..] = rest { string_body(name) } else { None };
                let name = name.ok_or_else(|| self.syntax(at, format!("expected `(\"NAME\")` after `{verb}`")))?;
                let (pushes, name) = (verb == "push_macro", self.sources.symbols.intern(&name));
                if pushes { self.macros.push(name) } else { self.macros.pop(name) }
            }
            ["GCC", "error", ref rest @ ..] => {
                return Err(self.sources.error(Code::Invalid, at, format!("#pragma GCC error {}", rest.concat())));
            }
            _ => {}
        }
        Ok(())
    }
}

/// What is between the quotes of a string that is not raw, with `\"` and `\\` undone.
fn string_body(literal: &str) -> Option<String> {
    let body = literal.trim_start_matches(['L', 'u', 'U', '8']).strip_prefix('"')?.strip_suffix('"')?;
    Some(Vec::from_iter(body.split("\\\\").map(|part| part.replace("\\\"", "\""))).join("\\"))
}
