//! The ops of the table, sorted by what the generator wants them for.

use std::collections::BTreeMap;

use vfjit_ir::{Attribute, Element, Op, Reduction, Role, Type, Width};

use crate::random::Random;

/// Ops, grouped by their rows.
pub(super) struct Rows {
    ops: Vec<Op>,
    rows: Vec<Vec<Op>>,
    /// The chance, in percent, of a pick in which rows have even chances, not ops.
    by_row: usize,
}

impl Rows {
    fn new(all: &[Op], by_row: usize, wanted: impl Fn(Op) -> bool) -> Rows {
        let ops: Vec<Op> = all.iter().copied().filter(|&op| wanted(op)).collect();
        let rows = ops.chunk_by(|a, b| a.mnemonic() == b.mnemonic()).map(<[Op]>::to_vec).collect();
        Rows { ops, rows, by_row }
    }

    /// One of them. The first, which is the plainest, has a greater chance if it touches memory.
    pub fn pick(&self, random: &mut Random) -> Op {
        if self.ops[0].access().is_some() && random.percent(10) {
            return self.ops[0];
        }
        let ops = if random.percent(self.by_row) { &self.rows[random.below(self.rows.len())] } else { &self.ops };
        random.pick(ops)
    }
}

pub(in crate::fuzz) struct Catalogue {
    all: Vec<Op>,
    pub(super) loads: Rows,
    pub(super) stores: Rows,
    pub(super) local: Rows,
    /// Those that are no load or store of UB.
    pub(super) registers: Rows,
    /// Those that read lanes as numbers.
    pub(super) computing: Rows,
    /// Those of them that take each type.
    pub(super) taking: BTreeMap<Element, Rows>,
    /// Those that join several vectors of each type into one.
    pub(super) joining: BTreeMap<Element, Rows>,
    /// Those that take a vector, and only move its bits to another.
    pub(super) moving: Rows,
}

impl Catalogue {
    pub fn new() -> Catalogue {
        let all = &Op::all();
        let by_element = |wanted: fn(Op) -> bool| {
            let takes = |op, element| wanted(op) && elements(op).is_some_and(|(from, _)| from == element);
            let each = Element::ALL.iter().map(|&element| (element, Rows::new(all, 50, |op| takes(op, element))));
            each.filter(|(_, rows)| !rows.ops.is_empty()).collect()
        };
        let maps_vectors = |op: Op| op.operands().contains(&Role::Vector) && op.results().contains(&Type::Vector);
        Catalogue {
            loads: Rows::new(all, 35, |op| op.access().is_some_and(|access| !access.writes)),
            stores: Rows::new(all, 35, |op| op.access().is_some_and(|access| access.writes)),
            local: Rows::new(all, 100, Op::uses_local),
            registers: Rows::new(all, 100, |op| op.access().is_none()),
            computing: Rows::new(all, 40, |op| elements(op).is_some()),
            taking: by_element(|op| !op.operands().is_empty()),
            joining: by_element(|op| matches!(op, Op::Binary(..) | Op::Fma(_))),
            moving: Rows::new(all, 100, |op| op.is_pure() && maps_vectors(op) && elements(op).is_none()),
            all: all.clone(),
        }
    }

    /// The op that a case is made to try. The even cases go through the table once, so that a short run misses none.
    pub fn subject(&self, case: u64) -> Option<Op> {
        self.all.get(usize::try_from(case / 2).ok()?).copied().filter(|_| case.is_multiple_of(2))
    }
}

/// The types of the lanes that an op reads and gives, if it computes on lanes.
pub(in crate::fuzz) fn elements(op: Op) -> Option<(Element, Element)> {
    Some(match op {
        Op::Reduce(Reduction::Sum, _, from) if from.is_integer() => {
            (from, Element::integer(from.width().max(Width::B32), from.is_signed()))
        }
        _ if let Some(same) = op.lane_wise() => (same, same),
        Op::Compare(_, same) | Op::Iota(same) | Op::Reduce(_, _, same) => (same, same),
        Op::Cast(from, to, ..) => (from, to),
        Op::Histogram(..) => (Element::U8, Element::U16),
        _ => return None,
    })
}
