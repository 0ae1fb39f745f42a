//! What a callee takes from its caller, and what it gives back.
//!
//! A callee sees each object of its caller as a proxy, whose cells are copied in when they are first touched, and
//! copied out after the call if they were written. Each thing that is read becomes a parameter, or else a guard: the
//! body is specialised to it. A later use repeats those reads in order, and calls that body if it passes every guard.
//! Objects are numbered as they are met, so the guards also say which pointers lead to the same one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vfjit_ir::{Type, Variable};

use super::Machine;
use super::cells::ObjectData;
use super::leaves::Leaf;
use super::local::Site;
use super::ranges::Ranges;
use crate::cxx::failure::Result;
use crate::cxx::value::{Bounds, Object, Pointer, Val, Value};
use crate::unit::Pos;

/// An input stays constant for so many values, as a flag needs, and then becomes a parameter.
const MAX_CONSTANTS: usize = 2;
/// After so many bodies, every scalar but the machine's state is a parameter.
const MAX_SPECIALISED_BODIES: usize = 6;

/// What a use passes.
#[derive(Clone)]
pub struct Given {
    pub this: Pointer,
    pub arguments: SmallVec<[Value; 6]>,
}

/// Something of the caller's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    This,
    Argument(usize),
    /// The address of a variable of the function around a `__VEC_SCOPE__`.
    Variable(usize),
    /// The address of a scalar of the [machine's own](Machine::state).
    State(crate::lex::Symbol, Option<i64>),
    /// A leaf of the object with this number.
    Leaf(usize, Leaf),
}

/// What a body takes an input to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guard {
    Constant(Value),
    /// Any scalar, which is a parameter.
    Scalar,
    /// Any address in a space, which is a parameter.
    Remote {
        space: u8,
        is_packed: bool,
    },
    /// A pointer into the object with this number.
    Into {
        number: usize,
        size: usize,
        bounds: Bounds,
        offset: i64,
    },
}

/// A leaf that a body writes.
struct Output {
    number: usize,
    leaf: Leaf,
    /// Its last value, unless that is a result.
    constant: Option<i64>,
}

pub struct Interface {
    /// In the order in which they are read.
    inputs: Vec<(Input, Guard)>,
    outputs: Vec<Output>,
    ranges: Ranges,
}

fn param_count(inputs: &[(Input, Guard)]) -> usize {
    inputs.iter().filter(|(_, guard)| matches!(guard, Guard::Scalar | Guard::Remote { .. })).count()
}

impl Interface {
    pub fn param_count(&self) -> usize {
        param_count(&self.inputs)
    }

    pub fn result_count(&self) -> usize {
        self.outputs.iter().filter(|output| output.constant.is_none()).count()
    }
}

/// The caller's side of one use.
#[derive(Default)]
pub struct Binding {
    /// The objects that have been met, with their sizes.
    objects: Vec<(Object, usize)>,
    pub arguments: Vec<Val>,
}

/// The interface of the body that is being built, so far.
pub struct Captures {
    given: Given,
    binding: Binding,
    inputs: Vec<(Input, Guard)>,
    /// The proxy of each object of the binding.
    proxies: Vec<Object>,
    written: Vec<(usize, Leaf, Variable)>,
    /// The different guards that the function's earlier bodies have on each input.
    earlier: FxHashMap<Input, Vec<Guard>>,
    earlier_bodies: usize,
    pub ranges: Ranges,
}

impl Captures {
    pub fn new<'a>(given: Given, bodies: impl ExactSizeIterator<Item = &'a Interface>) -> Captures {
        let (earlier_bodies, mut earlier) = (bodies.len(), FxHashMap::<Input, Vec<Guard>>::default());
        for &(input, guard) in bodies.flat_map(|interface| &interface.inputs) {
            let guards = earlier.entry(input).or_default();
            guards.extend(Some(guard).filter(|guard| !guards.contains(guard)));
        }
        let (binding, inputs, proxies, written, ranges) = Default::default();
        Captures { given, binding, inputs, proxies, written, earlier, earlier_bodies, ranges }
    }

    /// Whether a constant scalar is to be a parameter all the same, so that uses do not each get a body.
    fn widens(&self, input: Input, guard: Guard) -> bool {
        let is_state = self.inputs.iter().any(|earlier| {
            matches!((input, *earlier), (Input::Leaf(own, _), (Input::State(..), Guard::Into { number, .. }))
                if own == number)
        });
        let guards = self.earlier.get(&input).map_or(&[][..], Vec::as_slice);
        guards.contains(&Guard::Scalar)
            || guards.len() >= MAX_CONSTANTS && !guards.contains(&guard)
            || self.earlier_bodies >= MAX_SPECIALISED_BODIES && !is_state
    }
}

impl Machine<'_, '_> {
    /// Reads an input in the caller. Gives the narrowest guard that it passes, and the argument that it would be.
    ///
    /// An object that is a constant is guarded as that very one, unless the body `copies_constants` in like any other.
    fn read_input(
        &mut self,
        input: Input,
        given: &Given,
        binding: &mut Binding,
        copies_constants: bool,
    ) -> Result<(Guard, Option<Val>)> {
        let value = match input {
            Input::This => Value::Pointer(given.this),
            Input::Argument(index) => given.arguments[index],
            Input::Variable(index) => Value::Pointer(self.frame.locals[index]),
            Input::State(name, initial) => Value::Pointer(self.state_of(name, initial)?.pointer()),
            Input::Leaf(number, leaf) => self.load_leaf(binding.pointer(number), leaf)?,
        };
        Ok(match value {
            Value::Scalar(known @ Val::Known(_)) => (Guard::Constant(value), Some(known)),
            Value::Scalar(scalar @ Val::Run(run)) if self.builder.data(run).ty() == Type::Scalar => {
                (Guard::Scalar, Some(scalar))
            }
            Value::Pointer(Pointer::Remote { space, address, is_packed }) => {
                (Guard::Remote { space, is_packed }, Some(address))
            }
            Value::Pointer(Pointer::Object { object, bounds, offset })
                if let Some(&ObjectData { size, is_frozen, .. }) = self.sema.objects.get(object)
                    && (copies_constants || !is_frozen) =>
            {
                (Guard::Into { number: binding.number(object, size), size, bounds, offset }, None)
            }
            Value::Scalar(_) | Value::Pointer(Pointer::Moving(_) | Pointer::Either(_) | Pointer::Escaped(_)) => {
                return Err(self.needs_inlining());
            }
            Value::Void | Value::Unbound(_) | Value::Pointer(_) => (Guard::Constant(value), None),
        })
    }

    /// What a use passes to a body, if it passes all its guards.
    pub(super) fn fit(&mut self, interface: &Interface, given: &Given) -> Option<Binding> {
        let mut binding = Binding::default();
        for &(input, expected) in &interface.inputs {
            let copies_constants = matches!(expected, Guard::Into { .. });
            match (expected, self.read_input(input, given, &mut binding, copies_constants).ok()?) {
                (Guard::Scalar, (Guard::Scalar | Guard::Constant(_), Some(argument))) => {
                    binding.arguments.push(argument)
                }
                (_, (guard, _)) if guard != expected => return None,
                (Guard::Remote { .. }, (_, address)) => binding.arguments.extend(address),
                _ => {}
            }
        }
        interface.ranges.admit(&binding.arguments).then_some(binding)
    }

    /// Stores what a call has left in the caller's objects.
    pub(super) fn write_back(
        &mut self,
        interface: &Interface,
        binding: &Binding,
        results: &[vfjit_ir::Value],
    ) -> Result<()> {
        let mut results = results.iter().copied().map(Val::Run);
        interface.outputs.iter().try_for_each(|&Output { number, leaf, constant }| {
            let value = constant.map(Val::Known).or_else(|| results.next()).expect("there is a result for it");
            self.store_leaf(binding.pointer(number), leaf, Value::Scalar(value))
        })
    }

    /// What stands for an input in the callee that is being built.
    pub(super) fn capture(&mut self, input: Input) -> Result<Value> {
        let mut open = self.callees.open.take().expect("a callee is being built");
        self.swap_context(&mut open.caller);
        let Captures { given, binding, earlier, .. } = &mut open.captures;
        let varies = earlier.get(&input).is_some_and(|guards| guards.len() >= MAX_CONSTANTS);
        let read = self.read_input(input, given, binding, varies);
        self.swap_context(&mut open.caller);
        let captures = &mut self.callees.open.insert(open).captures;
        let guard = match read? {
            (guard @ Guard::Constant(Value::Scalar(_)), _) if captures.widens(input, guard) => Guard::Scalar,
            (guard, _) => guard,
        };
        captures.inputs.push((input, guard));
        Ok(match guard {
            Guard::Constant(value) => value,
            Guard::Scalar => {
                let param = Val::Run(self.builder.callee_param());
                captures.ranges.note_param(param, param_count(&captures.inputs) - 1);
                Value::Scalar(param)
            }
            Guard::Remote { space, is_packed } => {
                Value::Pointer(Pointer::Remote { space, address: Val::Run(self.builder.callee_param()), is_packed })
            }
            Guard::Into { number, size, bounds, offset } => {
                if number == captures.proxies.len() {
                    let site = Site { at: Pos::MAX, ..self.sema.objects.data(captures.binding.objects[number].0).site };
                    captures.proxies.push(self.sema.objects.add(site, size, 0));
                }
                Value::Pointer(Pointer::Object { object: captures.proxies[number], bounds, offset })
            }
        })
    }

    pub(super) fn capture_pointer(&mut self, input: Input) -> Result<Pointer> {
        let Value::Pointer(pointer) = self.capture(input)? else { unreachable!("the input is a pointer") };
        Ok(pointer)
    }

    /// What stands for `this` and the arguments.
    pub(super) fn capture_given(&mut self) -> Result<(Pointer, Vec<Value>)> {
        let count = self.callees.open.as_ref().map_or(0, |open| open.captures.given.arguments.len());
        let this = self.capture_pointer(Input::This)?;
        Ok((this, (0..count).map(|index| self.capture(Input::Argument(index))).collect::<Result<_>>()?))
    }

    /// The number of the caller's object that this one is the proxy of, if it is one.
    pub(super) fn proxy_number(&self, object: Object) -> Option<usize> {
        self.callees.open.as_ref()?.captures.proxies.iter().position(|&proxy| proxy == object)
    }

    /// Notes a write to a cell, with its variable unless it is pinned.
    pub(super) fn note_output(&mut self, object: Object, leaf: Leaf, variable: Option<Variable>) -> Result<()> {
        let Some(number) = self.proxy_number(object) else { return Ok(()) };
        let output = (number, leaf, variable.ok_or_else(|| self.needs_inlining())?);
        let written = &mut self.callees.open.as_mut().expect("it has proxies").captures.written;
        written.extend(Some(output).filter(|output| !written.contains(output)));
        Ok(())
    }

    /// Ends the body's use of its proxies. Gives its interface and its results.
    pub(super) fn close_captures(&mut self, captures: Captures) -> (Interface, Vec<vfjit_ir::Value>) {
        let (mut outputs, mut results) = (Vec::new(), Vec::new());
        for (number, leaf, variable) in captures.written {
            let last = self.builder.get(variable);
            let constant = self.builder.constant(last);
            results.extend(constant.is_none().then_some(last));
            outputs.push(Output { number, leaf, constant });
        }
        captures.proxies.into_iter().for_each(|proxy| self.release(proxy));
        (Interface { inputs: captures.inputs, outputs, ranges: captures.ranges }, results)
    }
}

impl Binding {
    fn number(&mut self, object: Object, size: usize) -> usize {
        self.objects.iter().position(|met| met.0 == object).unwrap_or_else(|| {
            self.objects.push((object, size));
            self.objects.len() - 1
        })
    }

    fn pointer(&self, number: usize) -> Pointer {
        let (object, size) = self.objects[number];
        Pointer::to(object, size)
    }
}
