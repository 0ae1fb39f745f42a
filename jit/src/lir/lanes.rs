//! Lane-wise nodes, simplified as they are built, and what lowering has noted of slices.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use vfjit_ir::{Element, Width};

use super::{Builder, Condition, LaneOp, MAX_SLICE_BYTES, Node, Nodes, Prim};

#[derive(Default)]
pub(super) struct Notes {
    /// The lane width at which all lanes of a slice are the same.
    uniform: SecondaryMap<Node, Option<Width>>,
    /// Slices of `f32` that `f16` holds exactly.
    exact_halves: EntitySet<Node>,
    narrowed: FxHashMap<Node, Node>,
    extended: FxHashMap<Node, Node>,
}

impl Builder {
    pub fn lanes(&mut self, op: LaneOp, element: Element, operands: &[Node]) -> Node {
        let is_zero = |node| self.literal_bytes(node).is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0));
        match (op, operands) {
            (LaneOp::ShlBy(0) | LaneOp::ShrBy(0), &[a]) => a,
            (LaneOp::Add, &[a, b]) if element.is_integer() && is_zero(b) => a,
            (LaneOp::FromHalf, &[halves])
                if let (Prim::Lanes(LaneOp::ToHalf(_), _), &[value]) =
                    (self.program().prim(halves), self.program().operands(halves))
                    && self.notes.exact_halves.contains(value) =>
            {
                value
            }
            (LaneOp::Xor, &[a, b]) if a == b => self.literal(&[0; MAX_SLICE_BYTES][..self.traits.slice_bytes]),
            (LaneOp::Add | LaneOp::Sub | LaneOp::Mul | LaneOp::Div | LaneOp::Sqrt | LaneOp::Fma, _)
                if element == Element::F32 =>
            {
                let operands: Nodes = operands.iter().map(|&operand| self.with_any_nans(operand)).collect();
                self.pure(Prim::Lanes(op, element), &operands)
            }
            _ => self.pure(Prim::Lanes(op, element), operands),
        }
    }

    /// A slice as it was before its NaNs were replaced with another NaN, so that arithmetic need not wait for that.
    fn with_any_nans(&self, slice: Node) -> Node {
        let is_nan = |bytes: &[u8]| bytes.as_chunks().0.iter().all(|&lane| f32::from_le_bytes(lane).is_nan());
        match (self.program().prim(slice), self.program().operands(slice)) {
            (Prim::Lanes(LaneOp::ReplaceNan, _), &[nan, before]) if self.literal_bytes(nan).is_some_and(is_nan) => {
                before
            }
            _ => slice,
        }
    }

    pub fn compare(&mut self, condition: Condition, element: Element, a: Node, b: Node) -> Node {
        self.pure(Prim::Compare(condition, element), &[a, b])
    }

    /// Notes that no user can tell the lanes of a slice apart.
    pub fn note_uniform(&mut self, slice: Node, lane: Width) {
        self.notes.uniform[slice] = Some(lane);
    }

    pub fn note_exact_half(&mut self, slice: Node) {
        self.notes.exact_halves.insert(slice);
    }

    pub fn note_narrowing(&mut self, halves: Node, floats: Node) {
        self.notes.narrowed.insert(halves, floats);
    }

    /// The `f32`s that a slice of `f16` codes was rounded from, to nearest.
    pub fn before_narrowing(&self, halves: Node) -> Option<Node> {
        self.notes.narrowed.get(&halves).copied()
    }

    pub fn note_extension(&mut self, shorts: Node, words: Node) {
        self.notes.extended.insert(shorts, words);
    }

    /// The `s32`s of a slice that has `s16`s in the low halves of its words, if they can be had with no shifts.
    pub fn extension(&self, shorts: Node) -> Option<Node> {
        self.notes.extended.get(&shorts).copied()
    }

    pub fn uniform_lane(&self, slice: Node) -> Option<Width> {
        if let Prim::Splat(lane) = self.program().prim(slice) { Some(lane) } else { self.notes.uniform[slice] }
    }
}
