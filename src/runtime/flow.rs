//! Follows pointers into GM through a kernel's code.

use rustc_hash::{FxHashMap, FxHashSet};
use vfjit_ir::{Construct, End, Function, IntOp, Label, Op, Position, Region, Value, Values};

/// What a kernel does with the struct behind a pointer.
#[derive(Debug)]
pub(super) struct Uses {
    /// For each byte, whether its value may matter. A load whose result nothing uses does not count.
    pub is_read: Vec<bool>,
    /// Whether the pointer goes where it cannot be followed, so that every byte counts.
    pub escapes: bool,
    /// Whether all that the kernel does with the pointer is to load what it never uses.
    pub is_ignored: bool,
}

pub(super) fn uses(function: &Function, pointer: Value, bytes: usize) -> Uses {
    let mut counts = vec![0u32; function.values.len()];
    function.body.for_each_use(&mut |value| counts[value.as_u32() as usize] += 1);
    let count = |value: Value| counts[value.as_u32() as usize];
    let (mut offsets, mut unexplained) = (FxHashMap::from_iter([(pointer, 0i64)]), count(pointer));
    let (mut is_read, mut is_ignored) = (vec![false; bytes], true);
    function.body.for_each_inst(&mut |inst| {
        let Some(op) = inst.op() else { return };
        for (at, operand) in inst.operands.iter().enumerate() {
            let Some(&offset) = offsets.get(operand) else { continue };
            match (op, at) {
                (Op::Int(IntOp::Add), _) if let Some(step) = function.constant(inst.operands[1 - at]) => {
                    offsets.insert(inst.results[0], offset.wrapping_add(step));
                    unexplained += count(inst.results[0]);
                }
                (Op::LoadGlobal(_), _) if count(inst.results[0]) == 0 => {}
                (Op::LoadGlobal(element), _) => {
                    is_read.iter_mut().skip(offset as usize).take(element.bytes()).for_each(|byte| *byte = true);
                    is_ignored = false;
                }
                (Op::Int(IntOp::Eq | IntOp::Ne), _) | (Op::StoreGlobal(_), 0) => is_ignored = false,
                _ => continue,
            }
            unexplained -= 1;
        }
    });
    let escapes = unexplained > 0;
    if escapes {
        is_read.fill(true);
    }
    Uses { is_read, escapes, is_ignored: is_ignored && !escapes }
}

/// The values that the operands of an op at a position may be sums or copies of.
pub(super) fn sources(function: &Function, op: Op, position: Option<Position>) -> FxHashSet<Value> {
    let (mut graph, mut waiting, mut found) = (Graph::default(), Vec::new(), FxHashSet::default());
    graph.region(&function.body, &Values::new());
    function.body.for_each_inst(&mut |inst| {
        if inst.op() == Some(op) && inst.position == position {
            waiting.extend(&inst.operands);
        }
    });
    while let Some(value) = waiting.pop() {
        if found.insert(value) {
            waiting.extend(graph.sources.get(&value).into_iter().flatten());
        }
    }
    found
}

#[derive(Default)]
struct Graph {
    sources: FxHashMap<Value, Values>,
    /// The results of each loop and block.
    results: FxHashMap<Label, Values>,
}

impl Graph {
    fn region(&mut self, region: &Region, yields_to: &Values) {
        for inst in &region.insts {
            if let Some(Op::Int(IntOp::Add | IntOp::Sub) | Op::Choose) = inst.op() {
                self.sources.insert(inst.results[0], inst.operands.clone());
            }
            if let Some(Construct::Block { label, .. } | Construct::Loop { label, .. }) = inst.construct() {
                self.results.insert(*label, inst.results.clone());
            }
            if let Some(Construct::Loop { carried, body, .. }) = inst.construct() {
                self.pass(&inst.operands, carried);
                self.region(body, carried);
            } else {
                inst.regions().for_each(|region| self.region(region, &inst.results));
            }
        }
        match &region.end {
            End::Yield(values) => self.pass(values, yields_to),
            End::Exit(label, values) => self.pass(values, &self.results[label].clone()),
        }
    }

    fn pass(&mut self, values: &Values, targets: &Values) {
        targets.iter().zip(values).for_each(|(&target, &value)| self.sources.entry(target).or_default().push(value));
    }
}
