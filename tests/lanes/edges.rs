//! Ops of several operands, on every choice of them from some hard values.

use vfjit::Engine;
use vfjit::ir::{BinaryOp, Element, Op, Width};

use crate::{BUFFER_BYTES, SOURCES, bind, bytes, lane};

/// What an engine makes of each list of operands.
fn results<const N: usize>(op: Op, engine: Engine, width: Width, cases: &[[u64; N]]) -> Vec<u64> {
    let (mut call, mut results) = (bind(op, engine, 0), Vec::new());
    for chunk in cases.chunks(BUFFER_BYTES / width.bytes()) {
        for (index, name) in SOURCES[..N].iter().enumerate() {
            let input = bytes(width, chunk.iter().map(|case| case[index]));
            call.bytes_mut(name).unwrap()[..input.len()].copy_from_slice(&input);
        }
        call.run().unwrap();
        results.extend(call.bytes_mut("dst").unwrap().chunks(width.bytes()).take(chunk.len()).map(lane));
    }
    results
}

#[test]
fn division_of_64_bits() {
    let values = [0, 1, -1, 2, -3, 7 << 40, (1 << 53) + 1, i64::MAX, i64::MIN].map(|x| x as u64);
    let cases = Vec::from_iter(values.iter().flat_map(|&a| values.map(|b| [a, b])));
    for (engine, element) in Engine::available().flat_map(|engine| [(engine, Element::S64), (engine, Element::U64)]) {
        let expected = cases.iter().map(|&[a, b]| match element {
            Element::S64 if b != 0 => (a as i64).wrapping_div(b as i64) as u64,
            _ => a.checked_div(b).unwrap_or(u64::MAX),
        });
        let actual = results(Op::Binary(BinaryOp::Div, element), engine, Width::B64, &cases);
        assert_eq!(actual, Vec::from_iter(expected), "{element} on {engine}");
    }
}

/// The interpreter computes in `f64`, which holds every product.
#[test]
fn bf16_products_that_f32_cannot_hold() {
    let codes =
        |fields: &[u64]| Vec::from_iter(fields.iter().flat_map(|field| [0, 1, 0x40, 0x7F].map(|low| field << 7 | low)));
    let factors = codes(&[0, 1, 50, 58, 59, 60, 61, 126, 127, 190, 191, 254, 255]);
    let addends = codes(&[0, 1, 2, 30, 119, 127, 135, 246, 253, 254, 255]);
    let mut cases = Vec::new();
    for (&a, &b) in factors.iter().flat_map(|a| factors.iter().filter(move |&b| a <= b).map(move |b| (a, b))) {
        cases.extend(addends.iter().flat_map(|&c| [[a, b, c], [a | 0x8000, b, c]]));
    }
    let run = |engine| results(Op::Fma(Element::Bf16), engine, Width::B16, &cases);
    let expected = run(Engine::Interp);
    for engine in Engine::available().skip(1) {
        let wrong = cases.iter().zip(run(engine)).zip(&expected).find(|((_, actual), expected)| actual != *expected);
        assert!(wrong.is_none(), "{engine}: ((operands, actual), expected) = {wrong:x?}");
    }
}
