//! Lowers each op, once, onto the primitives that all targets share.

mod bytes;
mod calls;
mod checks;
mod compute;
mod control;
mod global;
mod indexed;
mod local;
mod loops;
mod mask;
mod mask_ops;
mod memory;
mod proved;
mod registers;
mod scratch;
mod squeeze;
mod stream;
mod through;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vfjit_ir::{
    BinaryOp, Element, FaultKind, Function, Inst, Label, Op, Type, UNSET_BYTE, UnaryOp, Value, ValueData, Width,
};

use self::bytes::{Byte, Vector};
use self::compute::Nans;
use self::mask::Mask;
use self::stream::Held;
use crate::frame::Site;
use crate::lir::{Block, Builder, Class, Node, Prim, Program, Traits};
use crate::plan::{self, Demand, Outline, Scalars};

/// What a function is to its kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Kernel,
    /// It hands its steps and results back.
    Callee,
}

/// The program for a verified function, and the places where it calls the frame's routine.
///
/// The program takes a frame, then the pointers to UB, to the arguments and to UB's writable ends, then the steps.
pub fn lower(function: &Function, role: Role, traits: Traits) -> (Program, Vec<Site>) {
    let (mut lir, [frame, ub, arguments, ends, steps]) = Builder::new(traits);
    let mut values = SecondaryMap::new();
    for (index, param) in function.params.iter().enumerate() {
        let argument = lir.pure(Prim::ReadOnly(param.element(), (index * size_of::<i64>()) as i32), &[arguments]);
        values[param.value] = Some(Lowered::Scalar(argument));
    }
    let outline = &Outline::new(function);
    let mut lowering = Lowering {
        outline,
        demand: Demand::new(outline),
        lir,
        frame,
        ub,
        ends,
        steps,
        stream_end: ub,
        buffers: None,
        values,
        labels: FxHashMap::default(),
        counters: Vec::new(),
        proof: loops::Proof::NotSought,
        proved: None,
        sites: Vec::new(),
    };
    lowering.buffers = lowering.list_buffers();
    lowering.insts(&function.body.insts);
    if role == Role::Callee {
        lowering.pass(function.body.end.values());
    }
    lowering.lir.return_();
    (lowering.lir.finish(), lowering.sites)
}

#[derive(Clone)]
enum Lowered {
    Scalar(Node),
    Vector(Vector),
    Mask(Mask),
}

struct Lowering<'a> {
    outline: &'a Outline<'a>,
    demand: Demand,
    lir: Builder,
    frame: Node,
    ub: Node,
    ends: Node,
    /// The steps that are left. Constructs that hold a loop or a call pass it on like any other value.
    steps: Node,
    /// In the fast copy of a loop with an uneven stream, the host pointer up to which that has been written through.
    stream_end: Node,
    /// Present if a loop has single elements of GM to move.
    buffers: Option<global::Buffers>,
    values: SecondaryMap<Value, Option<Lowered>>,
    /// Where an exit from each open construct goes, and whether it passes the steps.
    labels: FxHashMap<Label, (Block, bool)>,
    /// The counter of each open loop that has one.
    counters: Vec<(&'a str, Node)>,
    proof: loops::Proof,
    /// Set inside a copy of a loop that runs only when the proof holds.
    proved: Option<proved::ProvedRound<'a>>,
    sites: Vec<Site>,
}

impl Scalars for Lowering<'_> {
    fn scalar(&mut self, value: Value) -> Node {
        let Lowered::Scalar(node) = self.value(value) else { unreachable!("{value} is verified to be a scalar") };
        node
    }

    fn lir(&mut self) -> &mut Builder {
        &mut self.lir
    }
}

impl Lowering<'_> {
    fn value(&mut self, value: Value) -> Lowered {
        match self.outline.function.values[value] {
            ValueData::Computed(_) => self.values[value].clone().expect("definitions are verified to come first"),
            ValueData::Scalar(constant) => Lowered::Scalar(self.lir.scalar(constant)),
            ValueData::Mask(mask) => Lowered::Mask(Mask::Constant(mask)),
            ValueData::Unset(Type::Scalar) => Lowered::Scalar(self.lir.scalar(i64::from_ne_bytes([UNSET_BYTE; 8]))),
            ValueData::Unset(Type::Vector) => Lowered::Vector(Vector::from_fn(|_| Byte::Constant(UNSET_BYTE))),
            ValueData::Unset(Type::Mask) => Lowered::Mask(Mask::Constant(vfjit_ir::Mask::UNSET)),
        }
    }

    fn op(&mut self, op: Op, inst: &Inst) {
        use Lowered::{Mask as M, Scalar as S, Vector as V};
        let operands: SmallVec<[Lowered; 4]> = inst.operands.iter().map(|&operand| self.value(operand)).collect();
        let hides_nans = compute::result_element(&self.lir, op)
            .is_some_and(|element| !self.demand.sees_nan_bits(inst.results[0], element));
        let (lir, nans) = (&mut self.lir, if hides_nans { Nans::Any } else { Nans::Canonical });
        let results: &[Lowered] = match (op, &operands[..]) {
            (Op::Int(_) | Op::Divide(_) | Op::Wrap(_) | Op::Choose, _) => &[S(self.scalar_op(op, inst))],

            (Op::MaskFirst(lane), &[S(count)]) => &[M(self.first_lanes(inst.results[0], lane, count))],
            (Op::MaskLogic(op), [M(a), M(b)]) => &[M(Mask::logic(lir, op, a, b))],
            (Op::MaskPack(half), [M(mask)]) => &[M(mask_ops::pack(lir, half, mask))],
            (Op::MaskUnpack(half), [M(mask)]) => &[M(mask_ops::unpack(lir, half, mask))],
            (Op::MaskInterleave(lane), [M(a), M(b)]) => &mask_ops::interleave(lir, lane, [a, b]).map(M),
            (Op::MaskDeinterleave(lane), [M(a), M(b)]) => &mask_ops::deinterleave(lir, lane, [a, b]).map(M),
            (Op::MaskFromBits(lane), &[S(low), S(high)]) => &[M(mask_ops::from_bits(lir, lane, &[low, high]))],
            (Op::MaskToBits(lane), [M(mask)]) => &[V(mask_ops::to_bits(lir, lane, mask))],
            (Op::CountActive(lane), [M(mask)]) => &[S(mask_ops::count_active(lir, lane, mask))],

            (Op::Splat(lane), &[S(scalar)]) => &[V(registers::splatted(lir, lane, scalar))],
            (Op::SplatFirst(lane), [V(vector)]) => &[V(registers::splat_first(lane, vector))],
            (Op::Word, &[V(ref vector), S(index)]) if let Some(index) = lir.constant(index) => {
                &[S(registers::lane_value(lir, vector, Width::B64, index as usize % Width::B64.lanes()))]
            }
            (Op::Select(lane), [_, V(a), V(b)]) if let Some(mask) = self.demand.fixed_mask(inst.results[0]) => {
                &[V(registers::select(lir, lane, &Mask::Constant(mask), a, b))]
            }
            (Op::Select(lane), [M(mask), V(a), V(b)]) => &[V(registers::select(lir, lane, mask, a, b))],
            (Op::Interleave(lane), [V(a), V(b)]) => &registers::interleave(lane, [a, b]).map(V),
            (Op::Deinterleave(lane), [V(a), V(b)]) => &registers::deinterleave(lane, [a, b]).map(V),
            (Op::Pack(from, half), [V(vector)]) => &[V(registers::pack(from, half, vector))],
            (Op::Unpack(from, half), [V(vector)]) => &[V(registers::unpack(lir, from, half, vector))],
            (Op::Permute(lane), [V(table), V(indices)]) => &[V(self.permute(lane, table, indices))],
            (Op::Squeeze(lane), [V(vector), M(mask)]) => &[V(match self.is_squeezed_late(inst.results[0]) {
                true => Vector::from_fn(|_| Byte::Any),
                false => self.squeeze(lane, vector, mask),
            })],
            (Op::Unsqueeze(lane), [M(mask)]) => &[V(registers::unsqueeze(lir, lane, mask))],

            (Op::Cast(Element::Hif8, to, ..), [V(codes)]) => {
                let magnitudes = self.permute(Width::B16, &compute::hif8_magnitudes(to), codes);
                &[V(compute::widen_hif8(&mut self.lir, to, codes, &magnitudes, nans))]
            }
            (Op::Binary(BinaryOp::Div, element @ (Element::S64 | Element::U64)), [V(a), V(b)]) => {
                &[V(self.divide_lane_by_lane(element, a, b))]
            }
            (Op::Binary(BinaryOp::Max, element), [V(a), V(b)])
                if plan::is_integer_max(self.outline, element, inst.operands[0], inst.operands[1]) =>
            {
                &[V(compute::integer_max(lir, element, [a, b], self.demand.sees_nan_bits(inst.results[0], element)))]
            }
            (Op::Unary(UnaryOp::Flush, element), [vector])
                if element == Element::F32 && !self.demand.sees_subnormals(inst.results[0])
                    || plan::lacks_subnormals(self.outline, element, inst.operands[0]) =>
            {
                std::slice::from_ref(vector)
            }
            (Op::Compare(relation, element), [V(a), V(b)]) => &[M(compute::compare(lir, relation, element, [a, b]))],
            (Op::Reduce(reduction, group, element), [V(vector), M(mask)]) => {
                let is_alone = self.demand.sees_only_first(inst.results[0], element.width());
                let reduce = |lir: &mut Builder, nans: Nans| {
                    let reduced = compute::reduce(lir, (reduction, group, element), vector, mask, nans);
                    // In every lane, it is one slice to the ops that follow, and its index is never sought.
                    Some(if is_alone { registers::splat_first(element.width(), &reduced) } else { reduced })
                };
                &[V(compute::expecting_numbers(lir, nans, &[], reduce).expect("every reduction has a lowering"))]
            }

            (Op::Histogram(tally, half), [V(vector), M(mask)]) => &[V(self.histogram(tally, half, vector, mask))],

            (Op::Load(mode), _) => &[V(self.load(inst, mode))],
            (Op::LoadTwo(lane), _) => &self.load_two(inst, lane).map(V),
            (Op::LoadBlocks, &[_, S(stride), M(ref mask)]) => &[V(self.load_blocks(inst, stride, mask))],
            (Op::LoadScalar(element), _) => &[S(self.load_scalar(inst, element))],
            (Op::LoadGlobal(element), _) if let Some(buffers) = self.buffers.filter(|_| lir.is_in_loop()) => {
                &[S(self.load_global(inst, buffers, element))]
            }
            (Op::LoadLocal(element), &[S(offset)]) => &[S(self.load_local(inst, element, offset))],
            (Op::LoadMask(mode), _) => &[M(self.load_mask(inst, mode))],
            (Op::Gather(element), [_, V(indices), M(mask)]) => &[V(self.gather(inst, element, indices, mask))],
            (Op::GatherBlocks, [_, V(offsets), M(mask)]) => &[V(self.gather_blocks(inst, offsets, mask))],

            (Op::Store(mode), [_, V(vector), M(mask)]) => return self.store(inst, mode, vector, mask),
            (Op::StoreTwo(lane), [_, V(even), V(odd), _]) => return self.store_two(inst, lane, [even, odd]),
            (Op::StoreBlocks(lane), &[_, S(stride), V(ref vector), M(ref mask)]) => {
                return self.store_blocks(inst, lane, stride, vector, mask);
            }
            (Op::StoreScalar(width), &[_, S(scalar)]) => return self.store_scalars(inst, width, &[scalar]),
            (Op::StoreGlobal(width), &[_, S(scalar)])
                if let Some(buffers) = self.buffers.filter(|_| lir.is_in_loop()) =>
            {
                return self.store_global(inst, buffers, width, scalar);
            }
            (Op::StoreLocal(width), &[S(offset), S(scalar)]) => return self.store_local(inst, width, offset, scalar),
            (Op::FillLocal, &[S(offset), S(count), S(scalar)]) => return self.fill_local(inst, offset, count, scalar),
            (Op::CheckPointer, &[S(pointer), S(bound)]) => return self.check_pointer(inst, pointer, bound),
            (Op::CheckIndex, &[S(index), S(length)]) => return self.check_index(inst, index, length),
            (Op::CheckQueue(rule), &[S(is_broken)]) => return self.fault_if(is_broken, FaultKind::Queue(rule), inst),
            (Op::Require(_), &[S(holds), ..]) => return self.require(op, inst, holds, &operands),
            (Op::CheckCtrl, &[S(bits)]) => return self.fault_if(bits, FaultKind::Ctrl, inst),
            (Op::StoreMask(mode), [_, M(mask)]) => return self.store_mask(inst, mode, mask),
            (Op::Scatter(element), [_, V(indices), V(vector), M(mask)]) => {
                return self.scatter(inst, element, indices, vector, mask);
            }
            (Op::Append(unit), &[_, _, V(ref piece), V(ref window), S(length)]) => {
                if let Some(through) = self.proved.as_ref().and_then(|round| round.through) {
                    return self.append_in_round(through, unit, piece);
                }
                let held = self.append(inst, unit, piece, Held { window: window.clone(), length });
                &[V(held.window), S(held.length)]
            }
            (Op::Flush, &[_, V(ref window), S(length)]) => {
                return self.flush(inst, Held { window: window.clone(), length });
            }
            (Op::Barrier(..) | Op::Mark(_), _) => return,
            (Op::Unprepared | Op::Uncleared, [value, _]) => std::slice::from_ref(value),

            _ if op.is_pure()
                && let Some(result) = computed(lir, op, &operands, nans) =>
            {
                &[result]
            }
            _ => &self.evaluate(op, inst, &operands),
        };
        self.define(&inst.results, results.iter().cloned());
    }

    fn scalar_op(&mut self, op: Op, inst: &Inst) -> Node {
        let operands: SmallVec<[Node; 3]> = inst.operands.iter().map(|&operand| self.scalar(operand)).collect();
        if let Op::Divide(_) = op {
            let is_zero = self.lir.eq(operands[1], 0);
            self.fault_if(is_zero, FaultKind::DivisionByZero, inst);
        }
        plan::scalar_op(&mut self.lir, op, &operands).expect("the op has primitives")
    }

    fn define(&mut self, values: &[Value], lowered: impl IntoIterator<Item = Lowered>) {
        values.iter().zip(lowered).for_each(|(&value, lowered)| self.values[value] = Some(lowered));
    }

    /// The nodes that carry values across a jump.
    fn flatten(&mut self, values: &[Value]) -> Vec<Node> {
        let mut nodes = Vec::new();
        for &value in values {
            match self.value(value) {
                Lowered::Scalar(node) => nodes.push(node),
                Lowered::Vector(vector) => nodes.extend(vector.slices(&mut self.lir)),
                Lowered::Mask(mask) => nodes.extend(mask.words(&mut self.lir)),
            }
        }
        nodes
    }

    /// The classes of what [`flatten`](Self::flatten) gives for a value.
    fn classes(&self, value: Value) -> std::iter::RepeatN<Class> {
        match self.outline.function.ty(value) {
            Type::Scalar => std::iter::repeat_n(Class::Scalar, 1),
            Type::Vector => std::iter::repeat_n(Class::Slice, vfjit_ir::VECTOR_BYTES / self.lir.traits.slice_bytes),
            Type::Mask => std::iter::repeat_n(Class::Scalar, 4),
        }
    }

    /// Defines values from what [`flatten`](Self::flatten) gave, and returns the nodes after theirs.
    fn unflatten<'n>(&mut self, values: &[Value], mut nodes: &'n [Node]) -> &'n [Node] {
        for &value in values {
            let own = nodes.split_off(..self.classes(value).len()).expect("there are nodes for each value");
            self.values[value] = Some(match self.outline.function.ty(value) {
                Type::Scalar => Lowered::Scalar(own[0]),
                Type::Vector => Lowered::Vector(Vector::from_slices(own)),
                Type::Mask => Lowered::Mask(Mask::Words(std::array::from_fn(|index| own[index]))),
            });
        }
        nodes
    }
}

/// An op on scalars alone, or on vectors alone, if it has a lowering.
fn computed(lir: &mut Builder, op: Op, operands: &[Lowered], nans: Nans) -> Option<Lowered> {
    let (mut scalars, mut vectors) = (Vec::new(), Vec::new());
    for operand in operands {
        match operand {
            Lowered::Scalar(scalar) => scalars.push(*scalar),
            Lowered::Vector(vector) => vectors.push(vector),
            Lowered::Mask(_) => return None,
        }
    }
    match scalars.is_empty() {
        true => {
            compute::expecting_numbers(lir, nans, &vectors, |lir, nans| compute::lane_wise(lir, op, &vectors, nans))
                .map(Lowered::Vector)
        }
        false => compute::on_scalars(lir, op, &scalars).map(Lowered::Scalar),
    }
}
