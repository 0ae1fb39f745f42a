//! What the shared passes know of a target.

use vfjit_ir::Element;

use super::{Condition, LaneOp, Prim, Shuffle};

#[derive(Clone, Copy)]
pub struct Traits {
    pub slice_bytes: usize,
    /// Whether it has a primitive. Lowering makes do without any that is optional.
    pub has: fn(Prim) -> bool,
    /// Whether it has a shuffle of so many sources, unless it has all. The builder cuts up the others.
    pub has_shuffle: Option<fn(&Shuffle, usize) -> bool>,
    pub tuning: Tuning,
}

/// Choices that change only the speed.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// Whether registers are so few that a loop should take each slice from its loads to its stores before the next.
    pub reorders_accesses: bool,
    /// Whether they are too few for one vector, so that a store that keeps its order goes through scratch memory.
    pub stages_stores: bool,
    /// Whether one whole load that several shuffles share beats a part for each.
    pub shares_loads: bool,
    /// Whether code is so cheap to compile that a nest may have a second copy for when its proof holds, and a loop a
    /// third for its tail.
    pub copies_freely: bool,
    /// Whether any op should be lowered for numbers and again as rare code, or only a reduction or an op on
    /// a lone value. Either needs `copies_freely`.
    pub watches_for_nans: bool,
    /// Whether a select merges into the instruction before it.
    pub selects_freely: bool,
    /// How many slices' long chains of ops are worked on at once.
    pub chains_in_flight: usize,
}

impl Traits {
    pub fn has(&self, prim: Prim) -> bool {
        (self.has)(prim)
    }

    pub fn has_lanes(&self, op: LaneOp, element: Element) -> bool {
        self.has(Prim::Lanes(op, element))
    }
}

impl Prim {
    /// Whether a target may lack it.
    pub fn is_optional(self) -> bool {
        use LaneOp::*;
        match self {
            Prim::Lanes(op, _) => !matches!(
                op,
                And | Or
                    | Xor
                    | Add
                    | Sub
                    | AddSaturating
                    | SubSaturating
                    | Mul
                    | Min
                    | Max
                    | Abs
                    | ShlBy(_)
                    | ShrBy(_)
                    | Div
                    | Sqrt
                    | Fma
                    | Round(_)
                    | FromInt
                    | ToInt
            ),
            Prim::Permute(_) => true,
            Prim::Compare(condition, _) => condition == Condition::Unordered,
            Prim::ExtractBits(_)
            | Prim::DepositBits(_)
            | Prim::Lookup(_)
            | Prim::Compress(_)
            | Prim::ReplaceRareNan
            | Prim::IsSubnormal { .. } => true,
            _ => false,
        }
    }
}
