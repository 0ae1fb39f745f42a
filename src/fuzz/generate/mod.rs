//! Makes random kernels. Most are shaped as the front end shapes real ones, since those take the JIT's fast paths.
//!
//! Ops come from the table, and operands are made by their [`Role`], so a new row is covered as it stands.

mod addresses;
mod alone;
mod calls;
mod catalogue;
mod chains;
mod control;
mod local;
mod operands;
mod streams;

use vfjit_ir::{
    Attribute, BLOCK_BYTES, BinaryOp, Builder, Element, File, Function, IntOp, Label, Op, ParamKind, Position, Role,
    SourceFile, StoreMode, Type, Value, Variable, Width,
};

use self::catalogue::Rows;
pub(super) use self::catalogue::{Catalogue, elements};
use self::chains::{Accumulator, Table};
use self::streams::Stream;
use super::arena::{Arena, POINTER};
use crate::random::Random;

/// A kernel, and the values of its parameters under which it is meant to run to its end. It sets the table.
///
/// With a `subject`, the kernel is made to try that op.
pub(super) fn kernel(
    random: &mut Random,
    catalogue: &Catalogue,
    arena: &mut Arena,
    subject: Option<Op>,
) -> (Function, Vec<i64>) {
    let (mut b, table) = Arena::builder();
    let file = b.file(SourceFile { path: "fuzz".to_owned(), text: None });
    let mut values = arena.binding.values.clone();
    let mut pointers = Vec::new();
    for (index, buffer) in arena.binding.buffers.iter().filter(|buffer| buffer.gm.is_none()).enumerate() {
        pointers.push(b.param(format!("p{index}"), POINTER, None));
        values.push((buffer.bytes.start + BLOCK_BYTES * (400 + random.below(200))) as i64);
    }
    let style = Style::new(random);
    let zero = b.scalar(0);
    let digest = b.function_variable(zero);
    let scope = Scope::default();
    let mut generator = Generator {
        random,
        catalogue,
        table: Table::at(table),
        accumulator: None,
        stream: None,
        local_bytes: None,
        b,
        file,
        line: 0,
        values,
        settings: Vec::new(),
        pointers,
        style,
        scope,
        digest,
        fuel: 24,
    };
    generator.function(subject);
    arena.set_table(generator.table.bytes);
    let mut function = generator.b.finish();
    if generator.random.percent(WITH_CALLS) {
        calls::add_calls(generator.random, &mut function);
    }
    (function, generator.values)
}

/// What a kernel is made of. Compiling takes most of a case's time, so most are small.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// A few ops that compute, in one loop or none.
    Chain,
    /// A few ops of any row that is no load or store of UB.
    Registers,
    /// One statement, mostly in loops.
    Small,
    /// A store stream that one or two loops carry.
    Stream,
    /// Many statements and nests of any kind.
    Large,
}

/// The chances, in percent, that set one kernel apart from another.
struct Style {
    shape: Shape,
    /// Of a choice that pays no heed to faults.
    wildness: usize,
    /// Of an op that touches no memory.
    computing: usize,
    /// Of an `if`, a block or an early exit.
    branching: usize,
    /// Of passing a value through a variable.
    carrying: usize,
    /// Of an op on local memory beside an access to UB.
    locals: usize,
    /// Of a setting that is a constant, not a parameter.
    constants: usize,
    /// Of reading and writing through the same pointers.
    mixing: usize,
    /// The lane width that the kernel mostly counts in.
    width: Width,
    /// Whether one loop's body is so long that a JIT makes fewer copies of its nest.
    is_long: bool,
}

impl Style {
    fn new(random: &mut Random) -> Style {
        let shape = match random.below(100) {
            0..58 => Shape::Chain,
            58..72 => Shape::Registers,
            72..92 => Shape::Small,
            92..96 => Shape::Stream,
            _ => Shape::Large,
        };
        let mut chance = |small: &[usize], large: &[usize]| match shape {
            Shape::Chain | Shape::Registers => 0,
            Shape::Small | Shape::Stream => random.pick(small),
            Shape::Large => random.pick(large),
        };
        Style {
            shape,
            wildness: chance(&[0, 0, 0, 1, 4, 20], &[0, 0, 0, 1, 4, 20]),
            computing: chance(&[0, 10, 40, 50], &[0, 0, 10, 40, 60, 75]),
            branching: chance(&[0, 0, 0, 8], &[0, 0, 0, 8, 25]),
            carrying: chance(&[0, 0, 0, 10], &[0, 0, 10, 30]),
            locals: chance(&[0, 0, 0, 50], &[0, 0, 0, 20, 50]),
            constants: random.pick(&[0, 30, 70, 100]),
            mixing: random.pick(&[0, 0, 20, 100]),
            width: random.pick(Width::ALL),
            is_long: random.percent(3),
        }
    }
}

/// What is visible at the point being built.
#[derive(Clone, Default)]
struct Scope {
    values: Vec<Value>,
    variables: Vec<(Type, Variable)>,
    /// The counters of the enclosing loops, outermost first.
    counters: Vec<Value>,
    /// Pointers that move on with each access, for loads and for stores.
    cursors: [Vec<Variable>; 2],
    /// Counts of elements left, as `UpdateMask` takes them.
    countdowns: Vec<Variable>,
    labels: Vec<Label>,
    /// About how many rounds the innermost loop makes.
    rounds: i64,
}

struct Generator<'a> {
    random: &'a mut Random,
    catalogue: &'a Catalogue,
    table: Table,
    accumulator: Option<Accumulator>,
    stream: Option<Stream>,
    /// The size of local memory, once an op has wanted it.
    local_bytes: Option<i64>,
    b: Builder,
    file: File,
    line: u32,
    /// The value of each parameter.
    values: Vec<i64>,
    /// The scalar parameters, by their values.
    settings: Vec<(i64, Value)>,
    pointers: Vec<Value>,
    style: Style,
    scope: Scope,
    /// A hash of scalars, which is stored at the end so that they can be seen.
    digest: Variable,
    /// How many more statements may open a construct.
    fuel: usize,
}

impl Generator<'_> {
    fn function(&mut self, subject: Option<Op>) {
        self.returnable(|this| {
            this.declare_variables();
            match this.style.shape {
                _ if let Some(op) = subject => this.try_out(op),
                Shape::Chain => this.chain_kernel(),
                Shape::Registers => this.body(0),
                Shape::Small => match this.random.pick(&[0, 0, 1, 1, 1, 2]) {
                    0 => this.statement(),
                    depth => this.counted_loop(depth),
                },
                Shape::Stream => this.stream_kernel(),
                Shape::Large => {
                    for _ in 0..this.random.pick(&[1, 1, 1, 2]) {
                        let depth = this.random.pick(&[0, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4]);
                        this.body(depth);
                    }
                }
            }
            this.reveal_variables();
        });
        self.reveal_local();
        let (digest, multiplier, shift) = (self.b.get(self.digest), self.b.scalar(MIXER), self.b.scalar(56));
        if self.b.constant(digest) != Some(0) {
            let mixed = self.b.int(IntOp::Mul, digest, multiplier);
            let count = self.b.int(IntOp::ShrUnsigned, mixed, shift);
            let mask = self.b.op(Op::MaskFirst(Width::B8), &[count]);
            self.reveal(mask);
        }
    }

    fn try_out(&mut self, op: Op) {
        if op.access().is_none() && !op.uses_host() && !op.uses_local() && !op.results().is_empty() {
            return self.alone(op);
        }
        let first = self.scope.values.len();
        self.add_op(op);
        self.scope.values.split_off(first).into_iter().for_each(|value| self.reveal(value));
    }

    /// Statements, around a nest of `depth` loops.
    fn body(&mut self, depth: usize) {
        match self.style.shape {
            Shape::Chain => return self.chain(),
            Shape::Registers => return (0..3).for_each(|_| self.random_op(&self.catalogue.registers)),
            Shape::Small if depth == 0 => return self.statement(),
            Shape::Small => return self.counted_loop(depth),
            Shape::Stream => return self.stream_body(self.stream.expect("the kernel has made it"), depth),
            Shape::Large => {}
        }
        if depth == 0 {
            return (0..self.random.pick(&[1, 1, 1, 2, 2, 3, 5])).for_each(|_| self.statement());
        }
        if self.random.percent(25) {
            self.statement();
        }
        self.counted_loop(depth);
        if self.random.percent(10) && self.fuel > 0 {
            self.counted_loop(1);
        }
        if self.random.percent(20) {
            self.statement();
        }
    }

    fn statement(&mut self) {
        self.fuel = self.fuel.saturating_sub(1);
        while self.random.percent(self.style.computing) {
            if self.style.shape == Shape::Large && self.random.percent(12) {
                self.chain();
            } else {
                self.random_op(&self.catalogue.registers);
            }
        }
        if self.random.percent(self.style.carrying) {
            self.assign_variable();
        }
        if self.fuel > 0 && self.random.percent(self.style.branching) {
            return self.branch();
        }
        // All loads come before all stores, so that a long run keeps more vectors live than a host has registers.
        let long = self.style.shape == Shape::Large && self.random.below(100) == 0;
        let loads = if long { self.random.between(6, 36) } else { self.random.pick(&[0, 1, 1, 1, 1, 1, 1, 2]) };
        let first = self.scope.values.len();
        (0..loads).for_each(|_| self.random_op(&self.catalogue.loads));
        if long {
            let loaded = self.scope.values[first..].to_vec();
            loaded.into_iter().for_each(|value| self.reveal(value));
        }
        for _ in 0..self.random.pick(&[0, 1, 1, 1, 1, 1, 1, 2]) {
            self.random_op(&self.catalogue.stores);
        }
    }

    fn random_op(&mut self, rows: &Rows) {
        let op = rows.pick(self.random);
        self.add_op(op);
    }

    fn add_op(&mut self, op: Op) {
        if op.access().is_some() {
            self.use_local();
        }
        let mut operands: Vec<Value> = op.operands().iter().map(|&role| self.operand(op, role)).collect();
        if let Some(at) = op.operands().iter().position(|&role| role == Role::Vector)
            && op.access().is_some()
        {
            operands[at] = self.lengthened(operands[at]);
        }
        if matches!(op, Op::Divide(_)) && self.random.percent(85) {
            let one = self.b.scalar(1);
            operands[1] = self.b.int(IntOp::Or, operands[1], one);
        }
        self.next_line();
        for result in self.b.inst(op, &operands) {
            self.scope.values.push(result);
            if op.access().is_none() && self.random.percent(70) {
                self.reveal(result);
            }
        }
    }

    /// The vector, or once in a long kernel's loop the end of a long run of cheap ops on it.
    fn lengthened(&mut self, vector: Value) -> Value {
        if self.scope.counters.is_empty() || !std::mem::take(&mut self.style.is_long) {
            return vector;
        }
        let add = Op::Binary(BinaryOp::Add, Element::U32);
        (0..LONG_RUN).fold(vector, |sum, _| self.b.op(add, &[sum, vector]))
    }

    /// Makes a value show in memory.
    fn reveal(&mut self, value: Value) {
        let (op, ty) = (Op::Store(StoreMode::NormB8), self.b.data(value).ty());
        if ty == Type::Scalar {
            let (digest, multiplier) = (self.b.get(self.digest), self.b.scalar(MIXER));
            let mixed = self.b.int(IntOp::Mul, digest, multiplier);
            let digest = self.b.int(IntOp::Add, mixed, value);
            return self.b.set(self.digest, digest);
        }
        let operands: Vec<Value> = op
            .operands()
            .iter()
            .map(|&role| match role {
                _ if role.ty() == ty => value,
                Role::Mask => self.b.mask(vfjit_ir::Mask::ALL),
                _ => self.operand(op, role),
            })
            .collect();
        self.next_line();
        self.b.inst(op, &operands);
    }

    fn declare_variables(&mut self) {
        for _ in 0..self.style.carrying / 8 {
            let ty = self.random.pick(&[Type::Scalar, Type::Vector, Type::Vector, Type::Mask]);
            let initial = self.any(ty);
            self.scope.variables.push((ty, self.b.variable(initial)));
        }
    }

    fn assign_variable(&mut self) {
        if !self.scope.variables.is_empty() {
            let (ty, variable) = self.random.pick(&self.scope.variables);
            // The old value stays in reach, so that variables come to be swapped and rotated.
            let (old, new) = (self.b.get(variable), self.any(ty));
            self.scope.values.push(old);
            self.b.set(variable, new);
        }
    }

    fn reveal_variables(&mut self) {
        for (_, variable) in self.scope.variables.clone() {
            let value = self.b.get(variable);
            self.reveal(value);
        }
    }

    /// A scalar that has this value in the planned run: a constant, or a parameter of some type that holds it.
    fn setting(&mut self, value: i64) -> Value {
        use Element::*;
        if self.random.percent(self.style.constants) {
            return self.b.scalar(value);
        }
        if let Some(&(_, earlier)) = self.settings.iter().find(|setting| setting.0 == value && self.random.percent(60))
        {
            return earlier;
        }
        let element = self.random.pick(&[U8, S8, U16, U16, U16, S16, U32, U32, U32, S32, S32, S64, U64]);
        let element = [element, S32].into_iter().find(|element| element.wrap(value) == value).unwrap_or(S64);
        let kind = ParamKind::Scalar { element, enumerators: Vec::new() };
        let param = self.b.param(format!("s{}", self.settings.len()), kind, None);
        self.values.push(value);
        self.settings.push((value, param));
        param
    }

    fn wrap(&mut self, to: Element, value: Value) -> Value {
        if to.width() == Width::B64 { value } else { self.b.op(Op::Wrap(to), &[value]) }
    }

    fn is_wild(&mut self) -> bool {
        self.random.percent(self.style.wildness)
    }

    /// Gives what follows a position of its own, so that faults can be told apart.
    fn next_line(&mut self) {
        self.line += 1;
        self.b.at(Position { file: self.file, line: self.line, column: 1 });
    }
}

/// The chance, in percent, that a kernel is cut into functions.
const WITH_CALLS: usize = 30;

/// More ops than the JIT allows the body of a loop that it copies freely.
const LONG_RUN: usize = 130;

/// Odd, so that every bit of a factor bears on the product's high bits.
const MIXER: i64 = 0x2545_F491_4F6C_DD1D;
