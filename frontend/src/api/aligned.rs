//! `LoadAlign` and `StoreAlign` on registers: contiguous in every mode, and by blocks.

use vfjit_ir::{BLOCK_BYTES, Element, IntOp, LoadMode, Op, StoreMode, Width};

use super::vectors::{Register, Vectors};
use super::{Call, Expansion, Row, Rule, UP_TO_B32};
use crate::cxx::{Result, Val};

pub const LOAD: &str = "LoadAlign DataCopy";
pub const STORE: &str = "StoreAlign DataCopy";

pub const TYPED: Rule = Rule::ElementOf("T", "reg");
pub const UPDATES: Rule = Rule::OneOf("post", &["POST_MODE_UPDATE"]);
const PLAIN: &[Rule] = &[TYPED, UPDATES];
const SINGLE: &[Rule] = &[TYPED, UPDATES, Rule::Single("reg")];
const BLOCKS: &[Rule] = &[TYPED, Rule::Single("reg"), Rule::Widths("reg", UP_TO_B32)];

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg(LOAD, "template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U>
        void (U& reg, __ubuf__ T* pointer)", PLAIN, load),
    Row::reg(LOAD, "template <class T = DefaultType, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM, class U>
        void (U& reg, __ubuf__ T*& pointer, int32_t step)", PLAIN, load),
    Row::reg(LOAD, "template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U>
        void (U& reg, __ubuf__ T* pointer, AddrReg offset)", SINGLE, load),

    Row::reg(LOAD, "template <class T = DefaultType, LoadDist dist, class U>
        void (U& reg, U& second, __ubuf__ T* pointer)", SINGLE, load),
    Row::reg(LOAD, "template <class T = DefaultType, PostLiteral post, LoadDist dist, class U>
        void (U& reg, U& second, __ubuf__ T*& pointer, int32_t step)", SINGLE, load),
    Row::reg(LOAD, "template <class T = DefaultType, LoadDist dist, class U>
        void (U& reg, U& second, __ubuf__ T* pointer, AddrReg offset)", SINGLE, load),

    Row::reg(LOAD, "template <class T = DefaultType, DataCopyMode mode, class U>
        void (U& reg, __ubuf__ T* pointer, uint32_t stride, MaskReg& mask)", BLOCKS, load_blocks),
    Row::reg(LOAD, "template <class T = DefaultType, DataCopyMode mode, PostLiteral post, class U>
        void (U& reg, __ubuf__ T*& pointer, uint32_t stride, uint32_t repeat, MaskReg& mask)", BLOCKS, load_blocks),

    Row::reg(STORE, "template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
        void (__ubuf__ T* pointer, U& reg, MaskReg& mask)", PLAIN, store),
    Row::reg(STORE, "template <class T = DefaultType, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, class U>
        void (__ubuf__ T*& pointer, U& reg, int32_t step, MaskReg& mask)", PLAIN, store),
    Row::reg(STORE, "template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
        void (__ubuf__ T* pointer, U& reg, AddrReg offset, MaskReg& mask)", SINGLE, store),

    Row::reg(STORE, "template <class T = DefaultType, StoreDist dist, class U>
        void (__ubuf__ T* pointer, U& reg, U& second, MaskReg& mask)", SINGLE, store),
    Row::reg(STORE, "template <class T = DefaultType, StoreDist dist, class U>
        void (__ubuf__ T* pointer, U& reg, U& second, AddrReg offset, MaskReg& mask)", SINGLE, store),

    Row::reg(STORE, "template <class T = DefaultType, DataCopyMode mode, class U>
        void (__ubuf__ T* pointer, U& reg, uint32_t stride, MaskReg& mask)", BLOCKS, store_blocks),
    Row::reg(STORE, "template <class T = DefaultType, DataCopyMode mode, PostLiteral post, class U>
        void (__ubuf__ T*& pointer, U& reg, uint32_t stride, uint32_t repeat, MaskReg& mask)", BLOCKS, store_blocks),
];

/// Each `LoadDist` that may be used, its op, and whether it takes 64-bit elements.
const LOADS: &[(&str, Op, bool)] = &[
    ("DIST_NORM", Op::Load(LoadMode::Norm), true),
    ("DIST_BRC_B8", Op::Load(LoadMode::BrcB8), false),
    ("DIST_BRC_B16", Op::Load(LoadMode::BrcB16), false),
    ("DIST_BRC_B32", Op::Load(LoadMode::BrcB32), false),
    ("DIST_US_B8", Op::Load(LoadMode::UsB8), false),
    ("DIST_US_B16", Op::Load(LoadMode::UsB16), false),
    ("DIST_DS_B8", Op::Load(LoadMode::DsB8), false),
    ("DIST_DS_B16", Op::Load(LoadMode::DsB16), false),
    ("DIST_UNPACK_B8", Op::Load(LoadMode::UnpackB8), false),
    ("DIST_UNPACK_B16", Op::Load(LoadMode::UnpackB16), false),
    ("DIST_UNPACK_B32", Op::Load(LoadMode::UnpackB32), true),
    ("DIST_UNPACK4_B8", Op::Load(LoadMode::Unpack4B8), false),
    ("DIST_BLK", Op::Load(LoadMode::Blk), false),
    ("DIST_E2B_B16", Op::Load(LoadMode::E2bB16), false),
    ("DIST_E2B_B32", Op::Load(LoadMode::E2bB32), false),
    ("DIST_DINTLV_B8", Op::LoadTwo(Width::B8), true),
    ("DIST_DINTLV_B16", Op::LoadTwo(Width::B16), true),
    ("DIST_DINTLV_B32", Op::LoadTwo(Width::B32), true),
];

/// Likewise each `StoreDist` but `DIST_NORM`, whose op depends on the type.
const STORES: &[(&str, Op, bool)] = &[
    ("DIST_NORM_B8", Op::Store(StoreMode::NormB8), false),
    ("DIST_NORM_B16", Op::Store(StoreMode::NormB16), false),
    ("DIST_NORM_B32", Op::Store(StoreMode::NormB32), false),
    ("DIST_FIRST_ELEMENT_B8", Op::Store(StoreMode::FirstElementB8), false),
    ("DIST_FIRST_ELEMENT_B16", Op::Store(StoreMode::FirstElementB16), false),
    ("DIST_FIRST_ELEMENT_B32", Op::Store(StoreMode::FirstElementB32), false),
    ("DIST_PACK_B16", Op::Store(StoreMode::PackB16), false),
    ("DIST_PACK_B32", Op::Store(StoreMode::PackB32), false),
    ("DIST_PACK_B64", Op::Store(StoreMode::PackB64), true),
    ("DIST_PACK4_B32", Op::Store(StoreMode::Pack4B32), false),
    ("DIST_INTLV_B8", Op::StoreTwo(Width::B8), true),
    ("DIST_INTLV_B16", Op::StoreTwo(Width::B16), true),
    ("DIST_INTLV_B32", Op::StoreTwo(Width::B32), true),
];

/// The op of the call's `dist`, which must suit the element type and the number of registers.
fn op_of_mode<'a>(
    call: &Call,
    register: Register,
    modes: impl IntoIterator<Item = &'a (&'a str, Op, bool)>,
) -> Result<Op> {
    let name = call.enumerator("dist")?;
    let &(_, op, takes_b64) =
        modes.into_iter().find(|mode| mode.0 == name).ok_or_else(|| call.invalid(format!("does not take {name}")))?;
    match (matches!(op, Op::LoadTwo(_) | Op::StoreTwo(_)), call.has("second")) {
        (true, false) => Err(call.invalid(format!("needs two registers for {name}"))),
        (false, true) => Err(call.invalid(format!("needs one register for {name}"))),
        _ if register.high.is_some() && name != "DIST_NORM" => {
            Err(call.invalid_if_run(format!("takes no register pair in {name}")))
        }
        _ if register.width() == Width::B64 && !takes_b64 => {
            Err(call.invalid_if_run(format!("does not take `{}` in {name}", register.element.c_name())))
        }
        _ => Ok(op),
    }
}

fn load(call: &mut Call) -> Expansion {
    let first = call.register("reg")?;
    let op = op_of_mode(call, first, LOADS)?;
    let second = call.has("second").then(|| call.register("second")).transpose()?;
    let named = [Some(first.low), second.map(|second| second.low).or(first.high)];
    let mut loaded = Vectors::new();
    for address in call.addresses(first, false)? {
        loaded.extend(call.machine.access(op, &[address], named)?);
    }
    call.write(first, &loaded[..first.count()])?;
    second.map_or(Ok(()), |second| call.write(second, &loaded[1..])).map(|()| None)
}

fn store(call: &mut Call) -> Expansion {
    let first = call.register("reg")?;
    let norm = ("DIST_NORM", Op::Store(StoreMode::norm(first.width())), true);
    let op = op_of_mode(call, first, [&norm].into_iter().chain(STORES))?;
    let (addresses, vectors, masks) = (call.addresses(first, true)?, call.read(first)?, call.masks(first)?);
    if call.has("second") {
        let second = call.register("second")?;
        let operands = [addresses[0], vectors[0], call.read(second)?[0], masks[0]];
        return call.machine.access(op, &operands, [Some(first.low), Some(second.low)]).map(|_| None);
    }
    for ((address, vector), mask) in addresses.into_iter().zip(vectors).zip(masks) {
        call.machine.access(op, &[address, vector, mask], first.objects())?;
    }
    Ok(None)
}

/// A stride in blocks, which the instruction holds in 16 bits.
fn block_stride(call: &mut Call, name: &str) -> Result<Val> {
    let stride = call.value(name)?;
    let signed = call.machine.wrap(stride, Element::S32)?;
    if let Some(blocks) = call.machine.constant_outside(signed, i16::MIN.into()..=u16::MAX.into()) {
        return Err(call.invalid_if_run(format!("holds a stride in 16 bits, and {blocks} does not fit")));
    }
    call.machine.wrap(stride, Element::S16)
}

/// The address of the first block, and the stride.
fn block_address(call: &mut Call) -> Result<(Val, Val)> {
    let (pointer, stride) = (call.value("pointer")?, block_stride(call, "stride")?);
    if !call.has("post") {
        return Ok((pointer, stride));
    }
    let updates = call.enumerator("post")? == "POST_MODE_UPDATE";
    let blocks = if updates { block_stride(call, "repeat")? } else { call.value("repeat")? };
    let bytes = call.machine.int(IntOp::Mul, blocks, Val::Known(BLOCK_BYTES as i64))?;
    let moved = call.machine.int(IntOp::Add, pointer, bytes)?;
    if updates { call.set("pointer", moved).map(|()| (pointer, stride)) } else { Ok((moved, stride)) }
}

fn load_blocks(call: &mut Call) -> Expansion {
    let (target, (address, stride), mask) = (call.register("reg")?, block_address(call)?, call.value("mask")?);
    let loaded = call.machine.access(Op::LoadBlocks, &[address, stride, mask], target.objects())?;
    call.write(target, &loaded).map(|()| None)
}

fn store_blocks(call: &mut Call) -> Expansion {
    let (source, (address, stride), mask) = (call.register("reg")?, block_address(call)?, call.value("mask")?);
    let operands = [address, stride, call.machine.read(source.low)?, mask];
    call.machine.access(Op::StoreBlocks(source.element.width()), &operands, [Some(source.low), None]).map(|_| None)
}
