//! An operand for each role.

use vfjit_ir::{Attribute, Element, Half, IntOp, LoadMode, Mask, Op, Role, Type, Value, Variable, Width};

use super::Generator;
use super::catalogue::elements;
use crate::fuzz::awkward;

impl Generator<'_> {
    pub(super) fn operand(&mut self, op: Op, role: Role) -> Value {
        match role {
            Role::Vector
                if let Some((element, _)) = elements(op)
                    && self.random.percent(50) =>
            {
                self.numbers(element)
            }
            Role::Scalar if matches!(op, Op::Require(_)) && self.random.percent(20) => self.setting(0),
            Role::Scalar if matches!(op, Op::CopyAtomic(_)) && !self.is_wild() => {
                let [element, op, overflows] =
                    [(1, 6), (0, 2), (0, 1)].map(|(low, high)| self.random.between(low, high));
                self.setting(element | op << 3 | overflows << 5)
            }
            Role::Count if matches!(op, Op::CopyAtomic(_)) && self.random.percent(80) => {
                let count = self.random.pick(&[4, 8, 32, 64, 260]);
                self.setting(count)
            }
            Role::Count if matches!(op, Op::CopyGrid(..)) && !self.is_wild() => {
                let count = self.random.pick(&[0, 1, 1, 1, 1, 1, 1, 2, 2, 3, 9, 17]);
                self.setting(count)
            }
            // Most waits get their flag, so that the case goes on.
            Role::Count if op == Op::Wait && !self.is_wild() => {
                let [flag, group_size] = [(); 2].map(|()| self.operand(Op::Signal, role));
                self.b.inst(Op::Signal, &[flag, group_size]);
                flag
            }
            Role::Scalar | Role::Vector => self.any(role.ty()),
            Role::Indices if self.is_wild() => self.any(Type::Vector),
            Role::Indices => self.indices(op),
            Role::Global if self.is_wild() => self.any(Type::Scalar),
            Role::Global => {
                let offset = 8 * self.random.between(-1, 2000);
                self.setting(vfjit_ir::global_address(0) + offset)
            }
            Role::Local => self.local_offset(op),
            Role::Count if op == Op::FillLocal => self.fill_count(),
            Role::Address if op.uses_host() => self.address(vfjit_ir::StoreMode::NormB8.access()),
            Role::Address => self.address(op.access().expect("an op with an address touches memory")),
            Role::Count if self.random.percent(50) => self.count(self.style.width),
            Role::Count | Role::Stride if self.is_wild() => self.any(Type::Scalar),
            Role::Count => self.small_setting(-2, 260),
            Role::Stride if !self.scope.counters.is_empty() && self.random.percent(12) => {
                self.random.pick(&self.scope.counters)
            }
            Role::Stride => {
                let stride = self.random.pick(&[1, 1, 1, 2, 2, 3, 8, 0, -1, -2, 17]);
                let stride = self.setting(stride);
                if self.random.percent(50) { self.wrap(Element::S16, stride) } else { stride }
            }
            Role::Mask => {
                let own = match op {
                    Op::Store(mode) => mode.masked_lane(),
                    Op::StoreBlocks(lane) => Some(lane),
                    _ => None,
                };
                let width = if self.random.percent(85) {
                    own.unwrap_or(self.style.width)
                } else {
                    self.random.pick(Width::ALL)
                };
                self.mask(width)
            }
        }
    }

    /// A value of a type: mostly a recent one.
    pub(super) fn any(&mut self, ty: Type) -> Value {
        let variables: Vec<Variable> =
            self.scope.variables.iter().filter(|entry| entry.0 == ty).map(|entry| entry.1).collect();
        if !variables.is_empty() && self.random.percent(self.style.carrying) {
            return self.b.get(self.random.pick(&variables));
        }
        let visible = self.scope.counters.iter().chain(&self.scope.values).copied();
        let visible: Vec<Value> = visible.filter(|&value| self.b.data(value).ty() == ty).collect();
        if !visible.is_empty() && self.random.percent(if ty == Type::Vector { 97 } else { 55 }) {
            let reach = self.random.pick(&[1, 2, 2, visible.len()]);
            return self.random.pick(&visible[visible.len().saturating_sub(reach)..]);
        }
        match ty {
            _ if self.random.percent(5) => self.b.unset(ty),
            Type::Scalar => {
                let scalar = awkward::scalar(self.random);
                self.setting(scalar)
            }
            Type::Mask => self.mask(self.style.width),
            Type::Vector => {
                let op = Op::Load(LoadMode::Norm);
                let address = self.operand(op, Role::Address);
                self.next_line();
                self.b.op(op, &[address])
            }
        }
    }

    pub(super) fn small_setting(&mut self, low: i64, high: i64) -> Value {
        let value = self.random.between(low, high);
        self.setting(value)
    }

    /// Indices that mostly stay near their base, and often coincide.
    fn indices(&mut self, op: Op) -> Value {
        let (lane, unit) = match op {
            Op::Gather(element) | Op::Scatter(element) => (element.indexed_lane(), 1),
            _ => (Width::B32, 32),
        };
        if unit == 1 && self.random.percent(70) {
            let widen = |this: &mut Self, bytes, from| {
                this.b.op(Op::Unpack(Element::integer(from, false), Half::Low), &[bytes])
            };
            let bytes = self.any(Type::Vector);
            return Width::ALL[..lane as usize].iter().fold(bytes, |bytes, &from| widen(self, bytes, from));
        }
        let [a, b] = [(); 2].map(|()| {
            let index = unit * self.random.pick(&[0, 1, 2, 9, 40, 300, 2000]);
            let index = self.setting(index);
            self.b.op(Op::Splat(lane), &[index])
        });
        let mask = self.mask(lane);
        self.b.op(Op::Select(lane), &[mask, a, b])
    }

    pub(super) fn mask(&mut self, width: Width) -> Value {
        let lanes = width.lanes() as i64;
        let mask = match self.random.below(20) {
            0..6 if !self.scope.countdowns.is_empty() => {
                let countdown = self.random.pick(&self.scope.countdowns);
                self.update_mask(countdown, width)
            }
            6..9 => {
                let count = self.count(width);
                self.b.op(Op::MaskFirst(width), &[count])
            }
            9..12 => return self.any(Type::Mask),
            12 => self.b.mask(Mask::first(width, self.random.between(0, lanes))),
            13 => {
                let period = self.random.pick(&[2, 3, 4]);
                self.b.mask(Mask::from_lanes(width, |lane| lane % period == 0))
            }
            14 => {
                let mut block = || self.random.bits() >> 32 & self.random.pick(&[0, 1, 2, 1 << 31, u64::MAX, u64::MAX]);
                self.b.mask(Mask(std::array::from_fn(|_| block() << 32 | block())))
            }
            15 => self.b.mask(self.random.pick(&[Mask::NONE, Mask::ALL, Mask::ALL])),
            _ => return self.b.mask(Mask::first(width, lanes)),
        };
        self.scope.values.push(mask);
        mask
    }

    /// What `UpdateMask` does, and at times something that only looks like it.
    pub(super) fn update_mask(&mut self, countdown: Variable, width: Width) -> Value {
        let (left, lanes) = (self.b.get(countdown), width.lanes() as i64);
        let taken = if self.random.percent(90) { self.b.scalar(lanes) } else { self.small_setting(-8, 2 * lanes) };
        let mut next = self.b.int(if self.random.percent(92) { IntOp::SubFloor } else { IntOp::Sub }, left, taken);
        if self.random.percent(8) {
            next = self.wrap(Element::U32, next);
        }
        self.b.set(countdown, next);
        self.b.op(Op::MaskFirst(width), &[if self.random.percent(95) { left } else { next }])
    }

    /// A count of lanes, which in a loop mostly falls or rises with a counter.
    fn count(&mut self, width: Width) -> Value {
        let lanes = width.lanes() as i64;
        if self.scope.counters.is_empty() || self.random.percent(25) {
            return self.small_setting(-1, lanes + 2);
        }
        let counter = self.random.pick(&self.scope.counters);
        let slope = self.random.pick(&[lanes, lanes, lanes, lanes / 2, 2 * lanes, 1, 7]);
        let (total, slope) = (self.small_setting(0, (self.scope.rounds + 1) * slope), self.setting(slope));
        let done = self.b.int(IntOp::Mul, counter, slope);
        let count = match self.random.below(10) {
            0 => self.b.int(IntOp::Sub, done, total),
            1 => self.b.int(IntOp::SubFloor, total, done),
            _ => self.b.int(IntOp::Sub, total, done),
        };
        let element = self.random.pick(&[Element::U32, Element::U32, Element::S32, Element::S64]);
        let (count, cap) = (self.wrap(element, count), self.b.scalar(lanes));
        if self.random.percent(20) { self.b.int(IntOp::Min, count, cap) } else { count }
    }
}
