//! Checks a finished program against the rules of LIR, and against what its target has.

use cranelift_entity::EntitySet;

use super::{Class, LaneOp, Node, Pick, Prim, Program, Terminator, Traits};

/// The classes of a primitive's operands. A shuffle has one slice or two.
fn operand_classes(prim: Prim, count: usize) -> &'static [Class] {
    use Class::*;
    use LaneOp::*;
    match prim {
        Prim::Param(_) | Prim::Const(_) | Prim::Literal(_) => &[],
        Prim::Int(_) | Prim::Divide(_) | Prim::StoreScalar(_) => &[Scalar, Scalar],
        Prim::Choose => &[Scalar, Scalar, Scalar],
        Prim::Wrap(_)
        | Prim::CountOnes
        | Prim::ExtractBits(_)
        | Prim::DepositBits(_)
        | Prim::ReadOnly(..)
        | Prim::LoadScalar(..)
        | Prim::Call
        | Prim::Splat(_)
        | Prim::Load(_)
        | Prim::PredicateFromBits(_) => &[Scalar],
        Prim::Store(_) => &[Scalar, Slice],
        Prim::StoreMasked(..) => &[Scalar, Slice, Predicate],
        Prim::Shuffle(_) if count == 1 => &[Slice],
        Prim::FirstWord | Prim::IsSubnormal { .. } => &[Slice],
        Prim::Lanes(
            Abs | ShlBy(_) | ShrBy(_) | Sqrt | Round(_) | FromInt | ToInt | ToIntRounded(_) | FromIntRounded(_),
            _,
        ) => &[Slice],
        Prim::Lanes(Extend(_) | FromHalf | ToHalf(_) | ToBf16 | FromLong(_) | ToLong(_) | Exponent | Mantissa, _) => {
            &[Slice]
        }
        Prim::Lookup(_) | Prim::Lanes(Fma | FmaRounded(_), _) => &[Slice, Slice, Slice],
        Prim::Shuffle(_) | Prim::Permute(_) | Prim::Lanes(..) | Prim::Compare(..) => &[Slice, Slice],
        Prim::ReplaceRareNan => &[Slice, Slice, Scalar],
        Prim::Compress(_) => &[Predicate, Slice],
        Prim::Select(_) => &[Predicate, Slice, Slice],
        Prim::Logic(_) => &[Predicate, Predicate],
        Prim::PredicateToBits(_) => &[Predicate],
    }
}

/// Says which rule is broken first, if one is.
pub fn verify(program: &Program, traits: &Traits) -> Result<(), String> {
    let mut defined = EntitySet::<Node>::new();
    let classes = |nodes: &[Node], defined: &EntitySet<Node>| -> Option<Vec<Class>> {
        let is_there = |node: Node| defined.contains(node) || program.constant(node).is_some();
        nodes.iter().map(|&node| program.prim(node).class().filter(|_| is_there(node))).collect()
    };
    for (block, data) in program.layout.iter().map(|&block| (block, &program.blocks[block])) {
        defined.extend(data.params.iter().copied());
        for &node in &data.nodes {
            let (prim, operands) = (program.prim(node), program.operands(node));
            let flaw = match () {
                _ if !traits.has(prim) => "is no primitive of the target",
                _ if classes(operands, &defined).as_deref() != Some(operand_classes(prim, operands.len())) => {
                    "has other operands, or comes before one"
                }
                _ if !fits_slices(program, traits, prim, operands.len()) => "does not fit the target's slices",
                _ => {
                    defined.insert(node);
                    continue;
                }
            };
            return Err(format!("{node}, a {prim:?}, {flaw}"));
        }
        let wanted: Vec<Class> = match &data.terminator {
            Terminator::Jump(to, _) => {
                program.blocks[*to].params.iter().flat_map(|&param| program.prim(param).class()).collect()
            }
            Terminator::Branch { .. } => vec![Class::Scalar],
            Terminator::Return => Vec::new(),
        };
        if wanted.contains(&Class::Predicate) || classes(data.terminator.operands(), &defined) != Some(wanted) {
            return Err(format!("the end of {block} has other operands than it needs"));
        }
    }
    Ok(())
}

fn fits_slices(program: &Program, traits: &Traits, prim: Prim, sources: usize) -> bool {
    let size = traits.slice_bytes;
    match prim {
        Prim::Literal(literal) => program.literals[literal].len() == size,
        Prim::Shuffle(id) => {
            let shuffle = &program.shuffles[id];
            let is_inside =
                |pick: &Pick| pick.source().map_or(sources == 1 || *pick == Pick::Any, |from| from < sources * size);
            shuffle.0.len() == size
                && shuffle.0.iter().all(is_inside)
                && traits.has_shuffle.is_none_or(|has| has(shuffle, sources))
        }
        _ => prim.window().is_none_or(|window| window.bytes.is_power_of_two() && usize::from(window.bytes) <= size),
    }
}

#[cfg(test)]
mod tests {
    use vfjit_ir::{Element, Width};

    use super::*;
    use crate::lir::{Builder, Memory, Window};

    fn verdict(value: impl FnOnce(&mut Builder, Node) -> Node, bytes: u8) -> Result<(), String> {
        let (mut lir, [pointer]) = Builder::new(crate::cranelift::TRAITS);
        let (value, access) = (value(&mut lir, pointer), lir.access(pointer, Memory::Frame));
        lir.store(Prim::Store(Window { access, offset: 0, bytes }), &[value]);
        lir.return_();
        verify(&lir.finish(), &crate::cranelift::TRAITS)
    }

    #[test]
    fn each_kind_of_flaw_is_named() {
        let splat = |lir: &mut Builder, scalar| lir.pure(Prim::Splat(Width::B8), &[scalar]);
        let widened = |lir: &mut Builder, scalar| {
            let halves = splat(lir, scalar);
            lir.lanes(LaneOp::FromHalf, Element::F32, &[halves])
        };
        assert_eq!(verdict(splat, 16), Ok(()));
        assert!(verdict(splat, 32).unwrap_err().contains("does not fit"));
        assert!(verdict(|_, scalar| scalar, 16).unwrap_err().contains("other operands"));
        assert!(verdict(widened, 16).unwrap_err().contains("no primitive of the target"));
    }
}
