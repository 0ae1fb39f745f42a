//! Every op of one operand on all inputs of at most 16 bits, and `exp` and `ln` on those of `f32`.

use vfjit::Engine;
use vfjit::ir::Element::*;
use vfjit::ir::{Op, UnaryOp, Width};

use crate::oracle::{Table, bits, value, whole};
use crate::{BUFFER_BYTES, apply, bind, bytes, check, lane};

type Exact = fn(f64) -> f64;

const APPROXIMATED: [(UnaryOp, Exact); 2] = [(UnaryOp::Exp, f64::exp), (UnaryOp::Ln, f64::ln)];

#[test]
fn exact_ops_on_every_narrow_input() {
    for op in Op::all() {
        let (Op::Unary(_, element) | Op::Round(element, _)) = op else { continue };
        if bits(element) > 16 || matches!(op, Op::Unary(UnaryOp::Exp | UnaryOp::Ln, _)) {
            continue;
        }
        let table = element.is_float().then(|| Table::new(element));
        let encode = |x: f64| table.as_ref().map_or(x as i64 as u64, |table| table.nearest(x));
        check(op, element.width(), &Vec::from_iter(0..1 << bits(element)), |code| match (op, value(element, code)) {
            (Op::Round(_, rounding), x) => encode(whole(x, rounding)),
            (Op::Unary(UnaryOp::Abs, _), x) if x.is_nan() => code % 0x8000,
            (Op::Unary(UnaryOp::Abs, _), x) => encode(x.abs()),
            (Op::Unary(UnaryOp::Neg, _), x) if x.is_nan() => code + 0x8000,
            (Op::Unary(UnaryOp::Neg, _), x) => encode(-x),
            (Op::Unary(UnaryOp::Sqrt, _), x) => encode(x.sqrt()),
            (Op::Unary(UnaryOp::Flush, _), x) if x.abs() < 2f64.powi(-14) => encode(0.0 * x),
            (Op::Unary(UnaryOp::Flush, _), _) => code,
            (Op::Unary(UnaryOp::Saturate, _), x) if x.is_nan() => 0,
            (Op::Unary(UnaryOp::Saturate, _), x) => encode(x.clamp(-65504.0, 65504.0)),
            _ => panic!("there is no oracle for {op}"),
        });
    }
}

/// Rounding through `f32` may pick the farther neighbour, but only right beside a tie.
#[test]
fn exp_and_ln_on_every_f16() {
    let (table, inputs) = (Table::new(F16), Vec::from_iter(0..1 << 16));
    for (op, exact) in APPROXIMATED {
        let op = Op::Unary(op, F16);
        let results = apply(&mut bind(op, Engine::Interp, 0), &bytes(Width::B16, inputs.iter().copied()));
        check(op, Width::B16, &inputs, |code| {
            let (actual, exact) = (lane(&results[2 * code as usize..][..2]), exact(value(F16, code)));
            let beside = [-1.0, 1.0].map(|side| table.nearest(exact * (1.0 + side * f64::from(f32::EPSILON))));
            if beside.contains(&actual) { actual } else { table.nearest(exact) }
        });
    }
}

/// In units of the last place of the exact result. What is not finite must be just as rounding gives it.
fn error_in_ulps(actual: u32, exact: f64) -> f64 {
    let (value, nearest) = (f32::from_bits(actual), exact as f32);
    if !value.is_finite() || !nearest.is_finite() {
        let expected = if exact.is_nan() { 0x7FFF_FFFF } else { nearest.to_bits() };
        return if actual == expected { 0.0 } else { f64::INFINITY };
    }
    let binade = f64::from_bits(exact.to_bits() & 0x7FF << 52).max(f32::MIN_POSITIVE.into());
    (f64::from(value) - exact).abs() / (binade * f64::from(f32::EPSILON))
}

/// The greatest error, and the bits of its input.
fn worst(input: &[u8], output: &[u8], exact: Exact) -> (f64, u32) {
    let pairs = input.as_chunks().0.iter().zip(output.as_chunks().0);
    let error =
        |(&x, &y)| (error_in_ulps(u32::from_le_bytes(y), exact(f32::from_le_bytes(x).into())), u32::from_le_bytes(x));
    pairs.map(error).fold((0.0, 0), greater)
}

fn greater(a: (f64, u32), b: (f64, u32)) -> (f64, u32) {
    if b.0 > a.0 { b } else { a }
}

#[test]
fn exp_and_ln_in_f32_are_within_one_ulp() {
    let edges =
        [0.0, -0.0, 1.0, 2.0 / 3.0, 88.72284, -87.33655, -103.97208, f32::MIN_POSITIVE, f32::INFINITY, f32::MIN];
    let near_edges = edges.into_iter().flat_map(|x| (-200..200).map(move |step| x.to_bits().wrapping_add_signed(step)));
    let input = bytes(Width::B32, (0..=u32::MAX).step_by(8191).chain(near_edges).map(u64::from));
    for (op, exact) in APPROXIMATED {
        let on = |engine| apply(&mut bind(Op::Unary(op, F32), engine, 0), &input);
        let output = on(Engine::Interp);
        let (error, at) = worst(&input, &output, exact);
        assert!(error < 1.0, "{op} of {at:#x} is {error} ulp off");
        Engine::available().skip(1).for_each(|engine| assert!(on(engine) == output, "{op} differs on {engine}"));
    }
}

#[test]
#[ignore = "it takes a minute in a release build"]
fn exp_and_ln_on_every_f32() {
    let sweep = |op, exact| {
        let (mut call, mut input) = (bind(Op::Unary(op, F32), Engine::fastest(), 0), vec![0; BUFFER_BYTES]);
        let from = |start: u32| {
            input.as_chunks_mut().0.iter_mut().zip(0..).for_each(|(lane, i)| *lane = (start + i).to_le_bytes());
            worst(&input, &apply(&mut call, &input), exact)
        };
        let (error, at) = (0..=u32::MAX).step_by(BUFFER_BYTES / 4).map(from).fold((0.0, 0), greater);
        println!("{op}: {error:.4} ulp, at {:e}", f32::from_bits(at));
        assert!(error < 1.0);
    };
    std::thread::scope(|scope| {
        APPROXIMATED.into_iter().for_each(|(op, exact)| drop(scope.spawn(move || sweep(op, exact))))
    });
}
