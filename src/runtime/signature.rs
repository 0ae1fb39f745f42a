//! What binding needs to know of a function's parameters, worked out once.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use vfjit_ir::{Element, Error, Function, Op, Param, ParamKind, Space};

use super::fields::{Struct, split_index};
use super::{Argument, Array, argument_error, lists, suggesting};

/// How many missing names an error gives, and how many arguments its note does.
const MOST_MISSING: usize = 16;
const MOST_USED: usize = 256;

#[derive(Debug)]
pub(crate) struct Signature {
    /// The index of each name's first parameter.
    indices: FxHashMap<String, usize>,
    /// The parameters that are read and have no default. A buffer stands for its own size.
    needed: Vec<usize>,
    /// For each pointer, the parameter that takes the size of its buffer.
    pub(super) sizes: Vec<Option<usize>>,
    /// For each pointer into GM, its struct if that is known.
    structs: Vec<Option<Struct>>,
    pub(super) uses_host: bool,
    pub(super) waits: bool,
    pub(super) has_atomics: bool,
}

/// What a name such as `x[1]` or `tiling.rows` means in the argument of a pointer into GM.
pub(super) enum Part<'a> {
    Tensor(usize),
    Field(&'a Struct),
}

/// The arguments that are given to the parts of one parameter.
#[derive(Default)]
struct Parts {
    tensors: Vec<(usize, Argument)>,
    fields: Vec<(String, Argument)>,
}

impl Signature {
    pub fn new(function: &Function) -> Signature {
        let params = &function.params;
        let indices: FxHashMap<_, _> = params.iter().enumerate().rev().map(|(at, it)| (it.name.clone(), at)).collect();
        let size = |param: &Param| match param.kind {
            ParamKind::Pointer { .. } => indices.get(&Param::size_name(&param.name)).copied(),
            ParamKind::Scalar { .. } => None,
        };
        let sizes: Vec<Option<usize>> = params.iter().map(size).collect();
        let mut is_read = function.params_read();
        for (pointer, size) in sizes.iter().enumerate().filter_map(|(pointer, size)| Some((pointer, (*size)?))) {
            is_read[pointer] |= std::mem::take(&mut is_read[size]);
        }
        let needed = (0..params.len()).filter(|&index| is_read[index] && params[index].default.is_none()).collect();
        let structs = params.iter().map(|param| Struct::of(function, param)).collect();
        let uses_host = function.uses_host();
        let waits = uses_host && function.has_op(|op| matches!(op, Op::Wait | Op::Pause));
        let has_atomics = uses_host && function.has_op(|op| op.is_atomic() || op == Op::Pause);
        Signature { indices, needed, sizes, structs, uses_host, waits, has_atomics }
    }

    #[inline]
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    #[inline]
    pub(super) fn index(&self, function: &Function, name: &str) -> Result<usize, Error> {
        self.find(name).ok_or_else(|| self.no_such_param(function, name))
    }

    /// The parameter that a name is a part of, and that part.
    pub(super) fn part(&self, function: &Function, name: &str) -> Result<(usize, Part<'_>), Error> {
        let in_gm = |name: &str| {
            self.find(name)
                .filter(|&at| matches!(function.params[at].kind, ParamKind::Pointer { space: Space::Gm, .. }))
        };
        if let Some((list, index)) = split_index(name).and_then(|(list, index)| Some((in_gm(list)?, index))) {
            return Ok((list, Part::Tensor(index)));
        }
        let Some(whole) = name.match_indices('.').find_map(|(end, _)| in_gm(&name[..end])) else {
            return Err(self.no_such_param(function, name));
        };
        let Some(fields) = &self.structs[whole] else {
            let whole = &function.params[whole].name;
            let message = format!("the kernel reads `{whole}` as no struct, so there is no `{name}`");
            return Err(argument_error(message).note(self.usage(function)));
        };
        fields.field(name).map_err(|error| error.note(self.usage(function)))?;
        Ok((whole, Part::Field(fields)))
    }

    /// A parameter, or what stands for a part of one.
    pub(super) fn input<'a>(&self, function: &'a Function, name: &str) -> Result<Cow<'a, Param>, Error> {
        if let Some(index) = self.find(name) {
            return Ok(Cow::Borrowed(&function.params[index]));
        }
        let (whole, part) = self.part(function, name).map(|(whole, part)| (&function.params[whole], part))?;
        let field = match part {
            Part::Tensor(index) => return lists::tensor_of(whole, index).map(Cow::Owned),
            Part::Field(fields) => fields.field(name)?,
        };
        let kind = ParamKind::Scalar { element: field.element, enumerators: field.enumerators.clone() };
        Ok(Cow::Owned(Param { name: name.to_owned(), kind, default: None, layout: None, value: whole.value }))
    }

    /// Puts each argument at its parameter's index. Only one that is never read, or has a default, may lack it.
    pub(super) fn match_up(
        &self,
        function: &Function,
        arguments: impl IntoIterator<Item = (impl AsRef<str>, Argument)>,
        given: &mut Vec<Option<Argument>>,
    ) -> Result<(), Error> {
        given.clear();
        given.resize_with(function.params.len(), || None);
        let mut parts = Vec::new();
        for (name, argument) in arguments {
            let Some(index) = self.find(name.as_ref()) else {
                self.add_part(function, name.as_ref(), argument, &mut parts)?;
                continue;
            };
            if given[index].replace(argument).is_some() {
                return Err(argument_error(format!("`{}` is given twice", name.as_ref())));
            }
        }
        if parts.is_empty() && self.needed.iter().all(|&index| given[index].is_some()) {
            return Ok(());
        }
        self.complete(function, parts, given)
    }

    fn add_part(&self, function: &Function, name: &str, argument: Argument, to: &mut Vec<Parts>) -> Result<(), Error> {
        to.resize_with(function.params.len(), Parts::default);
        match self.part(function, name)? {
            (whole, Part::Tensor(index)) => to[whole].tensors.push((index, argument)),
            (whole, Part::Field(_)) => to[whole].fields.push((name.to_owned(), argument)),
        }
        Ok(())
    }

    /// Makes arguments of the parts, and fails if anything is then missing.
    fn complete(&self, function: &Function, parts: Vec<Parts>, given: &mut [Option<Argument>]) -> Result<(), Error> {
        let (mut parts, mut missing, mut advice) = (parts.into_iter(), Vec::new(), Vec::new());
        for (index, (param, given)) in function.params.iter().zip(given).enumerate() {
            let Parts { tensors, fields } = parts.next().unwrap_or_default();
            if [given.is_some(), !tensors.is_empty(), !fields.is_empty()].iter().filter(|&&it| it).count() > 1 {
                return Err(argument_error(format!("`{}` is given twice: whole, and by its parts", param.name)));
            }
            if !tensors.is_empty() {
                *given = Some(lists::gather(&param.name, tensors)?);
            }
            let is_missing = given.is_none() && self.needed.binary_search(&index).is_ok();
            let before = missing.len();
            match &self.structs[index] {
                Some(whole) if !fields.is_empty() || is_missing && whole.uses.is_ignored => {
                    let packed = whole.pack(fields.iter().map(|(name, argument)| (name.as_str(), argument)))?;
                    missing.extend(whole.needed(Some(&packed)).into_iter().map(|(name, _)| format!("`{name}`")));
                    *given = Some(Array::raw(packed.bytes).into());
                }
                _ => missing.extend(is_missing.then(|| format!("`{}`", param.name))),
            }
            advice.extend(self.structs[index].iter().filter(|_| missing.len() > before).flat_map(Struct::advice));
        }
        if missing.is_empty() {
            return Ok(());
        }
        let error =
            argument_error(format!("`{}` needs a value for {}", function.name, first(missing, MOST_MISSING, ", ")));
        Err(advice.into_iter().fold(error.note(self.usage(function)), Error::note))
    }

    #[cold]
    fn no_such_param(&self, function: &Function, name: &str) -> Error {
        let error = argument_error(format!("`{}` has no parameter `{name}`", function.name));
        suggesting(error, name, function.params.iter().map(|param| param.name.as_str())).note(self.usage(function))
    }

    /// The arguments that the function needs, as a command line to fill in.
    fn usage(&self, function: &Function) -> String {
        let word = |name: &str, placeholder: String| {
            let quote = if name.contains('[') { "'" } else { "" };
            format!("{quote}{name}{quote}=<{placeholder}>")
        };
        let mut words = Vec::new();
        for (param, whole) in self.needed.iter().map(|&index| (&function.params[index], &self.structs[index])) {
            let fields = whole.as_ref().map_or(Vec::new(), |whole| whole.needed(None));
            words.extend(fields.iter().map(|(name, field)| word(name, number(field.element, &field.enumerators))));
            if fields.is_empty() && !whole.as_ref().is_some_and(|whole| whole.uses.is_ignored) {
                words.push(word(&param.name, placeholder(param)));
            }
        }
        if words.is_empty() {
            "it needs no arguments".to_owned()
        } else {
            format!("it reads {}", first(words, MOST_USED, " "))
        }
    }
}

/// The first words, and how many more there are.
fn first(words: Vec<String>, most: usize, separator: &str) -> String {
    let shown = words[..words.len().min(most)].join(separator);
    if words.len() > most { format!("{shown} and {} more", words.len() - most) } else { shown }
}

fn placeholder(param: &Param) -> String {
    match &param.kind {
        ParamKind::Scalar { element, enumerators } => number(*element, enumerators),
        ParamKind::Pointer { element: Some(element), .. } => format!("{} buffer", element.c_name()),
        ParamKind::Pointer { element: None, .. } => "buffer".to_owned(),
    }
}

fn number(element: Element, enumerators: &[(String, i64)]) -> String {
    match enumerators {
        [] => element.c_name().to_owned(),
        _ => enumerators.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join("|"),
    }
}
