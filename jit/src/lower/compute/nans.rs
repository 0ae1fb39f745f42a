//! NaNs have one encoding wherever their bits can be seen, at the least cost to code that meets none.

use std::cell::RefCell;

use vfjit_ir::{Element, MaskOp, Relation, Width};

use super::slices::Slices;
use crate::lir::{Builder, Class, LaneOp, Likelihood, MAX_SLICE_BYTES, Node, Prim};
use crate::lower::bytes::{Byte, Vector, ZERO, gather};

/// What to do about the NaNs of a result.
#[derive(Clone, Copy)]
pub enum Nans<'a> {
    /// They must have the one encoding.
    Canonical,
    /// They may have any.
    Any,
    /// The result may be wrong for the cases that the lowering adds to this list.
    Watched(&'a RefCell<Watch>),
}

#[derive(Default)]
pub struct Watch {
    /// Slices of `f32` that must hold no NaN.
    numbers: Vec<Node>,
    /// Slices of `s32` that must not hold the least, which is what a conversion gives when it fails.
    converted: Vec<Node>,
    /// Predicates that must have no true lane.
    exceptions: Vec<Node>,
}

impl Nans<'_> {
    pub fn can_watch(self) -> bool {
        matches!(self, Nans::Watched(_))
    }

    /// Whether the caller may go on as if none of these were NaN.
    pub fn are_watched(self, slices: &[Node]) -> bool {
        let Nans::Watched(watch) = self else { return false };
        watch.borrow_mut().numbers.extend(slices);
        true
    }

    /// Whether the caller may go on as if these `s32`s were in range when they were floats.
    pub fn is_conversion_watched(self, slice: Node) -> bool {
        let Nans::Watched(watch) = self else { return false };
        watch.borrow_mut().converted.push(slice);
        true
    }

    /// Leaves the lanes of a predicate to the rare code. It [can watch](Nans::can_watch).
    pub fn except(self, predicate: Node) {
        let Nans::Watched(watch) = self else { unreachable!("there is no rare code") };
        watch.borrow_mut().exceptions.push(predicate);
    }
}

/// Lowers an op as if it met no NaN, and again as rare code for when it has. A test of two slices at a time costs
/// less than a fix to each, and adds no latency.
pub fn expecting_numbers(
    lir: &mut Builder,
    nans: Nans,
    operands: &[&Vector],
    lower: impl Fn(&mut Builder, Nans) -> Option<Vector>,
) -> Option<Vector> {
    let tuning = lir.traits.tuning;
    // The rare code keeps the operands alive.
    let has_room = tuning.watches_for_nans || operands.iter().all(|operand| operand.is_lone());
    if !has_room || !tuning.copies_freely || lir.is_rare() || matches!(nans, Nans::Any) {
        return lower(lir, nans);
    }
    let watched = RefCell::default();
    let common = lower(lir, Nans::Watched(&watched))?;
    let Watch { mut numbers, mut converted, mut exceptions } = watched.into_inner();
    for list in [&mut numbers, &mut converted, &mut exceptions] {
        list.sort_unstable();
        list.dedup();
    }
    let mut s = Slices::of(lir, Element::S32);
    let least = converted.into_iter().reduce(|a, b| s.min(a, b));
    exceptions.extend(least.map(|least| s.compare(Relation::Eq, least, s.sign_bit())));
    // So few slices are cheap to fix, and may then leave a loop.
    if exceptions.is_empty() && numbers.len() <= 2 {
        return if numbers.is_empty() { Some(common) } else { lower(lir, nans) };
    }
    let mut s = Slices::of(lir, Element::F32);
    exceptions.extend(numbers.chunks(2).map(|pair| s.has_nan(pair[0], pair[pair.len() - 1])));
    let any = exceptions.into_iter().reduce(|a, b| s.logic(MaskOp::Or, a, b))?;
    let any = lir.pure(Prim::PredicateToBits(Width::B32), &[any]);

    // A slice with one value in every lane must keep them all, or it would be spread again.
    let common = match common[0] {
        Byte::Slice(slice, _) if common.is_lone() && lir.uniform_lane(slice).is_some() && !common.contains(&ZERO) => {
            Vector::from_slices(&common.slices(lir))
        }
        _ => common.compacted(lir),
    };
    let after = lir.begin_block();
    lir.begin_if(any, Likelihood::Rare);
    let rare = lower(lir, nans)?;
    let rare = rare.laid_out_like(lir, &common);
    lir.jump(after, rare.iter().map(|&(_, rare)| rare).collect());
    lir.end_if();
    lir.jump(after, rare.iter().map(|&(common, _)| common).collect());
    let merged = lir.end_block(after, rare.iter().map(|_| Class::Slice));
    Some(Vector::from_fn(|at| match common[at] {
        Byte::Slice(slice, at) => {
            Byte::Slice(merged[rare.iter().position(|pair| pair.0 == slice).expect("it is listed")], at)
        }
        byte => byte,
    }))
}

impl Vector {
    /// Whether it draws on one slice at most, as a row's sum does.
    fn is_lone(&self) -> bool {
        let source = |byte: &Byte| if let Byte::Slice(slice, _) = *byte { Some(slice) } else { None };
        let first = self.iter().find_map(source);
        self.iter().all(|byte| !matches!(byte, Byte::Memory(..)) && source(byte).is_none_or(|own| Some(own) == first))
    }

    /// The same bytes, with the half-empty slices of a rounding joined in pairs, as a store will most likely want them.
    fn compacted(&self, lir: &mut Builder) -> Vector {
        let (half, mut slices) = (lir.traits.slice_bytes / 2, Vec::new());
        for byte in self.iter() {
            match *byte {
                Byte::Slice(slice, _) if lir.program().prim(slice) != Prim::Lanes(LaneOp::ToBf16, Element::F32) => {
                    return self.clone();
                }
                Byte::Slice(slice, _) if !slices.contains(&slice) => slices.push(slice),
                _ => {}
            }
        }
        let halves = |pair: &[Node]| {
            Vec::from_iter(pair.iter().flat_map(|&slice| (0..half as u8).map(move |at| Byte::Slice(slice, at))))
        };
        let joined: Vec<Node> = slices.chunks(2).map(|pair| gather(lir, &halves(pair))).collect();
        Vector::from_fn(|at| match self[at] {
            Byte::Slice(slice, at) if let Some(index) = slices.iter().position(|&known| known == slice) => {
                Byte::Slice(joined[index / 2], (index % 2 * half) as u8 + at)
            }
            byte => byte,
        })
    }

    /// Each slice that `model` draws on, and one that has this vector's bytes in the same places.
    fn laid_out_like(&self, lir: &mut Builder, model: &Vector) -> Vec<(Node, Node)> {
        let mut layouts: Vec<(Node, [Byte; MAX_SLICE_BYTES])> = Vec::new();
        for (&own, &byte) in self.iter().zip(model.iter()) {
            let Byte::Slice(slice, at) = byte else { continue };
            let known = layouts.iter().rposition(|layout| layout.0 == slice).unwrap_or_else(|| {
                layouts.push((slice, [Byte::Any; MAX_SLICE_BYTES]));
                layouts.len() - 1
            });
            layouts[known].1[usize::from(at)] = own;
        }
        let size = lir.traits.slice_bytes;
        layouts.into_iter().map(|(slice, bytes)| (slice, gather(lir, &bytes[..size]))).collect()
    }
}
