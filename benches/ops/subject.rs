//! The loop that times an op: each round loads its operands from UB, applies it, and stores its results.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use vfjit::ir::{
    Attribute, BLOCK_BYTES, Builder, Function, IntOp, LoadMode, Mask, MaskLoadMode, MaskStoreMode, Op, ParamKind, Role,
    Space, StoreMode, Type, VECTOR_BYTES, Value, Width,
};
use vfjit::{Argument, Arguments, Array, Element, Engine, Error};

/// Enough that the call weighs little, and few enough that four registers a round fit the first-level cache.
pub const ROUNDS: usize = 32;

/// The loop, and arguments with which it does not fault.
pub fn loop_of(op: Op) -> Result<(Function, Arguments), Error> {
    let mut b = Builder::new(op.to_string());
    let mut arguments = Arguments::new();
    let mut param = |name: String, kind, argument: Argument| {
        arguments = std::mem::take(&mut arguments).with(name.as_str(), argument);
        b.param(name, kind, None)
    };
    let number = ParamKind::Scalar { element: Element::U16, enumerators: Vec::new() };
    let rounds = param("rounds".into(), number.clone(), ROUNDS.into());
    let stride = param("stride".into(), number, 1.into());
    let mut buffer =
        |name, space, bytes| param(name, ParamKind::Pointer { space, element: None }, Array::raw(bytes).into());
    let sources: Vec<Value> = (op.operands().iter().enumerate())
        .map(|(place, &role)| {
            let space = if role == Role::Global { Space::Gm } else { Space::Ub };
            buffer(format!("operand{place}"), space, contents(op, place))
        })
        .collect();
    let targets: Vec<Value> = (op.results().iter().enumerate())
        .map(|(place, ty)| buffer(format!("result{place}"), Space::Ub, vec![0; ROUNDS * ty.bytes()]))
        .collect();

    b.repeat("i", rounds, |b, i| {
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
    })?;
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
    Ok(op.uses_host() || op.is_pure() && calls(true)? > calls(false)?)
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

/// An operand's buffer: random, but within what the op allows. Floats are from 0.5 to 2, as NaNs and subnormals are rare.
fn contents(op: Op, place: usize) -> Vec<u8> {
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
        (Role::Scalar, Op::CheckQueue(_)) => lanes(Width::B64, &|_| 0),
        (Role::Indices, Op::Gather(width) | Op::Scatter(width)) => {
            lanes(width.indexed_lane(), &|random| random % width.lanes() as u64)
        }
        (Role::Indices, _) => lanes(Width::B32, &|random| random % 8 * BLOCK_BYTES as u64),
        (Role::Scalar | Role::Vector, _)
            if let Some((element, format)) = element.zip(element.and_then(Element::format)) =>
        {
            lanes(element.width(), &|random| format.nearest(0.5 + 1.5 * random as f64 / u64::MAX as f64))
        }
        _ => lanes(Width::B64, &|random| random),
    }
}

/// The op's operands that are counts, in order. A copy moves one register's worth.
fn counts(op: Op) -> &'static [u64] {
    match op {
        Op::CheckIndex | Op::CheckCopy | Op::Declare | Op::DeclareAnywhere => &[0, 256],
        Op::CopyIn(_) | Op::CopyOut(_) | Op::CopyWithin => &[1, 256, 256, 256],
        Op::Pad(..) => &[1, 256, 32, 24, 4],
        _ => &[12, 8],
    }
}
