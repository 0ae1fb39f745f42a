//! The memory that cases start from. It is bound as a command line binds it, so that a command can replay a case.

use std::ops::Range;

use vfjit_ir::{Builder, Function, ParamKind, Space, UB_BYTES, Value};

use crate::runtime::{Argument, Arguments, Binding, Signature};

/// Every case takes these buffers first. It reaches them through further pointers, which may lead anywhere.
const BUFFERS: [&str; 4] = ["a", "b", "c", "d"];

/// And then this GM buffer, at which not every address that a case picks is sound.
const GLOBAL: (&str, &str) = ("gm", "random:15000");

/// The first buffer starts with a table of this size, which each case fills with numbers that suit its ops.
pub(super) const TABLE_BYTES: usize = 8 << 10;

pub(super) const POINTER: ParamKind = ParamKind::Pointer { space: Space::Ub, element: None };

pub(super) struct Arena {
    pub binding: Binding,
    contents: String,
}

impl Arena {
    /// One with gaps between its buffers, and one whose buffers fill UB.
    pub fn all() -> [Arena; 2] {
        [Arena::new((56 << 10) + 32), Arena::new(UB_BYTES / BUFFERS.len())]
    }

    fn new(buffer_bytes: usize) -> Arena {
        let (function, contents) = (Arena::builder().0.finish(), format!("random:{buffer_bytes}"));
        let arguments = function.params.iter().fold(Arguments::new(), |arguments, param| {
            let contents = if param.name == GLOBAL.0 { GLOBAL.1 } else { &contents };
            arguments.with(&param.name, Argument::parse(param, contents).expect("it is a pattern"))
        });
        let mut binding = Binding::empty(&function);
        binding.bind(&function, &Signature::new(&function), arguments).expect("the buffers fit");
        Arena { binding, contents }
    }

    /// A function that takes the buffers, and so far nothing else; and the address of the table.
    pub fn builder() -> (Builder, Value) {
        let mut builder = Builder::new("fuzz");
        let [table, ..] = BUFFERS.map(|name| builder.param(name, POINTER, None));
        builder.param(GLOBAL.0, ParamKind::Pointer { space: Space::Gm, element: None }, None);
        (builder, table)
    }

    /// Replaces the table. Zeros follow these bytes.
    pub fn set_table(&mut self, mut table: Vec<u8>) {
        table.resize(TABLE_BYTES, 0);
        let start = self.binding.buffers[0].bytes.start;
        self.binding.ub.bytes_mut()[start..][..TABLE_BYTES].copy_from_slice(&table);
    }

    /// The contents of the buffer that holds the table.
    pub fn first_buffer(&self) -> &[u8] {
        &self.binding.ub.bytes()[self.binding.buffers[0].bytes.clone()]
    }

    /// The indices of the parameters that a case has added.
    pub fn own_params(function: &Function) -> Range<usize> {
        BUFFERS.len() + 1..function.params.len()
    }

    /// The `NAME=VALUE` words that bind a function to this memory and these values. The first buffer is in a file.
    pub fn words(&self, function: &Function, values: &[i64], file: &str) -> Vec<String> {
        let own = Arena::own_params(function).map(|index| {
            let (param, value) = (&function.params[index], values[index]);
            if param.kind != POINTER {
                let exact = if param.element().is_signed() { i128::from(value) } else { value.cast_unsigned().into() };
                return format!("{}={exact}", param.name);
            }
            let buffers = &self.binding.buffers[..BUFFERS.len()];
            let buffer = buffers.iter().rfind(|buffer| buffer.bytes.start as i64 <= value).unwrap_or(&buffers[0]);
            format!("{}=@{}{:+}", param.name, buffer.name, value - buffer.bytes.start as i64)
        });
        let contents = std::iter::once(file).chain(std::iter::repeat(self.contents.as_str()));
        BUFFERS
            .into_iter()
            .zip(contents)
            .chain([GLOBAL])
            .map(|(name, contents)| format!("{name}={contents}"))
            .chain(own)
            .collect()
    }
}
