//! Makes a kernel smaller for as long as it still shows a difference.

use std::sync::Arc;

use vfjit_ir::{Construct, End, Function, Region, Type, Value, ValueData};

use super::arena::Arena;
use super::inputs::Input;

/// Ways to do without an instruction. An edit may break the function, which then shows no difference.
#[derive(Clone, Copy)]
enum Edit {
    /// Its results become constants.
    Remove,
    /// This operand stands for its result.
    Forward(usize),
    /// This region of it runs once in its place.
    Inline(usize),
}

const EDITS: [Edit; 5] = [Edit::Remove, Edit::Inline(0), Edit::Inline(1), Edit::Forward(0), Edit::Forward(1)];

pub(super) fn shrink(
    mut function: Function,
    mut input: Input,
    mut differs: impl FnMut(&Function, &Input) -> bool,
) -> (Function, Input) {
    loop {
        let before = size(&function);
        // From the back, so that an edit renumbers only what has been tried, and uses go before definitions.
        for index in (0..before.0).rev() {
            let smaller = EDITS
                .iter()
                .filter_map(|&edit| edited(&function, index, edit))
                .find(|smaller| differs(smaller, &input));
            function = smaller.unwrap_or(function);
        }
        let mut pruned = function.clone();
        pruned.callees.values_mut().for_each(|callee| Arc::make_mut(callee).remove_dead_code());
        pruned.remove_dead_code();
        pruned.simplify_callees();
        if differs(&pruned, &input) {
            function = pruned;
        }
        for index in Arena::own_params(&function).rev() {
            let (mut fixed, mut fewer) = (function.clone(), input.clone());
            fix_param(&mut fixed, &mut fewer, index);
            if differs(&fixed, &fewer) {
                (function, input) = (fixed, fewer);
            }
        }
        if size(&function) == before {
            return (function, input);
        }
    }
}

/// Makes a parameter the constant that the input gives it.
pub(super) fn fix_param(function: &mut Function, input: &mut Input, index: usize) {
    let param = function.params.remove(index);
    function.values[param.value] = ValueData::Scalar(input.values.remove(index));
}

/// How many instructions and parameters it has.
fn size(function: &Function) -> (usize, usize) {
    (function.with_callees().map(|function| length(&function.body)).sum(), function.params.len())
}

/// How many instructions it has at any depth.
fn length(region: &Region) -> usize {
    let mut insts = 0;
    region.for_each_inst(&mut |_| insts += 1);
    insts
}

/// The kernel after an edit of its instruction number `index`, if the edit applies. Those of its callees come first.
fn edited(kernel: &Function, mut index: usize, edit: Edit) -> Option<Function> {
    let mut kernel = kernel.clone();
    for callee in kernel.callees.values_mut() {
        match index.checked_sub(length(&callee.body)) {
            Some(later) => index = later,
            None => return apply(Arc::make_mut(callee), index, edit).map(|()| kernel),
        }
    }
    apply(&mut kernel, index, edit).map(|()| kernel)
}

fn apply(function: &mut Function, mut index: usize, edit: Edit) -> Option<()> {
    let (region, place) = find(&mut function.body, &mut index)?;
    let inst = region.insts.remove(place);
    let mut replacements = Vec::new();
    match edit {
        Edit::Remove => {}
        Edit::Forward(operand) => replacements.push((*inst.results.first()?, *inst.operands.get(operand)?)),
        Edit::Inline(which) => {
            let inner = inst.regions().nth(which)?;
            region.insts.splice(place..place, inner.insts.iter().cloned());
            match (inst.construct()?, &inner.end) {
                (Construct::Loop { carried, .. }, _) => {
                    replacements.extend(carried.iter().copied().zip(inst.operands.clone()))
                }
                (_, End::Yield(values)) => replacements.extend(inst.results.iter().copied().zip(values.clone())),
                (_, End::Exit(..)) => {}
            }
        }
    }
    for &result in &inst.results {
        let ty = function.ty(result);
        function.values[result] = if ty == Type::Scalar { ValueData::Scalar(0) } else { ValueData::Unset(ty) };
    }
    replace_uses(&mut function.body, &replacements);
    Some(())
}

/// The region and place of the instruction that comes after `skipped` others.
fn find<'a>(region: &'a mut Region, skipped: &mut usize) -> Option<(&'a mut Region, usize)> {
    for place in 0..region.insts.len() {
        let inside: usize = region.insts[place].regions().map(length).sum();
        if *skipped == 0 {
            return Some((region, place));
        }
        *skipped -= 1;
        if *skipped < inside {
            return region.insts[place].regions_mut().find_map(|inner| find(inner, skipped));
        }
        *skipped -= inside;
    }
    None
}

fn replace_uses(region: &mut Region, replacements: &[(Value, Value)]) {
    let replace =
        |value: &mut Value| *value = replacements.iter().find(|(old, _)| old == value).map_or(*value, |&(_, new)| new);
    for inst in &mut region.insts {
        inst.operands.iter_mut().for_each(replace);
        inst.regions_mut().for_each(|inner| replace_uses(inner, replacements));
    }
    region.end.values_mut().iter_mut().for_each(replace);
}
