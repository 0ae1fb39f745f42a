//! Finds accesses to the same bytes that the card may run in either order.
//!
//! Each line of UB lists the accesses of the current vector function that still matter to it. Two are in order if a
//! barrier lies between them, if they name the same register, or if the later one waits for the earlier through the
//! values that it uses. Every register carries a [`Lineage`] for that. Where one is too coarse, it takes accesses as
//! ordered, so a finding may be missed and is never made up.

use smallvec::SmallVec;

use super::lines::{LINES, Part, for_each_part};
use super::{FindingKind, Log};
use crate::interpreter::{Move, Program};
use crate::{Access, Attribute, Executed, Mask, Op, Piece, Traffic, Type};

/// Counts the accesses and barriers of a block. It is a float because every host has a vector maximum of those.
type Time = f32;
/// The last time that is exact. Counting then starts again, and what is pending is forgotten.
const END: Time = (1 << Time::MANTISSA_DIGITS) as Time;

/// Loads that are this many apart in the source share a place in a lineage.
const LOAD_SITES: usize = 16;

/// The loads that a value derives from. Each part only grows, and is 0 if there are none.
#[derive(Clone, Copy, Default)]
struct Lineage {
    /// For each load in the source, the latest time that it ran.
    latest: [Time; LOAD_SITES],
    /// And the earliest time, counted down from the greatest.
    earliest: [Time; LOAD_SITES],
}

impl Lineage {
    #[inline]
    fn join(&mut self, other: &Lineage) {
        for (own, other) in [(&mut self.latest, &other.latest), (&mut self.earliest, &other.earliest)] {
            *own = std::array::from_fn(|site| if own[site] > other[site] { own[site] } else { other[site] });
        }
    }

    fn has(&self, load: &Pending, site: usize) -> bool {
        self.latest[site] >= load.first && END - self.earliest[site] <= load.last
    }
}

/// What a step did to a line, in one round or in several with no barrier between.
#[derive(Clone, Copy)]
struct Pending {
    bytes: Mask,
    step: u32,
    first: Time,
    last: Time,
    traffic: Traffic,
}

/// Bytes that a load may read before a store has written them.
pub(super) struct Stale {
    pub part: Part,
    pub store: usize,
    pub order: [Traffic; 2],
}

pub(super) struct Ordering<'a> {
    program: &'a Program,
    lines: Vec<SmallVec<[Pending; 2]>>,
    lineages: Vec<Lineage>,
    /// For each store in the source, what all that it has written derives from. A load of those bytes takes that on.
    stored: Vec<Lineage>,
    /// For each step that loads, its place in a lineage, and for each that stores, its place in `stored`.
    sites: Vec<usize>,
    now: Time,
    clock: Clock,
    stale: Vec<Stale>,
}

/// What is ordered in the current vector function.
#[derive(Default)]
struct Clock {
    start: Time,
    last_barrier: Time,
    /// For an earlier and a later kind of access, the latest barrier between them.
    barriers: [[Time; Traffic::ALL.len()]; Traffic::ALL.len()],
}

impl<'a> Ordering<'a> {
    pub fn new(program: &'a Program) -> Ordering<'a> {
        let (mut loads, mut stores) = ((0..LOAD_SITES).cycle(), 0..);
        let mut site = |access: Access| if access.writes { stores.next() } else { loads.next() };
        let sites = program.ops().map(|op| op.and_then(Op::access).and_then(&mut site).unwrap_or(0)).collect();
        Ordering {
            program,
            lines: std::iter::repeat_with(SmallVec::new).take(LINES).collect(),
            lineages: vec![Lineage::default(); program.register_count()],
            stored: vec![Lineage::default(); stores.start],
            sites,
            now: 0.0,
            clock: Clock::default(),
            stale: Vec::new(),
        }
    }

    pub fn restart(&mut self) {
        self.lines.iter_mut().for_each(SmallVec::clear);
        self.lineages.fill(Lineage::default());
        self.stored.fill(Lineage::default());
        (self.now, self.clock) = (0.0, Clock::default());
    }

    /// The end of a vector function orders everything.
    pub fn boundary(&mut self) {
        let start = self.tick();
        self.clock = Clock { start, last_barrier: start, ..Clock::default() };
    }

    pub fn barrier(&mut self, earlier: Traffic, later: Traffic) {
        let (now, clock) = (self.tick(), &mut self.clock);
        clock.last_barrier = now;
        for (&earlier, &later) in earlier.kinds().iter().flat_map(|a| later.kinds().iter().map(move |b| (a, b))) {
            clock.barriers[earlier as usize][later as usize] = now;
        }
    }

    #[inline]
    pub fn pass(&mut self, Move { ty, from, to }: Move) {
        if ty != Type::Scalar {
            self.lineages[self.program.register(to)] = self.lineages[self.program.register(from)];
        }
    }

    /// Follows an op that touches no memory.
    pub fn derive(&mut self, executed: &Executed<'_>) {
        if executed.types.iter().any(|&ty| ty != Type::Scalar) {
            let lineage = self.of_operands(executed);
            self.give(executed, &lineage);
        }
    }

    /// Gives the bytes that may be stale. They do no harm unless they are used.
    pub fn load(&mut self, load: &Executed<'_>, pieces: &[Piece]) -> &[Stale] {
        let traffic = if matches!(load.op, Op::LoadScalar(_)) { Traffic::ScalarLoad } else { Traffic::VectorLoad };
        let (now, step, site) = (self.tick(), load.step, self.sites[load.step]);
        let mut lineage = self.of_operands(load);
        lineage.latest[site] = now;
        lineage.earliest[site] = lineage.earliest[site].max(END - now);
        // Scalars have no lineage to tell whether a store waits for them, and to prepare a stream gives no value.
        let is_followed = traffic == Traffic::VectorLoad && !matches!(load.registers(), [None, Some(_)]);

        self.stale.clear();
        for_each_part(pieces, |Part { line, bytes }| {
            let pending = &mut self.lines[line];
            if self.clock.extend(pending, step, bytes, now) {
                return;
            }
            for store in pending.iter().filter(|it| it.traffic != Traffic::VectorLoad && self.clock.meets(it, bytes)) {
                let (part, order) = (Part { line, bytes: store.bytes & bytes }, [store.traffic, traffic]);
                lineage.join(&self.stored[self.sites[store.step as usize]]);
                if self.clock.may_swap(store, traffic) && !share_a_register(self.program, store.step as usize, step) {
                    self.stale.push(Stale { part, store: store.step as usize, order });
                }
            }
            if is_followed {
                self.clock.record(pending, Pending { bytes, step: step as u32, first: now, last: now, traffic });
            }
        });
        self.give(load, &lineage);
        &self.stale
    }

    /// `step` is the store's own, or for the end of a stream that of the store whose bytes it writes.
    pub fn store(&mut self, store: &Executed<'_>, step: usize, pieces: &[Piece], log: &mut Log) {
        let traffic = if matches!(store.op, Op::StoreScalar(_)) { Traffic::ScalarStore } else { Traffic::VectorStore };
        let (now, lineage) = (self.tick(), self.of_operands(store));
        self.stored[self.sites[step]].join(&lineage);
        let names_register = self.program.sites[step].registers[0].is_some();
        for_each_part(pieces, |Part { line, bytes }| {
            let pending = &mut self.lines[line];
            if names_register && self.clock.extend(pending, step, bytes, now) {
                return;
            }
            for earlier in pending.iter().filter(|it| self.clock.meets(it, bytes) && self.clock.may_swap(it, traffic)) {
                let (other, mut bytes) = (earlier.step as usize, earlier.bytes & bytes);
                let is_ordered = if earlier.traffic == Traffic::VectorLoad {
                    lineage.has(earlier, self.sites[other])
                } else {
                    // Where a load of the bytes lies between two stores, each is held to its order with that load.
                    let between =
                        pending.iter().filter(|it| it.traffic == Traffic::VectorLoad && it.last > earlier.last);
                    bytes = between.fold(bytes, |bytes, load| bytes & !load.bytes);
                    // Lanes of this very store that coincide are a conflict of another kind.
                    bytes.is_empty() || earlier.last == now
                };
                if !is_ordered && !share_a_register(self.program, other, step) {
                    let (order, address) = ([earlier.traffic, traffic], Part { line, bytes }.first_address());
                    log.add_at(store, FindingKind::MissingBarrier { order, address }, Some(other));
                }
            }
            self.clock.record(pending, Pending { bytes, step: step as u32, first: now, last: now, traffic });
        });
        self.give(store, &lineage);
    }

    fn tick(&mut self) -> Time {
        if self.now == END {
            self.restart();
        }
        self.now += 1.0;
        self.now
    }

    #[inline]
    fn of_operands(&self, executed: &Executed<'_>) -> Lineage {
        let mut lineage = Lineage::default();
        for (_, offset) in executed.operand_offsets().filter(|(ty, _)| *ty != Type::Scalar) {
            lineage.join(&self.lineages[self.program.register(offset)]);
        }
        lineage
    }

    #[inline]
    fn give(&mut self, executed: &Executed<'_>, lineage: &Lineage) {
        for (_, offset) in executed.result_offsets().filter(|(ty, _)| *ty != Type::Scalar) {
            self.lineages[self.program.register(offset)] = *lineage;
        }
    }
}

impl Clock {
    /// Whether an access of this vector function has touched any of these bytes of its line.
    #[inline]
    fn meets(&self, earlier: &Pending, bytes: Mask) -> bool {
        earlier.first > self.start && !(earlier.bytes & bytes).is_empty()
    }

    /// Whether an access needs a barrier after an earlier one to the same bytes, and has none.
    #[inline]
    fn may_swap(&self, earlier: &Pending, later: Traffic) -> bool {
        earlier.traffic.may_precede(later) && earlier.first > self.barriers[earlier.traffic as usize][later as usize]
    }

    /// [Records](Clock::record) an access to a line that only the same step has touched, and says whether it was one.
    #[inline(always)]
    fn extend(&self, pending: &mut [Pending], step: usize, bytes: Mask, now: Time) -> bool {
        let [only] = pending else { return false };
        let is_same = only.step == step as u32 && only.first > self.last_barrier;
        if is_same {
            only.first = if (only.bytes & !bytes).is_empty() { now } else { only.first };
            (only.bytes, only.last) = (only.bytes | bytes, now);
        }
        is_same
    }

    /// Adds an access to a line's list. A store stands for all that came before it, and a load for its earlier rounds.
    #[inline(always)]
    fn record(&self, pending: &mut SmallVec<[Pending; 2]>, new: Pending) {
        // Most lines have seen nothing in this vector function.
        if pending.iter().all(|old| old.last < self.start) {
            pending.clear();
            return pending.push(new);
        }
        let (mut index, mut is_joined) = (0, false);
        while let Some(old) = pending.get_mut(index) {
            if old.step == new.step && (old.bytes & !new.bytes).is_empty() && !is_joined {
                (*old, is_joined) = (new, true);
            } else if old.step == new.step && old.first > self.last_barrier && !is_joined {
                (old.bytes, old.last, is_joined) = (old.bytes | new.bytes, new.last, true);
            } else if old.step == new.step || new.traffic != Traffic::VectorLoad {
                old.bytes = old.bytes & !new.bytes;
            }
            if old.bytes.is_empty() || old.last < self.start {
                pending.swap_remove(index);
            } else {
                index += 1;
            }
        }
        if !is_joined {
            pending.push(new);
        }
    }
}

/// The card keeps the accesses of one register in order.
fn share_a_register(program: &Program, earlier: usize, later: usize) -> bool {
    let [a, b] = [earlier, later].map(|step| program.sites[step].registers);
    a.iter().any(|register| register.is_some() && b.contains(register))
}

impl Traffic {
    /// The kinds of access that it stands for.
    fn kinds(&self) -> &[Traffic] {
        match self {
            Traffic::VectorAll => &[Traffic::VectorStore, Traffic::VectorLoad],
            Traffic::ScalarAll => &[Traffic::ScalarStore, Traffic::ScalarLoad],
            one => std::slice::from_ref(one),
        }
    }
}
