//! Lists of tensors. Each tensor is a buffer of its own, and the kernel is given a descriptor of them in GM.

use std::ops::Range;

use vfjit_ir::{Code, Element, Error, Function, Param, ParamKind, Space};

use super::{Argument, Array, Signature, argument_error};

/// The most tensors that the lists of one call may hold together.
const MAX_TENSORS: usize = 1 << 14;

/// All that takes an argument: a function's parameters, and after them the tensors of its lists.
pub(super) struct Slots<'a> {
    function: &'a Function,
    signature: &'a Signature,
    tensors: Vec<Param>,
    /// Each parameter that is given a list, and the slots of its tensors.
    pub lists: Vec<(usize, Range<usize>)>,
}

impl<'a> Slots<'a> {
    /// Moves the tensors of each list to the end of `given`.
    #[inline]
    pub fn new(
        function: &'a Function,
        signature: &'a Signature,
        given: &mut Vec<Option<Argument>>,
    ) -> Result<Slots<'a>, Error> {
        let mut slots = Slots { function, signature, tensors: Vec::new(), lists: Vec::new() };
        if given.iter().any(|argument| matches!(argument, Some(Argument::List(_)))) {
            slots.spread(given)?;
        }
        Ok(slots)
    }

    fn spread(&mut self, given: &mut Vec<Option<Argument>>) -> Result<(), Error> {
        while let Some((index, list)) = (0..given.len()).find_map(|at| Some((at, self.aliased_list(given, at)?))) {
            given[index] = Some(list);
        }
        for (index, param) in self.function.params.iter().enumerate() {
            let list = given[index].take_if(|argument| matches!(argument, Argument::List(_)));
            let Some(Argument::List(tensors)) = list else { continue };
            if tensors.is_empty() {
                let message = format!("`{}` is a list of no tensors, which no descriptor can state", param.name);
                return Err(argument_error(message).note("give a null pointer for a list that is left out"));
            }
            if self.tensors.len() + tensors.len() > MAX_TENSORS {
                return Err(Error::new(Code::Limit, format!("the lists hold more than {MAX_TENSORS} tensors")));
            }
            for at in 0..tensors.len() {
                self.tensors.push(tensor_of(param, at)?);
            }
            self.lists.push((index, given.len()..given.len() + tensors.len()));
            given.extend(tensors.into_iter().map(Some));
        }
        Ok(())
    }

    /// For a pointer to the start of a list, a list of pointers to the same tensors.
    fn aliased_list(&self, given: &[Option<Argument>], index: usize) -> Option<Argument> {
        let Some(Argument::Alias { name, offset: 0 }) = &given[index] else { return None };
        let Some(Argument::List(tensors)) = &given[self.signature.find(name)?] else { return None };
        let alias = |(at, tensor): (usize, &Argument)| match tensor {
            Argument::Null => Argument::Null,
            _ => Argument::Alias { name: format!("{name}[{at}]"), offset: 0 },
        };
        Some(Argument::List(tensors.iter().enumerate().map(alias).collect()))
    }

    #[inline]
    pub fn get(&self, slot: usize) -> &Param {
        self.function.params.get(slot).unwrap_or_else(|| &self.tensors[slot - self.function.params.len()])
    }

    pub fn named(&self, name: &str) -> Result<usize, Error> {
        match self.tensors.iter().position(|tensor| tensor.name == name) {
            Some(at) => Ok(self.function.params.len() + at),
            None => self.signature.index(self.function, name),
        }
    }
}

/// What stands for a tensor of the list that a parameter is given.
pub(super) fn tensor_of(list: &Param, index: usize) -> Result<Param, Error> {
    let ParamKind::Pointer { space: Space::Gm, element: None | Some(Element::U64 | Element::S64) } = list.kind else {
        return Err(argument_error(format!("`{}` is no `GM_ADDR`, and so takes no list of tensors", list.name)));
    };
    let (name, kind) = (format!("{}[{index}]", list.name), ParamKind::Pointer { space: Space::Gm, element: None });
    Ok(Param { name, kind, default: None, layout: None, value: list.value })
}

/// The list whose tensors are given one by one, each with its index.
pub(super) fn gather(list: &str, mut tensors: Vec<(usize, Argument)>) -> Result<Argument, Error> {
    tensors.sort_by_key(|tensor| tensor.0);
    match tensors.iter().map(|tensor| tensor.0).enumerate().find(|(at, index)| at != index) {
        Some((at, index)) if index < at => Err(argument_error(format!("`{list}[{index}]` is given twice"))),
        Some((at, index)) => Err(argument_error(format!("`{list}[{index}]` is given, and `{list}[{at}]` is not"))),
        None => Ok(Argument::List(tensors.into_iter().map(|tensor| tensor.1).collect())),
    }
}

/// The name of the buffer that describes a list.
pub(super) fn descriptor_name(list: &str) -> String {
    format!("descriptor({list})")
}

/// In words of 64 bits: the offset of the addresses in bytes; for each tensor its rank, with the length of the list in
/// the high half, and its extents; and the addresses.
pub(super) fn descriptor(shapes: &[Option<&[usize]>], addresses: &[i64]) -> Array {
    // A kernel steps through the shapes by one rank, so a null tensor must take as many words as the others.
    let empty = vec![0; shapes.iter().flatten().next().map_or(1, |shape| shape.len())];
    let mut words = vec![0];
    for shape in shapes.iter().map(|shape| shape.unwrap_or(&empty)) {
        words.push((shapes.len() as u64) << 32 | shape.len() as u64);
        words.extend(shape.iter().map(|&extent| extent as u64));
    }
    words[0] = size_of_val(&words[..]) as u64;
    words.extend(addresses.iter().map(|&address| address as u64));
    Array::of(&words)
}
