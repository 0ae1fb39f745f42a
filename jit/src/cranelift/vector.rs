//! Slice and predicate primitives as Cranelift IR.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I16, I16X8, I32, I64};
use cranelift_codegen::ir::{ConstantData, Endianness, InstBuilder, MemFlagsData, Type, Value};
use vfjit_ir::{Mask, MaskOp, Width};

use super::translate::{MEMORY, Translator, integer_type};
use crate::lir::{Node, Pick, Prim, Shuffle, Window};

pub(super) fn lanes_type(width: Width) -> Type {
    integer_type(width).by(16 / width.bytes() as u32).expect("Cranelift has every 128-bit type")
}

impl Translator<'_> {
    pub(super) fn slice(&mut self, node: Node, ty: Type) -> Value {
        let value = self.values[node].expect("operands come first");
        self.retyped(value, ty)
    }

    pub(super) fn vector_node(&mut self, prim: Prim, operands: &[Node]) -> Option<Value> {
        Some(match prim {
            Prim::Literal(literal) => self.constant(I8X16, &self.program.literals[literal]),
            Prim::Splat(width) => {
                let lane = self.narrowed(operands[0], width);
                self.builder.ins().splat(lanes_type(width), lane)
            }
            Prim::Load(window) => self.load_slice(operands[0], window),
            Prim::Store(window) => {
                let value = self.slice(operands[1], I8X16);
                return self.store_slice(operands[0], window, value);
            }
            Prim::StoreMasked(lane, window) => {
                let old = self.load_slice(operands[0], window);
                let new = self.values[operands[1]]?;
                let merged = self.select(lane, operands[2], new, old);
                return self.store_slice(operands[0], window, merged);
            }
            Prim::Shuffle(id) => self.shuffle(&self.program.shuffles[id], operands),
            Prim::Permute(_) => {
                let [source, order] = [0, 1].map(|index| self.slice(operands[index], I8X16));
                let ins = self.builder.ins();
                if self.has_pshufb { ins.x86_pshufb(source, order) } else { ins.swizzle(source, order) }
            }
            Prim::Lanes(op, element) => self.lanes(op, element, operands),
            Prim::Select(lane) => self.select(lane, operands[0], self.values[operands[1]]?, self.values[operands[2]]?),
            Prim::FirstWord => {
                let words = self.slice(operands[0], lanes_type(Width::B64));
                self.builder.ins().extractlane(words, 0)
            }
            Prim::Compare(condition, element) => self.compare(condition, element, operands),
            Prim::Logic(op) => {
                let [a, b] = [0, 1].map(|index| self.slice(operands[index], I8X16));
                match op {
                    MaskOp::And => self.builder.ins().band(a, b),
                    MaskOp::AndNot => self.builder.ins().band_not(a, b),
                    MaskOp::Or => self.builder.ins().bor(a, b),
                    MaskOp::Xor => self.builder.ins().bxor(a, b),
                }
            }
            Prim::PredicateFromBits(lane) => self.predicate_from_bits(lane, operands[0]),
            Prim::PredicateToBits(lane) => {
                let bytes = self.slice(operands[0], I8X16);
                let bits = self.builder.ins().vhigh_bits(I32, bytes);
                let bits = self.builder.ins().uextend(I64, bits);
                let kept = self.builder.ins().iconst(I64, (Mask::lane_bits(lane) & 0xFFFF) as i64);
                self.builder.ins().band(bits, kept)
            }
            _ => unreachable!("this target has no {prim:?}"),
        })
    }

    pub(super) fn retyped(&mut self, value: Value, ty: Type) -> Value {
        if self.builder.func.dfg.value_type(value) == ty {
            return value;
        }
        self.builder.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), value)
    }

    fn constant(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let constant = self.builder.func.dfg.constants.insert(ConstantData::from(bytes));
        *self.constants.entry((constant, ty)).or_insert_with(|| self.builder.ins().vconst(ty, constant))
    }

    fn load_slice(&mut self, pointer: Node, window: Window) -> Value {
        let (base, offset) = self.address(pointer, window.offset);
        let Some(width) = Width::of_bytes(window.bytes.into()) else {
            return self.builder.ins().load(I8X16, MEMORY, base, offset);
        };
        // A splat is the cheapest way in for a narrow load, and is often just what its user wants.
        let lane = self.builder.ins().load(integer_type(width), MEMORY, base, offset);
        match width {
            Width::B64 => self.builder.ins().scalar_to_vector(lanes_type(width), lane),
            _ => self.builder.ins().splat(lanes_type(width), lane),
        }
    }

    fn store_slice(&mut self, pointer: Node, window: Window, mut value: Value) -> Option<Value> {
        if let Some(width) = Width::of_bytes(window.bytes.into()) {
            let lanes = self.retyped(value, lanes_type(width));
            value = self.builder.ins().extractlane(lanes, 0);
        }
        let (base, offset) = self.address(pointer, window.offset);
        self.builder.ins().store(MEMORY, value, base, offset);
        None
    }

    fn shuffle(&mut self, shuffle: &Shuffle, sources: &[Node]) -> Value {
        if let &[source] = sources {
            if let Prim::Load(Window { bytes: bytes @ ..8, .. }) = self.program.prim(source)
                && shuffle.fits(|at| Some(at % usize::from(bytes)))
            {
                return self.slice(source, I8X16);
            }
            if let Some((from, _)) = shuffle.as_extension().filter(|(from, to)| from.doubled() == *to) {
                let narrow = self.slice(source, lanes_type(from));
                return self.builder.ins().uwiden_low(narrow);
            }
            if self.has_pshufb && shuffle.has_zeros() {
                let entry = |pick: &Pick| if let Pick::Byte(from) = *pick { from } else { 0x80 };
                let (source, table) = (self.slice(source, I8X16), Vec::from_iter(shuffle.0.iter().map(entry)));
                let table = self.constant(I8X16, &table);
                return self.builder.ins().x86_pshufb(source, table);
            }
        }
        if let (&[a, b], Some((lane, high))) = (sources, shuffle.as_narrowing()) {
            let (ty, half) = (lanes_type(lane), lane.bytes() / 2);
            let [a, b] = [a, b].map(|source| {
                let source = self.slice(source, ty);
                if high {
                    let count = self.builder.ins().iconst(I8, 8 * half as i64);
                    return self.builder.ins().ushr(source, count);
                }
                let low_halves: [u8; 16] = std::array::from_fn(|at| if at % lane.bytes() < half { 0xFF } else { 0 });
                let low_halves = self.constant(ty, &low_halves);
                self.builder.ins().band(low_halves, source)
            });
            return self.builder.ins().unarrow(a, b);
        }
        let first = self.slice(sources[0], I8X16);
        let second = match sources {
            [_, second] => self.slice(*second, I8X16),
            _ if shuffle.has_zeros() => self.constant(I8X16, &[0; 16]),
            _ => first,
        };
        // Filling the free bytes as whole lanes lets Cranelift find its cheaper instructions.
        let (lane, lanes) = [8, 4, 2, 1]
            .into_iter()
            .find_map(|lane| Some((lane as u8, shuffle.in_lanes_of(lane)?)))
            .expect("any shuffle moves whole bytes");
        debug_assert!(sources.len() == 1 || !shuffle.0.contains(&Pick::Zero));
        let bytes: Vec<u8> = lanes.iter().flat_map(|source| source * lane..(source + 1) * lane).collect();
        let immediate = self.builder.func.dfg.immediates.push(ConstantData::from(bytes));
        self.builder.ins().shuffle(first, second, immediate)
    }

    fn select(&mut self, lane: Width, predicate: Node, active: Value, inactive: Value) -> Value {
        if let (Prim::PredicateFromBits(_), &[bits]) = (self.program.prim(predicate), self.program.operands(predicate))
            && let Some(bits) = self.program.constant(bits).filter(|_| lane != Width::B8)
        {
            let source = |at: u8| if bits >> (at & !(lane.bytes() as u8 - 1)) & 1 != 0 { at + 16 } else { at };
            let immediate = self.builder.func.dfg.immediates.push((0..16).map(source).collect());
            let [active, inactive] = [active, inactive].map(|value| self.retyped(value, I8X16));
            return self.builder.ins().shuffle(inactive, active, immediate);
        }
        // In the predicate's own type, Cranelift sees that it is a comparison, and blends in one instruction.
        let predicate = self.values[predicate].expect("operands come first");
        let ty = self.builder.func.dfg.value_type(predicate);
        let [active, inactive] = [active, inactive].map(|value| self.retyped(value, ty));
        self.builder.ins().bitselect(predicate, active, inactive)
    }

    fn predicate_from_bits(&mut self, lane: Width, bits: Node) -> Value {
        let lane_start = |at: usize| at & !(lane.bytes() - 1);
        if let Some(bits) = self.program.constant(bits) {
            let bytes: [u8; 16] = std::array::from_fn(|at| if bits >> lane_start(at) & 1 != 0 { 0xFF } else { 0 });
            return self.constant(I8X16, &bytes);
        }
        let bits = self.scalar(bits);
        let bits = self.builder.ins().ireduce(I16, bits);
        let everywhere = self.builder.ins().splat(I16X8, bits);
        let (ty, spread, wanted): (Type, Value, [u8; 16]) = if lane == Width::B8 {
            let bytes = self.retyped(everywhere, I8X16);
            let immediate = self.builder.func.dfg.immediates.push((0..16).map(|at| at / 8).collect());
            (I8X16, self.builder.ins().shuffle(bytes, bytes, immediate), std::array::from_fn(|at| 1 << (at % 8)))
        } else {
            (I16X8, everywhere, std::array::from_fn(|at| (1u16 << lane_start(at)).to_le_bytes()[at % 2]))
        };
        let wanted = self.constant(ty, &wanted);
        let found = self.builder.ins().band(spread, wanted);
        self.builder.ins().icmp(IntCC::Equal, found, wanted)
    }
}
