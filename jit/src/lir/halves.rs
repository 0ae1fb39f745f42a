//! Cuts a shuffle into those that a target has, where only whole words can cross the middle of a slice.
//!
//! A few ways are tried, and the one with the fewest steps wins. The steps are nodes, so shuffles can share them.

use smallvec::SmallVec;
use vfjit_ir::{Element, Width};

use super::{Builder, LaneOp, Node, Pick, Shuffle};

const WORD: usize = 4;

#[derive(Clone)]
pub(super) enum Plan {
    Source(usize),
    /// The first bytes of a load in every place, which costs no more than the load.
    Repeated(usize, Shuffle),
    Step(Shuffle, Vec<Plan>),
    Or(Box<[Plan; 2]>),
    /// The low half of each lane of this width, of two slices. It competes less for the shuffle ports.
    LowHalves(Width, Box<[Plan; 2]>),
}

impl Plan {
    fn cost(&self) -> usize {
        match self {
            Plan::Source(_) | Plan::Repeated(..) => 0,
            Plan::Step(_, inputs) => 1 + inputs.iter().map(Plan::cost).sum::<usize>(),
            Plan::Or(inputs) => 1 + inputs.iter().map(Plan::cost).sum::<usize>(),
            Plan::LowHalves(_, inputs) => 3 + inputs.iter().map(Plan::cost).sum::<usize>(),
        }
    }

    pub(super) fn build(&self, lir: &mut Builder, sources: &[Node]) -> Node {
        match self {
            &Plan::Source(index) => sources[index],
            Plan::Repeated(index, shuffle) => lir.one_shuffle(shuffle.clone(), &[sources[*index]]),
            Plan::Step(shuffle, inputs) => {
                let inputs: SmallVec<[Node; 2]> = inputs.iter().map(|input| input.build(lir, sources)).collect();
                lir.one_shuffle(shuffle.clone(), &inputs)
            }
            Plan::Or(inputs) => {
                let inputs = inputs.each_ref().map(|input| input.build(lir, sources));
                lir.lanes(LaneOp::Or, Element::U32, &inputs)
            }
            Plan::LowHalves(lane, inputs) => {
                let low = Vec::from_iter(
                    (0..lir.traits.slice_bytes).map(|at| if at & (lane.bytes() / 2) == 0 { 0xFF } else { 0 }),
                );
                let inputs = inputs.each_ref().map(|input| {
                    let operands = [input.build(lir, sources), lir.literal(&low)];
                    lir.lanes(LaneOp::And, Element::U32, &operands)
                });
                lir.lanes(LaneOp::Narrow, Element::integer(lane.halved(), false), &inputs)
            }
        }
    }
}

pub(super) struct Planner {
    pub size: usize,
    /// Whether a shuffle of so many sources is one instruction. Any of one source within its halves is, any of whole
    /// words of one source or whole halves of two, and any that only blends.
    pub has: fn(&Shuffle, usize) -> bool,
}

impl Planner {
    /// `loaded` is the size of each source that is a load of half a slice or less.
    pub fn plan(&self, shuffle: &Shuffle, loaded: &[Option<u8>]) -> Plan {
        let sources: Vec<_> = (0..loaded.len()).map(Plan::Source).collect();
        let direct = self.best(shuffle, &sources);
        if direct.cost() <= 1 || loaded.iter().all(Option::is_none) {
            return direct;
        }
        let repeated = |(index, bytes): (usize, &Option<u8>)| match *bytes {
            Some(bytes) => Plan::Repeated(index, self.shuffle(|at| Pick::Byte(at as u8 % bytes))),
            None => Plan::Source(index),
        };
        let nearer = self.remapped(shuffle, |at, from| match loaded[from / self.size] {
            Some(_) => from + at / self.half() * self.half(),
            None => from,
        });
        let inputs: Vec<_> = loaded.iter().enumerate().map(repeated).collect();
        std::cmp::min_by_key(self.best(&nearer, &inputs), direct, Plan::cost)
    }

    fn half(&self) -> usize {
        self.size / 2
    }

    fn shuffle(&self, pick: impl Fn(usize) -> Pick) -> Shuffle {
        Shuffle((0..self.size).map(pick).collect())
    }

    /// The same shuffle once its sources have been rearranged.
    fn remapped(&self, shuffle: &Shuffle, place: impl Fn(usize, usize) -> usize) -> Shuffle {
        self.shuffle(|at| match shuffle.0[at] {
            Pick::Byte(from) => Pick::Byte(place(at, from.into()) as u8),
            other => other,
        })
    }

    /// In one step or none.
    fn single(&self, shuffle: &Shuffle, inputs: &[Plan]) -> Option<Plan> {
        match inputs {
            [only] if shuffle.is_in_place() && !shuffle.has_zeros() => Some(only.clone()),
            _ => (self.has)(shuffle, inputs.len()).then(|| Plan::Step(shuffle.clone(), inputs.to_vec())),
        }
    }

    fn best(&self, shuffle: &Shuffle, inputs: &[Plan]) -> Plan {
        if let Some(plan) = self.single(shuffle, inputs) {
            return plan;
        }
        if shuffle.is_within_halves() {
            return self.low_halves(shuffle, inputs).unwrap_or_else(|| self.each_source_apart(shuffle, inputs));
        }
        let ways = [
            self.middle_swapped_first(shuffle, inputs),
            self.halves_first(shuffle, inputs),
            self.words_last(shuffle, inputs),
            self.words_first(shuffle, inputs),
            (inputs.len() == 2).then(|| self.each_source_apart(shuffle, inputs)),
        ];
        ways.into_iter().flatten().min_by_key(Plan::cost).expect("one source has two halves, and two can part")
    }

    fn low_halves(&self, shuffle: &Shuffle, inputs: &[Plan]) -> Option<Plan> {
        let (half, quarter) = (self.half(), self.size / 4);
        let source = |at: usize, kept: usize| {
            at % half / quarter * self.size + at / half * half + at % quarter / kept * 2 * kept + at % kept
        };
        let lane =
            [Width::B16, Width::B32].into_iter().find(|lane| shuffle.fits(|at| Some(source(at, lane.bytes() / 2))))?;
        Some(Plan::LowHalves(lane, inputs.to_vec().try_into().ok()?))
    }

    /// Puts the bytes of each of two sources in their places, and then joins them.
    fn each_source_apart(&self, shuffle: &Shuffle, inputs: &[Plan]) -> Plan {
        let own = |index: usize, rest: Pick| {
            let own = self.shuffle(|at| match shuffle.0[at] {
                Pick::Byte(from) if usize::from(from) / self.size == index => Pick::Byte(from % self.size as u8),
                Pick::Any => Pick::Any,
                _ => rest,
            });
            self.best(&own, &inputs[index..=index])
        };
        let blend = self.remapped(shuffle, |at, from| from / self.size * self.size + at);
        let blended = Plan::Step(blend.clone(), vec![own(0, Pick::Any), own(1, Pick::Any)]);
        let joined = Plan::Or(Box::new([own(0, Pick::Zero), own(1, Pick::Zero)]));
        // A blend of single bytes is slow on Intel's cores, and one of words needs no zeros.
        let is_fine = blend.in_lanes_of(2).is_none();
        if joined.cost() < blended.cost() + usize::from(is_fine) { joined } else { blended }
    }

    /// Exchanges the middle quarters of each source. Both results of an interleave share that.
    fn middle_swapped_first(&self, shuffle: &Shuffle, inputs: &[Plan]) -> Option<Plan> {
        let quarter = self.size / 4;
        let swapped =
            |at: usize| at / self.size * self.size + [0, 2, 1, 3][at % self.size / quarter] * quarter + at % quarter;
        let rest = Some(self.remapped(shuffle, |_, from| swapped(from))).filter(Shuffle::is_within_halves)?;
        let swap = self.shuffle(|at| Pick::Byte(swapped(at) as u8));
        self.single(&rest, &Vec::from_iter(inputs.iter().map(|input| Plan::Step(swap.clone(), vec![input.clone()]))))
    }

    /// Brings under each half of the result the one or two halves that it draws on.
    fn halves_first(&self, shuffle: &Shuffle, inputs: &[Plan]) -> Option<Plan> {
        let (half, drawn) = (self.half(), self.drawn(shuffle, self.half()));
        let count =
            drawn.iter().map(Vec::len).max().filter(|&count| count <= 2 && !(count == 2 && shuffle.has_zeros()));
        if count.is_none() && inputs.len() == 1 {
            // A shuffle of two sources gives no zeros.
            let kept = self.shuffle(|at| if shuffle.0[at] == Pick::Zero { Pick::Any } else { shuffle.0[at] });
            return self.single(&self.remapped(shuffle, |at, _| at), &[self.best(&kept, inputs)]);
        }
        let brought = |index: usize| {
            let from = [0, 1].map(|side| drawn[side].get(index).or(drawn[1 - side].get(index)).copied());
            let from = [from[0]?, from[1]?];
            let (first, last) = (from[0].min(from[1]) / 2, from[0].max(from[1]) / 2);
            let pick = |at: usize| match drawn[at / half].len() > index {
                true => Pick::Byte(((from[at / half] - 2 * first) * half + at % half) as u8),
                false => Pick::Any,
            };
            self.single(&self.shuffle(pick), &inputs[first..=last])
        };
        let inputs: Vec<_> = (0..count?).map(brought).collect::<Option<_>>()?;
        let rest = self.remapped(shuffle, |at, from| {
            let index = drawn[at / half].iter().position(|&drawn| drawn == from / half).expect("it is listed");
            index * self.size + at / half * half + from % half
        });
        Some(self.best(&rest, &inputs))
    }

    /// For each half of the result, the pieces of this size that it draws on, in order.
    fn drawn(&self, shuffle: &Shuffle, piece: usize) -> [Vec<usize>; 2] {
        <[_; 2]>::from(shuffle.0.split_at(self.half())).map(|picks| {
            let mut pieces: Vec<_> = picks.iter().filter_map(|pick| Some(pick.source()? / piece)).collect();
            pieces.sort_unstable();
            pieces.dedup();
            pieces
        })
    }

    /// Brings under each half of the result the words of one source that it draws on.
    fn words_first(&self, shuffle: &Shuffle, inputs: &[Plan]) -> Option<Plan> {
        let (half, drawn) = (self.half(), self.drawn(shuffle, WORD));
        (inputs.len() == 1 && drawn.iter().all(|words| words.len() * WORD <= half)).then_some(())?;
        let word = |at: usize| drawn[at / half].get(at % half / WORD);
        let brought = self.shuffle(|at| word(at).map_or(Pick::Any, |word| Pick::Byte((word * WORD + at % WORD) as u8)));
        let rest = self.remapped(shuffle, |at, from| {
            let index = drawn[at / half].iter().position(|&word| word == from / WORD).expect("it is listed");
            at / half * half + index * WORD + from % WORD
        });
        self.single(&rest, &[self.single(&brought, inputs)?])
    }

    /// Makes each word of the result in the half that it comes from, and then moves the words.
    fn words_last(&self, shuffle: &Shuffle, inputs: &[Plan]) -> Option<Plan> {
        let (half, mut counts) = (self.half(), [0, 0]);
        let (mut made, mut moved) = (self.shuffle(|_| Pick::Any), self.shuffle(|_| Pick::Any));
        for (index, picks) in shuffle.0.chunks(WORD).enumerate().filter(|(_, picks)| *picks != [Pick::Any; WORD]) {
            let mut sides = picks.iter().filter_map(|pick| Some(pick.source()? % self.size / half));
            let side = sides.next().unwrap_or(usize::from(counts[0] > counts[1]));
            (sides.all(|other| other == side) && counts[side] * WORD < half).then_some(())?;
            let place = side * half + counts[side] * WORD;
            made.0[place..place + WORD].copy_from_slice(picks);
            (0..WORD).for_each(|byte| moved.0[index * WORD + byte] = Pick::Byte((place + byte) as u8));
            counts[side] += 1;
        }
        self.single(&moved, &[self.best(&made, inputs)])
    }
}
