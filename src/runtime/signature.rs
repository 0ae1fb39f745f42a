//! What binding needs to know of a function's parameters, worked out once.

use rustc_hash::FxHashMap;
use vfjit_ir::{Error, Function, Op, Param, ParamKind};

use super::{Argument, argument_error, suggesting};

#[derive(Debug)]
pub(crate) struct Signature {
    /// The index of each name's first parameter.
    indices: FxHashMap<String, usize>,
    /// The parameters that are read and have no default. A buffer stands for its own size.
    needed: Vec<usize>,
    /// For each pointer, the parameter that takes the size of its buffer.
    pub(super) sizes: Vec<Option<usize>>,
    pub(super) uses_host: bool,
    pub(super) waits: bool,
    pub(super) has_atomics: bool,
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
        let uses_host = function.uses_host();
        let waits = uses_host && function.has_op(|op| op == Op::Wait);
        let has_atomics = uses_host && function.has_op(Op::is_atomic);
        Signature { indices, needed, sizes, uses_host, waits, has_atomics }
    }

    #[inline]
    pub(super) fn index(&self, function: &Function, name: &str) -> Result<usize, Error> {
        self.indices.get(name).copied().ok_or_else(|| self.no_such_param(function, name))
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
        for (name, argument) in arguments {
            if given[self.index(function, name.as_ref())?].replace(argument).is_some() {
                return Err(argument_error(format!("`{}` is given twice", name.as_ref())));
            }
        }
        let missing = self.needed.iter().filter(|&&index| given[index].is_none());
        let missing: Vec<_> = missing.map(|&index| format!("`{}`", function.params[index].name)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let error = argument_error(format!("`{}` needs a value for {}", function.name, missing.join(", ")));
        Err(error.note(self.usage(function)))
    }

    #[cold]
    fn no_such_param(&self, function: &Function, name: &str) -> Error {
        let error = argument_error(format!("`{}` has no parameter `{name}`", function.name));
        suggesting(error, name, function.params.iter().map(|param| param.name.as_str())).note(self.usage(function))
    }

    /// The arguments that the function needs, as a command line to fill in.
    fn usage(&self, function: &Function) -> String {
        let words = self.needed.iter().map(|&index| &function.params[index]).map(|param| {
            let quote = if param.name.contains('[') { "'" } else { "" };
            format!("{quote}{}{quote}=<{}>", param.name, placeholder(param))
        });
        let line = words.collect::<Vec<_>>().join(" ");
        if line.is_empty() { "it needs no arguments".to_owned() } else { format!("it reads {line}") }
    }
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
