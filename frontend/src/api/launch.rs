//! What a kernel says about its launch, the tiling keys that it takes, and which unit may run which call.

use std::collections::BTreeSet;
use std::ops::Range;

use vfjit_ir::{Code, Function, Op};

use super::{Call, Expansion, Row};
use crate::cxx::{Machine, Result, Val};
use crate::lex::Kind;
use crate::unit::{Pos, Unit};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::hidden("__task_type", "void (int64_t cubes, int64_t vectors, bool is_default)", task_type),
    Row::hidden("__sub_blocks", "int64_t ()", sub_blocks),
    Row::hidden("__is_cube", "bool ()", |call| Ok(Some(Val::Known(call.machine.launch().is_cube.into())))),
    Row::hidden("__workspace", "int64_t ()", workspace),
    Row::hidden("__is_key", "bool (uint64_t given, uint64_t key)", is_key),
];

/// How many cores of each kind a block has.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Cores {
    cubes: i64,
    vectors: i64,
}

/// What one compile has found out.
#[derive(Clone, Default)]
pub struct Launch {
    /// Whether this is the cube core's side of the kernel.
    is_cube: bool,
    is_global: bool,
    cores: Option<Cores>,
    /// Whether the cores were stated for this tiling key, or were used.
    is_final: bool,
    given_key: i64,
    tested_keys: BTreeSet<i64>,
    /// The texts of the faults that the kernel words itself.
    pub messages: Vec<String>,
}

/// Where a function runs, by its qualifiers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    Anywhere,
    /// On the scalar unit.
    Core,
    Vector,
    /// Inside a vector function.
    Callee,
}

impl Domain {
    pub fn of<'a>(qualifiers: impl Iterator<Item = &'a str>) -> Domain {
        qualifiers.fold(Domain::Anywhere, |domain, qualifier| match qualifier {
            "__simd_vf__" => Domain::Vector,
            "__simd_callee__" => Domain::Callee,
            "__aicore__" if domain == Domain::Anywhere => Domain::Core,
            _ => domain,
        })
    }
}

impl Launch {
    pub(super) fn number_of_message(&mut self, text: &str) -> usize {
        self.messages.iter().position(|known| known == text).unwrap_or_else(|| {
            self.messages.push(text.to_owned());
            self.messages.len() - 1
        })
    }

    pub fn of_side(is_cube: bool) -> Launch {
        Launch { is_cube, ..Launch::default() }
    }

    /// Takes the kernel's type from a table of template arguments, by its number there.
    pub fn with_task(self, task: Option<u64>) -> Launch {
        let (cubes, vectors) = match task {
            None => return self,
            Some(1 | 5) => (1, 0),
            Some(6) => (1, 1),
            Some(7) => (1, 2),
            Some(_) => (0, 1),
        };
        Launch { cores: Some(Cores { cubes, vectors }), is_final: true, ..self }
    }

    /// Takes a qualifier of the kernel.
    pub fn note_qualifier(&mut self, qualifier: &str) {
        self.is_global |= qualifier == "__global__";
        let (cubes, vectors) = match qualifier {
            "__mix_1_0" => (1, 0),
            "__mix_1_1" => (1, 1),
            "__mix_1_2" => (1, 2),
            _ => return,
        };
        self.cores = Some(Cores { cubes, vectors });
    }

    pub fn has_cube(&self) -> bool {
        self.cores.is_some_and(|cores| cores.cubes > 0)
    }

    /// The vector cores of a block.
    pub fn sub_blocks(&self) -> u32 {
        self.cores.map_or(1, |cores| cores.vectors as u32)
    }

    /// Why the kernel cannot be launched, if it cannot.
    pub fn refusal(&self) -> Option<(Code, String)> {
        if self.sub_blocks() == 0 {
            return Some((Code::Unsupported, "a kernel that runs on the cube unit alone is not modelled".to_owned()));
        }
        let keys: Vec<_> = self.tested_keys.iter().map(|&key| (key as u64).to_string()).collect();
        (self.is_global && !keys.is_empty() && !self.tested_keys.contains(&self.given_key)).then(|| {
            (
                Code::Argument,
                format!("the kernel has no tiling key {}, only {}", self.given_key as u64, keys.join(", ")),
            )
        })
    }
}

fn workspace(call: &mut Call) -> Expansion {
    let workspace = call.machine.workspace()?;
    call.machine.read(workspace).map(Some)
}

/// Where some tokens state a kernel's type. The vendor's build reads that from the text, whether or not it is reached.
pub fn statements_of_type(unit: &Unit, tokens: Range<Pos>) -> Vec<Pos> {
    // The name follows `::AscendC::`.
    tokens
        .filter(|&at| unit.tokens.kind(at + 1) == Kind::Less && unit.text(unit.tokens[at].symbol) == "__state_task")
        .map(|at| at - 3)
        .collect()
}

/// Whether the cube core's side of a kernel leaves a trace. There, the vendor's calls on UB do nothing.
pub fn has_cube_work(function: &Function) -> bool {
    function.has_op(|op| {
        matches!(op, Op::StoreGlobal(_) | Op::Atomic(..) | Op::CompareSwap(_) | Op::Print(_) | Op::PrintAs)
    })
}

/// Fails for a call on the wrong side of the edge of a vector function.
pub fn require_place(machine: &mut Machine, name: crate::lex::Symbol, is_vector_call: bool) -> Result<()> {
    let reason = match machine.emits().then(|| machine.is_in_vector_function()) {
        // It is in `Reg`, but for the scalar unit.
        Some(false) if machine.text(name) == "GetSpr" => return Ok(()),
        Some(false) if is_vector_call && machine.launch().is_global => "is called outside any vector function",
        Some(true) if machine.text(name) == "SetCtrlSpr" => "is called inside a vector function",
        _ => return Ok(()),
    };
    Err(machine.fail_here(Code::Invalid, format!("`{}` {reason}", machine.text(name))))
}

fn constant(call: &mut Call, name: &str) -> Result<i64> {
    call.machine.known(call.expr(name))
}

fn task_type(call: &mut Call) -> Expansion {
    if !call.machine.runs() {
        return Ok(None);
    }
    let cores = Cores { cubes: constant(call, "cubes")?, vectors: constant(call, "vectors")? };
    let (is_default, launch) = (constant(call, "is_default")? != 0, call.machine.launch());
    match (launch.is_final, launch.cores) {
        (false, _) => (launch.cores, launch.is_final) = (Some(cores), !is_default),
        (true, Some(_)) if is_default => {}
        _ if launch.sub_blocks() == cores.vectors as u32 => launch.cores = Some(cores),
        _ => {
            let message = "stating a kernel's type after its number of cores is used is not modelled";
            return Err(call.machine.fail_here(Code::Unsupported, message));
        }
    }
    Ok(None)
}

fn sub_blocks(call: &mut Call) -> Expansion {
    let launch = call.machine.launch();
    launch.is_final = true;
    Ok(Some(Val::Known(launch.sub_blocks().max(1).into())))
}

fn is_key(call: &mut Call) -> Expansion {
    let (given, key) = (constant(call, "given")?, constant(call, "key")?);
    if call.machine.runs() {
        let launch = call.machine.launch();
        launch.given_key = given;
        launch.tested_keys.insert(key);
    }
    Ok(Some(Val::Known((given == key).into())))
}
