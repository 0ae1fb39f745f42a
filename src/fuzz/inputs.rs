//! The inputs of a case. A check that is hoisted out of a loop goes wrong at an edge, so edges are sought out.

use vfjit_ir::{BLOCK_BYTES, UB_BYTES};

use super::arena::{Arena, POINTER};
use super::memory::Memory;
use super::{awkward, generate};
use crate::random::Random;
use crate::runtime::Kernel;

/// The step limit and the number of variations.
const THOROUGH: (u64, usize) = (1500, 4);
/// The same for a kernel that computes on lanes. That is slow to interpret, and adds no edge.
const BRIEF: (u64, usize) = (150, 1);
const BLOCK: i64 = BLOCK_BYTES as i64;

#[derive(Clone)]
pub(super) struct Input {
    /// One for each parameter.
    pub values: Vec<i64>,
    pub max_steps: u64,
}

/// The input that a kernel was made for, and then variations of it.
pub(super) fn around(
    random: &mut Random,
    reference: &Kernel,
    arena: &Arena,
    values: Vec<i64>,
    scratch: &mut Memory,
) -> Vec<Input> {
    let function = reference.function();
    let read = function.params_read();
    let (pointers, scalars): (Vec<usize>, Vec<usize>) = Arena::own_params(function)
        .filter(|&index| read[index])
        .partition(|&index| function.params[index].kind == POINTER);
    scratch.reset(arena);
    let mut is_sound = |input: &Input| scratch.run(reference, input).is_ok();

    let mut computes = false;
    function.for_each_inst(|_, inst| computes |= inst.op().and_then(generate::elements).is_some());
    let (max_steps, variations) = if computes { BRIEF } else { THOROUGH };
    let mut inputs = vec![Input { values, max_steps }];
    for _ in 0..variations {
        let base = inputs[if random.percent(70) { 0 } else { random.below(inputs.len()) }].clone();
        let with = |index: usize, value: i64| {
            let mut input = base.clone();
            input.values[index] = function.params[index].element().wrap(value);
            input
        };
        let moved = |index: usize, distance: i64| with(index, base.values[index].wrapping_add(distance));
        match random.below(11) {
            0..3 if !pointers.is_empty() => {
                let (pointer, step) = (random.pick(&pointers), random.pick(&[BLOCK, BLOCK, -BLOCK]));
                inputs.extend(edge(UB_BYTES as i64 / BLOCK, |blocks| moved(pointer, blocks * step), &mut is_sound));
            }
            3..5 if !pointers.is_empty() => {
                let blocks = if random.percent(30) { 0 } else { random.between(-17, 17) };
                let skew = if random.percent(15) { 1 << random.below(5) } else { 0 };
                inputs.push(with(random.pick(&pointers), base.values[random.pick(&pointers)] + blocks * BLOCK + skew));
            }
            5 if !scalars.is_empty() => {
                let (scalar, step) = (random.pick(&scalars), random.pick(&[1, 1, BLOCK, -1, -BLOCK]));
                inputs.extend(edge(4096, |steps| moved(scalar, steps * step), &mut is_sound));
            }
            6 if !scalars.is_empty() => {
                inputs.push(moved(random.pick(&scalars), random.between(-3, 3) << random.pick(&[0, 0, 5])))
            }
            7 if !scalars.is_empty() => inputs.push(with(random.pick(&scalars), awkward::scalar(random))),
            // A stride with a high bit set may come round to a sound address in the last round.
            8 if !scalars.is_empty() => {
                let widest = [(); 3]
                    .map(|()| random.pick(&scalars))
                    .into_iter()
                    .max_by_key(|&index| function.params[index].element().width());
                let scalar = widest.expect("three were picked");
                let bit = function.params[scalar].element().width().bits() - 1 - random.below(6) as u32;
                inputs.push(moved(scalar, 1 << bit));
            }
            9 => inputs.push(Input { max_steps: random.below(12) as u64, ..base }),
            _ => {
                let fewer_steps = |fewer: i64| Input { max_steps: base.max_steps - fewer as u64, ..base.clone() };
                inputs.extend(edge(base.max_steps as i64, fewer_steps, &mut is_sound));
            }
        }
    }
    inputs
}

/// Two neighbours from `vary(0)` to `vary(last)`, the first sound and the second faulting, if there are such.
fn edge(last: i64, vary: impl Fn(i64) -> Input, is_sound: &mut impl FnMut(&Input) -> bool) -> Vec<Input> {
    let (mut sound, mut faulting) = (0, last);
    if !is_sound(&vary(sound)) || is_sound(&vary(faulting)) {
        return vec![vary(last.min(1))];
    }
    while faulting - sound > 1 {
        let middle = sound.midpoint(faulting);
        *(if is_sound(&vary(middle)) { &mut sound } else { &mut faulting }) = middle;
    }
    vec![vary(sound), vary(faulting)]
}
