//! The scalars, vectors and masks that a type is made of.

use std::rc::Rc;

use vfjit_ir::{Element, Type, Width};

use super::Machine;
use crate::cxx::failure::Result;
use crate::cxx::types::{Length, Shape, Ty};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Content {
    /// Also the bits of a float.
    Unsigned,
    Signed,
    Bool,
    /// A pointer whose type says that it points into UB or GM.
    Address,
    /// Any other pointer, or a reference.
    Pointer,
    Vector,
    Mask,
}

/// Something that is read or written whole, by where it lies from an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Leaf {
    pub bit: usize,
    pub bits: usize,
    pub content: Content,
    pub is_const: bool,
    /// Whether it lies in a packed struct.
    pub is_packed: bool,
}

impl Leaf {
    /// Some bits, with no meaning.
    pub fn raw(bit: usize, bits: usize) -> Leaf {
        Leaf { bit, bits, content: Content::Unsigned, is_const: false, is_packed: false }
    }

    pub fn end(self) -> usize {
        self.bit + self.bits
    }

    /// The bytes that it touches.
    pub fn bytes(self) -> std::ops::Range<usize> {
        self.bit / 8..self.end().div_ceil(8)
    }

    pub fn ty(self) -> Type {
        match self.content {
            Content::Vector => Type::Vector,
            Content::Mask => Type::Mask,
            _ => Type::Scalar,
        }
    }

    /// The integer that it is, if it is made of whole bytes like one.
    pub fn integer(self) -> Option<Element> {
        let width = Width::of_bytes(self.bits / 8).filter(|_| (self.bit | self.bits).is_multiple_of(8))?;
        Some(Element::integer(width, self.content == Content::Signed))
    }
}

/// Cuts the leaves of a union's members wherever one of them starts or ends.
fn disjoint(mut leaves: Vec<Leaf>) -> Vec<Leaf> {
    leaves.sort_unstable();
    leaves.dedup_by_key(|leaf| (leaf.bit, leaf.bits));
    if leaves.windows(2).all(|pair| pair[0].end() <= pair[1].bit) || leaves.iter().any(|leaf| leaf.ty() != Type::Scalar)
    {
        return leaves;
    }
    // At each edge, how many more leaves cover what follows.
    let mut edges: Vec<_> = leaves.iter().flat_map(|leaf| [(leaf.bit, 1), (leaf.end(), -1)]).collect();
    edges.sort_unstable();
    let mut covering = 0;
    let piece = |pair: &[(usize, i32)]| {
        covering += pair[0].1;
        (covering > 0 && pair[0].0 < pair[1].0)
            .then(|| Leaf { is_packed: true, ..Leaf::raw(pair[0].0, pair[1].0 - pair[0].0) })
    };
    edges.windows(2).filter_map(piece).collect()
}

/// The bits of an object that lie between and after its leaves. An empty class has none, as it may overlap others.
pub fn padding(leaves: &[Leaf], size: usize) -> Vec<Leaf> {
    if leaves.is_empty() || leaves.iter().any(|leaf| leaf.ty() != Type::Scalar) {
        return Vec::new();
    }
    let (mut gaps, mut start) = (Vec::new(), 0);
    for (bit, end) in leaves.iter().map(|leaf| (leaf.bit, leaf.end())).chain([(8 * size, 0)]) {
        while start < bit {
            let next = bit.min((start + 1).next_multiple_of(64));
            gaps.push(Leaf { is_packed: true, ..Leaf::raw(start, next - start) });
            start = next;
        }
        start = start.max(end);
    }
    gaps
}

impl Machine<'_, '_> {
    pub(super) fn size_of(&mut self, ty: Ty) -> Result<usize> {
        Ok(self.analysed(|sema| sema.extent(ty))?.size)
    }

    /// The one leaf of a scalar, a reference, a vector or a mask.
    pub(super) fn leaf(&mut self, ty: Ty) -> Result<Leaf> {
        let types = &self.sema.types;
        // A bit field of an enum is extended as its underlying type is.
        let stored = if let Shape::Enum(index) = types[ty] { types.enums[index].underlying } else { ty };
        let (content, bytes) = match (types[ty], types.element(stored)) {
            (_, Some(Element::Bool)) => (Content::Bool, 1),
            (_, Some(element)) => {
                (if element.is_signed() { Content::Signed } else { Content::Unsigned }, element.bytes())
            }
            _ if types.holds_pointer(ty) => (Content::Pointer, 8),
            (Shape::Pointer(_), _) => (Content::Address, 8),
            (Shape::Vector, _) => (Content::Vector, self.size_of(ty)?),
            (Shape::Mask, _) => (Content::Mask, self.size_of(ty)?),
            _ => (Content::Signed, self.size_of(ty)?),
        };
        Ok(Leaf { content, is_const: ty.is_const(), ..Leaf::raw(0, 8 * bytes) })
    }

    /// The leaves of a type, none of which overlap. A member of a type that is not known has none.
    pub(super) fn leaves(&mut self, ty: Ty) -> Result<Rc<[Leaf]>> {
        let ty = ty.without(Ty::SPACES | Ty::VOLATILE);
        if let Some(leaves) = self.sema.objects.leaves.get(&ty) {
            return Ok(leaves.clone());
        }
        let mut leaves = Vec::new();
        match self.sema.types[ty] {
            Shape::Array(element, Length::Of(length)) => {
                let (each, size) =
                    (self.nested(|this| this.leaves(element.with(ty.qualifiers)))?, self.size_of(element)?);
                self.analysed(|sema| sema.spend(length.saturating_mul(each.len().max(1)).min(crate::limits::STEPS)))?;
                leaves.extend(
                    (0..length).flat_map(|index| {
                        each.iter().map(move |&leaf| Leaf { bit: leaf.bit + 8 * size * index, ..leaf })
                    }),
                );
            }
            Shape::Class(_) => {
                let (members, layout, body) =
                    self.analysed(|sema| Ok((sema.members(ty)?, sema.layout(ty)?, sema.class_body(ty)?)))?;
                for (member, slot) in members.iter().zip(&layout.slots) {
                    let is_padding = slot.width.is_some() && self.sema.field_name(member).is_none();
                    let (&Ok(part), false) = (&member.ty, is_padding) else { continue };
                    let inner = self.nested(|this| this.leaves(this.sema.types.qualified(part, ty.qualifiers)))?;
                    let placed = |&leaf: &Leaf| {
                        let bits = slot.width.map_or(leaf.bits, |width| width as usize);
                        Leaf {
                            bit: leaf.bit + slot.bit,
                            bits,
                            is_packed: leaf.is_packed || slot.is_packed || slot.width.is_some(),
                            ..leaf
                        }
                    };
                    leaves.extend(inner.iter().map(placed));
                }
                self.analysed(|sema| sema.spend(leaves.len()))?;
                leaves = if body.is_union { disjoint(leaves) } else { leaves };
            }
            _ => leaves.push(self.leaf(ty)?),
        }
        Ok(self.sema.objects.leaves.entry(ty).insert_entry(leaves.into()).get().clone())
    }
}
