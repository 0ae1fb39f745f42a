//! Notes the struct that a kernel takes a parameter in GM for, so that its fields can be bound by name.

use rustc_hash::FxHashSet;
use vfjit_ir::{Element, Field, Layout};

use super::{Machine, Mode};
use crate::cxx::failure::{Result, defer};
use crate::cxx::types::{Length, Shape, Ty};
use crate::cxx::value::{Val, Value};

/// A struct with more members and items than this is data, and is given only as bytes.
const MOST_PARTS: usize = 1 << 14;

#[derive(Default)]
struct Walk {
    fields: Vec<Field>,
    parts: usize,
}

impl Machine<'_, '_> {
    /// Notes that a value is given a pointer type. That matters if it is a parameter, and points at a struct in GM.
    pub(super) fn note_pointee(&mut self, pointer: Value, ty: Ty) -> Result<()> {
        let types = &self.sema.types;
        let to = types.pointee(ty).filter(|&to| to.space() == Ty::GM && types.is_class(to));
        let (Some(to), Value::Scalar(Val::Run(address)), Mode::Emit) = (to, pointer, self.mode) else { return Ok(()) };
        if self.builder.gm_param_behind(address).is_none() {
            return Ok(());
        }
        // A pointer to a struct that cannot be laid out is no error until it is followed.
        let Ok(Some(Layout { bytes, fields })) = defer(self.layout_of(to.unqualified()))? else { return Ok(()) };
        let Some(param) = self.builder.gm_param_behind(address) else { return Ok(()) };
        let mut merged = param.layout.clone().unwrap_or_default();
        let known: FxHashSet<&Field> = param.layout.iter().flat_map(|layout| &layout.fields).collect();
        merged.bytes = merged.bytes.max(bytes);
        merged.fields.extend(fields.into_iter().filter(|field| !known.contains(field)));
        if merged.is_well_formed() {
            param.layout = Some(merged);
        }
        Ok(())
    }

    fn layout_of(&mut self, ty: Ty) -> Result<Option<Layout>> {
        let (bytes, body) = (self.size_of(ty)?, self.analysed(|sema| sema.class_body(ty))?);
        if bytes > Layout::MAX_BYTES || self.sema.unit[body.decl].is_built_in {
            return Ok(None);
        }
        let mut walk = Walk::default();
        self.walk_fields(&mut walk, "", ty, 0, None)?;
        Ok((walk.parts <= MOST_PARTS).then_some(Layout { bytes, fields: walk.fields }))
    }

    /// Adds the fields of an object that starts at a bit. A bit field has a width.
    fn walk_fields(&mut self, walk: &mut Walk, name: &str, ty: Ty, bit: usize, width: Option<u32>) -> Result<()> {
        walk.parts += 1;
        if walk.parts > MOST_PARTS {
            return Ok(());
        }
        self.analysed(|sema| sema.spend(name.len() / 16))?;
        let (item, length) = match self.sema.types[ty] {
            Shape::Array(item, Length::Of(length @ 1..)) => (item, Some(length)),
            _ => (ty, None),
        };
        if let Some((element, enumerators)) = self.stored_number(item) {
            let bits = width.map(|width| (bit as u32 % 8, width.min(8 * element.bytes() as u32)));
            walk.fields.push(Field { name: name.to_owned(), offset: bit / 8, element, enumerators, length, bits });
        } else if let Some(length) = length {
            let size = self.size_of(item)?;
            for index in (0..length).take(MOST_PARTS) {
                let (name, bit) = (format!("{name}[{index}]"), bit + 8 * size * index);
                self.nested(|this| this.walk_fields(walk, &name, item, bit, None))?;
            }
        } else if self.sema.types.is_class(ty) {
            let (members, layout) = self.analysed(|sema| Ok((sema.members(ty)?, sema.layout(ty)?)))?;
            for (member, slot) in members.iter().zip(&layout.slots) {
                let name = match self.sema.field_name(member).map(|field| self.text(field)) {
                    None if slot.width.is_some() => continue,
                    None => name.to_owned(),
                    Some(field) if name.is_empty() => field.to_owned(),
                    Some(field) => format!("{name}.{field}"),
                };
                let ty = member.ty.clone()?;
                self.nested(|this| this.walk_fields(walk, &name, ty, bit + slot.bit, slot.width))?;
            }
        }
        Ok(())
    }

    /// How a scalar lies in memory, with its enumerators.
    fn stored_number(&mut self, ty: Ty) -> Option<(Element, Vec<(String, i64)>)> {
        match self.sema.types[ty] {
            Shape::Enum(index) => {
                let (data, text) = (&self.sema.types.enums[index], |name| self.text(name).to_owned());
                let enumerators = Vec::from_iter(data.enumerators.iter().map(|&(name, value)| (text(name), value)));
                let element = self.sema.types.element(data.underlying).unwrap_or(data.element);
                self.sema.steps += enumerators.len();
                Some((element, enumerators))
            }
            Shape::Pointer(_) => Some((Element::U64, Vec::new())),
            _ => self.sema.types.number(ty).map(|element| (element, Vec::new())),
        }
    }
}
