//! Matches arguments to parameters, and lays their buffers out in UB and GM.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use vfjit_frontend::size_name;
use vfjit_ir::{Code, Element, Error, Function, Param, ParamKind, Space, UB_BYTES, Ub, global_address, split_global};

use super::array::capacity;
use super::{Argument, Arguments, Array, Dtype, argument_error, suggesting};

/// Buffers start on a cache line, without which a copy runs at half its speed.
const BUFFER_ALIGN: usize = 64;
/// The gap after each buffer when there is room. A store that lands in it is an overrun.
const GAP_BYTES: usize = 4096;

/// Where a pointer argument's data lies.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// The parameter's name.
    pub name: String,
    /// The index of the GM buffer that holds it, unless it is in UB.
    pub gm: Option<usize>,
    /// Its addresses in UB or its offsets in the GM buffer, at the size that it was given.
    pub bytes: Range<usize>,
    pub(crate) dtype: Dtype,
    pub(crate) shape: Vec<usize>,
    /// Whether it is the rest of another buffer.
    pub(super) is_alias: bool,
}

/// What a function runs on.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub ub: Ub,
    pub gm: Vec<Vec<u8>>,
    /// One for each parameter.
    pub values: Vec<i64>,
    pub buffers: Vec<Buffer>,
}

impl Binding {
    pub fn new(function: &Function, arguments: impl Into<Arguments>) -> Result<Binding, Error> {
        let mut given = match_to_params(function, arguments.into())?;
        let mut values: Vec<i64> = function.params.iter().map(|param| param.default.unwrap_or(0)).collect();
        let is_alias = |index: &usize| {
            matches!(
                (&function.params[*index].kind, &given[*index]),
                (ParamKind::Pointer { .. }, Some(Argument::Alias { .. }))
            )
        };
        let aliases =
            (0..given.len()).filter(is_alias).map(|index| Ok((index, resolve_alias(function, &given, index)?)));
        let aliases = aliases.collect::<Result<Vec<_>, Error>>()?;

        let mut arrays = Vec::new();
        for (index, (param, argument)) in function.params.iter().zip(&mut given).enumerate() {
            match (&param.kind, &*argument) {
                (_, None) | (ParamKind::Pointer { .. }, Some(Argument::Alias { .. })) => {}
                (ParamKind::Pointer { space: Space::Gm, .. }, Some(Argument::Null)) => {}
                (&ParamKind::Pointer { space, element }, Some(_)) => {
                    let argument = argument.take().expect("it is given");
                    arrays.push((index, space, contents(&param.name, space, element, argument)?));
                }
                (ParamKind::Scalar { .. }, Some(argument)) => values[index] = argument.to_scalar(param)?,
            }
        }

        let (mut ub, mut gm, mut buffers) = (Ub::new(), Vec::new(), Vec::new());
        let in_ub = arrays.iter().filter(|(_, space, _)| *space == Space::Ub);
        let (gap, mut start) = (gap(&in_ub.map(|(.., array)| array.bytes().len()).collect::<Vec<_>>())?, 0);
        for (index, space, array) in arrays {
            let (name, size) = (function.params[index].name.clone(), array.bytes().len());
            let (dtype, shape) = (array.dtype(), array.shape().to_vec());
            let mut buffer = Buffer { name, gm: None, bytes: 0..size, dtype, shape, is_alias: false };
            if space == Space::Gm {
                buffer.gm = Some(gm.len());
                gm.push(array.into_bytes());
            } else {
                buffer.bytes = start..start + size;
                ub.bytes_mut()[buffer.bytes.clone()].copy_from_slice(array.bytes());
                ub.declare_buffer(buffer.bytes.clone());
                start = buffer.bytes.end.next_multiple_of(BUFFER_ALIGN) + gap;
            }
            values[index] = buffer.address(0).expect("a buffer's start fits a pointer");
            buffers.push(buffer);
        }

        for (index, (owner, offset)) in aliases {
            let param = &function.params[index];
            let owner = buffers.iter().find(|buffer| buffer.name == owner.name).expect("an alias leads to a buffer");
            if matches!(param.kind, ParamKind::Pointer { space: Space::Gm, .. }) != owner.gm.is_some() {
                let (alias, owner) = (&param.name, &owner.name);
                return Err(argument_error(format!(
                    "`{alias}` cannot point into `{owner}`: one is in UB, and one in GM"
                )));
            }
            let too_far = || argument_error(format!("the offset of `{}` does not fit a pointer", param.name));
            values[index] = owner.address(offset).ok_or_else(too_far)?;
            buffers.extend(owner.rest_from(offset, param));
        }
        for buffer in &buffers {
            let size = size_name(&buffer.name);
            if let Some(index) = function.params.iter().position(|param| param.name == size)
                && given[index].is_none()
            {
                values[index] = buffer.bytes.len() as i64;
            }
        }
        Ok(Binding { ub, gm, values, buffers })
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
        Some(Buffer { name: pointer.name.clone(), gm: self.gm, bytes, dtype, shape, is_alias: true })
    }
}

pub(super) fn param_index(function: &Function, name: &str) -> Result<usize, Error> {
    function.params.iter().position(|param| param.name == name).ok_or_else(|| no_such_param(function, name))
}

/// The index of each name's first parameter.
pub(super) fn param_indices(function: &Function) -> HashMap<String, usize> {
    function.params.iter().enumerate().rev().map(|(index, param)| (param.name.clone(), index)).collect()
}

pub(super) fn no_such_param(function: &Function, name: &str) -> Error {
    let error = argument_error(format!("`{}` has no parameter `{name}`", function.name));
    let names = function.params.iter().map(|param| param.name.as_str());
    suggesting(error, name, names).note(usage(function, &needed(function)))
}

/// The indices of the parameters that are read and have no default. A buffer stands for its own size.
fn needed(function: &Function) -> Vec<usize> {
    let read = function.params.iter().zip(function.params_read()).filter(|(_, is_read)| *is_read);
    let read: HashSet<&str> = read.map(|(param, _)| param.name.as_str()).collect();
    let is_pointer = |param: &&Param| matches!(param.kind, ParamKind::Pointer { .. });
    let sizes: HashSet<String> = function.params.iter().filter(is_pointer).map(|it| size_name(&it.name)).collect();
    let is_needed = |param: &Param| {
        let is_read = read.contains(&*param.name) || is_pointer(&param) && read.contains(&*size_name(&param.name));
        is_read && param.default.is_none() && !sizes.contains(&param.name)
    };
    (0..function.params.len()).filter(|&index| is_needed(&function.params[index])).collect()
}

/// The arguments that a function needs, as a command line to fill in.
fn usage(function: &Function, needed: &[usize]) -> String {
    let words = needed.iter().map(|&index| &function.params[index]).map(|param| {
        let quote = if param.name.contains('[') { "'" } else { "" };
        format!("{quote}{}{quote}=<{}>", param.name, placeholder(param))
    });
    let line = words.collect::<Vec<_>>().join(" ");
    if line.is_empty() { "it needs no arguments".to_owned() } else { format!("it reads {line}") }
}

/// The argument of each parameter. Only one that is never read, or has a default, may lack it.
fn match_to_params(function: &Function, arguments: Arguments) -> Result<Vec<Option<Argument>>, Error> {
    let mut given = vec![None; function.params.len()];
    let indices = param_indices(function);
    for (name, argument) in arguments.0 {
        let index = *indices.get(&name).ok_or_else(|| no_such_param(function, &name))?;
        if given[index].replace(argument).is_some() {
            return Err(argument_error(format!("`{name}` is given twice")));
        }
    }
    let needed = needed(function);
    let missing = needed.iter().filter(|&&index| given[index].is_none());
    let missing: Vec<_> = missing.map(|&index| format!("`{}`", function.params[index].name)).collect();
    if missing.is_empty() {
        return Ok(given);
    }
    Err(argument_error(format!("`{}` needs a value for {}", function.name, missing.join(", ")))
        .note(usage(function, &needed)))
}

fn placeholder(param: &Param) -> String {
    match &param.kind {
        ParamKind::Scalar { element, enumerators } if enumerators.is_empty() => element.c_name().to_owned(),
        ParamKind::Scalar { enumerators, .. } => {
            enumerators.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join("|")
        }
        ParamKind::Pointer { element: Some(element), .. } => format!("{} buffer", element.c_name()),
        ParamKind::Pointer { element: None, .. } => "buffer".to_owned(),
    }
}

/// The array that a pointer to `pointee` is bound to.
fn contents(name: &str, space: Space, pointee: Option<Element>, argument: Argument) -> Result<Array, Error> {
    let array = match argument {
        Argument::Array(array) => array,
        Argument::Generated { pattern, count, element } => {
            let element = element.or(pointee).unwrap_or(Element::U8);
            if count > capacity(space).0 / element.bytes() {
                return Err(too_large(space, &format!("`{name}` needs"), count as u128 * element.bytes() as u128));
            }
            pattern.generate(element, count, name)?
        }
        _ => return Err(argument_error(format!("`{name}` is a pointer, and needs a buffer"))),
    };
    match pointee {
        Some(element) => array.into_type(Dtype::Of(element), &format!("the array for `{name}`")),
        None => Ok(array),
    }
}

/// The gap that UB buffers of these sizes can each have after them.
fn gap(sizes: &[usize]) -> Result<usize, Error> {
    let total: usize = sizes.iter().map(|size| size.next_multiple_of(BUFFER_ALIGN)).sum();
    let room = UB_BYTES.checked_sub(total).ok_or_else(|| too_large(Space::Ub, "the buffers need", total as u128))?;
    Ok((room / sizes.len().max(1) / BUFFER_ALIGN * BUFFER_ALIGN).min(GAP_BYTES))
}

fn too_large(space: Space, subject: &str, bytes: u128) -> Error {
    Error::new(Code::Limit, format!("{subject} {bytes} bytes, and {}", capacity(space).1))
}

/// The parameter whose buffer an alias leads to, and the offset into it.
fn resolve_alias<'a>(
    function: &'a Function,
    given: &[Option<Argument>],
    alias: usize,
) -> Result<(&'a Param, i128), Error> {
    let refuse = |why: String| argument_error(format!("`{}` points into {why}", function.params[alias].name));
    let (mut index, mut total) = (alias, 0);
    for _ in 0..=given.len() {
        match &given[index] {
            Some(Argument::Alias { name, offset }) => {
                (index, total) = (param_index(function, name)?, total + i128::from(*offset))
            }
            Some(Argument::Array(_) | Argument::Generated { .. })
                if matches!(function.params[index].kind, ParamKind::Pointer { .. }) =>
            {
                return Ok((&function.params[index], total));
            }
            _ => return Err(refuse(format!("`{}`, which is not a buffer", function.params[index].name))),
        }
    }
    Err(refuse("a circle of pointers with no buffer".to_owned()))
}
