//! Finds inner loops of the form `j < i` on 16-bit counters, which the vendor's compiler is reported to cut short.

use super::{Finding, FindingKind, Landmark};
use crate::{Construct, Element, End, Function, Inst, IntOp, Op, Position, Region, Value};

pub(super) fn short_loops(function: &Function) -> Vec<Finding> {
    let mut findings = Vec::new();
    function.with_callees().for_each(|function| search(&function.body, &mut Vec::new(), &mut findings));
    findings
}

/// `outer` has the counter and the position of each enclosing loop that counts in 16 bits in a vector function.
fn search(region: &Region, outer: &mut Vec<(Value, Option<Position>)>, findings: &mut Vec<Finding>) {
    for inst in &region.insts {
        let depth = outer.len();
        if let Some((counter, body)) = short_counter(inst) {
            let is_test = |inst: &&Inst| inst.op() == Some(Op::Int(IntOp::LtSigned)) && inst.operands[0] == counter;
            if let Some(test) = body.insts.first().filter(is_test)
                && let Some(&(_, other)) = outer.iter().find(|outer| outer.0 == test.operands[1])
            {
                findings.push(Finding::new(FindingKind::ShortLoop, test.position, other));
            }
            outer.push((counter, inst.position));
        }
        inst.regions().for_each(|region| search(region, outer, findings));
        outer.truncate(depth);
    }
}

/// The counter and the body of a loop in a vector function, if it counts in a `uint16_t`.
fn short_counter(inst: &Inst) -> Option<(Value, &Region)> {
    let Construct::Loop { carried, counter: Some(_), body, .. } = inst.construct()? else { return None };
    let End::Yield(next) = &body.end else { return None };
    let wraps = |inst: &Inst| inst.op() == Some(Op::Wrap(Element::U16)) && inst.results[0] == next[0];
    let (mut has_vectors, mut has_boundary) = (false, false);
    body.for_each_inst(&mut |inst| {
        has_vectors |= inst.op().is_some_and(Op::uses_registers);
        has_boundary |= inst.op() == Some(Op::Mark(Landmark::Boundary));
    });
    (has_vectors && !has_boundary && body.insts.iter().any(wraps)).then(|| (carried[0], body))
}
