//! Gives parameters their values, and lays their buffers out in UB and GM.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;
use vfjit_ir::{Code, Element, Error, Function, Param, ParamKind, Space, UB_BYTES, Ub, global_address, split_global};

use super::array::capacity;
use super::lists::{self, Slots};
use super::loan::{Loan, Memory};
use super::overlaps::settle_overlaps;
use super::{Argument, Array, Dtype, MAX_GM_BYTES, Pattern, Signature, argument_error};

/// Buffers start on a cache line, without which a copy runs at half its speed.
const BUFFER_ALIGN: usize = 64;
/// The gap after each buffer when there is room. A store that lands in it is an overrun.
const GAP_BYTES: usize = 4096;

/// Where a pointer argument's data lies.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// The parameter's name. A list `x` has a buffer `x[i]` for each tensor, and one `descriptor(x)`.
    pub name: String,
    /// The index of the GM buffer that holds it, unless it is in UB.
    pub gm: Option<usize>,
    /// Its addresses in UB or its offsets in the GM buffer, at the size that it was given.
    pub bytes: Range<usize>,
    pub(crate) dtype: Dtype,
    pub(crate) shape: Vec<usize>,
    /// Whether it is part of another buffer.
    pub(super) is_alias: bool,
    /// Why the kernel may not write it, in words that follow its name.
    pub(super) refusal: Option<Cow<'static, str>>,
}

/// What a function runs on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Binding {
    pub ub: Ub,
    pub gm: Vec<Memory>,
    /// One for each parameter.
    pub values: Vec<i64>,
    pub buffers: Vec<Buffer>,
    /// The loans that were copied into UB and may be written there, each with its address.
    pub loans: Vec<(Loan, usize)>,
    /// The tensors of lists that are null.
    pub(super) null_tensors: Vec<String>,
    /// These two are empty between bindings, and spare each its allocations.
    given: Vec<Option<Argument>>,
    arrays: Vec<Incoming>,
}

/// An array that is yet to be laid out.
#[derive(Clone, Debug)]
pub(super) struct Incoming {
    pub slot: usize,
    pub space: Space,
    pub array: Array<Memory>,
    pub refusal: Option<Cow<'static, str>>,
    /// The slot whose loan this one is part of, and the offset in it.
    pub within: Option<(usize, usize)>,
}

impl Binding {
    pub fn empty(function: &Function) -> Binding {
        let mut binding = Binding::default();
        binding.clear(function);
        binding
    }

    /// Replaces all that it holds. After an error it has no buffers.
    pub fn bind(
        &mut self,
        function: &Function,
        signature: &Signature,
        arguments: impl IntoIterator<Item = (impl AsRef<str>, Argument)>,
    ) -> Result<(), Error> {
        self.clear(function);
        let matched = signature.match_up(function, arguments, &mut self.given);
        let bound = matched.and_then(|()| self.bind_given(function, signature));
        self.given.clear();
        bound.inspect_err(|_| self.clear(function))
    }

    fn clear(&mut self, function: &Function) {
        self.ub.wipe();
        self.gm.clear();
        self.buffers.clear();
        self.loans.clear();
        self.null_tensors.clear();
        self.arrays.clear();
        self.values.clear();
        self.values.extend(function.params.iter().map(|param| param.default.unwrap_or(0)));
    }

    fn bind_given(&mut self, function: &Function, signature: &Signature) -> Result<(), Error> {
        let (slots, mut aliases) = (&Slots::new(function, signature, &mut self.given)?, Vec::new());
        self.values.resize(self.given.len(), 0);
        for (index, argument) in self.given.iter().enumerate() {
            let param = slots.get(index);
            match (&param.kind, argument) {
                (ParamKind::Scalar { .. }, Some(argument)) => self.values[index] = argument.to_scalar(param)?,
                (_, Some(Argument::Alias { .. })) => {
                    aliases.push((index, resolve_alias(slots, &self.given, index)?));
                }
                _ => {}
            }
        }
        for (index, argument) in self.given.iter_mut().enumerate() {
            let param = slots.get(index);
            let ParamKind::Pointer { space, element } = param.kind else { continue };
            match argument.take() {
                None | Some(Argument::Alias { .. }) => {}
                Some(Argument::Null) if space == Space::Gm => {}
                Some(argument) => {
                    let array = contents(&param.name, space, element, argument)?;
                    let refusal = array.memory().loan().and_then(Loan::refusal).map(Cow::Borrowed);
                    self.arrays.push(Incoming { slot: index, space, array, refusal, within: None });
                }
            }
        }
        settle_overlaps(slots, &mut self.arrays);

        let in_ub = self.arrays.iter().filter(|it| it.space == Space::Ub && it.within.is_none());
        let (gap, mut start) = (gap(in_ub.map(|incoming| incoming.array.bytes().len()))?, 0);
        let mut arrays = std::mem::take(&mut self.arrays);
        for incoming in arrays.drain(..) {
            let slot = incoming.slot;
            let buffer = self.lay_out(slots, incoming, start);
            if buffer.gm.is_none() && !buffer.is_alias {
                start = buffer.bytes.end.next_multiple_of(BUFFER_ALIGN) + gap;
            }
            self.values[slot] = buffer.address(0).expect("a buffer's start fits a pointer");
            self.add(signature, slot, buffer);
        }
        self.arrays = arrays;

        for (index, (owner, offset)) in aliases {
            let (param, owner) = (slots.get(index), self.buffer(&owner.name));
            if matches!(param.kind, ParamKind::Pointer { space: Space::Gm, .. }) != owner.gm.is_some() {
                let (alias, owner) = (&param.name, &owner.name);
                return Err(argument_error(format!(
                    "`{alias}` cannot point into `{owner}`: one is in UB, and one in GM"
                )));
            }
            let too_far = || argument_error(format!("the offset of `{}` does not fit a pointer", param.name));
            let (address, rest) = (owner.address(offset).ok_or_else(too_far)?, owner.rest_from(offset, param));
            self.values[index] = address;
            rest.into_iter().for_each(|rest| self.add(signature, index, rest));
        }
        slots.lists.iter().for_each(|(list, tensors)| self.describe(slots, signature, *list, tensors.clone()));
        self.values.truncate(function.params.len());
        Ok(())
    }

    /// Gives a parameter the descriptor of its list, whose tensors have their places.
    fn describe(&mut self, slots: &Slots, signature: &Signature, list: usize, tensors: Range<usize>) {
        let name = |slot| &slots.get(slot).name;
        self.null_tensors.extend(tensors.clone().filter(|&slot| self.values[slot] == 0).map(name).cloned());
        let shapes = FxHashMap::from_iter(self.buffers.iter().map(|buffer| (&buffer.name, &buffer.shape[..])));
        let shapes = Vec::from_iter(tensors.clone().map(|slot| shapes.get(name(slot)).copied()));
        let array = lists::descriptor(&shapes, &self.values[tensors]).map(Memory::Owned);
        let buffer =
            self.lay_out(slots, Incoming { slot: list, space: Space::Gm, array, refusal: None, within: None }, 0);
        self.values[list] = buffer.address(0).expect("a buffer's start fits a pointer");
        self.add(signature, list, Buffer { name: lists::descriptor_name(name(list)), ..buffer });
    }

    /// Gives an array its place, which in UB is `start` unless it is part of another.
    fn lay_out(&mut self, slots: &Slots, incoming: Incoming, start: usize) -> Buffer {
        let Incoming { slot, space, array, refusal, within } = incoming;
        let (name, size) = (slots.get(slot).name.clone(), array.bytes().len());
        let (dtype, shape, memory) = array.into_parts();
        let (gm, start) = match (within, memory) {
            (Some((owner, offset)), _) => {
                let owner = self.buffer(&slots.get(owner).name);
                (owner.gm, owner.bytes.start + offset)
            }
            (None, memory) if space == Space::Gm => {
                self.gm.push(match memory {
                    Memory::Lent(loan) if refusal.is_some() => Memory::Lent(loan.read_only("is shared")),
                    memory => memory,
                });
                (Some(self.gm.len() - 1), 0)
            }
            (None, memory) => {
                self.ub.place(start, memory.as_ref());
                if refusal.is_none() {
                    self.ub.declare_buffer(start..start + size);
                    self.loans.extend(memory.loan().map(|loan| (loan.clone(), start)));
                }
                (None, start)
            }
        };
        Buffer { name, gm, bytes: start..start + size, dtype, shape, is_alias: within.is_some(), refusal }
    }

    fn add(&mut self, signature: &Signature, slot: usize, buffer: Buffer) {
        if let Some(size) = signature.sizes.get(slot).copied().flatten().filter(|&size| self.given[size].is_none()) {
            self.values[size] = buffer.bytes.len() as i64;
        }
        self.buffers.push(buffer);
    }

    fn buffer(&self, name: &str) -> &Buffer {
        self.buffers.iter().find(|buffer| buffer.name == name).expect("a buffer is laid out before its parts")
    }

    pub fn has_ub_buffers(&self) -> bool {
        self.buffers.iter().any(|buffer| buffer.gm.is_none())
    }
}

impl Buffer {
    /// The pointer to a byte, if one can name it.
    fn address(&self, offset: i128) -> Option<i64> {
        let offset = self.bytes.start as i128 + offset;
        let Some(index) = self.gm else { return i32::try_from(offset).ok().map(i64::from) };
        let address = i64::try_from(i128::from(global_address(index)) + offset).ok()?;
        (split_global(address).0 == self.gm).then_some(address)
    }

    /// What a pointer into this buffer sees, unless it points outside.
    fn rest_from(&self, offset: i128, pointer: &Param) -> Option<Buffer> {
        let dtype = match pointer.kind {
            ParamKind::Pointer { element: Some(element), .. } => Dtype::Of(element),
            _ => self.dtype,
        };
        let offset = usize::try_from(offset).ok()?;
        let count = self.bytes.len().checked_sub(offset)? / dtype.width().bytes();
        let shape = if offset == 0 && dtype.width() == self.dtype.width() { self.shape.clone() } else { vec![count] };
        let start = self.bytes.start + offset;
        let bytes = start..start + count * dtype.width().bytes();
        Some(Buffer {
            name: pointer.name.clone(),
            gm: self.gm,
            bytes,
            dtype,
            shape,
            is_alias: true,
            refusal: self.refusal.clone(),
        })
    }
}

/// The array that a pointer to `pointee` is bound to.
fn contents(name: &str, space: Space, pointee: Option<Element>, argument: Argument) -> Result<Array<Memory>, Error> {
    let array = match argument {
        Argument::Array(array) => array.map(Memory::Owned),
        Argument::Lent(array) => array.map(Memory::Lent),
        Argument::Generated { pattern, count, element } => {
            generated(name, space, pattern, count, element.or(pointee))?.map(Memory::Owned)
        }
        _ => return Err(argument_error(format!("`{name}` is a pointer, and needs a buffer"))),
    };
    if array.bytes().len() > MAX_GM_BYTES {
        return Err(too_large(space, &format!("`{name}` has"), array.bytes().len() as u128));
    }
    match pointee {
        Some(element) => array.into_type(Dtype::Of(element), format_args!("the array for `{name}`")),
        None => Ok(array),
    }
}

/// So many elements of a pattern. With no type, they are bytes.
pub(crate) fn generated(
    name: &str,
    space: Space,
    pattern: Pattern,
    count: usize,
    element: Option<Element>,
) -> Result<Array, Error> {
    let element = element.unwrap_or(Element::U8);
    if count > capacity(space).0 / element.bytes() {
        return Err(too_large(space, &format!("`{name}` needs"), count as u128 * element.bytes() as u128));
    }
    pattern.generate(element, count, name)
}

/// The gap that UB buffers of these sizes can each have after them.
fn gap(sizes: impl Iterator<Item = usize>) -> Result<usize, Error> {
    let (count, total) =
        sizes.fold((0, 0), |(count, total), size| (count + 1, total + size.next_multiple_of(BUFFER_ALIGN)));
    let room = UB_BYTES.checked_sub(total).ok_or_else(|| too_large(Space::Ub, "the buffers need", total as u128))?;
    Ok((room / count.max(1) / BUFFER_ALIGN * BUFFER_ALIGN).min(GAP_BYTES))
}

fn too_large(space: Space, subject: &str, bytes: u128) -> Error {
    Error::new(Code::Limit, format!("{subject} {bytes} bytes, and {}", capacity(space).1))
}

/// The parameter whose buffer an alias leads to, and the offset into it.
fn resolve_alias<'a>(slots: &'a Slots, given: &[Option<Argument>], alias: usize) -> Result<(&'a Param, i128), Error> {
    let refuse = |why: String| argument_error(format!("`{}` points into {why}", slots.get(alias).name));
    let (mut index, mut total) = (alias, 0);
    for _ in 0..=given.len() {
        match &given[index] {
            Some(Argument::Alias { name, offset }) => {
                (index, total) = (slots.named(name)?, total + i128::from(*offset))
            }
            Some(Argument::Array(_) | Argument::Lent(_) | Argument::Generated { .. })
                if matches!(slots.get(index).kind, ParamKind::Pointer { .. }) =>
            {
                return Ok((slots.get(index), total));
            }
            _ => return Err(refuse(format!("`{}`, which is not a buffer", slots.get(index).name))),
        }
    }
    Err(refuse("a circle of pointers with no buffer".to_owned()))
}
