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
use crate::{Attribute, Executed, Mask, Op, Piece, Traffic, Type};

/// Counts the accesses and barriers of a block. It is a float because every host has a vector maximum of those.
type Time = f32;
/// The last time that is exact. Counting then starts again, and what is pending is forgotten.
const END: Time = (1 << Time::MANTISSA_DIGITS) as Time;

/// Loads that are this many apart in the source share a place in a lineage.
const LOAD_SITES: usize = 15;

/// The accesses that must be over before a value exists. Each part only grows, and is 0 if there are none.
#[derive(Clone, Copy, Default)]
struct Lineage {
    /// For each load in the source, the latest time that it ran.
    latest: [Time; LOAD_SITES + 1],
    /// And the earliest time, counted down from the greatest.
    earliest: [Time; LOAD_SITES + 1],
}

impl Lineage {
    /// The place in `latest` for a time up to which all stores are over.
    const STORES: usize = LOAD_SITES;

    #[inline]
    fn join(&mut self, other: &Lineage) {
        for (own, other) in [(&mut self.latest, &other.latest), (&mut self.earliest, &other.earliest)] {
            *own = std::array::from_fn(|site| if own[site] > other[site] { own[site] } else { other[site] });
        }
    }

    fn has(&self, earlier: &Pending, site: usize) -> bool {
        match earlier.traffic {
            Traffic::VectorLoad => self.latest[site] >= earlier.first && END - self.earliest[site] <= earlier.last,
            _ => self.latest[Lineage::STORES] >= earlier.first,
        }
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
    /// For each step that loads, its place in a lineage.
    sites: Vec<u8>,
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
    /// What the stores so far waited for. A barrier passes it on to the loads or the stores that follow.
    stored: Lineage,
    before_loads: Lineage,
    before_stores: Lineage,
}

impl<'a> Ordering<'a> {
    pub fn new(program: &'a Program) -> Ordering<'a> {
        let is_load = |op: Option<Op>| op.and_then(Op::access).is_some_and(|access| !access.writes);
        let sites = program.ops().scan(0, |site, op| {
            *site = (*site + u8::from(is_load(op))) % LOAD_SITES as u8;
            Some(*site)
        });
        let (sites, lineages) = (sites.collect(), vec![Lineage::default(); program.register_count()]);
        Ordering {
            program,
            lines: std::iter::repeat_with(SmallVec::new).take(LINES).collect(),
            lineages,
            sites,
            now: 0.0,
            clock: Clock::default(),
            stale: Vec::new(),
        }
    }

    pub fn restart(&mut self) {
        self.lines.iter_mut().for_each(SmallVec::clear);
        self.lineages.fill(Lineage::default());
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
            match (earlier, later) {
                (Traffic::VectorStore, Traffic::VectorLoad) => {
                    clock.before_loads.join(&clock.stored);
                    clock.before_loads.latest[Lineage::STORES] = now;
                }
                (Traffic::VectorStore, Traffic::VectorStore) => clock.before_stores.join(&clock.stored),
                _ => {}
            }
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
            let lineage = self.of_operands(executed, Lineage::default());
            self.give(executed, &lineage);
        }
    }

    /// Gives the bytes that may be stale. They do no harm unless they are used.
    pub fn load(&mut self, load: &Executed<'_>, pieces: &[Piece]) -> &[Stale] {
        let traffic = if matches!(load.op, Op::LoadScalar(_)) { Traffic::ScalarLoad } else { Traffic::VectorLoad };
        let (now, step, site) = (self.tick(), load.step, usize::from(self.sites[load.step]));
        let mut lineage = self.of_operands(load, self.clock.before_loads);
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
            for store in pending.iter().filter(|earlier| self.clock.may_swap(earlier, traffic, bytes)) {
                lineage.latest[Lineage::STORES] = lineage.latest[Lineage::STORES].max(store.last);
                let (bytes, order, store) = (store.bytes & bytes, [store.traffic, traffic], store.step as usize);
                if !share_a_register(self.program, store, step) {
                    self.stale.push(Stale { part: Part { line, bytes }, store, order });
                }
            }
            if is_followed {
                self.clock.record(pending, Pending { bytes, step: step as u32, first: now, last: now, traffic });
            }
        });
        self.give(load, &lineage);
        &self.stale
    }

    pub fn store(&mut self, store: &Executed<'_>, pieces: &[Piece], log: &mut Log) {
        let traffic = if matches!(store.op, Op::StoreScalar(_)) { Traffic::ScalarStore } else { Traffic::VectorStore };
        let (now, step) = (self.tick(), store.step);
        let lineage = self.of_operands(store, self.clock.before_stores);
        self.clock.stored.join(&lineage);
        let names_register = store.registers()[0].is_some();
        for_each_part(pieces, |Part { line, bytes }| {
            let pending = &mut self.lines[line];
            if names_register && self.clock.extend(pending, step, bytes, now) {
                return;
            }
            for earlier in pending.iter().filter(|earlier| self.clock.may_swap(earlier, traffic, bytes)) {
                let other = earlier.step as usize;
                // Lanes of this very store that coincide are a conflict of another kind.
                let is_ordered = earlier.last == now || lineage.has(earlier, self.sites[other].into());
                if !is_ordered && !share_a_register(self.program, other, step) {
                    let (order, address) =
                        ([earlier.traffic, traffic], Part { line, bytes: earlier.bytes & bytes }.first_address());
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
    fn of_operands(&self, executed: &Executed<'_>, mut lineage: Lineage) -> Lineage {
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
    /// Whether an access to some bytes of a line needs a barrier after an earlier one, and has none.
    #[inline]
    fn may_swap(&self, earlier: &Pending, later: Traffic, bytes: Mask) -> bool {
        !(earlier.bytes & bytes).is_empty()
            && earlier.traffic.may_precede(later)
            && earlier.first > self.start
            && earlier.first > self.barriers[earlier.traffic as usize][later as usize]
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

/// The card keeps the accesses of one register in order. That goes for a stream's register too.
fn share_a_register(program: &Program, earlier: usize, later: usize) -> bool {
    let [a, b] = [earlier, later].map(|step| program.sites[step].registers);
    a.iter().any(|register| register.is_some() && b.contains(register))
        || [earlier, later].iter().all(|&step| program.op(step).is_some_and(Op::is_stream))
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
