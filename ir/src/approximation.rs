//! `Exp` and `Ln` in `f32`. The vendor promises only 1 ulp, so their steps are written once, for every engine.
//!
//! The polynomials are minimax fits, by Lawson's reweighted least squares on 1000 Chebyshev nodes, of the error in ulps
//! (`exp`) or the relative error (`ln`). The series' terms up to `x` and `m^2` are exact. From the lowest power up, each
//! other coefficient is rounded to `f32`, and those above it are fitted again.

/// The steps of an approximation, on one `f32` or on a vector of them. A value is its 32 bits.
pub trait Steps: Sized {
    /// An `f32`, or many.
    type Value: Copy;

    /// These bits.
    fn bits(&mut self, bits: u32) -> Self::Value;
    /// `a + b`.
    fn add(&mut self, a: Self::Value, b: Self::Value) -> Self::Value;
    /// `a * b`.
    fn mul(&mut self, a: Self::Value, b: Self::Value) -> Self::Value;
    /// `a * b + c`, rounded once.
    fn fma(&mut self, a: Self::Value, b: Self::Value, c: Self::Value) -> Self::Value;
    /// `x`, or the limit if that is less. NaN stays.
    fn at_most(&mut self, x: Self::Value, limit: f32) -> Self::Value;
    /// `x`, or the limit if that is greater. NaN stays.
    fn at_least(&mut self, x: Self::Value, limit: f32) -> Self::Value;
    /// `x * 2^n`, rounded once, for `x` between 1/2 and 2 and a whole `n` within ±200. If `x` is NaN, so is the
    /// result. It is unspecified for any other operands.
    fn scale(&mut self, x: Self::Value, n: Self::Value) -> Self::Value;
    /// `then` where `a < b`, else `otherwise`.
    fn if_less(&mut self, a: Self::Value, b: Self::Value, then: Self::Value, otherwise: Self::Value) -> Self::Value;
    /// The difference of the bits, as integers.
    fn sub_bits(&mut self, a: Self::Value, b: Self::Value) -> Self::Value;
    /// The bits that both have.
    fn and_bits(&mut self, a: Self::Value, b: Self::Value) -> Self::Value;
    /// The value of the bits as a signed integer.
    fn float_of_bits(&mut self, a: Self::Value) -> Self::Value;

    /// This number.
    fn number(&mut self, value: f32) -> Self::Value {
        self.bits(value.to_bits())
    }

    /// What [`scale_from_by_select`] gives.
    fn scale_from(&mut self, x: Self::Value, least: f32, factors: Factors<Self::Value>) -> Self::Value {
        scale_from_by_select(self, x, least, factors)
    }

    /// What [`factor_by_bits`] gives, but that either may be the one that is NaN, and any finite number may go with
    /// an infinite power.
    fn factor(&mut self, x: Self::Value) -> (Self::Value, Self::Value) {
        factor_by_bits(self, x)
    }
}

/// `e^x`, with subnormal results kept. A NaN result has any payload.
pub fn exp<S: Steps>(s: &mut S, x: S::Value) -> S::Value {
    let x = s.at_least(x, -104.0);
    let factors = exp_factors(s, x);
    s.scale(factors.mantissa, factors.n)
}

/// `e^x`, or 0 where that is subnormal. A NaN result has any payload.
pub fn exp_flushing<S: Steps>(s: &mut S, x: S::Value) -> S::Value {
    /// The least `x` for which `e^x` is normal.
    const LEAST: f32 = -87.336_54;
    let factors = exp_factors(s, x);
    s.scale_from(x, LEAST, factors)
}

/// `e^x` in parts. For `x` below -104 they are unspecified.
pub struct Factors<V> {
    /// A number near 1.
    pub mantissa: V,
    /// The power of two, which is at most 128.
    pub n: V,
    /// A float whose low bits are `n`.
    pub shifted: V,
    /// `x`, but at most 89.
    pub bounded: V,
}

/// `e^x` from its factors, or 0 below the `least` for which that is normal.
pub fn scale_from_by_select<S: Steps>(s: &mut S, x: S::Value, least: f32, factors: Factors<S::Value>) -> S::Value {
    let (least, zero, power) = (s.number(least), s.number(0.0), s.scale(factors.mantissa, factors.n));
    s.if_less(x, least, zero, power)
}

fn exp_factors<S: Steps>(s: &mut S, x: S::Value) -> Factors<S::Value> {
    /// Adding it rounds to a whole number.
    const SHIFTER: f32 = 12_582_912.0;
    let x = s.at_most(x, 89.0);
    let [log2_e, up, down] = [std::f32::consts::LOG2_E, SHIFTER, -SHIFTER].map(|value| s.number(value));
    let shifted = s.fma(x, log2_e, up);
    let n = s.add(shifted, down);
    let rest = [-0.693_145_75, -1.428_606_8e-6].into_iter().fold(x, |rest, part_of_ln_2| {
        let part = s.number(part_of_ln_2);
        s.fma(n, part, rest)
    });
    let power = polynomial(s, rest, &[1.378_870_6e-3, 8.368_683e-3, 4.166_89e-2, 0.166_665_21, 0.499_999_9, 1.0, 1.0]);
    Factors { mantissa: power, n, shifted, bounded: x }
}

/// The natural logarithm, with subnormal inputs kept. A NaN result has any payload.
pub fn ln<S: Steps>(s: &mut S, x: S::Value) -> S::Value {
    let [minus_one, ln_2] = [-1.0, std::f32::consts::LN_2].map(|value| s.number(value));
    let (mantissa, n) = s.factor(x);
    let m = s.add(mantissa, minus_one);
    let coefficients = [
        -0.128_826_05,
        0.139_867_07,
        -0.121_864_68,
        0.140_053_4,
        -0.166_803_17,
        0.200_104_45,
        -0.249_998_02,
        0.333_332_15,
        -0.5,
    ];
    let (series, square) = (polynomial(s, m, &coefficients), s.mul(m, m));
    let of_mantissa = s.fma(series, square, m);
    s.fma(n, ln_2, of_mantissa)
}

/// `x` as a number from 2/3 up to 4/3, and a power of two. The power is infinite for 0 and infinity, and NaN below 0.
pub fn factor_by_bits<S: Steps>(s: &mut S, x: S::Value) -> (S::Value, S::Value) {
    const SUBNORMAL_SCALE: f32 = 8_388_608.0;
    let [zero, least_normal, scale, scale_power, unit] =
        [0.0, f32::MIN_POSITIVE, SUBNORMAL_SCALE, -23.0, 1.0 / SUBNORMAL_SCALE].map(|value| s.number(value));
    let scaled = s.mul(x, scale);
    let normal = s.if_less(x, least_normal, scaled, x);
    let bias = s.if_less(x, least_normal, scale_power, zero);

    let (two_thirds, exponent_field) = (s.number(2.0 / 3.0), s.bits(0xFF80_0000));
    let offset = s.sub_bits(normal, two_thirds);
    let exponent = s.and_bits(offset, exponent_field);
    let (mantissa, field) = (s.sub_bits(normal, exponent), s.float_of_bits(exponent));
    let n = s.fma(field, unit, bias);

    let [infinity, minus_infinity, nan] = [f32::INFINITY, f32::NEG_INFINITY, f32::NAN].map(|value| s.number(value));
    let not_positive = s.if_less(x, zero, nan, minus_infinity);
    let finite = s.if_less(zero, x, n, not_positive);
    (mantissa, s.if_less(x, infinity, finite, x))
}

/// By Horner's rule, from the highest power down.
fn polynomial<S: Steps>(s: &mut S, x: S::Value, coefficients: &[f32]) -> S::Value {
    coefficients[1..].iter().fold(s.number(coefficients[0]), |sum, &coefficient| {
        let coefficient = s.number(coefficient);
        s.fma(sum, x, coefficient)
    })
}
