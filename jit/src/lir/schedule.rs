//! Drops what is dead, and puts each block's nodes in order.
//!
//! Within a segment, all the work on one part of a register comes before that on the next. A chain of lane-wise ops
//! then needs a few host registers, not a few for each slice. For the same reason a scalar waits for its first user.
//! A few long chains go in step, because a core would not see from one to the next.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};

use super::builder::{AccessData, Segment, SegmentData};
use super::{Access, Block, Class, Node, Nodes, Prim, Program, Terminator, Traits, mend};

pub(super) fn run(
    program: &mut Program,
    segments: PrimaryMap<Segment, SegmentData>,
    accesses: &PrimaryMap<Access, AccessData>,
    traits: &Traits,
) {
    let reachable = drop_unreachable_blocks(program);
    let mut segments: Vec<SegmentData> = segments.into_iter().map(|(_, segment)| segment).collect();
    segments.retain(|segment| reachable.contains(segment.block));
    let live = live_nodes(program, &segments);
    drop_dead_params(program, &live);

    let [mut waiting, mut awaited] = [(); 2].map(|()| EntitySet::with_capacity(program.nodes.len()));
    for SegmentData { block, mut nodes } in segments {
        nodes.retain(|&(_, node)| live.contains(node));
        nodes.sort_by_key(|&(part, _)| part);
        overlap(program, &mut nodes, traits.tuning.chains_in_flight);
        waiting.extend(nodes.iter().map(|&(_, node)| node));
        let is_twinned =
            |&node: &Node| program.prim(node).window().is_some_and(|w| accesses[w.access].twin().is_some());
        let twinned: Vec<Node> = nodes.iter().map(|&(_, node)| node).filter(is_twinned).collect();

        let mut ordered = Vec::with_capacity(nodes.len());
        let operands = nodes.iter().flat_map(|&(_, node)| program.operands(node));
        let is_scalar = |node| program.prim(node).class() == Some(Class::Scalar);
        awaited.extend(operands.copied().filter(|&operand| waiting.contains(operand) && is_scalar(operand)));
        let mut stack: Vec<Node> =
            nodes.iter().rev().map(|&(_, node)| node).filter(|&node| !awaited.contains(node)).collect();
        while let Some(&node) = stack.last() {
            let earlier = twinned.iter().filter(|&&other| must_precede(program, accesses, other, node));
            let first_needed = || program.operands(node).iter().chain(earlier).find(|&&other| waiting.contains(other));
            match waiting.contains(node).then(first_needed) {
                Some(Some(&needed)) => stack.push(needed),
                Some(None) => {
                    waiting.remove(node);
                    ordered.push(node);
                }
                None => drop(stack.pop()),
            }
        }
        if traits.has(Prim::ReplaceRareNan) && !program.blocks[block].is_cold {
            ordered = mend::share_tests(program, &ordered, |program, a, b| must_precede(program, accesses, a, b));
        }
        program.blocks[block].nodes.extend(ordered);
    }
}

/// Takes the chains of a few parts in step, if they are too long for a core to overlap by itself.
fn overlap(program: &Program, nodes: &mut [(u8, Node)], in_flight: usize) {
    const LONG_CHAIN: usize = 12;
    let is_work = |node| matches!(program.prim(node), Prim::Lanes(..) | Prim::Select(_) | Prim::Shuffle(_));
    let chains = nodes.chunk_by(|a, b| a.0 == b.0);
    let work = nodes.iter().filter(|&&(_, node)| is_work(node)).count();
    if in_flight == 1 || work < LONG_CHAIN * chains.clone().count() {
        return;
    }
    let mut times = Vec::with_capacity(nodes.len());
    for (index, chain) in chains.enumerate() {
        let mut done = 0;
        for &(_, node) in chain {
            times.push((index / in_flight, done));
            done += usize::from(is_work(node));
        }
    }
    let mut timed: Vec<_> = times.into_iter().zip(nodes.iter().copied()).collect();
    timed.sort_by_key(|&(time, _)| time);
    nodes.iter_mut().zip(timed).for_each(|(place, (_, node))| *place = node);
}

/// Whether two nodes of a segment may touch the same byte, one of them writing it, with `first` the earlier.
fn must_precede(program: &Program, accesses: &PrimaryMap<Access, AccessData>, first: Node, second: Node) -> bool {
    let (Some(a), Some(b)) = (program.prim(first).window(), program.prim(second).window()) else { return false };
    a.access.as_u32() < b.access.as_u32()
        && accesses[a.access].twin() == accesses[b.access].twin()
        && [first, second].iter().any(|&node| program.prim(node).class().is_none())
        && a.offset < b.offset + i32::from(b.bytes)
        && b.offset < a.offset + i32::from(a.bytes)
}

fn drop_unreachable_blocks(program: &mut Program) -> EntitySet<Block> {
    let mut reachable = EntitySet::with_capacity(program.blocks.len());
    reachable.insert(program.layout[0]);
    program.layout.retain(|&block| {
        let is_reached = reachable.contains(block);
        if is_reached {
            reachable.extend(program.blocks[block].terminator.successors());
        }
        is_reached
    });
    reachable
}

fn live_nodes(program: &Program, segments: &[SegmentData]) -> EntitySet<Node> {
    let all = segments.iter().flat_map(|segment| &segment.nodes).map(|&(_, node)| node);
    let mut needed: Vec<Node> = all.filter(|&node| program.prim(node).class().is_none()).collect();
    needed.extend(&program.blocks[program.layout[0]].params);
    let mut passed: SecondaryMap<Node, Nodes> = SecondaryMap::new();
    for &block in &program.layout {
        match &program.blocks[block].terminator {
            Terminator::Jump(target, values) => {
                program.blocks[*target]
                    .params
                    .iter()
                    .zip(values)
                    .for_each(|(&param, &value)| passed[param].push(value));
            }
            terminator => needed.extend(terminator.operands()),
        }
    }
    let mut live = EntitySet::with_capacity(program.nodes.len());
    while let Some(node) = needed.pop() {
        if live.insert(node) {
            needed.extend(program.operands(node).iter().chain(&passed[node]));
        }
    }
    live
}

fn drop_dead_params(program: &mut Program, live: &EntitySet<Node>) {
    for &block in &program.layout {
        let mut terminator = std::mem::take(&mut program.blocks[block].terminator);
        if let Terminator::Jump(target, values) = &mut terminator {
            let mut params = program.blocks[*target].params.iter();
            values.retain(|_| params.next().is_some_and(|&param| live.contains(param)));
        }
        program.blocks[block].terminator = terminator;
    }
    program.blocks.values_mut().for_each(|block| block.params.retain(|&param| live.contains(param)));
}
