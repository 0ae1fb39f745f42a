//! The loop that times an op: each round loads its operands from UB, applies it, and stores its results.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use vfjit::ir::{
    Attribute, BLOCK_BYTES, Builder, Function, IntOp, LoadMode, Mask, MaskLoadMode, MaskStoreMode, Op, Overflow,
    ParamKind, Role, Space, StoreMode, Type, VECTOR_BYTES, Value, Width,
};
use vfjit::{Argument, Arguments, Array, Element, Engine, Error};

/// Few enough that four registers a round fit the first-level cache.
pub const ROUNDS: usize = 32;
/// How often a call goes through them: enough that the call itself weighs little.
pub const PASSES: usize = 8;

/// What the operands are drawn from.
#[derive(Clone, Copy, PartialEq)]
pub enum Data {
    /// Floats are from 0.5 to 2, as NaNs and subnormals are rare.
    Timed,
    /// Numbers have either sign and any size, and many are ties. A twin cannot pass on these by a shortcut.
    Varied,
}

/// The loop, and arguments with which it does not fault.
pub fn loop_of(op: Op, data: Data) -> Result<(Function, Arguments), Error> {
    let mut b = Builder::new(op.to_string());
    if op.uses_local() {
        b.local(2 * VECTOR_BYTES);
    }
    let mut arguments = Arguments::new();
    let mut param = |name: String, kind, argument: Argument| {
        arguments = std::mem::take(&mut arguments).with(name.as_str(), argument);
        b.param(name, kind, None)
    };
    let number = ParamKind::Scalar { element: Element::U16, enumerators: Vec::new() };
    let passes = param("passes".into(), number.clone(), PASSES.into());
    let rounds = param("rounds".into(), number.clone(), ROUNDS.into());
    let stride = param("stride".into(), number, 1.into());
    let mut buffer =
        |name, space, bytes| param(name, ParamKind::Pointer { space, element: None }, Array::raw(bytes).into());
    let sources: Vec<Value> = (op.operands().iter().enumerate())
        .map(|(place, &role)| {
            let space = if role == Role::Global { Space::Gm } else { Space::Ub };
            buffer(format!("operand{place}"), space, contents(op, place, data))
        })
        .collect();
    let targets: Vec<Value> = (op.results().iter().enumerate())
        .map(|(place, ty)| buffer(format!("result{place}"), Space::Ub, vec![0; ROUNDS * ty.bytes()]))
        .collect();

    let round = |b: &mut Builder, i| {
        let row = |b: &mut Builder, base, pitch: usize| {
            let pitch = b.scalar(pitch as i64);
            let offset = b.int(IntOp::Mul, i, pitch);
            b.int(IntOp::Add, base, offset)
        };
        let operand = |(&role, &source): (&Role, &Value)| {
            let address = row(b, source, pitch(op, role));
            match role {
                Role::Address if matches!(op, Op::Append(_) | Op::Flush) => {
                    // They write below their address.
                    let block = b.scalar(BLOCK_BYTES as i64);
                    b.int(IntOp::Add, address, block)
                }
                Role::Address | Role::Global => address,
                Role::Stride => stride,
                // Kernels mostly give these a full mask, and the others a mask that depends on the data.
                Role::Mask if op.access().is_some() || matches!(op, Op::Reduce(..)) => b.mask(Mask::ALL),
                _ => load(b, role.ty(), address),
            }
        };
        let operands: Vec<Value> = op.operands().iter().zip(&sources).map(operand).collect();
        for ((result, &ty), &target) in b.inst(op, &operands).into_iter().zip(op.results()).zip(&targets) {
            let address = row(b, target, ty.bytes());
            store(b, ty, address, result);
        }
        Ok(())
    };
    b.repeat("pass", passes, |b, _| b.repeat("i", rounds, round))?;
    Ok((b.finish(), arguments))
}

/// Whether a JIT has the interpreter run the op. Checks make calls too, so the code for a pure op is compared with code
/// that only stores as much.
pub fn is_interpreted(op: Op, engine: Engine) -> Result<bool, Error> {
    let calls = |applies: bool| {
        let mut b = Builder::new("probe");
        let address = b.scalar(0);
        let mut loaded = |ty| load(&mut b, ty, address);
        let operands: Vec<Value> = op.operands().iter().map(|role| loaded(role.ty())).collect();
        let stand_ins = op.results().iter().map(|&ty| loaded(ty)).collect();
        let results = if applies { b.inst(op, &operands) } else { stand_ins };
        results.into_iter().zip(op.results()).for_each(|(result, &ty)| store(&mut b, ty, address, result));
        let assembly = engine.assembly(&b.finish(), None)?;
        Ok::<_, Error>(assembly.split_whitespace().filter(|&word| word.starts_with("call") || word == "blr").count())
    };
    let moves_one_element = matches!(op, Op::LoadGlobal(_) | Op::StoreGlobal(_));
    Ok(op.uses_host() && !moves_one_element || op.is_pure() && calls(true)? > calls(false)?)
}

fn load(b: &mut Builder, ty: Type, address: Value) -> Value {
    let op = match ty {
        Type::Scalar => Op::LoadScalar(Element::U64),
        Type::Vector => Op::Load(LoadMode::Norm),
        Type::Mask => Op::LoadMask(MaskLoadMode::Norm),
    };
    b.op(op, &[address])
}

fn store(b: &mut Builder, ty: Type, address: Value, value: Value) {
    let all = b.mask(Mask::ALL);
    match ty {
        Type::Scalar => b.inst(Op::StoreScalar(Width::B64), &[address, value]),
        Type::Vector => b.inst(Op::Store(StoreMode::NormB8), &[address, value, all]),
        Type::Mask => b.inst(Op::StoreMask(MaskStoreMode::Norm), &[address, value]),
    };
}

/// The distance between two rounds in an operand's buffer.
fn pitch(op: Op, role: Role) -> usize {
    match role {
        Role::Address | Role::Global => op.access().map_or(0, |access| access.span).max(VECTOR_BYTES),
        _ => role.ty().bytes(),
    }
}

/// An operand's buffer: random, but within what the op allows.
fn contents(op: Op, place: usize, data: Data) -> Vec<u8> {
    let role = op.operands()[place];
    let lanes = |lane: Width, bits: &dyn Fn(u64) -> u64| {
        let hashes = BuildHasherDefault::<DefaultHasher>::new();
        let random = (0..ROUNDS * pitch(op, role) / lane.bytes()).map(|at| hashes.hash_one((place, at)));
        random.flat_map(|random| bits(random).to_le_bytes().into_iter().take(lane.bytes())).collect()
    };
    // An op's first type is that of its operands.
    let element = op.to_string().split('.').find_map(Element::from_name);
    match (role, op) {
        (Role::Count, _) => {
            let earlier = op.operands()[..place].iter().filter(|&&role| role == Role::Count).count();
            lanes(Width::B64, &|_| counts(op)[earlier])
        }
        (Role::Local, _) => lanes(Width::B64, &|random| random % 32 * 8),
        (Role::Scalar, Op::CheckQueue(_) | Op::CheckCtrl | Op::CheckWorkspace) => lanes(Width::B64, &|_| 0),
        (Role::Scalar, Op::CopyAtomic(_)) => lanes(Width::B64, &|_| 1),
        (Role::Indices, Op::Gather(width) | Op::Scatter(width)) => {
            lanes(width.indexed_lane(), &|random| random % width.lanes() as u64)
        }
        (Role::Indices, _) => lanes(Width::B32, &|random| random % 8 * BLOCK_BYTES as u64),
        (Role::Scalar | Role::Vector, _) if let Some(element) = element.filter(|element| !element.is_nibble()) => {
            lanes(element.width(), &|random| number(op, element, data, random))
        }
        _ => lanes(Width::B64, &|random| random),
    }
}

/// The bits of a lane.
fn number(op: Op, element: Element, data: Data, random: u64) -> u64 {
    let Some(format) = element.lane_format() else {
        return if data == Data::Timed { random } else { (element.wrap(random as i64) >> (random >> 58)) as u64 };
    };
    if data == Data::Timed {
        return format.nearest(0.5 + 1.5 * random as f64 / u64::MAX as f64);
    }
    let limit = match op {
        Op::Cast(_, to, _, Overflow::Plain) if to.is_integer() || to == Element::S4 => 2f64.powi(31),
        _ => f64::INFINITY,
    };
    // Half are of a middling size, and all lose some of their last bits.
    let middling = format.nearest((random as i32 as f64) * 0.5f64.powi(12 + ((random >> 32) as i32 & 31)));
    let bits = if random >> 63 == 0 { middling } else { random };
    let cut = (random >> 48) as u32 % element.width().bits();
    Some(bits >> cut << cut).filter(|&bits| format.to_f64(bits).abs() < limit).unwrap_or(0)
}

/// The op's operands that are counts, in order. A copy moves one register's worth.
fn counts(op: Op) -> &'static [u64] {
    match op {
        Op::CheckReach => &[0, 256, 32],
        Op::CheckIndex | Op::CheckPointer | Op::CheckCopy | Op::Declare | Op::DeclareAnywhere => &[0, 256],
        Op::CopyIn(_) | Op::CopyOut(_) | Op::CopyAtomic(_) | Op::CopyWithin => &[1, 256, 256, 256],
        Op::CopyGrid(..) => &[4, 1, 8, 8, 4, 1, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0],
        Op::FillLocal => &[256],
        Op::Pad(..) => &[1, 256, 32, 24, 4],
        _ => &[12, 8],
    }
}
