//! Addresses, in the forms that C++ pointer arithmetic, `AddrReg` and post-update leave behind.

use vfjit_ir::{Access, BLOCK_BYTES, Element, IntOp, Type, UB_BYTES, VECTOR_BYTES, Value};

use super::Generator;

const BLOCK: i64 = BLOCK_BYTES as i64;

impl Generator<'_> {
    pub(super) fn address(&mut self, access: Access) -> Value {
        let span = if access.span == BLOCK_BYTES && self.random.percent(50) { VECTOR_BYTES } else { access.span };
        let (span, align) =
            (span as i64, if self.is_wild() && self.random.percent(30) { 1 } else { access.align as i64 });
        if self.is_wild() && self.random.percent(30) {
            let edge = self.random.pick(&[0, UB_BYTES as i64 - span, 1 << 32, i64::MAX - 255]);
            let near_edge = edge.wrapping_add(self.random.between(-2, 2) * align);
            return if self.random.percent(70) { self.setting(near_edge) } else { self.any(Type::Scalar) };
        }
        match self.random.below(20) {
            0..6 if !self.scope.counters.is_empty() => self.post_update(access.writes, span, align),
            6 => {
                let (any, window) = (self.any(Type::Scalar), self.b.scalar(0x1FFF & -align));
                let (scale, base) = (self.b.scalar(align * self.random.between(1, 9)), self.base(access.writes, align));
                let scaled = self.b.int(IntOp::Mul, any, scale);
                let offset = self.b.int(IntOp::And, scaled, window);
                self.b.int(IntOp::Add, base, offset)
            }
            _ => self.affine_address(access.writes, span, align),
        }
    }

    /// A base, plus a stride for each of most enclosing loops.
    pub(super) fn affine_address(&mut self, writes: bool, span: i64, align: i64) -> Value {
        let size = self.element_size(align);
        let base = self.base(writes, align);
        let (mut terms, mut is_negative) = (Vec::new(), false);
        for (outwards, counter) in self.scope.counters.clone().into_iter().rev().enumerate() {
            if self.random.percent(85) {
                let spread = if outwards == 0 { 1 } else { self.random.pick(&[1, 2, 3, 5, 9]) };
                let stride = self.stride(span, align) * spread / size;
                is_negative |= stride < 0;
                let stride = self.disguised(stride);
                let (a, b) = if self.random.percent(80) { (counter, stride) } else { (stride, counter) };
                terms.push(self.b.int(IntOp::Mul, a, b));
            }
        }
        let mut element = self.random.pick(&[Element::U32, Element::U32, Element::S32, Element::S64]);
        if self.is_wild() {
            element = self.random.pick(&[Element::U32, Element::U16, Element::S16, Element::U8]);
        } else if is_negative && element == Element::U32 {
            element = Element::S32;
        }
        let zero = self.b.scalar(0);
        let offset = match self.random.below(16) {
            // `pointer + i * a + j * b`
            0..5 => terms.into_iter().fold(zero, |sum, term| {
                let elements = self.wrap(element, term);
                let bytes = self.scaled(elements, size);
                self.b.int(IntOp::Add, sum, bytes)
            }),
            // `pointer + (i * a + j * b)`
            5..10 => {
                let elements = terms.into_iter().fold(zero, |sum, term| {
                    let term = self.wrap(element, term);
                    let sum = self.b.int(IntOp::Add, sum, term);
                    self.wrap(element, sum)
                });
                self.scaled(elements, size)
            }
            // An offset that starts near an end of its type, and so may wrap in some later round.
            10 => {
                let element = self.random.pick(&[Element::U8, Element::S8, Element::U16, Element::S16, element]);
                let (range, reach) = (element.integer_range(), self.random.between(1, 8) * (span / size).max(BLOCK));
                let start =
                    if is_negative { *range.start() + i128::from(reach) } else { *range.end() + 1 - i128::from(reach) };
                let start = self.setting(element.wrap(start as i64));
                let sum = terms.into_iter().fold(start, |sum, term| self.b.int(IntOp::Add, sum, term));
                let wrapped = self.wrap(element, sum);
                let elements = self.b.int(IntOp::Sub, wrapped, start);
                self.scaled(elements, size)
            }
            // `CreateAddrReg(i, a, j, b)`
            _ => {
                let elements = terms.into_iter().fold(zero, |sum, term| self.b.int(IntOp::Add, sum, term));
                let bytes = self.scaled(elements, size);
                self.wrap(Element::S32, bytes)
            }
        };
        self.b.int(IntOp::Add, base, offset)
    }

    fn scaled(&mut self, elements: Value, size: i64) -> Value {
        let (op, amount) = if self.random.percent(85) { (IntOp::Mul, size) } else { (IntOp::Shl, size.ilog2().into()) };
        let amount = self.b.scalar(amount);
        self.b.int(op, elements, amount)
    }

    fn post_update(&mut self, writes: bool, span: i64, align: i64) -> Value {
        // A pointer that other accesses may share keeps to whole blocks.
        let (cursor, span, align) = if self.random.percent(35) {
            let pointer = self.pointer(writes);
            (self.b.function_variable(pointer), span, align)
        } else {
            (self.random.pick(&self.scope.cursors[usize::from(writes)]), span.max(BLOCK), BLOCK)
        };
        let (size, stride) = (self.element_size(align), self.stride(span, align));
        let (op, stride) = if self.random.percent(10) { (IntOp::Sub, -stride) } else { (IntOp::Add, stride) };
        let elements = self.setting(stride / size);
        let elements = if self.random.percent(50) { self.wrap(Element::S32, elements) } else { elements };
        let (address, bytes) = (self.b.get(cursor), self.scaled(elements, size));
        let next = self.b.int(op, address, bytes);
        self.b.set(cursor, next);
        if self.random.percent(90) { address } else { next }
    }

    /// A pointer, at times with an offset that no loop changes.
    fn base(&mut self, writes: bool, align: i64) -> Value {
        let pointer = self.pointer(writes);
        if self.random.percent(60) {
            return pointer;
        }
        let offset = self.random.between(-9, 24) * self.random.pick(&[align, BLOCK, 8 * BLOCK]);
        let offset = self.setting(offset);
        self.b.int(IntOp::Add, pointer, offset)
    }

    fn pointer(&mut self, writes: bool) -> Value {
        let first = if writes && !self.random.percent(self.style.mixing) { 2 } else { 0 };
        self.pointers[first + usize::from(self.random.percent(30))]
    }

    fn element_size(&mut self, align: i64) -> i64 {
        align.min(1 << self.random.below(4))
    }

    /// A distance in bytes between the accesses of two rounds.
    fn stride(&mut self, span: i64, align: i64) -> i64 {
        match self.random.below(20) {
            0 => 0,
            1 | 2 => -span,
            3 => 2 * span,
            4..8 => align * self.random.between(-4, 12),
            _ => span,
        }
    }

    /// A stride, at times with high bits that only a wrap removes.
    fn disguised(&mut self, stride: i64) -> Value {
        let high = if self.is_wild() {
            self.random.pick(&[1 << 16, 1 << 31, 1 << 32, -1 << 32, 1 << 62, i64::MIN])
        } else {
            0
        };
        self.setting(stride.wrapping_add(high))
    }
}
