//! Labels. A `goto` may go forward to a label of a block around it, so it is a `break` out of what lies between.

use super::Sema;
use crate::cxx::failure::Result;
use crate::cxx::tree::{Jumps, Stmt, StmtKind};
use crate::lex::Kind;
use crate::unit::Pos;

impl Sema<'_> {
    /// Parses a label and its statement. `into` holds the statements before it.
    pub(super) fn labelled_statement(&mut self, into: &mut Vec<Stmt>) -> Result<()> {
        let (at, name) = (self.cursor.pos, self.token().symbol);
        if let Some(first) = into.iter().position(|statement| statement.jumps.has(Jumps::GOTO)) {
            let start = into[first].at;
            self.spend((at - start) / 64)?;
            let mut pairs = self.tokens().slice(start..at).windows(2);
            if pairs.any(|pair| self.text(pair[0].symbol) == "goto" && pair[1].symbol != name) {
                return Err(self.unsupported("a label that a `goto` to another one comes before"));
            }
            if into[first..].iter().any(|statement| matches!(statement.kind, StmtKind::Declare(..))) {
                return Err(self.unsupported("a `goto` past a declaration"));
            }
            let skipped = Stmt::new(start, StmtKind::Block(into.split_off(first)));
            into.push(Stmt::new(start, StmtKind::BeforeLabel(skipped.into())));
        }
        self.cursor.pos += 2;
        self.nested(|this| this.statement_of_its_kind(into))
    }

    /// If a block has failed before a label of its own, gives that reason to the first statement that may jump there.
    pub(super) fn fail_unresolved_gotos(&self, end: Pos, into: &mut [Stmt]) {
        if let Some(Stmt { kind: StmtKind::Failed(failure), at, .. }) = into.last()
            && let Some(first) = into.iter().position(|statement| statement.jumps.has(Jumps::GOTO))
            && std::iter::successors(Some(*at), |&at| Some(self.tokens().statement_end(at).max(at + 1)))
                .take_while(|&at| at < end)
                .any(|at| self.tokens().kind(at) == Kind::Name && self.tokens().kind(at + 1) == Kind::Colon)
        {
            into[first] = Stmt::new(into[first].at, StmtKind::Failed(failure.clone()));
        }
    }
}
