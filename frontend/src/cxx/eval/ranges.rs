//! The ranges that the vendor's calls hold constants to. In a callee a constant may have become a parameter, so there
//! each use works the value out from its own arguments.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vfjit_ir::Op;

use super::Machine;
use crate::cxx::value::Val;

/// A scalar that follows from constants and parameters. It names the terms before it by their numbers.
enum Term {
    Constant(i64),
    Param(usize),
    Op(Op, SmallVec<[usize; 3]>),
}

/// The range checks of one body.
#[derive(Default)]
pub struct Ranges {
    terms: Vec<Term>,
    numbers: FxHashMap<Val, usize>,
    checks: Vec<(usize, RangeInclusive<i64>)>,
}

impl Ranges {
    pub fn note_param(&mut self, param: Val, index: usize) {
        self.add(param, Term::Param(index));
    }

    pub fn note_op(&mut self, op: Op, operands: &[Val], result: Val) {
        let number = |&operand: &Val| match (self.numbers.get(&operand), operand) {
            (None, Val::Known(constant)) => Some(self.add(operand, Term::Constant(constant))),
            (number, _) => number.copied(),
        };
        if let Val::Run(_) = result
            && op.is_pure()
            && !op.uses_registers()
            && let Some(operands) = operands.iter().map(number).collect()
        {
            self.add(result, Term::Op(op, operands));
        }
    }

    fn add(&mut self, value: Val, term: Term) -> usize {
        self.terms.push(term);
        *self.numbers.entry(value).or_insert(self.terms.len() - 1)
    }

    /// Whether no value that these arguments make a constant is out of its range.
    pub fn admit(&self, arguments: &[Val]) -> bool {
        let needed = self.checks.iter().map(|check| check.0 + 1).max().unwrap_or(0);
        let mut values: Vec<Option<i64>> = Vec::with_capacity(needed);
        for term in &self.terms[..needed] {
            values.push(match *term {
                Term::Constant(constant) => Some(constant),
                Term::Param(index) if let Val::Known(constant) = arguments[index] => Some(constant),
                Term::Param(_) => None,
                Term::Op(op, ref operands) => {
                    let known: Option<SmallVec<[i64; 3]>> = operands.iter().map(|&number| values[number]).collect();
                    known.and_then(|known| op.apply_to_scalars(&known))
                }
            });
        }
        self.checks.iter().all(|(number, range)| values[*number].is_none_or(|value| range.contains(&value)))
    }
}

impl Machine<'_, '_> {
    /// The value, if it is a constant outside the range. A use of a callee that would make it one is inlined.
    pub fn constant_outside(&mut self, value: Val, range: RangeInclusive<i64>) -> Option<i64> {
        if let Val::Known(constant) = value {
            return Some(constant).filter(|constant| !range.contains(constant));
        }
        let ranges = &mut self.callees.open.as_mut()?.captures.ranges;
        ranges.checks.extend(ranges.numbers.get(&value).map(|&number| (number, range)));
        None
    }
}
