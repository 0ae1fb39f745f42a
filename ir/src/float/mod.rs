//! Binary floats. A format is data, every value decodes exactly, and one routine rounds.

mod format;
mod round;

pub use self::format::Format;
pub(crate) use self::round::Rules;
use crate::{Element, Overflow, Rounding};

/// A float or an integer, exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Nan,
    Infinite {
        negative: bool,
    },
    /// `significand * 2^exponent`.
    Finite {
        negative: bool,
        significand: u64,
        exponent: i32,
    },
}

impl Format {
    /// The value of the low bits of `bits`.
    pub fn to_f64(self, bits: u64) -> f64 {
        f64::from_bits(Format::F64.round(self.decode(bits), Rules::NEAREST))
    }

    /// The bits of the nearest value, with ties to even.
    #[inline]
    pub fn nearest(self, value: f64) -> u64 {
        if self == Format::F32 && !value.is_nan() {
            return (value as f32).to_bits().into();
        }
        self.round(Format::F64.decode(value.to_bits()), Rules::NEAREST)
    }

    /// The bits of the value nearest to a decimal number, `inf` or `nan`. It rounds once.
    pub fn parse(self, text: &str) -> Option<u64> {
        let double: f64 = text.parse().ok()?;
        let number = Format::F64.decode(double.to_bits());
        let Number::Finite { negative, significand: significand @ 1.., exponent } = number else {
            return Some(self.round(number, Rules::NEAREST));
        };
        // The double may be a tie that the text is not, so a sticky bit records on which side the text lies.
        let beside = |side: i64| {
            let significand = (significand << 2).wrapping_add_signed(side);
            self.round(Number::Finite { negative, significand, exponent: exponent - 2 }, Rules::NEAREST)
        };
        if beside(-1) == beside(1) {
            return Some(beside(0));
        }
        Some(beside(decimal(text)?.cmp(&decimal(&format!("{double:.800e}"))?) as i64))
    }
}

/// The magnitude of a decimal number that is not 0, as a power of ten and digits that sort as the numbers do.
fn decimal(text: &str) -> Option<(i64, String)> {
    let (mantissa, exponent) = text.trim_start_matches(['+', '-']).split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let digits = digits.trim_start_matches(['+', '-', '0']);
    let power = exponent.parse::<i64>().ok()? + digits.len() as i64 - fraction.len() as i64;
    Some((power, digits.trim_end_matches('0').to_owned()))
}

impl Number {
    /// The value of a scalar that holds a float or an integer.
    pub(crate) fn of_scalar(element: Element, scalar: i64) -> Number {
        match element.lane_format() {
            Some(format) => format.decode(scalar as u64),
            None if element.is_signed() => {
                Number::Finite { negative: scalar < 0, significand: scalar.unsigned_abs(), exponent: 0 }
            }
            None => Number::Finite { negative: false, significand: scalar as u64, exponent: 0 },
        }
    }

    /// The scalar that holds it as a float, rounded, or as an integer, truncated and clamped.
    pub(crate) fn to_scalar(self, element: Element) -> i64 {
        match element.format() {
            Some(format) => format.round(self, Rules::NEAREST) as i64,
            None => self.to_integer(element.integer_range(), Rules::new(Rounding::Trunc, Overflow::Saturate)),
        }
    }
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};
    use proptest::prelude::*;

    use super::*;
    use crate::Op;

    fn convert(from: Element, to: Element, bits: u64) -> u64 {
        Op::Convert(from, to).apply_to_scalars(&[bits as i64]).unwrap() as u64
    }

    #[test]
    fn every_16_bit_float_widens_exactly() {
        for bits in 0..=u16::MAX {
            let wide = [(Element::F16, f16::from_bits(bits).to_f32()), (Element::Bf16, bf16::from_bits(bits).to_f32())];
            for (element, value) in wide {
                let expected = if value.is_nan() { 0x7FFF_FFFF } else { value.to_bits() };
                assert_eq!(convert(element, Element::F32, bits.into()), expected.into());
            }
        }
    }

    #[test]
    fn text_beside_a_tie_rounds_once() {
        let half = Element::F16.format().unwrap();
        assert_eq!(half.parse("2049"), Some(0x6800));
        assert_eq!(half.parse("2049.00000000000000000001"), Some(0x6801));
        assert_eq!(half.parse("-0.205099999999999999999999e4"), Some(0xE801));
        assert_eq!(half.parse("2051"), Some(0x6802));
        assert_eq!(half.parse("1e9"), Some(0x7C00));
        assert_eq!(half.parse("one"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, ..crate::seeded() })]

        #[test]
        fn conversions_agree_with_the_host(bits: u64, cut in 0..64u32, power in -160..130i64) {
            use Element::*;
            let integer = bits >> cut << (cut / 2);
            prop_assert_eq!(convert(U64, F32, integer), u64::from((integer as f32).to_bits()));
            prop_assert_eq!(convert(S64, F64, integer), (integer as i64 as f64).to_bits());
            let double = f64::from_bits((bits >> cut << cut) & !(0x7FF << 52) | ((1023 + power) as u64) << 52);
            let single = double as f32;
            prop_assert_eq!(convert(F64, F32, double.to_bits()), u64::from(single.to_bits()));
            prop_assert_eq!(convert(F64, S64, double.to_bits()), double as i64 as u64);
            prop_assert_eq!(convert(F32, U64, single.to_bits().into()), single as u64);
            prop_assert_eq!(convert(F32, F16, single.to_bits().into()), u64::from(f16::from_f32(single).to_bits()));
            prop_assert_eq!(convert(F32, Bf16, single.to_bits().into()), u64::from(bf16::from_f32(single).to_bits()));
            prop_assert_eq!(Format::F64.parse(&double.to_string()), Some(double.to_bits()));
        }
    }
}
