//! Gives a finished kernel calls, by moving runs of its instructions into callees.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use vfjit_ir::{
    Builder, CallSite, Construct, End, Function, InlinedCall, Inst, Kind, Label, MAX_CALL_VALUES, Op, Param, Position,
    Region, Type, Value, ValueData, Values,
};

use crate::random::Random;

/// Most runs have a register or an exit that crosses their edge, and cannot be moved.
const TRIES: usize = 12;

/// A later run may hold the call of an earlier one, so calls come to nest.
pub(super) fn add_calls(random: &mut Random, kernel: &mut Function) {
    mark_as_inlined(random, kernel);
    let wanted = random.pick(&[1, 1, 1, 2, 2, 3, 4]);
    for _ in 0..wanted * TRIES {
        if kernel.callees.len() < wanted {
            try_to_outline(random, kernel);
        }
    }
}

/// Puts instructions in inlined calls, so that faults have chains of both kinds to compare.
fn mark_as_inlined(random: &mut Random, kernel: &mut Function) {
    let file = kernel.files.keys().next().expect("a kernel has its file");
    let mut calls = vec![None];
    for line in 1..=2 {
        let site = CallSite { name: "inlined".into(), position: Some(Position { file, line, column: 2 }) };
        calls.push(Some(kernel.inlined.0.push(InlinedCall { site, outer: random.pick(&calls) })));
    }
    kernel.body.for_each_inst_mut(&mut |inst| inst.inlined = random.pick(&calls));
}

fn try_to_outline(random: &mut Random, kernel: &mut Function) {
    let (mut body, id) = (kernel.body.clone(), kernel.callees.next_key());
    let (region, range) = pick_run(random, &mut body);
    let mut run = Region { insts: region.insts.drain(range.clone()).collect(), end: End::Yield(Values::new()) };
    let Some(&Inst { position, inlined, .. }) = run.insts.first().filter(|_| is_self_contained(&run)) else { return };

    // The callee keeps the kernel's numbers for its values.
    let (mut defined, mut read) = (BTreeSet::new(), BTreeSet::new());
    run.for_each_inst(&mut |inst| {
        defined.extend(&inst.results);
        if let Some(Construct::Loop { carried, .. }) = inst.construct() {
            defined.extend(carried);
        }
    });
    run.for_each_use(&mut |value| read.extend(matches!(kernel.values[value], ValueData::Computed(_)).then_some(value)));
    let operands: Values = read.difference(&defined).copied().collect();
    let mut read_later = BTreeSet::new();
    region.for_each_use(&mut |value| _ = read_later.insert(value));
    let results: Values = read_later.intersection(&defined).copied().collect();
    let can_pass = |values: &[Value]| {
        values.len() <= MAX_CALL_VALUES && values.iter().all(|&value| kernel.ty(value) == Type::Scalar)
    };
    if !can_pass(&operands) || !can_pass(&results) {
        return;
    }

    run.end = End::Yield(results.clone());
    let callee = Function {
        params: operands.iter().copied().map(Param::of_callee).collect(),
        values: kernel.values.clone(),
        inlined: kernel.inlined.clone(),
        body: run,
        ..Builder::new(if random.percent(80) { format!("f{}", id.as_u32()) } else { String::new() }).finish()
    };
    kernel.callees.push(Arc::new(callee));
    let call = Inst { kind: Kind::Call(id), operands, results, position, inlined, element: None };
    region.insts.insert(range.start, call.clone());
    if random.percent(25) {
        // A second site, whose results are not used.
        let results = call.results.iter().map(|_| kernel.values.push(ValueData::Computed(Type::Scalar))).collect();
        let position = position.map(|position| Position { column: 3, ..position });
        region.insts.insert(range.start, Inst { results, position, ..call });
    }
    kernel.body = body;
}

/// Some instructions in a row, at any depth.
fn pick_run<'a>(random: &mut Random, region: &'a mut Region) -> (&'a mut Region, Range<usize>) {
    let length = region.insts.len();
    let constructs: Vec<usize> = (0..length).filter(|&at| region.insts[at].construct().is_some()).collect();
    if !constructs.is_empty() && random.percent(55) {
        let mut inner: Vec<_> = region.insts[random.pick(&constructs)].regions_mut().collect();
        let inner = inner.swap_remove(random.below(inner.len()));
        return pick_run(random, inner);
    }
    let start = if random.percent(25) { 0 } else { random.below(length + 1) };
    let end = if random.percent(35) { length } else { start + random.below(length - start + 1) };
    (region, start..end)
}

/// Whether no exit leaves it, and it uses no local memory.
fn is_self_contained(run: &Region) -> bool {
    let (mut labels, mut holds) = (Vec::<Label>::new(), true);
    run.for_each_inst(&mut |inst| {
        if let Some(Construct::Block { label, .. } | Construct::Loop { label, .. }) = inst.construct() {
            labels.push(*label);
        }
        let leaves = |region: &Region| matches!(&region.end, End::Exit(label, _) if !labels.contains(label));
        holds &= !inst.regions().any(leaves) && !inst.op().is_some_and(Op::uses_local);
    });
    holds
}
