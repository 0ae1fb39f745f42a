//! Local memory, for the objects that need an address at run time.
//!
//! That an object does is found out only where it is indexed or a pointer to it escapes, after earlier code has kept it
//! in cells. So the need is noted, and the kernel is evaluated again. Most kernels have none, and take one pass.
//!
//! A pointer that has escaped is a scalar that holds its object's size, its object's place, and its own offset. So
//! each access through it is checked against that object, with no table.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use vfjit_ir::{Code, IntOp, LOCAL_BYTES, Op, Type, UNSET_BYTE};

use super::leaves::Leaf;
use super::{Machine, Mode};
use crate::cxx::failure::Result;
use crate::cxx::types::Ty;
use crate::cxx::value::{Moving, Object, Pointer, Val, Value};
use crate::unit::Pos;

const OFFSET_BITS: u32 = LOCAL_BYTES.ilog2() + 2;
const PLACE_BITS: u32 = LOCAL_BYTES.ilog2();

/// What makes an object: a declaration or a temporary. It is the same in every pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site {
    pub at: Pos,
    pub ty: Ty,
}

/// Runs of bytes, in order and apart.
type Ranges = SmallVec<[Range<usize>; 1]>;

/// Which vector functions are inlined.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Inlining {
    /// All, unless they turn out to be too large.
    #[default]
    WithinBudget,
    /// Only those that are short and hot, or that cannot be callees.
    Sparing,
    Always,
}

/// What earlier passes have found out.
#[derive(Default)]
pub struct Needs {
    in_memory: FxHashMap<Site, Ranges>,
    /// The cells that cannot be pinned, by their first bit.
    varying: FxHashSet<(Site, usize)>,
    pub inlining: Inlining,
    /// Whether this pass has found out more, and so has made wrong code.
    pub have_grown: bool,
}

impl Needs {
    pub(super) fn varies(&self, site: Site, bit: usize) -> bool {
        !self.varying.is_empty() && self.varying.contains(&(site, bit))
    }

    pub(super) fn note_varying(&mut self, site: Site, bit: usize) {
        self.have_grown |= self.varying.insert((site, bit));
    }

    fn note_in_memory(&mut self, site: Site, mut bytes: Range<usize>) {
        let ranges = self.in_memory.entry(site).or_default();
        let (first, end) =
            (ranges.partition_point(|it| it.end < bytes.start), ranges.partition_point(|it| it.start <= bytes.end));
        for touched in ranges.drain(first..end) {
            bytes = bytes.start.min(touched.start)..bytes.end.max(touched.end);
        }
        ranges.insert(first, bytes);
        self.have_grown = true;
    }
}

/// The part of an object that is in local memory.
pub struct Placement {
    /// The place of the first of those bytes.
    place: usize,
    ranges: Ranges,
}

impl Placement {
    fn span(&self) -> Range<usize> {
        self.ranges[0].start..self.ranges[self.ranges.len() - 1].end
    }

    /// Where the object would start, if all of it were in local memory.
    fn origin(&self) -> i64 {
        self.place as i64 - self.span().start as i64
    }
}

#[derive(Default)]
pub struct Local {
    pub needs: Needs,
    /// The places of objects whose lives have ended, by their size.
    spare: FxHashMap<usize, Vec<usize>>,
    /// The places of constants.
    images: FxHashMap<Object, usize>,
}

impl Machine<'_, '_> {
    fn reserve(&mut self, bytes: usize) -> Result<usize> {
        let too_much = || format!("the variables that need an address take more than {} KiB", LOCAL_BYTES >> 10);
        self.builder.local(bytes).ok_or_else(|| self.fail_here(Code::Limit, too_much()))
    }

    /// Gives a new object the local memory that earlier passes have found it to need.
    pub(super) fn place_if_needed(&mut self, object: Object) -> Result<()> {
        let needs = &self.local.needs.in_memory;
        let ranges = (!needs.is_empty()).then(|| needs.get(&self.sema.objects.data(object).site).cloned());
        let Some(ranges) = ranges.flatten() else { return Ok(()) };
        let mut placement = Placement { place: 0, ranges };
        let bytes = placement.span().len();
        placement.place =
            self.local.spare.get_mut(&bytes).and_then(Vec::pop).map_or_else(|| self.reserve(bytes), Ok)?;
        let unset = Val::Run(self.builder.unset(Type::Scalar));
        for range in &placement.ranges {
            self.effect(
                Op::FillLocal,
                &[Val::Known(placement.origin() + range.start as i64), Val::Known(range.len() as i64), unset],
            )?;
        }
        self.sema.objects.data(object).placement = Some(placement);
        Ok(())
    }

    /// Ends the life of an object.
    pub(super) fn release(&mut self, object: Object) {
        if let Some(placement) = self.sema.objects.data(object).placement.take() {
            self.local.spare.entry(placement.span().len()).or_default().push(placement.place);
        }
        self.sema.objects.remove(object);
    }

    /// Where an object starts in local memory, if these bytes of it are there. If only some are, all will be.
    pub(super) fn origin_if_placed(&mut self, object: Object, bytes: Range<usize>) -> Option<i64> {
        let data = self.sema.objects.data(object);
        let placement = data.placement.as_ref()?;
        let range = placement.ranges.iter().find(|range| range.start < bytes.end && bytes.start < range.end)?;
        if bytes.start < range.start || range.end < bytes.end {
            self.local.needs.note_in_memory(data.site, bytes);
            return None;
        }
        Some(placement.origin())
    }

    /// Where an object starts in local memory, which these bytes of it need.
    pub(super) fn origin(&mut self, object: Object, bytes: Range<usize>) -> Result<i64> {
        if self.mode != Mode::Emit {
            return Err(self.not_constant());
        }
        self.require_inlined()?;
        if self.sema.objects.data(object).is_frozen {
            return self.image(object).map(|place| place as i64);
        }
        Ok(self.origin_if_placed(object, bytes.clone()).unwrap_or_else(|| {
            self.local.needs.note_in_memory(self.sema.objects.data(object).site, bytes);
            0
        }))
    }

    /// The place of a constant, which is there when the kernel starts.
    fn image(&mut self, object: Object) -> Result<usize> {
        if let Some(&place) = self.local.images.get(&object) {
            return Ok(place);
        }
        let size = self.sema.objects.data(object).size;
        let place = self.reserve(size)?;
        self.local.images.insert(object, place);
        let mut bytes = vec![UNSET_BYTE; size];
        for (leaf, value) in self.sema.objects.constants(object).collect::<Vec<_>>() {
            let Val::Known(bits) = self.nested(|this| this.bits_of(value, Type::Scalar))? else { continue };
            for bit in 0..leaf.bits {
                let (byte, mask) = (&mut bytes[(leaf.bit + bit) / 8], 1 << ((leaf.bit + bit) % 8));
                *byte = if bits >> bit & 1 == 1 { *byte | mask } else { *byte & !mask };
            }
        }
        self.builder.local_data(place, &bytes);
        Ok(place)
    }

    /// A pointer as a scalar. The whole of its object then needs local memory.
    pub(super) fn escape(&mut self, pointer: Pointer) -> Result<Val> {
        let (object, offset) = match pointer {
            Pointer::Null => return Ok(Val::Known(0)),
            Pointer::Escaped(bits) => return Ok(bits),
            Pointer::Unset => return self.bits_of(Value::Void, Type::Scalar),
            Pointer::Unknown => return Err(self.not_constant()),
            Pointer::Object { object, offset, .. } => (object, Val::Known(offset)),
            Pointer::Moving(Moving { object, offset, .. }) => (object, offset),
            Pointer::Either(index) => {
                let (condition, [a, b]) = self.choices[index as usize];
                let (a, b) = self.nested(|this| Ok((this.escape(a)?, this.escape(b)?)))?;
                return self.choose_scalar(condition, a, b);
            }
            Pointer::Function(_) => return Err(self.unsupported("a pointer to a function that is chosen at run time")),
            Pointer::Remote { .. } => {
                return Err(self.unsupported("a run-time choice of a pointer into UB or GM whose type does not say so"));
            }
        };
        // One to an object whose life has ended has no size, and is not null.
        let Some(size) = self.sema.objects.get(object).map(|data| data.size) else { return Ok(Val::Known(1)) };
        let place = self.origin(object, 0..size)?;
        self.plus(offset, ((size as i64) << PLACE_BITS | place) << OFFSET_BITS)
    }

    /// The address in local memory of a pointer that has escaped, once a leaf there is found to be inside its object.
    pub(super) fn checked_address(&mut self, bits: Val, leaf: Leaf) -> Result<Val> {
        let field = |this: &mut Self, shift: u32, width: u32| {
            let lowered = this.int(IntOp::ShrUnsigned, bits, Val::Known(shift.into()))?;
            this.int(IntOp::And, lowered, Val::Known((1 << width) - 1))
        };
        let offset = self.int(IntOp::And, bits, Val::Known((1 << OFFSET_BITS) - 1))?;
        let place = field(self, OFFSET_BITS, PLACE_BITS)?;
        let size = self.int(IntOp::ShrSigned, bits, Val::Known((OFFSET_BITS + PLACE_BITS).into()))?;
        let room = self.int(IntOp::SubFloor, size, Val::Known(leaf.bytes().end as i64 - 1))?;
        self.effect(Op::CheckPointer, &[offset, room])?;
        self.int(IntOp::Add, place, offset)
    }
}
