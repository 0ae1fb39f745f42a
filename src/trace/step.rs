//! A step, as data.

use std::ops::Range;

use vfjit_ir::{Op, Place, Width};

use super::Span;
use crate::Dtype;

/// Where and when something ran.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// The call in the source.
    pub place: Option<Place>,
    /// The op that does the call's work, which stands for it where the source is not at hand.
    pub op: Op,
    /// The block, if the launch has several.
    pub block: Option<u32>,
    /// The counters of the loops around it, outermost first.
    pub round: Vec<(String, i64)>,
    /// The functions that it runs inside of, innermost first, each with the place of its call.
    pub calls: Vec<(String, Option<Place>)>,
}

/// One call of the source that moves or computes a register, a mask or memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// Where and when it ran.
    pub site: Site,
    /// The lanes that its mask picks, if it has one.
    pub active: Option<Lanes>,
    /// What it did, in order.
    pub effects: Vec<Effect>,
    /// How it places its lanes, unless that is one to one. Only the first step that is shown of a call has it.
    pub picture: Option<Picture>,
}

/// Some lanes of a register.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lanes {
    /// Their numbers, in ascending runs.
    pub runs: Vec<Range<usize>>,
    /// How many lanes there are in all.
    pub total: usize,
}

/// Something that a step did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It read or wrote memory.
    Access {
        /// Whether it wrote.
        writes: bool,
        /// The bytes, in lane order, each with its name, such as `dst[64..=127]`.
        spans: Vec<(Span, String)>,
        /// How many more spans there are, beyond those of any one register.
        more: usize,
    },
    /// It gave a register these elements.
    Register(Values),
    /// It stored or read these elements. Of a copy, they are only the first.
    Data(Values),
    /// It gave a mask these lanes. If the call has no type, they are the widest that explain every bit.
    Mask(Width, Lanes),
}

/// Elements of one type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Values {
    /// Their type.
    pub dtype: Dtype,
    /// The bits of each, which [`Dtype::show`] puts in words.
    pub bits: Vec<u64>,
}

/// Where each lane or element of a result comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// What the rows are made of, such as `half lane`.
    pub to: String,
    /// What their entries count, such as `float lane`. A second register continues the numbers of the first.
    pub from: String,
    /// One for each register, or one for memory. An entry that takes no data is `None`.
    pub rows: Vec<Vec<Option<usize>>>,
}

impl Lanes {
    pub(super) fn new(active: impl Iterator<Item = usize>, total: usize) -> Lanes {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for lane in active {
            match runs.last_mut() {
                Some(run) if run.end == lane => run.end += 1,
                _ => runs.push(lane..lane + 1),
            }
        }
        Lanes { runs, total }
    }

    /// Each lane's number.
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.runs.iter().cloned().flatten()
    }
}
