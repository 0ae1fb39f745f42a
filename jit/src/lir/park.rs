//! Parks values in memory when very many stay live for long.
//!
//! A register allocator takes time for each live value in each block, which is quadratic in such a kernel. It would
//! spill nearly all of them anyway. A parked value is stored where it is made, and loaded where it is used.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use vfjit_ir::Element;

use super::{Access, Class, Node, Prim, Program, Terminator, Window};
use crate::frame::Frame;

/// A value lives long if it is last used more than this many blocks after it is made.
const NEAR: u32 = 32;
/// How many long-lived scalars, and how many such slices, the allocator is given at once.
const MAX_UNPARKED: [usize; 2] = [128, 512];
/// How many of each it is given that outlive more than [`MANY_CALLS`]. A call keeps no more in registers.
const MAX_UNPARKED_OVER_CALLS: usize = 8;
const MANY_CALLS: u32 = 128;

/// Runs on a scheduled program.
pub(super) fn run(program: &mut Program, slice_bytes: usize) {
    if program.layout.len() <= NEAR as usize {
        return;
    }
    let windows = choose(program, slice_bytes);
    if program.parked_bytes == 0 {
        return;
    }
    let entry = program.layout[0];
    let frame = program.blocks[entry].params[0];
    let area = program.add(Prim::ReadOnly(Element::U64, Frame::PARKED as i32), &[frame]);
    let mut parker = Parker { program, windows, area, nodes: vec![area] };
    for block in parker.program.layout.clone() {
        let mut data = std::mem::take(&mut parker.program.blocks[block]);
        data.params.iter().for_each(|&param| parker.store(param));
        for &node in &data.nodes {
            let mut operands = parker.program.nodes[node].operands.clone();
            parker.load(&mut operands);
            parker.program.nodes[node].operands = operands;
            parker.nodes.push(node);
            parker.store(node);
        }
        match &mut data.terminator {
            Terminator::Jump(_, values) => parker.load(values),
            Terminator::Branch { condition, .. } => parker.load(std::slice::from_mut(condition)),
            Terminator::Return => {}
        }
        data.nodes = std::mem::take(&mut parker.nodes);
        parker.program.blocks[block] = data;
    }
}

/// Gives a place to each value that is to be parked. The earliest keep their registers, such as the pointer to UB.
fn choose(program: &mut Program, slice_bytes: usize) -> SecondaryMap<Node, Option<Window>> {
    let (mut made, mut last_use, mut now) = (Vec::new(), SecondaryMap::<Node, u32>::new(), 0);
    // How many common calls there are up to the end of each block.
    let mut calls = vec![0];
    for block in program.layout.iter().map(|&block| &program.blocks[block]) {
        let own = block.nodes.iter().filter(|&&node| program.prim(node) == Prim::Call && !block.is_cold).count();
        calls.push(calls[now as usize] + own as u32);
        now += 1;
        for &node in block.params.iter().chain(&block.nodes) {
            made.push((node, now));
            program.operands(node).iter().for_each(|&operand| last_use[operand] = now);
        }
        block.terminator.operands().iter().for_each(|&operand| last_use[operand] = now);
    }
    let (mut windows, mut unparked) = (SecondaryMap::new(), [BinaryHeap::new(), BinaryHeap::new()]);
    for (node, now) in made.into_iter().filter(|&(node, now)| last_use[node] > now + NEAR) {
        let (kind, bytes) = match (program.prim(node), program.prim(node).class()) {
            (Prim::Literal(_), _) | (_, None | Some(Class::Predicate)) => continue,
            (_, Some(Class::Scalar)) => (0, size_of::<u64>()),
            (_, Some(Class::Slice)) => (1, slice_bytes),
        };
        let ends = &mut unparked[kind];
        while ends.peek().is_some_and(|&Reverse(end)| end < now) {
            ends.pop();
        }
        let outlives_calls = calls[last_use[node] as usize] - calls[now as usize] > MANY_CALLS;
        if ends.len() < if outlives_calls { MAX_UNPARKED_OVER_CALLS } else { MAX_UNPARKED[kind] } {
            ends.push(Reverse(last_use[node]));
            continue;
        }
        let offset = i32::try_from(program.parked_bytes).expect("a program has fewer nodes than that");
        // Only scheduling reads a window's access.
        windows[node] = Some(Window { access: Access::from_u32(0), offset, bytes: bytes as u8 });
        program.parked_bytes += bytes;
    }
    windows
}

struct Parker<'a> {
    program: &'a mut Program,
    windows: SecondaryMap<Node, Option<Window>>,
    /// The pointer to the parked values.
    area: Node,
    /// The current block so far.
    nodes: Vec<Node>,
}

impl Parker<'_> {
    fn is_scalar(&self, node: Node) -> bool {
        self.program.prim(node).class() == Some(Class::Scalar)
    }

    fn store(&mut self, node: Node) {
        if let Some(window) = self.windows[node] {
            let prim = if self.is_scalar(node) { Prim::StoreScalar(window) } else { Prim::Store(window) };
            self.nodes.push(self.program.add(prim, &[self.area, node]));
        }
    }

    /// Replaces each parked operand with a load of it.
    fn load(&mut self, operands: &mut [Node]) {
        for operand in operands {
            if let Some(window) = self.windows[*operand] {
                let prim =
                    if self.is_scalar(*operand) { Prim::LoadScalar(Element::U64, window) } else { Prim::Load(window) };
                *operand = self.program.add(prim, &[self.area]);
                self.nodes.push(*operand);
            }
        }
    }
}
