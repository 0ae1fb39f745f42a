//! Kernels at the edges of what a nest's proof may assume, on each target against the interpreter.

mod skipped;

use vfjit_ir::{
    Builder, Code as ErrorCode, Element, Function, IntOp, LoadMode, Op, ParamKind, Space, StoreMode, StreamUnit, Ub,
    Value, Width,
};
use vfjit_jit::{Code, Target};

const SOURCE: i64 = 4096;
const DESTINATION: i64 = 8192;

fn targets() -> impl Iterator<Item = Target> {
    Target::ALL.into_iter().filter(|target| target.is_available())
}

/// `dst[i * step] = src[i * step]` for `count` floats in `rounds` rounds, as the front end builds it.
fn copy_tail() -> Function {
    let mut builder = Builder::new("CopyTail");
    let pointer = ParamKind::Pointer { space: Space::Ub, element: Some(Element::F32) };
    let [dst, src] = ["dst", "src"].map(|name| builder.param(name, pointer.clone(), None));
    let scalar = ParamKind::Scalar { element: Element::U32, enumerators: Vec::new() };
    let [step, count, rounds] = ["step", "count", "rounds"].map(|name| builder.param(name, scalar.clone(), None));
    let (left, size, lanes) = (builder.variable(count), builder.scalar(4), builder.scalar(64));
    let round = |builder: &mut Builder, i: Value| {
        let count = builder.get(left);
        let mask = builder.op(Op::MaskFirst(Width::B32), &[count]);
        let count = builder.int(IntOp::SubFloor, count, lanes);
        builder.set(left, count);
        let index = builder.int(IntOp::Mul, i, step);
        let index = builder.op(Op::Wrap(Element::U32), &[index]);
        let offset = builder.int(IntOp::Mul, index, size);
        let [to, from] = [dst, src].map(|base| builder.int(IntOp::Add, base, offset));
        let value = builder.op(Op::Load(LoadMode::Norm), &[from]);
        builder.inst(Op::Store(StoreMode::NormB32), &[to, value, mask]);
        Ok(())
    };
    builder.repeat("i", rounds, round).unwrap();
    builder.finish()
}

/// Runs the copy with a destination of 200 floats, and gives the code of its fault.
fn outcome(arguments: [i64; 5], max_steps: u64) -> Option<ErrorCode> {
    let mut start = Ub::new();
    start.declare_buffer(DESTINATION as usize..DESTINATION as usize + 800);
    start.bytes_mut().iter_mut().enumerate().for_each(|(at, byte)| *byte = (at % 251) as u8);
    let (function, mut expected) = (copy_tail(), start.clone());
    let fault = vfjit_ir::interpret(&function, &mut expected, &arguments, max_steps);
    for target in targets() {
        let mut ub = start.clone();
        assert_eq!(Code::compile(&function, target).unwrap().run(&mut ub, &arguments, max_steps), fault, "{target:?}");
        assert!(ub.bytes() == expected.bytes(), "{target:?} left other memory");
    }
    fault.err().map(|fault| fault.kind.code())
}

#[test]
fn a_buffer_may_end_with_the_last_active_lane() {
    assert_eq!(outcome([DESTINATION, SOURCE, 64, 200, 4], 100), None);
    assert_eq!(outcome([DESTINATION, SOURCE, 64, 201, 4], 100), Some(ErrorCode::Overrun));
}

#[test]
fn rounds_with_an_empty_mask_write_nothing() {
    assert_eq!(outcome([DESTINATION, SOURCE, 64, 70, 50], 100), None);
    assert_eq!(outcome([-(1 << 30), SOURCE, 64, 0, 3], 100), None);
}

#[test]
fn overlapping_buffers_keep_program_order() {
    for shift in [-256, -32, 0, 32, 256] {
        assert_eq!(outcome([DESTINATION, DESTINATION + shift, 64, 192, 3], 100), None);
    }
}

#[test]
fn an_index_that_wraps_is_followed() {
    assert_eq!(outcome([DESTINATION, SOURCE, 1 << 31, 200, 3], 100), Some(ErrorCode::OutOfBounds));
    assert_eq!(outcome([DESTINATION, SOURCE, 68, 200, 2], 100), Some(ErrorCode::Misaligned));
}

#[test]
fn each_round_takes_one_step() {
    assert_eq!(outcome([DESTINATION, SOURCE, 64, 200, 4], 4), None);
    assert_eq!(outcome([DESTINATION, SOURCE, 64, 200, 4], 3), Some(ErrorCode::StepLimit));
}

#[test]
fn avx_code_clears_the_upper_vector_state_before_it_returns() {
    for (target, register) in [(Target::Avx2, "ymm"), (Target::Wide, "zmm")] {
        let listing = vfjit_jit::assembly(&copy_tail(), target, Some("x86_64-unknown-linux-gnu")).unwrap();
        let before_return = listing.split(" ret").next().unwrap();
        assert!(before_return.contains(register) && before_return.contains("vzeroupper"), "{listing}");
    }
}

#[test]
fn cranelift_compiles_for_other_hosts() {
    for triple in ["aarch64-unknown-linux-gnu", "x86_64-unknown-linux-gnu"] {
        assert!(vfjit_jit::assembly(&copy_tail(), Target::Cranelift, Some(triple)).unwrap().contains("ret"));
    }
    for target in [Target::Avx2, Target::Wide] {
        let refusal = vfjit_jit::assembly(&copy_tail(), target, Some("aarch64-unknown-linux-gnu")).unwrap_err();
        assert_eq!(refusal.code, ErrorCode::Engine);
    }
}

/// A stream that gets one unit, then `count` floats in each round, `step` bytes apart, and is not flushed.
fn stream() -> Function {
    let mut builder = Builder::new("Stream");
    let scalar = ParamKind::Scalar { element: Element::S32, enumerators: Vec::new() };
    let [dst, src, count, step, rounds] =
        ["dst", "src", "count", "step", "rounds"].map(|name| builder.param(name, scalar.clone(), None));
    let [zero, one, head, pitch, out] = [0, 1, 12, 256, DESTINATION + 4096].map(|constant| builder.scalar(constant));
    let (append, first) = (Op::Append(StreamUnit::B32), builder.op(Op::Load(LoadMode::Norm), &[src]));
    let state = builder.inst(append, &[dst, one, first, first, zero]);
    let start = builder.int(IntOp::Add, dst, head);
    let [window, length, pointer] = [state[0], state[1], start].map(|value| builder.variable(value));
    let round = |builder: &mut Builder, i: Value| {
        let offset = builder.int(IntOp::Mul, i, pitch);
        let from = builder.int(IntOp::Add, src, offset);
        let piece = builder.op(Op::Load(LoadMode::Norm), &[from]);
        let [held, held_bytes, to] = [window, length, pointer].map(|variable| builder.get(variable));
        let (state, next) =
            (builder.inst(append, &[to, count, piece, held, held_bytes]), builder.int(IntOp::Add, to, step));
        [(window, state[0]), (length, state[1]), (pointer, next)]
            .into_iter()
            .for_each(|(to, value)| builder.set(to, value));
        Ok(())
    };
    builder.repeat("i", rounds, round).unwrap();
    let [held, held_bytes] = [window, length].map(|variable| builder.get(variable));
    builder.inst(Op::Flush, &[out, held, held_bytes]);
    builder.finish()
}

#[test]
fn a_stream_that_is_written_through_still_holds_its_last_bytes_back() {
    let (function, mut start) = (stream(), Ub::new());
    start.declare_buffer(DESTINATION as usize..DESTINATION as usize + 800);
    start.declare_buffer(DESTINATION as usize + 4000..DESTINATION as usize + 4096);
    start.bytes_mut().iter_mut().enumerate().for_each(|(at, byte)| *byte = (at % 251) as u8);
    for target in targets() {
        let code = Code::compile(&function, target).unwrap();
        for (first, source) in [-12, 0, 8, 20, 24].into_iter().flat_map(|first| [(first, SOURCE), (first, DESTINATION)])
        {
            for (count, jump, rounds) in
                (0..70).flat_map(|count| [(count, 0, 1), (count, 0, 3), (count, 0, 9), (count, 4, 2)])
            {
                let arguments = [DESTINATION + first, source, count, 4 * count + jump, rounds];
                let (mut expected, mut ub) = (start.clone(), start.clone());
                let fault = vfjit_ir::interpret(&function, &mut expected, &arguments, 100);
                assert_eq!(code.run(&mut ub, &arguments, 100), fault, "{target:?} {arguments:?}");
                assert!(ub.bytes() == expected.bytes(), "{target:?} {arguments:?}");
            }
        }
    }
}
