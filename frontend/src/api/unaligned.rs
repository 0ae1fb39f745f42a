//! Loads and stores that need only the alignment of an element, and their streams.

use vfjit_ir::{IntOp, Landmark, LoadMode, Op, StoreMode, StreamUnit, VECTOR_BYTES, Width};

use super::aligned::{TYPED, UPDATES};
use super::special::{SQUEEZED, add_to_ar, read_ar};
use super::vectors::Vectors;
use super::{Call, Expansion, Row, Rule};
use crate::cxx::{Operand, Result, Val};

const PRE: &str = "LoadUnAlignPre DataCopyUnAlignPre";
const LOAD: &str = "LoadUnAlign DataCopyUnAlign";
const STORE: &str = "StoreUnAlign DataCopyUnAlign";
const POST: &str = "StoreUnAlignPost DataCopyUnAlignPost";

const SINGLE: &[Rule] = &[TYPED, Rule::Single("reg")];

const VECTOR: Val = Val::Known(VECTOR_BYTES as i64);

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("Load", "template <class T = DefaultType, class U> void (U& reg, __ubuf__ T* pointer)", SINGLE, load),
    Row::reg("Store", "template <class T = DefaultType, class U> void (__ubuf__ T* pointer, U& reg)", &[TYPED], store),
    Row::reg("Store", "template <class T = DefaultType, class U>
        void (__ubuf__ T* pointer, U& reg, uint32_t count)", &[TYPED], store),

    Row::reg(PRE, "template <class T> void (UnalignReg& stream, __ubuf__ T* pointer)", &[], prepare),
    Row::reg(PRE, "template <class T> void (UnalignReg& stream, __ubuf__ T* pointer, AddrReg& offset)", &[], prepare),
    Row::reg(LOAD, "template <class T = DefaultType, class U>
        void (U& reg, UnalignReg& stream, __ubuf__ T* pointer)", &[TYPED], load),
    Row::reg(LOAD, "template <class T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, class U>
        void (U& reg, UnalignReg& stream, __ubuf__ T*& pointer, uint32_t step)", &[TYPED, UPDATES], load),
    Row::reg(LOAD, "template <class T = DefaultType, class U>
        void (U& reg, UnalignReg& stream, __ubuf__ T*& pointer, AddrReg& offset, uint32_t increment)", SINGLE, load),

    Row::reg(STORE, "template <class T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, class U>
        void (__ubuf__ T*& pointer, U& reg, UnalignReg& stream, uint32_t count)", &[TYPED], append_elements),
    Row::reg(STORE, "template <class T> void (__ubuf__ T*& pointer, MaskReg& mask, UnalignReg& stream)",
        &[Rule::Widths("T", &[Width::B16, Width::B32])], append_mask),
    Row::reg(POST, "template <class T, PostLiteral post = PostLiteral::POST_MODE_UPDATE>
        void (__ubuf__ T*& pointer, UnalignReg& stream, int32_t count)", &[], finish),

    Row::reg(STORE, "template <class T = DefaultType, PostLiteral ignored = PostLiteral::POST_MODE_UPDATE,
        class U> void (__ubuf__ T* pointer, U& reg, UnalignReg& stream)", SINGLE, append_squeezed),
    Row::reg(POST, "template <class T> void (__ubuf__ T* pointer, UnalignReg& stream)", &[], finish_squeezed),

    Row::reg(STORE, "template <class T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, class U>
        void (__ubuf__ T*& pointer, U& reg, UnalignReg& stream, AddrReg& offset)", SINGLE, by_addr_reg),
    Row::reg(POST, "template <class T> void (__ubuf__ T*& pointer, UnalignReg& stream, AddrReg& offset)", &[], by_addr_reg),
];

/// Loads read memory directly, so all that is left of preparing a stream is the check of its address.
fn prepare(call: &mut Call) -> Expansion {
    let mode = match call.element("T")?.width() {
        Width::B8 => LoadMode::BrcB8,
        Width::B16 => LoadMode::BrcB16,
        Width::B32 | Width::B64 => LoadMode::BrcB32,
    };
    let (address, stream) = (call.address(1)?, Stream::of(call)?);
    call.machine.write(stream.is_unprepared, Val::Known(0))?;
    call.machine.access(Op::Load(mode), &[address], [None, Some(stream.held)]).map(|_| None)
}

fn load(call: &mut Call) -> Expansion {
    if call.has("increment") && call.value("increment")? != Val::Known(0) {
        return Err(call.unsupported("with an increment other than 0"));
    }
    let target = if call.has("step") { call.register("reg")? } else { call.single("reg")? };
    let op = Op::Load(LoadMode::unaligned(target.width()));
    let mut loaded = Vectors::new();
    for address in call.addresses(target, true)? {
        loaded.extend(call.machine.access(op, &[address], target.objects())?);
    }
    if call.has("stream") {
        let stream = Stream::of(call)?;
        let is_unprepared = call.machine.read(stream.is_unprepared)?;
        for vector in &mut loaded {
            *vector = call.machine.op(Op::Unprepared, &[*vector, is_unprepared])?;
        }
    }
    call.write(target, &loaded).map(|()| None)
}

fn store(call: &mut Call) -> Expansion {
    let source = call.register("reg")?;
    let (width, lanes) = (source.width(), Val::Known(source.width().lanes() as i64));
    let mut count = if call.has("count") { call.value("count")? } else { lanes };
    let held = (source.count() * width.lanes()) as i64;
    if let Some(count) = call.machine.constant_outside(count, i64::MIN..=held) {
        return Err(call.invalid_if_run(format!("is given a count of {count}, and its register has {held} lanes")));
    }
    for (address, vector) in call.addresses(source, false)?.into_iter().zip(call.read(source)?) {
        let mask = call.machine.op(Op::MaskFirst(width), &[count])?;
        call.machine.access(Op::Store(StoreMode::unaligned(width)), &[address, vector, mask], source.objects())?;
        count = call.machine.int(IntOp::SubFloor, count, lanes)?;
    }
    Ok(None)
}

/// The state of a store stream: the bytes after the last block boundary that it reached, and how many they are.
struct Stream {
    held: Operand,
    length: Operand,
    is_unprepared: Operand,
}

/// What is added to a stream: the first bytes of a vector, at most all of them.
struct Piece {
    vector: Val,
    bytes: Val,
    /// The size of its elements.
    unit: usize,
    named: [Option<Operand>; 2],
}

impl Stream {
    fn of(call: &mut Call) -> Result<Stream> {
        let fields = call.machine.fields(call.expr("stream"))?;
        Ok(Stream { held: fields[0], length: fields[1], is_unprepared: fields[2] })
    }

    /// Adds a piece at an address. Writes what lies below the last block boundary, and holds the rest.
    fn append(&self, call: &mut Call, address: Val, piece: Piece) -> Result<()> {
        let (held, length) = (call.machine.read(self.held)?, call.machine.read(self.length)?);
        let count = call.machine.int(IntOp::ShrSigned, piece.bytes, Val::Known(piece.unit.ilog2().into()))?;
        let op = Op::Append(StreamUnit::of_bytes(piece.unit).expect("a stream counts in every size of element"));
        let after = call.machine.access(op, &[address, count, piece.vector, held, length], piece.named)?;
        call.machine.write(self.held, after[0])?;
        call.machine.write(self.length, after[1])
    }

    /// Writes all that it holds, which ends at `end`.
    fn flush(&self, call: &mut Call, end: Val) -> Result<()> {
        let (held, length) = (call.machine.read(self.held)?, call.machine.read(self.length)?);
        call.machine.access(Op::Flush, &[end, held, length], [None; 2])?;
        call.machine.write(self.length, Val::Known(0))
    }
}

/// Whether the call moves its pointer.
fn updates(call: &Call) -> Result<bool> {
    Ok(call.enumerator("post")? == "POST_MODE_UPDATE")
}

fn append_elements(call: &mut Call) -> Expansion {
    let (source, stream, pointer) = (call.register("reg")?, Stream::of(call)?, call.value("pointer")?);
    if source.high.is_some() && !updates(call)? {
        return Err(call.unsupported("on a register pair under POST_MODE_NORMAL"));
    }
    let (unit, total) = (source.width().bytes(), call.scaled("count", source.element.bytes())?);
    let (mut address, mut left) = (pointer, total);
    for vector in call.read(source)? {
        let bytes = call.machine.int(IntOp::Min, left, VECTOR)?;
        stream.append(call, address, Piece { vector, bytes, unit, named: source.objects() })?;
        address = call.machine.int(IntOp::Add, address, bytes)?;
        left = call.machine.int(IntOp::Sub, left, bytes)?;
    }
    if updates(call)? {
        call.advance(total)?;
    }
    Ok(None)
}

fn append_mask(call: &mut Call) -> Expansion {
    let (width, pointer, mask) = (call.element("T")?.width(), call.value("pointer")?, call.value("mask")?);
    let unit = width.lanes() / 8;
    let (vector, bytes) = (call.machine.op(Op::MaskToBits(width), &[mask])?, Val::Known(unit as i64));
    Stream::of(call)?.append(call, pointer, Piece { vector, bytes, unit, named: [None; 2] })?;
    call.advance(bytes).map(|()| None)
}

fn finish(call: &mut Call) -> Expansion {
    let (mut end, bytes) = (call.value("pointer")?, call.scaled("count", call.element("T")?.bytes())?);
    if updates(call)? {
        call.advance(bytes)?;
    } else {
        end = call.machine.int(IntOp::Add, end, bytes)?;
    }
    Stream::of(call)?.flush(call, end).map(|()| None)
}

/// Where a stream of squeezed registers has got to.
fn squeezed_end(call: &mut Call) -> Result<Val> {
    let (pointer, taken) = (call.value("pointer")?, read_ar(call)?);
    call.machine.int(IntOp::Add, pointer, taken)
}

fn append_squeezed(call: &mut Call) -> Expansion {
    let (source, address, bytes) = (call.register("reg")?, squeezed_end(call)?, SQUEEZED.get(call)?);
    let (vector, unit) = (call.read(source)?[0], source.width().bytes());
    call.results(Op::Mark(Landmark::SqueezedStore), &[])?;
    Stream::of(call)?.append(call, address, Piece { vector, bytes, unit, named: source.objects() })?;
    add_to_ar(call, bytes).map(|()| None)
}

fn finish_squeezed(call: &mut Call) -> Expansion {
    let end = squeezed_end(call)?;
    Stream::of(call)?.flush(call, end).map(|()| None)
}

/// The vendor's manuals disagree on whether the register is an offset or a count.
fn by_addr_reg(call: &mut Call) -> Expansion {
    Err(call.unsupported("with an `AddrReg`"))
}
