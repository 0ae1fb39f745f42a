//! Sizes, alignments and offsets, by the Itanium C++ ABI.

use std::rc::Rc;

use vfjit_ir::{BLOCK_BYTES, VECTOR_BYTES};

use super::Sema;
use super::classes::ClassBody;
use super::declarator::Parentheses;
use super::members::Member;
use crate::cxx::failure::{Failure, Result};
use crate::cxx::types::{Length, Shape, Ty};
use crate::lex::Kind;
use crate::prelude::Library;
use crate::unit::{Access, Attribute, Decl, DeclKind, Pos};

/// The room that a type takes. For a class whose true layout is not known, it is the room that it takes here.
#[derive(Clone, Copy)]
pub struct Extent {
    pub size: usize,
    pub alignment: usize,
}

/// Where a base or a field lies.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub bit: usize,
    /// That of a bit field.
    pub width: Option<u32>,
    /// Whether packing has lowered its alignment.
    pub is_packed: bool,
}

pub struct Layout {
    pub extent: Extent,
    pub slots: Vec<Slot>,
    /// Why a compiler's layout may differ. That matters only where bytes are counted, or lie in UB or GM.
    pub doubt: Option<Box<Failure>>,
    /// Where a derived class may put its own members: in the padding at the end, unless this is a POD.
    data_size: usize,
    is_pod: bool,
    pub is_empty: bool,
    /// Its parts that are empty classes, and itself if it is one. No two of a type may share an address.
    empties: Vec<(Ty, usize)>,
}

/// What packing and `alignas` ask of a class or a field.
#[derive(Clone, Copy)]
struct Request {
    is_packed: bool,
    alignment: usize,
}

impl Sema<'_> {
    pub fn extent(&mut self, ty: Ty) -> Result<Extent> {
        let natural = |size| Ok(Extent { size, alignment: size });
        match self.types[ty] {
            _ if self.types.has_hole(ty) => Err(self.dependent()),
            _ if let Some(element) = self.types.element(ty) => natural(element.bytes()),
            Shape::Pointer(_) | Shape::Null | Shape::Reference { .. } => natural(8),
            Shape::Offset => natural(4),
            Shape::Mask => natural(VECTOR_BYTES / 8),
            Shape::Vector => Ok(Extent { size: VECTOR_BYTES, alignment: BLOCK_BYTES }),
            Shape::Array(element, Length::Of(length)) => {
                let element = self.nested(|this| this.extent(element))?;
                Ok(Extent { size: self.checked_size(element.size.saturating_mul(length))?, ..element })
            }
            Shape::Class(_) => Ok(self.layout(ty)?.extent),
            Shape::MemberPointer(..) => Err(self.unsupported("a pointer to a member")),
            _ => Err(self.invalid(format!("`{}` has no size", self.show(ty)))),
        }
    }

    fn checked_size(&self, size: usize) -> Result<usize> {
        if size > u32::MAX as usize { Err(self.limit("a type takes 4 GiB or more".to_owned())) } else { Ok(size) }
    }

    /// Fails unless a type's layout is certain to be a compiler's.
    pub fn require_true_layout(&mut self, ty: Ty) -> Result<()> {
        let ty = self.types.innermost(ty);
        if self.types.is_class(ty) { self.layout(ty)?.doubt.clone().map_or(Ok(()), Err) } else { Ok(()) }
    }

    pub fn layout(&mut self, ty: Ty) -> Result<Rc<Layout>> {
        let class = self.class_index(ty)?;
        if let Some(layout) = &self.types.classes[class].layout {
            return Ok(layout.clone());
        }
        let (body, members) = (self.class_body(ty)?, self.members(ty)?);
        let layout = self.apart(|this| this.lay_out(ty.unqualified(), &body, &members))?;
        Ok(self.types.classes[class].layout.insert(Rc::new(layout)).clone())
    }

    fn lay_out(&mut self, ty: Ty, body: &ClassBody, members: &[Member]) -> Result<Layout> {
        let decl = self.unit[body.decl];
        let DeclKind::Class { body: brace, .. } = decl.kind else { unreachable!("it is a class") };
        let primary = self.types.classes[self.class_index(ty)?].decl;
        let mut attributes: Vec<_> = self.forward_attributes(primary, decl.start).collect();
        if !attributes.is_empty() && self.unit[primary].head.is_some() {
            return Err(self.unsupported("an attribute on a declaration of a class template that is no definition"));
        }
        attributes.extend(self.tag_attributes(&decl, brace));
        let whole = self.request(attributes, body)?;
        let limit = brace.and_then(|brace| self.tokens()[brace].packing()).unwrap_or(usize::MAX);
        let mut layout = Layout {
            extent: Extent { size: 0, alignment: whole.alignment },
            slots: Vec::new(),
            doubt: self
                .doubt(ty, body, members)
                .or(self.require_certain(decl.start..self.tokens().after(brace.unwrap_or(decl.start)) + 1).err()),
            data_size: 0,
            is_pod: body.bases.is_empty() && !self.has_own_special_members(ty)?,
            is_empty: !self.unit[body.scope].is_polymorphic,
            empties: Vec::new(),
        };
        // Where the next member may start, in bits.
        let mut end = 0usize;
        for (index, member) in members.iter().enumerate() {
            let Ok(part) = member.ty else {
                layout.doubt = layout.doubt.or(member.ty.clone().err());
                layout.slots.push(Slot::default());
                continue;
            };
            let (extent, is_base) = (self.extent(part)?, index < body.bases.len());
            let innermost = self.types.innermost(part);
            let inner = self.types.is_class(innermost).then(|| self.layout(innermost)).transpose()?;
            let own = self.request(self.field_attributes(member), body)?;
            // To a bit field, the pragma counts and the attribute then does not.
            let is_packed =
                (own.is_packed || whole.is_packed && !is_base) && (member.width.is_none() || limit == usize::MAX);
            let alignment = if is_packed { 1 } else { extent.alignment }.max(own.alignment).min(limit);
            let is_empty_base = is_base && inner.as_ref().is_some_and(|inner| inner.is_empty);
            let start = if body.is_union { 0 } else { end };
            let mut bit = start.next_multiple_of(8 * alignment);
            let mut bits = 8 * inner.as_ref().filter(|_| is_base).map_or(extent.size, |inner| inner.data_size);
            if let Some(width) = member.width {
                let (unit, may_straddle) = (8 * extent.alignment, is_packed || limit != usize::MAX);
                let fits = width > 0 && (may_straddle || start % unit + width as usize <= 8 * extent.size);
                bit = if own.alignment > 1 {
                    bit
                } else if fits {
                    start
                } else {
                    start.next_multiple_of(unit)
                };
                bits = width as usize;
            }
            if let Some(inner) = &inner {
                let clashes =
                    |offset| inner.empties.iter().any(|&(ty, at)| layout.empties.contains(&(ty, offset + at)));
                if is_empty_base && !clashes(0) {
                    bit = 0;
                }
                while !body.is_union && clashes(bit / 8) {
                    bit += 8 * alignment;
                }
                self.spend(inner.empties.len() * (1 + layout.empties.len()) / 16)?;
                layout.empties.extend(inner.empties.iter().map(|&(ty, at)| (ty, bit / 8 + at)));
                layout.doubt = layout.doubt.or(inner.doubt.clone());
                layout.is_pod &= inner.is_pod;
            }
            let is_padding = member.width.is_some() && self.field_name(member).is_none();
            if !is_padding {
                layout.extent.alignment = layout.extent.alignment.max(alignment);
            }
            if is_empty_base {
                layout.extent.size = layout.extent.size.max(bit / 8 + extent.size);
            } else {
                end = end.max(bit + bits);
                layout.is_empty &= member.width == Some(0);
            }
            layout.is_pod &= member.initializer.is_none()
                && self.types.referent(part).is_none()
                && member.field.is_none_or(|field| self.unit[field].access == Access::Public);
            layout.slots.push(Slot { bit, width: member.width, is_packed: alignment < extent.alignment });
        }
        layout.data_size = layout.extent.size.max(end.div_ceil(8));
        layout.extent.size = self.checked_size(layout.data_size.max(1).next_multiple_of(layout.extent.alignment))?;
        if layout.is_pod {
            layout.data_size = layout.extent.size;
        }
        layout.empties.extend(layout.is_empty.then_some((ty, 0)));
        Ok(layout)
    }

    fn doubt(&self, ty: Ty, body: &ClassBody, members: &[Member]) -> Option<Box<Failure>> {
        let is_state = |member: &Member| self.field_name(member).is_some_and(|name| self.text(name).starts_with("__"));
        let is_unspecified = self.library_of_class(ty) == Some(Library::Standard)
            && match self.text(self.unit[body.decl].name) {
                "tuple" => !members.is_empty(),
                name => name == "array" && self.show(ty).ends_with(", 0>"),
            };
        let why = match () {
            _ if self.unit.sources.has_unknown_layout => "in source that packs by a pragma that is not understood",
            _ if self.unit[body.scope].is_polymorphic => "with its virtual functions",
            _ if self.unit[body.scope].unreadable.is_some() => "with a member that is not understood",
            _ if self.is_closure(ty) => "with its captures",
            _ if is_unspecified => "which each standard library chooses",
            _ if self.library_of_class(ty) == Some(Library::Vendor) && members.iter().any(is_state) => "in the SDK",
            _ => return None,
        };
        Some(self.unsupported(format!("the layout of `{}`, {why},", self.show(ty))))
    }

    /// The attributes after the keyword of a class or an enum, and after its closing brace.
    pub(super) fn tag_attributes(&self, decl: &Decl, brace: Option<Pos>) -> impl Iterator<Item = Attribute> {
        let (tokens, end) = (self.tokens(), brace.map(|brace| self.tokens().after(brace)));
        let is_tag = self.tokens().kind(decl.start) != Kind::OpenBracket;
        let ranges = [decl.start + 1..=decl.at.max(decl.start + 1)].into_iter().chain(end.map(|end| end..=end));
        ranges.filter(move |_| is_tag).flat_map(|range| tokens.attributes(range))
    }

    /// The attributes of those declarations of a class or an enum, before a token, that have no body.
    pub(super) fn forward_attributes(&self, id: crate::unit::DeclId, before: Pos) -> impl Iterator<Item = Attribute> {
        let Decl { scope, name, head, .. } = self.unit[id];
        let specializations = self.unit.redeclarations(name).iter().filter(move |_| head.is_some());
        let all = self.unit.declared(scope, name).iter().chain(specializations).map(|&other| &self.unit[other]);
        all.filter(|other| matches!(other.kind, DeclKind::Class { body: None, .. } | DeclKind::Enum { body: None, .. }))
            .filter(move |other| other.at < before)
            .flat_map(|other| self.tag_attributes(other, None))
    }

    /// The attributes before the declaration of a field, and around its own declarator.
    fn field_attributes(&self, member: &Member) -> Vec<Attribute> {
        let Some(decl) = member.field.map(|field| &self.unit[field]) else { return Vec::new() };
        let tokens = self.tokens();
        if tokens.attributes(decl.start..=tokens.item_end(decl.at, Kind::Assign)).next().is_none() {
            return Vec::new();
        }
        let follows_class = tokens.kind(decl.at - 1) == Kind::CloseBrace;
        let own = (decl.at + usize::from(follows_class))..=tokens.item_end(decl.at, Kind::Assign);
        // Those among the specifiers hold for each declarator.
        let mut fields = self.unit[decl.scope].fields.iter().map(|&field| &self.unit[field]);
        let (first, mut end) =
            (fields.find(|field| field.start == decl.start).map_or(decl.at, |field| field.at), decl.start);
        while end < first
            && !matches!(
                tokens.kind(end),
                Kind::Star | Kind::And | Kind::Struct | Kind::Class | Kind::Union | Kind::Enum
            )
        {
            end = tokens.step(end);
        }
        let leading = tokens.attributes(decl.start..=end.min(first));
        leading.chain(tokens.attributes(own).filter(|_| tokens.kind(decl.at) == Kind::Name)).collect()
    }

    fn request(&mut self, attributes: Vec<Attribute>, body: &ClassBody) -> Result<Request> {
        let mut request = Request { is_packed: false, alignment: 1 };
        for attribute in attributes {
            match attribute {
                Attribute::Packed => request.is_packed = true,
                Attribute::Unknown => return Err(self.unsupported("an attribute of a class or of a field")),
                Attribute::Aligned(open) => {
                    let alignments =
                        self.visit(open + 1, body.env, |this| this.list(Kind::CloseParen, Self::alignment))?;
                    request.alignment = alignments.into_iter().fold(request.alignment, usize::max);
                }
            }
        }
        Ok(request)
    }

    /// Parses the operand of `alignas`.
    fn alignment(&mut self) -> Result<usize> {
        if let Some(ty) = self.type_if_any(Parentheses::Initializer)? {
            return Ok(self.extent(ty)?.alignment);
        }
        let given = self.conditional()?;
        let bytes = usize::try_from(self.integer_constant(given)?.max(1)).ok();
        bytes
            .filter(|bytes| bytes.is_power_of_two() && *bytes <= 1 << 28)
            .ok_or_else(|| self.invalid("this is no alignment"))
    }

    /// How far a base lies inside a class.
    pub fn base_offset(&mut self, derived: Ty, base: Ty) -> Result<i64> {
        let mut bit = 0;
        for (class, index) in self.path_to_base(derived, base)? {
            bit += self.layout(class)?.slots[index].bit;
        }
        Ok(bit as i64 / 8)
    }
}
