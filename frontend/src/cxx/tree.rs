//! The typed tree of a function. It leaves nothing implicit, so evaluating it needs no rule of the type system.
//!
//! As in the standard, a glvalue gives an address and a prvalue initializes: it gives a scalar, or builds a class or
//! an array where it is told to. So copies are elided, and an initializer is just an expression. Operands are
//! evaluated in the order of their node's fields.

use std::ops::BitOr;
use std::rc::Rc;

use cranelift_entity::entity_impl;

use super::failure::Failure;
use super::types::Ty;
use super::value::Value;
use crate::lex::{Kind, Symbol};
use crate::unit::Pos;

/// An instance of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "function");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(u32);
entity_impl!(NodeId, "node");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Category {
    Lvalue,
    Xvalue,
    Prvalue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    /// Never a reference.
    pub ty: Ty,
    pub category: Category,
    pub node: NodeId,
}

impl Expr {
    pub fn is_lvalue(self) -> bool {
        self.category == Category::Lvalue
    }

    pub fn is_glvalue(self) -> bool {
        self.category != Category::Prvalue
    }
}

/// An element of a braced list.
#[derive(Clone, Copy)]
pub struct Item {
    /// The name in `.name = value`.
    pub designator: Option<Pos>,
    pub value: Expr,
}

#[derive(Clone)]
pub enum Node {
    /// An integer literal, which is a null pointer if it is 0.
    Literal(i64),
    /// A prvalue's value, or a glvalue's address.
    Constant(Value),
    /// A parameter or a variable, by its index in the body. For a reference, what it is bound to.
    Local(usize),
    /// A variable outside any function, which is initialized when it is first needed.
    Global(usize),
    This,
    /// It has a type, but evaluating it fails.
    Failed(Box<Failure>),

    /// The value of a scalar glvalue.
    Load(Expr),
    /// A glvalue's address, or that of an array's first element.
    Address(Expr),
    /// What a pointer points at, or what a member that is a reference is bound to.
    Deref(Expr),
    /// The same glvalue under another type or category, or the same prvalue under other qualifiers.
    Relabel(Expr),
    /// A base or a field.
    Member {
        object: Expr,
        index: usize,
    },
    /// An element of an array, whose length is checked.
    Index {
        array: Expr,
        index: Expr,
    },
    /// A pointer, moved by so many steps of `scale` bytes.
    Offset {
        pointer: Expr,
        count: Expr,
        scale: i64,
    },
    /// A pointer to a base or a derived class. A null one stays null.
    Adjust {
        pointer: Expr,
        bytes: i64,
    },
    /// The steps of `scale` bytes from the second pointer to the first.
    Difference {
        pointers: [Expr; 2],
        scale: i64,
    },
    /// A temporary. If it `is_extended` it lives as long as the variable that is being declared.
    Materialize {
        value: Expr,
        is_extended: bool,
    },

    /// A scalar as the node's type. To `void`, it discards anything.
    Convert(Expr),
    /// An operator on two scalars of one type, but for the count of a shift.
    Binary(Kind, Expr, Expr),
    Negate(Expr),
    /// Also `&&`, `||` and `!`.
    Conditional {
        condition: Expr,
        then: Expr,
        otherwise: Expr,
    },
    /// Discards the first, and is the second.
    Comma(Expr, Expr),
    /// Of a scalar, or the trivial one of a class or an array from a glvalue.
    Assign {
        source: Expr,
        target: Expr,
    },
    /// A compound assignment, `++` or `--`, which computes in the type `through`. A prvalue is the old value.
    Update {
        operand: Expr,
        target: Expr,
        operator: Kind,
        through: Ty,
    },
    Call(Rc<Call>),

    /// Leaves an object as it is.
    Uninitialized,
    /// Zeroes an object, and then initializes it so.
    Zeroed(Option<Expr>),
    /// A trivial copy of a glvalue.
    Copy(Expr),
    /// The bases and fields of a class that are initialized, by index.
    Members(Rc<[(usize, Expr)]>),
    /// The first elements of an array or the parts of a complex number, and what initializes each of the rest.
    Elements(Rc<[Expr]>, Option<Expr>),
    /// A default member initializer. In it, `this` is the object whose members are being initialized.
    Default(Expr),
    /// An initializer whose temporaries end with it.
    Full(Expr),

    /// Until it is called or converted: an index into the table of overload sets.
    Functions(usize),
    /// Until it initializes something.
    List(Rc<[Item]>),
}

pub struct Call {
    pub callee: Callee,
    /// The object, if it is a method and no constructor, and then an argument for each parameter. Each is a scalar
    /// or a glvalue: the caller makes a parameter that is a class.
    pub arguments: Vec<Expr>,
    /// As for an assignment operator.
    pub is_reversed: bool,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Function(FunctionId),
    Pointer(Expr),
}

/// The kinds of jump that may leave a statement.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Jumps(u8);

impl Jumps {
    pub const NONE: Jumps = Jumps(0);
    pub const BREAK: Jumps = Jumps(1);
    pub const CONTINUE: Jumps = Jumps(2);
    pub const RETURN: Jumps = Jumps(4);
    pub const GOTO: Jumps = Jumps(8);

    pub fn has(self, jump: Jumps) -> bool {
        self.0 & jump.0 != 0
    }

    pub fn without(self, jumps: Jumps) -> Jumps {
        Jumps(self.0 & !jumps.0)
    }
}

impl BitOr for Jumps {
    type Output = Jumps;

    fn bitor(self, other: Jumps) -> Jumps {
        Jumps(self.0 | other.0)
    }
}

pub struct Stmt {
    pub kind: StmtKind,
    pub at: Pos,
    pub jumps: Jumps,
}

pub enum StmtKind {
    /// A scope.
    Block(Vec<Stmt>),
    /// A block that runs on the vector unit, and the variables of which it has copies.
    Vector(Box<Stmt>, Box<[usize]>),
    Discard(Expr),
    /// Makes a local variable from its initializer, or binds a reference to a glvalue.
    Declare(usize, Expr),
    /// An `if` and each `else if` after it, then any `else`.
    If(Vec<(Expr, Stmt)>, Option<Box<Stmt>>),
    Loop(Box<Loop>),
    /// A statement that `continue` leaves.
    Round(Box<Stmt>),
    Switch(Expr, Vec<Case>),
    /// The statements before a label, which a `goto` leaves.
    BeforeLabel(Box<Stmt>),
    /// `break`, `continue` or `goto`.
    Jump(Jumps),
    Return(Option<Expr>),
    /// It could not be analysed, which matters only if it is reached.
    Failed(Box<Failure>),
}

pub struct Loop {
    pub test: Option<Expr>,
    pub tests_first: bool,
    pub body: Stmt,
    pub step: Option<Expr>,
    /// The variable that a fault reports.
    pub counter: Option<(Symbol, Expr)>,
    /// Whether it is known to end within a few rounds, by a test that is constant in each.
    pub is_unrolled: bool,
}

pub struct Case {
    /// `None` is `default`.
    pub label: Option<i64>,
    pub statements: Vec<Stmt>,
}

/// A parameter or a variable.
#[derive(Clone, Copy)]
pub struct Local {
    pub ty: Ty,
    pub at: Pos,
}

pub struct Body {
    /// The parameters come first.
    pub locals: Vec<Local>,
    pub params: usize,
    /// What a constructor does to its object before its statement.
    pub initializer: Option<Expr>,
    pub statement: Stmt,
    /// The variable that every `return` names, and that is made in the caller's object.
    pub named_result: Option<usize>,
    pub returns: Ty,
}

impl Stmt {
    pub fn new(at: Pos, kind: StmtKind) -> Stmt {
        fn any<'a>(statements: impl IntoIterator<Item = &'a Stmt>) -> Jumps {
            statements.into_iter().fold(Jumps::NONE, |jumps, statement| jumps | statement.jumps)
        }
        let jumps = match &kind {
            StmtKind::Block(statements) => any(statements),
            StmtKind::Vector(inner, _) => inner.jumps,
            StmtKind::Round(inner) => inner.jumps.without(Jumps::CONTINUE),
            StmtKind::BeforeLabel(inner) => inner.jumps.without(Jumps::GOTO),
            StmtKind::If(arms, otherwise) => any(arms.iter().map(|arm| &arm.1).chain(otherwise.as_deref())),
            StmtKind::Loop(parts) => parts.body.jumps.without(Jumps::BREAK | Jumps::CONTINUE),
            StmtKind::Switch(_, cases) => any(cases.iter().flat_map(|case| &case.statements)).without(Jumps::BREAK),
            StmtKind::Jump(jump) => *jump,
            StmtKind::Return(_) => Jumps::RETURN,
            StmtKind::Discard(_) | StmtKind::Declare(..) | StmtKind::Failed(_) => Jumps::NONE,
        };
        Stmt { kind, at, jumps }
    }
}
