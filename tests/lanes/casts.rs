//! Every cast from a type of at most 16 bits on all inputs, and every cast from `f32` on some in each binade.

use vfjit::Engine;
use vfjit::ir::Element::{self, *};
use vfjit::ir::{CastPair, Op, Overflow, Rounding, Width};

use crate::oracle::{Table, bits, nan, to_integer, value};
use crate::{apply, bind_chain, bytes, check};

/// Each code, below bits that must be ignored. Nibbles come in pairs, which differ.
fn inputs(from: Element, to: Element) -> Vec<u64> {
    const LOW_HALVES: [u64; 11] = [0, 0, 0, 1, 0xFFF, 0x1000, 0x1001, 0x3000, 0x7FFF, 0x8000, 0xFFFF];
    let codes = 0..1u64 << bits(from).clamp(8, 16);
    match from {
        F32 => codes.map(|high| high << 16 | LOW_HALVES[high as usize % LOW_HALVES.len()]).collect(),
        _ if to.is_nibble() => codes.map(|code| code | (code * 40_503 % 65_536) << 16).collect(),
        _ => codes.map(|code| code | (code * 0x9E37_79B9) << from.width().bits()).collect(),
    }
}

fn threshold(from: Element, code: u64) -> f64 {
    match from {
        F32 => (code % 16_384) as f64 / 16_384.0,
        _ if code % 2 == 1 && value(from, code).abs() >= 2f64.powi(-14) => 0.75,
        _ => 0.25,
    }
}

fn check_casts(wanted: impl Fn(Element) -> bool) {
    let mut checked = 0;
    for op in Op::all() {
        let Op::Cast(from, to, rounding, overflow) = op else { continue };
        if !wanted(from) {
            continue;
        }
        let is_integer = to.is_integer() || to == S4;
        let table = (!is_integer && to != F32 && to != E8m0).then(|| Table::new(to));
        let convert = |lane: u64| {
            let code = lane % (1 << bits(from));
            match (value(from, code), &table) {
                (x, Some(table)) => table.round(x, rounding, overflow, threshold(from, code)),
                (x, _) if is_integer => to_integer(x, to, rounding, overflow),
                _ if to == E8m0 => code >> 7 & 0xFF,
                (x, _) if x.is_nan() => nan(F32),
                (x, _) => (x as f32).to_bits().into(),
            }
        };
        check(op, CastPair::of(from, to).unwrap().lane, &inputs(from, to), |lane| {
            let second = if from.is_nibble() || to.is_nibble() { convert(lane >> bits(from)) << bits(to) } else { 0 };
            convert(lane) | second
        });
        checked += 1;
    }
    assert!(checked > 20, "{checked} casts were checked");
}

#[test]
fn from_f16() {
    check_casts(|from| from == F16);
}

#[test]
fn from_bf16() {
    check_casts(|from| from == Bf16);
}

#[test]
fn from_the_other_narrow_types() {
    check_casts(|from| bits(from) <= 16 && !from.is_float());
}

#[test]
fn from_f32() {
    check_casts(|from| from == F32);
}

/// A JIT may skip the codes between the two.
#[test]
fn to_f16_and_back() {
    let (inputs, table) = (inputs(F32, F16), Table::new(F16));
    for overflow in [Overflow::Plain, Overflow::Saturate] {
        let is_back = |op: &Op| matches!(op, Op::Cast(F16, F32, ..));
        let (there, back) = (Op::Cast(F32, F16, Rounding::Even, overflow), Op::all().into_iter().find(is_back));
        let nearest = |&code: &u64| match value(F16, table.round(value(F32, code), Rounding::Even, overflow, 0.0)) {
            x if x.is_nan() => nan(F32),
            x => (x as f32).to_bits().into(),
        };
        let (input, expected) =
            (bytes(Width::B32, inputs.iter().copied()), bytes(Width::B32, inputs.iter().map(nearest)));
        for engine in Engine::available() {
            assert!(apply(&mut bind_chain(there, back, engine, 0), &input) == expected, "{there} on {engine}");
        }
    }
}

/// This is how kernels quantise. A JIT may clamp as it packs, and only every other `f16` is of use.
#[test]
fn to_a_byte_by_way_of_f16() {
    let (inputs, table) = (inputs(F32, F16), Table::new(F16));
    for to in [S8, U8] {
        let first = Op::Cast(F32, F16, Rounding::Even, Overflow::Plain);
        let second = Op::Cast(F16, to, Rounding::Even, Overflow::Saturate);
        let byte = |&code: &u64| {
            let half = table.round(value(F32, code), Rounding::Even, Overflow::Plain, 0.0);
            to_integer(value(F16, half), to, Rounding::Even, Overflow::Saturate)
        };
        let (input, expected) = (bytes(Width::B32, inputs.iter().copied()), bytes(Width::B32, inputs.iter().map(byte)));
        for engine in Engine::available() {
            assert!(apply(&mut bind_chain(first, Some(second), engine, 0), &input) == expected, "{second} on {engine}");
        }
    }
}

#[test]
fn from_s64_around_every_tie() {
    let ties = (24..63).flat_map(|top| [0, 1, 2, 3, 0xFF_FFFF].map(|last: i64| 1 << top | last << (top - 24)));
    let near = ties.flat_map(|tie| [0, 1, -1, 0x4000, -0x4000, 0x8000, -0x8000].map(|off| tie.saturating_add(off)));
    let inputs = near.flat_map(|x| [x, -x]).chain([0, 1, -1, i64::MAX, i64::MIN]).map(|x| x as u64).collect::<Vec<_>>();
    for op in Op::all() {
        let Op::Cast(S64, F32, rounding, _) = op else { continue };
        check(op, Width::B64, &inputs, |lane| {
            let (x, nearest) = (i128::from(lane as i64), lane as i64 as f32);
            let below = if nearest as i128 > x { nearest.next_down() } else { nearest };
            let above = if (nearest as i128) < x { nearest.next_up() } else { nearest };
            let (inner, outer) = if x < 0 { (above, below) } else { (below, above) };
            let rounded = match rounding {
                Rounding::Floor => below,
                Rounding::Ceil => above,
                Rounding::Trunc => inner,
                Rounding::Away if below as i128 + above as i128 == 2 * x => outer,
                _ => nearest,
            };
            rounded.to_bits().into()
        });
    }
}
