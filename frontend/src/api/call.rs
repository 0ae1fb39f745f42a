//! What an expander sees of a call: its arguments, by the names in the row's signature.

use std::fmt::Display;

use vfjit_ir::{Code, Element, Half, IntOp};

use super::vectors::{Register, is_split};
use crate::cxx::{Argument, Failure, Machine, Operand, Result, Ty, Val};
use crate::lex::Symbol;

pub struct Call<'a, 's, 'u> {
    /// Adds ops, and reads and writes objects.
    pub machine: &'a mut Machine<'s, 'u>,
    name: Symbol,
    arguments: &'a [(Symbol, Argument)],
}

/// Asking for a name that the signature lacks, or for the wrong kind of argument, is a bug in the row and panics.
impl<'a, 's, 'u> Call<'a, 's, 'u> {
    pub fn new(machine: &'a mut Machine<'s, 'u>, name: Symbol, arguments: &'a [(Symbol, Argument)]) -> Self {
        Call { machine, name, arguments }
    }

    /// A failure of a rule that the vendor's headers assert. `reason` follows the call's name.
    pub fn invalid(&self, reason: impl Display) -> Box<Failure> {
        self.invalid_if_run(reason).asserted()
    }

    /// A failure of a rule that only the vendor's documents state, so that dead code may break it.
    pub fn invalid_if_run(&self, reason: impl Display) -> Box<Failure> {
        self.machine.fail_here(Code::Invalid, format!("`{}` {reason}", self.machine.text(self.name)))
    }

    /// A failure for a source and a destination whose types do not go together.
    pub fn cannot_turn(&self, from: Element, to: Element) -> Box<Failure> {
        self.invalid_if_run(format!("does not turn `{}` into `{}`", from.c_name(), to.c_name()))
    }

    /// A failure for a legal form. `form` follows the call's name.
    pub fn unsupported(&self, form: impl Display) -> Box<Failure> {
        self.machine.fail_here(Code::Unsupported, format!("`{}` {form} is not modelled", self.machine.text(self.name)))
    }

    fn find(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| self.machine.text(argument.0) == name).map(|argument| &argument.1)
    }

    /// Whether the signature has this parameter, for an expander that serves several rows.
    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn expr(&self, name: &str) -> Operand {
        let Some(&Argument::Value(expr)) = self.find(name) else { panic!("the row has no value `{name}`") };
        expr
    }

    /// The arguments for a pack of parameters.
    pub fn pack(&self, name: &str) -> Vec<Operand> {
        if let Some(Argument::Pack(operands)) = self.find(name) { operands.clone() } else { Vec::new() }
    }

    pub fn ty(&self, name: &str) -> Ty {
        let Some(&Argument::Type(ty)) = self.find(name) else { panic!("the row has no type `{name}`") };
        ty
    }

    /// The value of a scalar, a pointer or a mask.
    pub fn value(&mut self, name: &str) -> Result<Val> {
        self.machine.read(self.expr(name))
    }

    /// Sets a scalar, a pointer or a mask that is passed by reference.
    pub fn set(&mut self, name: &str, value: Val) -> Result<()> {
        self.machine.write(self.expr(name), value)
    }

    /// An argument times a constant.
    pub fn scaled(&mut self, name: &str, factor: usize) -> Result<Val> {
        let value = self.value(name)?;
        self.machine.int(IntOp::Mul, value, Val::Known(factor as i64))
    }

    /// The element type that a type parameter names, or that a register holds.
    pub fn element(&self, name: &str) -> Result<Element> {
        match self.find(name) {
            Some(&Argument::Type(ty)) => self.element_of(ty),
            _ => self.element_of(self.tensor(name)?.0),
        }
    }

    /// The element type that a type parameter names, unless it is left as `DefaultType`.
    pub fn stated_element(&self, name: &str) -> Result<Option<Element>> {
        let is_default = self.machine.instance_of(self.ty(name), "DefaultType").is_some();
        (!is_default).then(|| self.element(name)).transpose()
    }

    fn element_of(&self, ty: Ty) -> Result<Element> {
        match self.machine.number(ty) {
            Some(element) if element != Element::F64 || self.only_moves_bits() => Ok(element),
            _ => Err(self.invalid(format!("does not take elements of `{}`", self.machine.show(ty)))),
        }
    }

    /// Whether the call needs only the width of its elements. No other takes `double`.
    fn only_moves_bits(&self) -> bool {
        let name = self.machine.text(self.name);
        ["__", "Load", "Store", "DataCopy"].iter().any(|start| name.starts_with(start))
            && !name.contains("Gather")
            && !name.contains("Scatter")
            || matches!(name, "UpdateMask" | "CreateMask" | "CreateAddrReg")
    }

    /// The name of a template argument that is an enumerator.
    pub fn enumerator(&self, name: &str) -> Result<&str> {
        self.name_of(self.expr(name))
    }

    /// The name of a constant that is an enumerator.
    pub fn name_of(&self, constant: Operand) -> Result<&str> {
        let (ty, Some(value)) = (constant.ty, constant.constant()) else {
            return Err(self.invalid(format!("needs a constant `{}`", self.machine.show(constant.ty))));
        };
        let unnamed = || self.invalid(format!("is given {value}, which is no `{}`", self.machine.show(ty)));
        self.machine.enumerator_name(ty, value).ok_or_else(unnamed)
    }

    /// The half that a `HighLowPart` names.
    pub fn half(&self, name: &str) -> Result<Half> {
        Ok(if self.enumerator(name)? == "LOWEST" { Half::Low } else { Half::High })
    }

    /// Whether a `RegTrait`, or that of a register, is `RegTraitNumTwo`.
    pub fn is_pair(&mut self, name: &str) -> Result<bool> {
        let traits = self.tensor(name).map_or(self.expr(name), |tensor| tensor.1);
        let count = self.machine.fields(traits)?[0];
        Ok(self.machine.known(count)? == 2)
    }

    /// The element type and the trait of a `RegTensor`.
    fn tensor(&self, name: &str) -> Result<(Ty, Operand)> {
        let ty = self.expr(name).ty;
        match self.machine.instance_of(ty, "RegTensor").as_deref() {
            Some(&[Argument::Type(element), Argument::Value(traits)]) => Ok((element, traits)),
            _ => Err(self.unsupported(format!("on a `{}`", self.machine.show(ty)))),
        }
    }

    pub fn register(&mut self, name: &str) -> Result<Register> {
        let element = self.element_of(self.tensor(name)?.0)?;
        match self.machine.vectors(self.expr(name))?[..] {
            [low, high] if is_split(element) => Ok(Register { element, low, high: Some(high) }),
            [low, ..] => Ok(Register { element, low, high: None }),
            [] => Err(self.unsupported("on a `RegTensor` of no register")),
        }
    }

    /// A register that must not be a pair, in a form whose pairs are not modelled.
    pub fn single(&mut self, name: &str) -> Result<Register> {
        Some(self.register(name)?)
            .filter(|register| register.high.is_none())
            .ok_or_else(|| self.unsupported("on a register pair"))
    }
}
