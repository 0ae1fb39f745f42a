//! Chains of ops that compute on lanes.
//!
//! A JIT drops each select and each fix of a NaN that nothing can see. So a chain varies what follows each op, and
//! shows only some of what it computes.

use vfjit_ir::{
    Attribute, BLOCK_BYTES, BinaryOp, CastPair, Element, IntOp, LoadMode, MaskOp, Op, Role, StoreMode, Type,
    VECTOR_BYTES, Value, Variable, Width,
};

use super::catalogue::elements;
use super::{Generator, Shape};
use crate::fuzz::arena::TABLE_BYTES;
use crate::fuzz::awkward;

/// A piece of the table holds more than a vector, so that each round of a loop may read on.
const PIECE_BYTES: usize = 2 * VECTOR_BYTES;

/// The numbers that a kernel loads.
pub(super) struct Table {
    pub address: Value,
    pub bytes: Vec<u8>,
    last_piece: Vec<u64>,
}

impl Table {
    pub fn at(address: Value) -> Table {
        Table { address, bytes: Vec::new(), last_piece: Vec::new() }
    }
}

/// A vector that a loop carries, and the type that it was last given.
#[derive(Clone, Copy)]
pub(super) struct Accumulator(Variable, Element);

struct Chain {
    /// Each result so far.
    values: Vec<Value>,
    /// The type of the last one.
    element: Element,
    /// The mask that most of its ops share.
    mask: Value,
    /// The chance, in percent, of a select after an op.
    selecting: usize,
}

impl Generator<'_> {
    pub(super) fn chain_kernel(&mut self) {
        if self.random.percent(70) {
            return self.chain();
        }
        if self.random.percent(50) {
            let initial = if self.random.percent(50) { self.zeros() } else { self.numbers(Element::F32) };
            self.accumulator = Some(Accumulator(self.b.variable(initial), Element::F32));
        }
        self.counted_loop(1);
        if let Some(Accumulator(variable, element)) = self.accumulator.take() {
            let mut chain = self.start_chain(element, element.width());
            chain.values.push(self.b.get(variable));
            if self.random.percent(40) {
                self.next_link(&mut chain);
            }
            self.show(&chain);
        }
    }

    pub(super) fn chain(&mut self) {
        let catalogue = self.catalogue;
        let first = match self.random.percent(30) {
            true => catalogue.taking[&self.random.pick(&[Element::F32, Element::F32, Element::F16])].pick(self.random),
            false => catalogue.computing.pick(self.random),
        };
        let mut chain = self.start_chain(elements(first).expect("it computes").0, lane_width(first));
        self.link(&mut chain, first, None);
        let more: &[usize] = if self.style.shape == Shape::Large { &[1, 2, 3, 8] } else { &[0, 0, 0, 0, 1, 1, 1, 2] };
        (0..self.random.pick(more)).for_each(|_| self.next_link(&mut chain));
        match (self.accumulator, catalogue.joining.get(&chain.element)) {
            (Some(Accumulator(variable, _)), joining) => {
                if let Some(joining) = joining {
                    let (op, carried) = (joining.pick(self.random), self.b.get(variable));
                    self.link(&mut chain, op, Some(carried));
                }
                self.b.set(variable, chain.last());
                self.accumulator = Some(Accumulator(variable, chain.element));
            }
            _ => self.show(&chain),
        }
        if self.random.percent(10) {
            let earlier = self.random.pick(&chain.values);
            self.reveal(earlier);
        }
        self.scope.values.push(chain.last());
    }

    fn start_chain(&mut self, element: Element, width: Width) -> Chain {
        let selecting = self.random.pick(&[0, 60, 100, 100]);
        Chain { values: Vec::new(), element, mask: self.mask(width), selecting }
    }

    /// Mostly an op on the same type. Others see the bits of a NaN, or of an inactive lane.
    fn next_link(&mut self, chain: &mut Chain) {
        let op = match (self.random.below(10), self.catalogue.taking.get(&chain.element)) {
            (0, _) => self.catalogue.moving.pick(self.random),
            (2.., Some(rows)) => rows.pick(self.random),
            _ => self.catalogue.computing.pick(self.random),
        };
        self.link(chain, op, None);
    }

    /// Adds an op on the chain's last result, and on `carried` if there is one.
    fn link(&mut self, chain: &mut Chain, op: Op, carried: Option<Value>) {
        let (from, to) = elements(op).unwrap_or((chain.element, chain.element));
        let is_shift = matches!(op, Op::Binary(BinaryOp::Shl | BinaryOp::Shr, _));
        let count = op.operands().iter().filter(|&&role| role == Role::Vector).count();
        let mut vectors: Vec<Value> = chain.values.last().copied().into_iter().chain(carried).collect();
        while vectors.len() < count {
            vectors.push(match self.random.below(10) {
                ..9 if is_shift && !vectors.is_empty() => self.shift_counts(from),
                0 if !vectors.is_empty() => vectors[0],
                1 if !chain.values.is_empty() => self.random.pick(&chain.values),
                _ => self.numbers(from),
            });
        }
        if !is_shift && count > 1 {
            vectors.rotate_left(self.random.below(count));
        }
        let mut next_vector = vectors.iter().copied();
        let operand = |&role| match role {
            Role::Vector => next_vector.next().expect("they were counted"),
            Role::Mask if self.random.percent(75) => chain.mask,
            _ => self.operand(op, role),
        };
        let operands: Vec<Value> = op.operands().iter().map(operand).collect();
        let results = self.b.inst(op, &operands);
        let mut result = self.random.pick(&results);
        let width = if elements(op).is_some() { lane_width(op) } else { from.width() };
        if let Op::Compare(..) = op {
            result = self.choose_by(chain, result, width, [vectors[0], vectors[1]]);
        } else if self.random.percent(chain.selecting) {
            result = self.select_after(chain, result, width, carried.or(vectors.first().copied()));
        }
        chain.values.push(result);
        chain.element = to;
    }

    /// What zeroing or merging does, and at times something that only looks like it.
    fn select_after(&mut self, chain: &Chain, value: Value, width: Width, old: Option<Value>) -> Value {
        let width = if self.random.percent(85) { width } else { self.random.pick(Width::ALL) };
        let mask = if self.random.percent(88) { chain.mask } else { self.mask(width) };
        let other = old.filter(|_| self.random.percent(25)).unwrap_or_else(|| self.zeros());
        let [a, b] = if self.random.percent(95) { [value, other] } else { [other, value] };
        self.b.op(Op::Select(width), &[mask, a, b])
    }

    /// Uses the result of a comparison, which may go on to govern the chain.
    fn choose_by(&mut self, chain: &mut Chain, mut holds: Value, width: Width, [a, b]: [Value; 2]) -> Value {
        if self.random.percent(chain.selecting) {
            holds = self.b.op(Op::MaskLogic(MaskOp::And), &[holds, chain.mask]);
        }
        match self.random.below(10) {
            0..4 => self.reveal(holds),
            4..7 => chain.mask = holds,
            _ => self.scope.values.push(holds),
        }
        self.b.op(Op::Select(width), &[holds, a, b])
    }

    /// Stores the last result, often only where the chain's mask is set.
    fn show(&mut self, chain: &Chain) {
        if self.random.percent(45) {
            return self.reveal(chain.last());
        }
        let fits = |mode: &StoreMode| mode.masked_lane() == Some(chain.element.width());
        let fitting: Vec<StoreMode> = StoreMode::ALL.iter().copied().filter(fits).collect();
        let modes = if self.random.percent(70) { &fitting } else { StoreMode::ALL };
        let op = Op::Store(self.random.pick(modes));
        let mask = if self.random.percent(85) { chain.mask } else { self.operand(op, Role::Mask) };
        let address = self.operand(op, Role::Address);
        self.next_line();
        self.b.inst(op, &[address, chain.last(), mask]);
    }

    /// A vector of awkward numbers.
    pub(super) fn numbers(&mut self, element: Element) -> Value {
        if self.random.percent(15) {
            let bits = awkward::lane(self.random, element);
            return self.uniform(element, bits);
        }
        let lanes = awkward::lanes(self.random, element, PIECE_BYTES / element.bytes(), &self.table.last_piece);
        self.load_piece(element, lanes)
    }

    fn shift_counts(&mut self, element: Element) -> Value {
        let count = PIECE_BYTES / element.bytes();
        let counts: Vec<u64> = (0..count).map(|_| awkward::shift_count(self.random, element.width().bits())).collect();
        if self.random.percent(60) { self.uniform(element, counts[0]) } else { self.load_piece(element, counts) }
    }

    fn zeros(&mut self) -> Value {
        let zero = self.b.scalar(0);
        self.b.op(Op::Splat(self.random.pick(Width::ALL)), &[zero])
    }

    /// The same bits in every lane, from a constant or a parameter. The scalar may have more bits than a lane.
    fn uniform(&mut self, element: Element, bits: u64) -> Value {
        let scalar = if self.random.percent(75) { element.wrap(bits as i64) } else { bits as i64 };
        let scalar = self.setting(scalar);
        self.b.op(Op::Splat(element.width()), &[scalar])
    }

    fn load_piece(&mut self, element: Element, lanes: Vec<u64>) -> Value {
        let start = self.table.bytes.len();
        if start == TABLE_BYTES {
            return self.any(Type::Vector);
        }
        self.table.bytes.extend(lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(element.bytes())));
        self.table.last_piece = lanes;
        let mut offset = self.b.scalar(start as i64);
        if let Some(&counter) = self.scope.counters.last()
            && self.random.percent(85)
        {
            let stride = self.b.scalar(BLOCK_BYTES as i64);
            let moved = self.b.int(IntOp::Mul, counter, stride);
            offset = self.b.int(IntOp::Add, offset, moved);
        }
        let address = self.b.int(IntOp::Add, self.table.address, offset);
        self.next_line();
        self.b.op(Op::Load(LoadMode::Norm), &[address])
    }
}

impl Chain {
    fn last(&self) -> Value {
        *self.values.last().expect("a chain has a link")
    }
}

/// The width of the lanes that an op computes on.
fn lane_width(op: Op) -> Width {
    let (from, to) = elements(op).expect("it computes");
    CastPair::of(from, to).map_or(from.width(), |pair| pair.lane)
}
