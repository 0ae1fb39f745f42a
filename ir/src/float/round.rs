//! Rounding, in every mode and with every rule for overflow.

use super::Number;
use super::format::{Fields, Format};
use crate::{Overflow, Rounding};

/// A half, among the 64 bits that follow the last one kept.
const HALF: u64 = 1 << 63;

/// How a number is fitted into a type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    pub rounding: Rounding,
    pub overflow: Overflow,
    /// The least part of a step that [`Rounding::Hybrid`] rounds up, in units of 2^-64.
    pub threshold: u64,
}

impl Rules {
    pub const NEAREST: Rules = Rules::new(Rounding::Even, Overflow::Plain);

    pub const fn new(rounding: Rounding, overflow: Overflow) -> Rules {
        Rules { rounding, overflow, threshold: HALF }
    }

    /// The magnitude without its last `dropped` bits, of which there is at least one.
    #[inline]
    fn shorten(self, negative: bool, significand: u64, dropped: u32) -> u64 {
        let wide = (u128::from(significand) << 64).unbounded_shr(dropped);
        let (kept, is_exact) = ((wide >> 64) as u64, significand == 0 || significand.trailing_zeros() >= dropped);
        // Past 64 dropped bits the rest loses some, but it is then below a half.
        let rest = wide as u64;
        let goes_up = match self.rounding {
            Rounding::Even => rest > HALF || rest == HALF && kept % 2 == 1,
            Rounding::Away => rest >= HALF,
            Rounding::Floor => !is_exact && negative,
            Rounding::Ceil => !is_exact && !negative,
            Rounding::Trunc => false,
            Rounding::Odd => !is_exact && kept % 2 == 0,
            Rounding::Hybrid => rest >= self.threshold,
        };
        kept + u64::from(goes_up)
    }

    /// Whether a finite number that is too great stops at the greatest value.
    fn stays_finite(self, negative: bool) -> bool {
        matches!(
            (self.rounding, negative),
            (Rounding::Trunc | Rounding::Odd, _) | (Rounding::Floor, false) | (Rounding::Ceil, true)
        )
    }
}

impl Format {
    /// The code that a number becomes.
    #[inline]
    pub(crate) fn round(self, number: Number, rules: Rules) -> u64 {
        let (negative, magnitude) = match number {
            Number::Nan => return if rules.overflow == Overflow::Saturate { 0 } else { self.nan() },
            Number::Infinite { negative } => (negative, None),
            Number::Finite { negative, significand: 0, .. } => (negative, Some(0)),
            Number::Finite { negative, significand, exponent } => {
                let first = exponent + significand.ilog2() as i32;
                let last = self.last_exponent(first);
                // The hybrid mode takes the nearest value near 1, and zero below half of the least.
                let rules =
                    if first.abs() <= 3 || first < last - 1 { Rules { threshold: HALF, ..rules } } else { rules };
                let kept = match last - exponent {
                    dropped @ 1.. => rules.shorten(negative, significand, dropped as u32),
                    dropped => significand << -dropped,
                };
                (negative, self.encode(kept, last).or(rules.stays_finite(negative).then_some(self.greatest)))
            }
        };
        let beyond = if rules.overflow == Overflow::Plain { self.infinity } else { Some(self.greatest) };
        match magnitude.or(beyond) {
            None => self.nan(),
            Some(0) if self.fields == Fields::Tapered => 0,
            Some(magnitude) if negative => self.sign() | magnitude,
            Some(magnitude) => magnitude,
        }
    }
}

impl Number {
    /// A whole number of the same sign.
    #[inline]
    pub(crate) fn whole(self, rounding: Rounding) -> Number {
        match self {
            Number::Finite { negative, significand, exponent: exponent @ ..0 } => {
                let rules = Rules::new(rounding, Overflow::Plain);
                let significand = rules.shorten(negative, significand, exponent.unsigned_abs());
                Number::Finite { negative, significand, exponent: 0 }
            }
            _ => self,
        }
    }

    /// An integer in the range, or one whose low 64 bits are right. An infinity always clamps, and NaN gives 0.
    #[inline]
    pub(crate) fn to_integer(self, range: std::ops::RangeInclusive<i128>, rules: Rules) -> i64 {
        let (least, greatest) = range.into_inner();
        let (negative, magnitude, clamps) = match self.whole(rules.rounding) {
            Number::Nan => return 0,
            Number::Infinite { negative } => (negative, i128::MAX, true),
            Number::Finite { negative, significand, exponent } => {
                // Only a float has an exponent, so its significand leaves room for the shift.
                (negative, i128::from(significand) << exponent.min(64), rules.overflow != Overflow::Plain)
            }
        };
        let value = if negative { -magnitude } else { magnitude };
        (if clamps { value.clamp(least, greatest) } else { value }) as i64
    }
}
