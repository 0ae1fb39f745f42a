//! A vector as a map from each of its bytes to where that byte comes from.
//!
//! Every rearrangement, from a load mode to a cast's layout, only rewrites the map. Code is made when something
//! needs a slice, so a run of rearrangements costs one shuffle, or none where they cancel.

use std::rc::Rc;

use smallvec::SmallVec;
use vfjit_ir::{Element, VECTOR_BYTES, Width};

use crate::lir::{Access, Builder, LaneOp, MAX_SLICE_BYTES, Node, Pick, Prim, Shuffle, Window};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Byte {
    Constant(u8),
    /// Nothing reads it.
    Any,
    Slice(Node, u8),
    /// At an offset from an access's pointer.
    Memory(Access, u16),
}

pub const ZERO: Byte = Byte::Constant(0);

type SliceBytes = SmallVec<[Byte; MAX_SLICE_BYTES]>;

#[derive(Clone)]
pub struct Vector(Rc<[Byte; VECTOR_BYTES]>);

impl std::ops::Deref for Vector {
    type Target = [Byte; VECTOR_BYTES];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Vector {
    pub fn from_fn(byte: impl FnMut(usize) -> Byte) -> Vector {
        Vector(Rc::new(std::array::from_fn(byte)))
    }

    /// From the number of each lane and of each byte in it.
    pub fn from_lanes(lane: Width, mut byte: impl FnMut(usize, usize) -> Byte) -> Vector {
        Vector::from_fn(|at| byte(at >> lane as usize, at & (lane.bytes() - 1)))
    }

    pub fn from_slices(slices: &[Node]) -> Vector {
        let size = VECTOR_BYTES / slices.len();
        Vector::from_fn(|at| Byte::Slice(slices[at >> size.ilog2()], (at & (size - 1)) as u8))
    }

    /// From the number of each lane, and of each byte of the narrower integer that it extends.
    pub fn extending(lir: &mut Builder, from: Element, lane: Width, source: impl Fn(usize, usize) -> Byte) -> Vector {
        if !from.is_signed() || from.width() == lane {
            return Vector::from_lanes(lane, |i, byte| if byte < from.bytes() { source(i, byte) } else { ZERO });
        }
        let count = lir.traits.slice_bytes / lane.bytes();
        Vector::map(lir, [], |lir, index, []| {
            sign_extended(lir, from.width(), lane, |i, byte| source(index * count + i, byte))
        })
    }

    pub fn byte(&self, lane: Width, index: usize, byte: usize) -> Byte {
        self[index * lane.bytes() + byte]
    }

    /// Makes each slice from its number and from the same slice of some vectors.
    pub fn map<const N: usize>(
        lir: &mut Builder,
        vectors: [&Vector; N],
        mut make: impl FnMut(&mut Builder, usize, [Node; N]) -> Node,
    ) -> Vector {
        let size = lir.traits.slice_bytes;
        Vector::from_slices(&for_each_part(lir, VECTOR_BYTES / size, |lir, index| {
            let slices = vectors.map(|vector| gather(lir, &vector[index * size..][..size]));
            make(lir, index, slices)
        }))
    }

    /// Applies a primitive to this vector and some others.
    pub fn lanes<const N: usize>(
        &self,
        lir: &mut Builder,
        op: LaneOp,
        element: Element,
        others: [&Vector; N],
    ) -> Vector {
        let size = lir.traits.slice_bytes;
        Vector::map(lir, [self], |lir, index, [first]| {
            let others = others.map(|vector| gather(lir, &vector[index * size..][..size]));
            lir.lanes(op, element, &[first].into_iter().chain(others).collect::<crate::lir::Nodes>())
        })
    }

    pub fn slices(&self, lir: &mut Builder) -> SmallVec<[Node; 16]> {
        let size = lir.traits.slice_bytes;
        for_each_part(lir, VECTOR_BYTES / size, |lir, index| gather(lir, &self[index * size..][..size]))
    }
}

/// Makes something for each of `count` equal parts of a register, and tells the scheduler which part it is for.
pub fn for_each_part<T>(
    lir: &mut Builder,
    count: usize,
    mut make: impl FnMut(&mut Builder, usize) -> T,
) -> SmallVec<[T; 16]> {
    let outer = lir.part;
    let parts = (0..count).map(|index| {
        lir.part = (index * VECTOR_BYTES / count) as u8;
        make(lir, index)
    });
    let parts = parts.collect();
    lir.part = outer;
    parts
}

/// A slice that starts with these bytes.
pub fn gather(lir: &mut Builder, bytes: &[Byte]) -> Node {
    let mut bytes = SliceBytes::from_slice(bytes);
    bytes.resize(lir.traits.slice_bytes, Byte::Any);
    while let Some(&Byte::Memory(access, _)) = bytes.iter().find(|byte| matches!(byte, Byte::Memory(..))) {
        load(lir, access, &mut bytes);
    }
    let mut sources: SmallVec<[Node; 4]> = SmallVec::new();
    for (place, byte) in (0..).zip(&mut bytes) {
        let Byte::Slice(node, at) = byte else { continue };
        if lir.uniform_lane(*node).is_some_and(|lane| usize::from(*at ^ place) % lane.bytes() == 0) {
            *at = place;
        }
        if !sources.contains(node) {
            sources.push(*node);
        }
    }
    if sources.is_empty() || bytes.iter().any(|byte| matches!(byte, Byte::Constant(1..))) {
        let constants: SmallVec<[u8; MAX_SLICE_BYTES]> =
            bytes.iter().map(|&byte| if let Byte::Constant(value) = byte { value } else { 0 }).collect();
        let literal = lir.literal(&constants);
        sources.push(literal);
        for (at, byte) in bytes.iter_mut().enumerate().filter(|(_, byte)| matches!(byte, Byte::Constant(_))) {
            *byte = Byte::Slice(literal, at as u8);
        }
    }
    combine(lir, bytes, &sources)
}

/// The slice of signed lanes that extend narrower ones, which `source` gives by the numbers of a lane and a byte.
pub fn sign_extended(lir: &mut Builder, from: Width, to: Width, source: impl Fn(usize, usize) -> Byte) -> Node {
    let (element, size) = (Element::integer(to, true), lir.traits.slice_bytes);
    let packed: SliceBytes =
        (0..size / to.bytes() * from.bytes()).map(|at| source(at / from.bytes(), at % from.bytes())).collect();
    if let Byte::Memory(access, first) = packed[0]
        && lir.traits.has_lanes(LaneOp::Extend(from), element)
        && packed.iter().zip(first..).all(|(&byte, offset)| byte == Byte::Memory(access, offset))
    {
        let packed = gather(lir, &packed);
        return lir.lanes(LaneOp::Extend(from), element, &[packed]);
    }
    if let (Byte::Slice(shorts, 0), Width::B16, Width::B32) = (packed[0], from, to)
        && let Some(words) = lir.extension(shorts)
        && packed.iter().zip(0..).all(|(&byte, at)| byte == Byte::Slice(shorts, at / 2 * 4 + at % 2))
    {
        return words;
    }
    let spare = to.bytes() - from.bytes();
    let raised = |at: usize| (at % to.bytes()).checked_sub(spare).map_or(ZERO, |byte| source(at / to.bytes(), byte));
    let raised = gather(lir, &SliceBytes::from_iter((0..size).map(raised)));
    lir.lanes(LaneOp::ShrBy(8 * spare as u8), element, &[raised])
}

/// Replaces the bytes of one access with those of as few and as narrow loads as will do.
fn load(lir: &mut Builder, access: Access, bytes: &mut [Byte]) {
    let wanted = bytes.iter().enumerate().filter_map(|(at, &byte)| match byte {
        Byte::Memory(of, offset) if of == access => Some((at, usize::from(offset))),
        _ => None,
    });
    let wanted: SmallVec<[(usize, usize); MAX_SLICE_BYTES]> = wanted.collect();
    let ((first_at, first), (last_at, _)) = (wanted[0], wanted[wanted.len() - 1]);
    let lies_in_place = first_at == 0 && wanted.iter().all(|&(at, offset)| offset == first + at);
    let differing_bits = wanted.iter().fold(0, |bits, &(_, offset)| bits | (offset ^ first));
    let size = (if lies_in_place { last_at } else { differing_bits } + 1).next_power_of_two().min(bytes.len());

    // Both results of an interleave can use one load, and what brings its bytes to their halves.
    let is_woven = lir.traits.has_shuffle.is_some()
        && (2 * size, 2 * wanted.len()) == (bytes.len(), bytes.len())
        && bytes.iter().all(|byte| matches!(byte, Byte::Memory(..) | Byte::Slice(..)));
    let shares =
        (lir.traits.tuning.shares_loads || is_woven) && !lies_in_place && (size > 4 || wanted.len() < bytes.len());
    let size = if shares { bytes.len() } else { size };

    let mut loaded = None;
    for (at, offset) in wanted {
        let start = if lies_in_place { first } else { offset & !(size - 1) };
        let (_, node) = *loaded.insert(loaded.filter(|&(known, _)| known == start).unwrap_or_else(|| {
            (start, lir.load(Prim::Load(Window { access, offset: start as i32, bytes: size as u8 })))
        }));
        bytes[at] = Byte::Slice(node, (offset - start) as u8);
    }
}

/// The slice for bytes that are zero or come from `sources`, by a tree of shuffles.
fn combine(lir: &mut Builder, mut bytes: SliceBytes, sources: &[Node]) -> Node {
    if sources.len() > 2 {
        let halves = <[_; 2]>::from(sources.split_at(sources.len().div_ceil(2))).map(|half| {
            let is_own = |byte: Byte| matches!(byte, Byte::Slice(node, _) if half.contains(&node));
            let node =
                combine(lir, bytes.iter().map(|&byte| if is_own(byte) { byte } else { Byte::Any }).collect(), half);
            (node, bytes.iter().map(|&byte| is_own(byte)).collect::<SmallVec<[bool; MAX_SLICE_BYTES]>>())
        });
        for (node, owns) in &halves {
            (0..bytes.len()).filter(|&at| owns[at]).for_each(|at| bytes[at] = Byte::Slice(*node, at as u8));
        }
        return combine(lir, bytes, &halves.map(|(node, _)| node));
    }

    let pick = |byte: &Byte| match *byte {
        Byte::Slice(node, at) => Pick::Byte(if node == sources[0] { at } else { at + bytes.len() as u8 }),
        Byte::Any => Pick::Any,
        _ => Pick::Zero,
    };
    let mut shuffle = Shuffle(bytes.iter().map(pick).collect());
    let moved = match (sources, shuffle.has_zeros()) {
        (&[source], has_zeros) if shuffle.is_in_place() => match has_zeros {
            true => source,
            false => return source,
        },
        (&[source], true) if let Some((lane, distance)) = shuffle.as_shift() => {
            let bits = 8 * distance.unsigned_abs() as u8;
            let op = if distance > 0 { LaneOp::ShlBy(bits) } else { LaneOp::ShrBy(bits) };
            return lir.lanes(op, Element::integer(lane, false), &[source]);
        }
        ([_], _) | (_, false) => return lir.shuffle(shuffle, sources),
        _ => {
            shuffle.0.iter_mut().filter(|pick| **pick == Pick::Zero).for_each(|pick| *pick = Pick::Any);
            lir.shuffle(shuffle, sources)
        }
    };
    let kept: SmallVec<[u8; MAX_SLICE_BYTES]> = bytes.iter().map(|&byte| if byte == ZERO { 0 } else { 0xFF }).collect();
    let kept = lir.literal(&kept);
    lir.lanes(LaneOp::And, Element::U32, &[moved, kept])
}

/// The constant slice whose lanes are the low bytes of `lane(0)`, `lane(1)` and so on.
pub fn literal(lir: &mut Builder, width: Width, lane: impl Fn(usize) -> i64) -> Node {
    let byte = |at: usize| lane(at >> width as usize).to_le_bytes()[at & (width.bytes() - 1)];
    let bytes: SmallVec<[u8; MAX_SLICE_BYTES]> = (0..lir.traits.slice_bytes).map(byte).collect();
    lir.literal(&bytes)
}

/// The low bytes of a scalar in every lane.
pub fn splat(lir: &mut Builder, width: Width, scalar: Node) -> Node {
    match lir.constant(scalar) {
        Some(constant) => literal(lir, width, |_| constant),
        None => lir.pure(Prim::Splat(width), &[scalar]),
    }
}
