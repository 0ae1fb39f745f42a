//! Has a few replacements of NaNs share one test, on a target where each would take two instructions.

use cranelift_entity::EntitySet;
use vfjit_ir::{Element, MaskOp, Width};

use super::{Condition, LaneOp, Node, Prim, Program};

/// Each slice waits in a register for its test.
const GROUP: usize = 4;

/// Takes and gives the ordered nodes of a segment. What needs a replacement's result moves down to after its group.
pub(super) fn share_tests(
    program: &mut Program,
    nodes: &[Node],
    must_precede: impl Fn(&Program, Node, Node) -> bool,
) -> Vec<Node> {
    let mut group = Group::default();
    for &node in nodes {
        // Other users of a slice go first, so that it can be mended in its own register.
        let is_mended = |operand: &Node| group.members.iter().any(|&member| program.operands(member)[1] == *operand);
        if group.members.len() == GROUP && !program.operands(node).iter().any(is_mended) {
            group.close(program);
        }
        let waits = program.operands(node).iter().any(|&operand| group.is_held.contains(operand))
            || group.accesses.iter().any(|&held| must_precede(program, held, node));
        if program.prim(node) == Prim::Lanes(LaneOp::ReplaceNan, Element::F32)
            && matches!(program.prim(program.operands(node)[0]), Prim::Literal(_))
        {
            if waits || group.members.len() == GROUP {
                group.close(program);
            }
            group.members.push(node);
        } else if waits {
            group.followers.push(node);
            group.accesses.extend(program.prim(node).window().map(|_| node));
        } else {
            group.ordered.push(node);
            continue;
        }
        group.is_held.insert(node);
    }
    group.close(program);
    group.ordered
}

#[derive(Default)]
struct Group {
    ordered: Vec<Node>,
    members: Vec<Node>,
    /// The nodes that must follow a member.
    followers: Vec<Node>,
    is_held: EntitySet<Node>,
    /// The loads and stores among the followers.
    accesses: Vec<Node>,
}

impl Group {
    fn close(&mut self, program: &mut Program) {
        if self.members.len() > 1 {
            let slices: Vec<Node> = self.members.iter().map(|&member| program.operands(member)[1]).collect();
            let mut add = |prim, operands: &[Node]| *self.ordered.push_mut(program.add(prim, operands));
            let test = Prim::Compare(Condition::Unordered, Element::F32);
            let tests: Vec<Node> = slices.chunks(2).map(|pair| add(test, &[pair[0], pair[pair.len() - 1]])).collect();
            let any = tests.into_iter().reduce(|a, b| add(Prim::Logic(MaskOp::Or), &[a, b])).expect("there are some");
            let any = add(Prim::PredicateToBits(Width::B8), &[any]);
            for &member in &self.members {
                program.nodes[member].prim = Prim::ReplaceRareNan;
                program.nodes[member].operands.push(any);
            }
        }
        self.members.iter().chain(&self.followers).for_each(|&node| _ = self.is_held.remove(node));
        self.ordered.append(&mut self.members);
        self.ordered.append(&mut self.followers);
        self.accesses.clear();
    }
}
