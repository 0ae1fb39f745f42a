//! Local memory: small, so that accesses overlap and meet its end.

use vfjit_ir::{Element, IntOp, Op, Type, Value};

use super::Generator;

impl Generator<'_> {
    /// At times adds ops on local memory, as the style has it.
    pub(super) fn use_local(&mut self) {
        while self.random.percent(self.style.locals) {
            self.random_op(&self.catalogue.local);
        }
    }

    /// An offset that is mostly inside, and often the last that is.
    pub(super) fn local_offset(&mut self, op: Op) -> Value {
        let size = self.local_size();
        let length = match op {
            Op::LoadLocal(element) => element.bytes() as i64,
            Op::StoreLocal(width) => width.bytes() as i64,
            _ => longest_fill(size),
        };
        let last = (size - length).max(0);
        if self.is_wild() {
            let outside = self.random.pick(&[-1, -length, last + 1, size, size + 1, 1 << 32, i64::MAX, i64::MIN]);
            return if self.random.percent(70) { self.setting(outside) } else { self.any(Type::Scalar) };
        }
        let inside = self.random.between(0, last);
        let offset = self.random.pick(&[0, last, inside, inside]);
        if self.scope.counters.is_empty() || self.random.percent(50) {
            return self.setting(offset);
        }
        let (counter, start) = (self.random.pick(&self.scope.counters), self.setting(offset / 2));
        let (moving, last) = (self.b.int(IntOp::Add, start, counter), self.setting(last));
        if self.random.percent(85) { self.b.int(IntOp::Min, moving, last) } else { moving }
    }

    pub(super) fn fill_count(&mut self) -> Value {
        let longest = longest_fill(self.local_size());
        if self.is_wild() {
            let count = self.random.pick(&[-1, longest + 1, 1 << 32, i64::MAX, i64::MIN]);
            return self.setting(count);
        }
        let shorter = self.random.between(0, longest);
        let count = self.random.pick(&[longest, shorter, shorter]);
        self.setting(count)
    }

    /// Makes all of it show in memory, if the kernel has any.
    pub(super) fn reveal_local(&mut self) {
        let size = self.local_bytes.unwrap_or(0);
        let element = if size < 8 { Element::U8 } else { Element::U64 };
        for offset in (0..size).step_by(element.bytes()) {
            let offset = self.b.scalar(offset.min(size - element.bytes() as i64));
            let value = self.b.op(Op::LoadLocal(element), &[offset]);
            self.reveal(value);
        }
    }

    /// It is reserved when first wanted, so that most kernels have none.
    fn local_size(&mut self) -> i64 {
        if let Some(size) = self.local_bytes {
            return size;
        }
        let sizes: &[i64] = if self.is_wild() { &[0, 1, 3, 7] } else { &[8, 9, 13, 16, 24, 31, 64, 180] };
        let size = self.random.pick(sizes);
        self.b.local(size as usize).expect("it is small");
        for _ in 0..self.random.below(3) {
            let start = self.random.between(0, size);
            let data: Vec<u8> = (start..self.random.between(start, size)).map(|_| self.random.bits() as u8).collect();
            self.b.local_data(start as usize, &data);
        }
        *self.local_bytes.insert(size)
    }
}

/// It leaves some choice of offset.
fn longest_fill(size: i64) -> i64 {
    size - size / 4
}
