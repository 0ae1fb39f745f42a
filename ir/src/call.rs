//! Calls: the functions that a kernel calls, and the record of the calls that were inlined.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{Element, Function, Inst, Kind, Param, ParamKind, Position, Value};

/// How deep calls may nest. It bounds the stack that compiled code takes.
pub const MAX_CALL_DEPTH: usize = 8;
/// The most parameters that a callee may have, and the most results.
pub const MAX_CALL_VALUES: usize = 250;

/// One of a kernel's [callees](Function::callees).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Callee(u32);
entity_impl!(Callee, "&");

/// One of a function's [inlined calls](Function::inlined).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inlined(u32);
entity_impl!(Inlined, "!");

/// A link in a chain of calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallSite {
    /// The function that is called.
    pub name: Arc<str>,
    /// Where it is called.
    pub position: Option<Position>,
}

/// A call of the source whose code lies in its caller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlinedCall {
    /// The call.
    pub site: CallSite,
    /// The earlier one that it lies in.
    pub outer: Option<Inlined>,
}

/// The calls that were inlined into one function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InlinedCalls(pub PrimaryMap<Inlined, InlinedCall>);

impl InlinedCalls {
    /// A call and those around it, innermost first.
    pub fn chain(&self, innermost: Option<Inlined>) -> impl Iterator<Item = &CallSite> {
        std::iter::successors(innermost, |&call| self.0[call].outer).map(|call| &self.0[call].site)
    }
}

impl Param {
    /// A parameter of a callee, which takes any scalar as it is.
    pub fn of_callee(value: Value) -> Param {
        let kind = ParamKind::Scalar { element: Element::S64, enumerators: Vec::new() };
        Param { name: String::new(), kind, default: None, layout: None, value }
    }
}

impl Inst {
    /// The function that it calls, if it is a call.
    pub fn callee(&self) -> Option<Callee> {
        if let Kind::Call(callee) = self.kind { Some(callee) } else { None }
    }
}

impl Function {
    /// Its callees, and then itself.
    pub fn with_callees(&self) -> impl Iterator<Item = &Function> {
        self.callees.values().map(Arc::as_ref).chain([self])
    }

    /// Visits every instruction of it and of its callees, with the function that holds it.
    pub fn for_each_inst<'a>(&'a self, mut visit: impl FnMut(&'a Function, &'a Inst)) {
        self.with_callees().for_each(|function| function.body.for_each_inst(&mut |inst| visit(function, inst)));
    }

    /// How many scalars it gives.
    #[inline]
    pub fn result_count(&self) -> usize {
        self.body.end.values().len()
    }

    /// The link that a call of it adds to a chain. A callee with no name is a part of its caller, and adds none.
    pub fn called_at(&self, position: Option<Position>) -> Option<CallSite> {
        (!self.name.is_empty()).then(|| CallSite { name: self.name.as_str().into(), position })
    }
}
