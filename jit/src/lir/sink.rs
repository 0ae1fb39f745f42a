//! Moves work that only a rare branch needs into that branch.

use cranelift_entity::SecondaryMap;

use super::{Block, Node, Program, Terminator};

/// Where a node's users are.
#[derive(Clone, Copy, Default, PartialEq)]
enum Users {
    #[default]
    None,
    /// All in the rare code that starts with this block.
    Rare(Block),
    Anywhere,
}

/// Runs on a scheduled program. It goes backwards, so that a node's users have found their places first.
pub(super) fn run(program: &mut Program) {
    // Rare code lies in one piece, after the block that enters it.
    let mut places = SecondaryMap::<Block, Users>::new();
    let mut place = Users::Anywhere;
    for &block in &program.layout {
        place = match (program.blocks[block].is_cold, place) {
            (false, _) => Users::Anywhere,
            (true, Users::Rare(_)) => place,
            (true, _) => Users::Rare(block),
        };
        places[block] = place;
    }

    let mut users = SecondaryMap::<Node, Users>::new();
    let note = |users: &mut SecondaryMap<Node, Users>, operands: &[Node], place: Users| {
        for &operand in operands {
            users[operand] = if [Users::None, place].contains(&users[operand]) { place } else { Users::Anywhere };
        }
    };
    for block in program.layout.clone().into_iter().rev() {
        let data = &program.blocks[block];
        note(&mut users, data.terminator.operands(), places[block]);
        let rare = match data.terminator {
            Terminator::Branch { then, .. } if places[then] == Users::Rare(then) => Some(then),
            _ => None,
        };
        let mut sunk = Vec::new();
        for &node in data.nodes.iter().rev() {
            // A load would pass the stores after it.
            let sinks = rare.map(Users::Rare) == Some(users[node]) && program.prim(node).window().is_none();
            let place = if sinks { users[node] } else { places[block] };
            note(&mut users, program.operands(node), place);
            sunk.extend(sinks.then_some(node));
        }
        if let Some(rare) = rare.filter(|_| !sunk.is_empty()) {
            program.blocks[rare].nodes.splice(..0, sunk.iter().rev().copied());
            program.blocks[block].nodes.retain(|node| sunk.pop_if(|next| next == node).is_none());
        }
    }
}
