//! Store streams that loops carry. A JIT writes an unbroken one straight through, so most are so, or nearly.

use vfjit_ir::{Attribute, IntOp, Op, StreamUnit, Type, VECTOR_BYTES, Value, Variable, Width};

use super::Generator;

/// An `UnalignReg`, and the pointer that it is used with.
#[derive(Clone, Copy)]
pub(super) struct Stream {
    unit: StreamUnit,
    /// The units that most calls add.
    count: Value,
    pointer: Variable,
    held: [Variable; 2],
}

impl Generator<'_> {
    pub(super) fn stream_kernel(&mut self) {
        let unit = self.random.pick(StreamUnit::ALL);
        let (count, pointer) = (self.stream_count(unit), self.stream_address(unit));
        let held = [self.b.unset(Type::Vector), self.b.scalar(0)].map(|value| self.b.variable(value));
        let stream = Stream { unit, count, pointer: self.b.variable(pointer), held };
        self.stream = Some(stream);
        let depth = self.random.pick(&[1, 1, 2]);
        self.stream_body(stream, depth);
    }

    /// What adds to a stream, or goes around a nest of `depth` loops that does.
    pub(super) fn stream_body(&mut self, stream: Stream, depth: usize) {
        self.use_local();
        if depth == 0 {
            self.at_times(20, Self::statement);
            match self.random.percent(50) {
                true => self.append_any(stream, stream.count),
                false => self.append_unevenly(stream),
            }
            self.at_times(5, |this| this.interrupt(stream));
            return self.at_times(20, Self::statement);
        }
        self.at_times(50, |this| this.interrupt(stream));
        self.counted_loop(depth);
        self.at_times(25, |this| this.interrupt(stream));
        self.at_times(60, |this| this.flush(stream));
    }

    fn at_times(&mut self, percent: usize, build: impl FnOnce(&mut Self)) {
        if self.random.percent(percent) {
            build(self);
        }
    }

    /// Adds another count, ends the stream, or makes its pointer jump.
    fn interrupt(&mut self, stream: Stream) {
        match self.random.below(5) {
            0 => self.flush(stream),
            1 => {
                let address = self.stream_address(stream.unit);
                self.b.set(stream.pointer, address);
            }
            2 => {
                let count = self.small_setting(-9, 9);
                self.move_on(stream, count);
            }
            _ => {
                let count = self.stream_count(stream.unit);
                self.append_any(stream, count);
            }
        }
    }

    fn append_any(&mut self, stream: Stream, count: Value) {
        let piece = self.piece();
        self.append(stream, count, piece);
    }

    /// Adds as many units as a mask has active lanes: mostly those lanes, as compaction does.
    fn append_unevenly(&mut self, stream: Stream) {
        let (mut piece, mask) = (self.piece(), self.any(Type::Mask));
        let lanes = [stream.unit.lane(), stream.unit.lane(), stream.unit.lane(), self.random.pick(Width::ALL)];
        let (counted, squeezed) = (self.random.pick(&lanes), self.random.pick(&lanes));
        let mut count = self.b.op(Op::CountActive(counted), &[mask]);
        if self.random.percent(30) {
            // So that several rounds stay within a block.
            let few = self.b.scalar(self.random.pick(&[1, 3]));
            count = self.b.int(IntOp::And, count, few);
        }
        if self.random.percent(80) {
            piece = self.b.op(Op::Squeeze(squeezed.min(Width::B32)), &[piece, mask]);
        }
        self.at_times(15, Self::statement);
        self.append(stream, count, piece);
    }

    fn piece(&mut self) -> Value {
        self.scope.values.clear();
        let piece = self.any(Type::Vector);
        self.lengthened(piece)
    }

    fn append(&mut self, stream: Stream, count: Value, piece: Value) {
        let (pointer, [window, length]) = (self.b.get(stream.pointer), stream.held.map(|held| self.b.get(held)));
        self.next_line();
        let after = self.b.inst(Op::Append(stream.unit), &[pointer, count, piece, window, length]);
        stream.held.into_iter().zip(after).for_each(|(held, value)| self.b.set(held, value));
        self.move_on(stream, count);
    }

    fn flush(&mut self, stream: Stream) {
        let operands = [stream.pointer, stream.held[0], stream.held[1]].map(|variable| self.b.get(variable));
        self.next_line();
        self.b.inst(Op::Flush, &operands);
        let none = self.b.scalar(0);
        self.b.set(stream.held[1], none);
    }

    fn move_on(&mut self, stream: Stream, count: Value) {
        let (pointer, size) = (self.b.get(stream.pointer), self.b.scalar(stream.unit.bytes() as i64));
        let bytes = self.b.int(IntOp::Mul, count, size);
        let moved = self.b.int(IntOp::Add, pointer, bytes);
        self.b.set(stream.pointer, moved);
    }

    fn stream_count(&mut self, unit: StreamUnit) -> Value {
        let whole = (VECTOR_BYTES / unit.bytes()) as i64;
        let (low, high) = self.random.pick(&[(0, 4), (1, whole), (1, whole), (whole, whole), (whole - 1, whole + 1)]);
        self.small_setting(low, high)
    }

    fn stream_address(&mut self, unit: StreamUnit) -> Value {
        self.affine_address(true, VECTOR_BYTES as i64, unit.bytes() as i64)
    }
}
