//! A function's loops, and where each value comes from.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use vfjit_ir::{Construct, End, Function, Inst, Label, Op, Region, Value};

/// Loops are numbered in the order in which they begin.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);
entity_impl!(LoopId);

pub struct Loop<'a> {
    pub inst: &'a Inst,
    pub carried: &'a [Value],
    pub body: &'a Region,
    /// Present if the loop starts with its test, has no other way out, and holds no call, which no proof sees into.
    pub test: Option<Test<'a>>,
    pub children: Vec<LoopId>,
    /// The ops in it that are in none of its children.
    pub ops: Vec<&'a Inst>,
    /// The last loop inside it, or itself.
    last: LoopId,
}

#[derive(Clone, Copy)]
pub struct Test<'a> {
    /// The index in the body of the `if`. Only pure ops come before it.
    pub index: usize,
    pub goes_on: Value,
    pub results: &'a [Value],
    /// What the carried values are in the next round.
    pub next: &'a [Value],
}

#[derive(Clone, Copy, Default)]
pub enum Origin<'a> {
    /// A constant, a parameter, or the result of a call, an `if` or a block.
    #[default]
    Other,
    Op(Op, &'a [Value]),
    Carried(LoopId, usize),
    Result(LoopId, usize),
}

#[derive(Clone, Copy, Default)]
pub struct Definition<'a> {
    pub origin: Origin<'a>,
    /// The innermost loop that it is made in.
    pub home: Option<LoopId>,
    /// Whether it is made before that loop's test, and so once more than the loop has rounds.
    pub precedes_test: bool,
}

pub struct Outline<'a> {
    pub function: &'a Function,
    pub loops: PrimaryMap<LoopId, Loop<'a>>,
    pub definitions: SecondaryMap<Value, Definition<'a>>,
    by_label: FxHashMap<Label, LoopId>,
    /// How many calls there are so far.
    calls: usize,
}

impl<'a> Outline<'a> {
    pub fn new(function: &'a Function) -> Outline<'a> {
        let (loops, definitions, by_label) = Default::default();
        let mut outline = Outline { function, loops, definitions, by_label, calls: 0 };
        outline.region(&function.body, None, &mut Vec::new());
        outline
    }

    pub fn loop_named(&self, label: Label) -> LoopId {
        self.by_label[&label]
    }

    /// A loop and all the loops inside it, outer ones first.
    pub fn nest(&self, root: LoopId) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        (root.0..=self.loops[root].last.0).map(LoopId)
    }

    pub fn is_inside(&self, value: Value, root: LoopId) -> bool {
        self.definitions[value].home.is_some_and(|home| (root..=self.loops[root].last).contains(&home))
    }

    /// Adds to `exits` the label of each exit that leaves the region.
    fn region(&mut self, region: &'a Region, home: Option<LoopId>, exits: &mut Vec<Label>) {
        for inst in &region.insts {
            let mut origin = Origin::Other;
            match inst.construct() {
                Some(Construct::Loop { label, carried, body, .. }) => {
                    self.add_loop(inst, *label, carried, body, home, exits);
                    continue;
                }
                Some(construct) => {
                    let mut inner = Vec::new();
                    inst.regions().for_each(|region| self.region(region, home, &mut inner));
                    inner.retain(|exit| !matches!(construct, Construct::Block { label, .. } if label == exit));
                    exits.append(&mut inner);
                }
                None if let Some(op) = inst.op() => {
                    origin = Origin::Op(op, &inst.operands);
                    home.inspect(|&home| self.loops[home].ops.push(inst));
                }
                None => self.calls += 1,
            }
            for &result in &inst.results {
                self.definitions[result] = Definition { origin, home, precedes_test: false };
            }
        }
        if let End::Exit(label, _) = region.end {
            exits.push(label);
        }
    }

    fn add_loop(
        &mut self,
        inst: &'a Inst,
        label: Label,
        carried: &'a [Value],
        body: &'a Region,
        parent: Option<LoopId>,
        exits: &mut Vec<Label>,
    ) {
        let id = self.loops.next_key();
        self.loops.push(Loop { inst, carried, body, test: None, children: Vec::new(), ops: Vec::new(), last: id });
        self.by_label.insert(label, id);
        parent.inspect(|&parent| self.loops[parent].children.push(id));
        let (mut inner, calls) = (Vec::new(), self.calls);
        self.region(body, Some(id), &mut inner);
        self.loops[id].last = LoopId(self.loops.len() as u32 - 1);
        self.loops[id].test = leading_test(body).filter(|_| inner == [label] && self.calls == calls);
        exits.extend(inner.into_iter().filter(|&exit| exit != label));

        for (index, &value) in carried.iter().enumerate() {
            self.definitions[value] =
                Definition { origin: Origin::Carried(id, index), home: Some(id), precedes_test: true };
        }
        let header = &body.insts[..self.loops[id].test.map_or(0, |test| test.index)];
        header.iter().flat_map(|inst| &inst.results).for_each(|&value| self.definitions[value].precedes_test = true);
        for (index, &value) in inst.results.iter().enumerate() {
            self.definitions[value] =
                Definition { origin: Origin::Result(id, index), home: parent, precedes_test: false };
        }
    }
}

fn leading_test(body: &Region) -> Option<Test<'_>> {
    let index = body.insts.iter().position(|inst| !inst.op().is_some_and(Op::is_pure))?;
    let inst = &body.insts[index];
    let Construct::If { then, otherwise } = inst.construct()? else { return None };
    let (End::Yield(_), End::Exit(_, results), End::Yield(next)) = (&then.end, &otherwise.end, &body.end) else {
        return None;
    };
    (then.insts.is_empty() && otherwise.insts.is_empty() && inst.results.is_empty()).then(|| Test {
        index,
        goes_on: inst.operands[0],
        results,
        next,
    })
}
