//! The table of built-in calls, most of them the vendor's Reg API.
//!
//! A row is a C++ signature, the vendor's rules for it, and a function that expands it into IR. The signature goes
//! through the same deduction and overload resolution as the user's functions, and is lexed only when one of the
//! row's names is looked up. To add a family of calls, add a file of rows and list it in [`FAMILIES`].

mod across;
mod addresses;
mod aligned;
mod arithmetic;
mod blocks;
mod call;
mod casts;
mod complex;
mod ctrl;
mod functions;
mod global;
mod indexed;
mod lanes;
mod launch;
mod logic;
mod masks;
mod pipes;
mod print;
mod queues;
mod registers;
mod scalars;
mod special;
mod support;
mod types;
mod unaligned;
mod vectors;

use vfjit_ir::{Element, Width};

pub use self::blocks::meets_both_kinds;
use self::call::Call;
pub use self::ctrl::initial_ctrl;
pub use self::launch::{Domain, Launch, has_cube_work, statements_of_type};
use crate::cxx::{Argument, Machine, Result, Val};
use crate::lex::Symbol;
use crate::prelude::Names;

const FAMILIES: &[&[Row]] = &[
    aligned::ROWS,
    unaligned::ROWS,
    indexed::ROWS,
    masks::ROWS,
    registers::ROWS,
    special::ROWS,
    scalars::ROWS,
    arithmetic::ROWS,
    functions::ROWS,
    logic::ROWS,
    casts::ROWS,
    across::ROWS,
    ctrl::ROWS,
    queues::ROWS,
    pipes::ROWS,
    global::ROWS,
    blocks::ROWS,
    print::ROWS,
    launch::ROWS,
    support::ROWS,
];

const UP_TO_B32: &[Width] = &[Width::B8, Width::B16, Width::B32];

/// Every row.
pub fn rows() -> impl Iterator<Item = &'static Row> {
    FAMILIES.iter().copied().flatten()
}

/// The calls on whole tensors of which the headers have every overload. The vendor's high-level library adds more to
/// `Axpy`, `Copy`, `Exp` and others.
const COMPLETE_ON_TENSORS: &str = "Abs AbsSub Add AddRelu Adds And Ands CreateVecIndex DeInterleave Div Divs Duplicate \
    ExpSub FusedAbsSub FusedExpSub FusedMulAdd FusedMulAddRelu Interleave LeakyRelu Ln Max Maxs Min Mins Mul MulAddDst \
    MulAddRelu Mull Muls Neg Not Or Ors Prelu Reciprocal Relu Rsqrt ShiftLeft ShiftRight Sqrt Sub SubRelu Subs";

/// Whether every overload that the vendor has of a name is built in, for arguments of the classes named.
pub fn has_every_form<'a>(name: &str, mut arguments: impl Iterator<Item = &'a str>) -> bool {
    let is_covered = |class| match class {
        "LocalTensor" => COMPLETE_ON_TENSORS.split(' ').any(|listed| listed == name),
        _ => class == "RegTensor" || class == "MaskReg",
    };
    matches!(name, "CreateMask" | "UpdateMask" | "CreateAddrReg") || arguments.any(is_covered)
}

/// What an expander gives: the call's result, unless that is `void`.
type Expansion = Result<Option<Val>>;

/// One overload of a built-in call.
pub struct Row {
    pub namespace: &'static str,
    /// Its name, then any older ones.
    pub names: Names,
    /// Its C++ declaration, without the name. Rules and expanders find the arguments by the names in it.
    pub signature: &'static str,
    rules: &'static [Rule],
    expand: fn(&mut Call) -> Expansion,
}

/// Something that the vendor requires of a call. Breaking it is `invalid`.
#[derive(Clone, Copy)]
enum Rule {
    /// This type parameter, unless it is left to its default, is the element type of this register.
    ElementOf(&'static str, &'static str),
    /// This register is not a pair.
    Single(&'static str),
    /// This type parameter, or this register's element type, has one of these widths.
    Widths(&'static str, &'static [Width]),
    /// It is one of these types.
    Types(&'static str, &'static [Element]),
    /// This template argument, if the row has it, is one of these enumerators.
    OneOf(&'static str, &'static [&'static str]),
}

impl Row {
    /// A row of `AscendC::Reg`.
    const fn reg(
        names: &'static str,
        signature: &'static str,
        rules: &'static [Rule],
        expand: fn(&mut Call) -> Expansion,
    ) -> Row {
        Row { namespace: "AscendC::Reg", names: Names::new(names), signature, rules, expand }
    }

    /// A row of `AscendC` that only the prelude calls.
    const fn hidden(name: &'static str, signature: &'static str, expand: fn(&mut Call) -> Expansion) -> Row {
        Row::reg(name, signature, &[], expand).within("AscendC")
    }

    /// The same row in another namespace.
    const fn within(self, namespace: &'static str) -> Row {
        Row { namespace, ..self }
    }

    /// Checks and expands a call. `arguments` are those of the template and of the function, by name.
    pub fn apply(&self, machine: &mut Machine, name: Symbol, arguments: &[(Symbol, Argument)]) -> Expansion {
        launch::require_place(machine, name, self.namespace == "AscendC::Reg")?;
        let mut call = Call::new(machine, name, arguments);
        self.rules.iter().try_for_each(|rule| rule.check(&mut call))?;
        let result = (self.expand)(&mut call)?;
        if call.has("reg") || call.has("stream") {
            let element = call.element(if call.has("reg") { "reg" } else { "T" })?;
            call.machine.describe_stores(element);
        }
        Ok(result)
    }
}

impl Rule {
    fn check(self, call: &mut Call) -> Result<()> {
        let refusal = |element: Element| format!("does not take `{}` in this form", element.c_name());
        let broken = match self {
            Rule::ElementOf(param, register) => {
                let (stated, held) = (call.stated_element(param)?, call.element(register)?);
                stated
                    .filter(|&stated| stated != held)
                    .map(|stated| format!("has the type `{}`, but a register of `{}`", stated.c_name(), held.c_name()))
            }
            Rule::Single(register) => call.is_pair(register)?.then(|| "takes no register pair in this form".to_owned()),
            Rule::Widths(name, widths) => {
                Some(call.element(name)?).filter(|it| !widths.contains(&it.width())).map(refusal)
            }
            Rule::Types(name, types) => Some(call.element(name)?).filter(|it| !types.contains(it)).map(refusal),
            Rule::OneOf(param, _) if !call.has(param) => None,
            Rule::OneOf(param, allowed) => {
                let given = call.enumerator(param)?;
                (!allowed.contains(&given)).then(|| format!("takes {} in this form, not {given}", allowed.join(" or ")))
            }
        };
        broken.map_or(Ok(()), |reason| Err(call.invalid(reason)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_reference_lists_every_call_and_no_other() {
        let (tables, _) = include_str!("../../../docs/reference.md").split_once("## Readings").unwrap();
        let first_cells = tables.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next());
        let listed: BTreeSet<_> = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
        let names = super::rows().flat_map(|row| row.names.iter());
        assert_eq!(listed, names.filter(|name| !name.starts_with("__")).collect());
    }
}
