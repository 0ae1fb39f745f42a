//! C++ integer arithmetic, against a model in 128 bits.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use vfjit_ir::Element::{self, *};

use crate::check_kernel;

const TYPES: &[Element] = &[S8, U8, S16, U16, S32, U32, S64, U64];
const OPERATORS: &[&str] = &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "<=", ">", ">=", "==", "!="];

fn as_type(value: i128, ty: Element) -> i128 {
    let span = 1i128 << ty.width().bits();
    let low = value.rem_euclid(span);
    if ty.is_signed() && low >= span / 2 { low - span } else { low }
}

/// The result, unless C++ leaves it undefined. Signed overflow wraps.
fn model(operator: &str, (a, left): (i128, Element), (b, right): (i128, Element)) -> Option<i128> {
    let promoted = |ty: Element| if ty.bytes() < 4 { S32 } else { ty };
    let rank = |ty: &Element| [S32, U32, S64, U64].iter().position(|other| other == ty);
    let is_shift = matches!(operator, "<<" | ">>");
    let ty = if is_shift { promoted(left) } else { std::cmp::max_by_key(promoted(left), promoted(right), rank) };
    let (a, b) = (as_type(a, ty), if is_shift { b } else { as_type(b, ty) });
    let exact = match operator {
        _ if is_shift && !(0..ty.width().bits().into()).contains(&b) => return None,
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << b,
        ">>" => a >> b,
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        _ => (a != b).into(),
    };
    Some(as_type(exact, ty))
}

fn operand() -> impl Strategy<Value = (i128, Element)> {
    let bits = prop_oneof![
        any::<i64>(),
        -3..34i64,
        (0..64u32, -1..2i64).prop_map(|(bit, off)| (1i64 << bit).wrapping_add(off))
    ];
    (bits, select(TYPES)).prop_map(|(bits, ty)| (as_type(bits.into(), ty), ty))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(3510), failure_persistence: None, ..Default::default() })]

    #[test]
    fn operators_agree_at_run_time_and_as_constants(operator in select(OPERATORS), a in operand(), b in operand()) {
        let Some(result) = model(operator, a, b) else { return Ok(()) };
        let (left, right) = (a.1.c_name(), b.1.c_name());
        let source = format!(
            "void K({left} a, {right} b) {{ constexpr auto c = ({left}){}u {operator} ({right}){}u;
            Emit(0, a {operator} b); Emit(1, c); a = a {operator} b; Emit(2, a); }}",
            a.0 as u64, b.0 as u64,
        );
        let expected = [result as i64, result as i64, as_type(result, a.1) as i64];
        check_kernel(&source, "K", &[("a", a.0 as i64), ("b", b.0 as i64)], &expected);
    }
}
