//! Each float format as data: how its codes map to numbers, and back.

use super::Number;
use crate::Element;

/// The layout of a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// The bits below the sign.
    magnitude_bits: u32,
    is_signed: bool,
    pub(super) fields: Fields,
    /// The code of the greatest finite value.
    pub(super) greatest: u64,
    pub(super) infinity: Option<u64>,
    /// The code of a computed NaN.
    nan: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fields {
    /// A biased exponent and a fraction, as in IEEE 754. `least` is the exponent of a subnormal's last bit.
    Fixed { fraction_bits: u32, least: i32 },
    /// Those of `hif8`, whose prefix says how long each is. It has one zero.
    Tapered,
}

/// For each length of a tapered exponent: the first code with its prefix, and the length of the fraction.
const TAPERS: [(u64, u32); 5] = [(0x08, 3), (0x10, 3), (0x20, 3), (0x40, 2), (0x60, 1)];
/// The tapered codes below every prefix are bare powers of two, with this bias.
const TAPERED_BIAS: i32 = 23;

impl Element {
    /// Its format, if it is a [float](Element::is_float).
    pub const fn format(self) -> Option<Format> {
        if self.is_float() { self.lane_format() } else { None }
    }

    /// Its format, if it is a real float of any size.
    pub const fn lane_format(self) -> Option<Format> {
        let (infinity, nan) = (None, None);
        Some(match self {
            Element::F16 => Format::ieee(5, 10),
            Element::Bf16 => Format::ieee(8, 7),
            Element::F32 => Format::F32,
            Element::F64 => Format::F64,
            Element::E5m2 => Format::ieee(5, 2),
            Element::E4m3 => Format { greatest: 0x7E, infinity, ..Format::ieee(4, 3) },
            Element::E8m0 => Format { is_signed: false, infinity, ..Format::ieee(8, 0) },
            Element::E2m1 => Format { greatest: 7, infinity, nan, ..Format::ieee(2, 1) },
            Element::E1m2 => {
                let fields = Fields::Fixed { fraction_bits: 2, least: -2 };
                Format { magnitude_bits: 3, is_signed: true, fields, greatest: 7, infinity, nan }
            }
            Element::Hif8 => {
                let (infinity, nan) = (Some(0x6F), Some(0x80));
                Format { magnitude_bits: 7, is_signed: true, fields: Fields::Tapered, greatest: 0x6E, infinity, nan }
            }
            _ => return None,
        })
    }
}

impl Format {
    pub(crate) const F32: Format = Format::ieee(8, 23);
    pub(crate) const F64: Format = Format::ieee(11, 52);

    const fn ieee(exponent_bits: u32, fraction_bits: u32) -> Format {
        let magnitude_bits = exponent_bits + fraction_bits;
        let infinity = (1 << magnitude_bits) - (1 << fraction_bits);
        Format {
            magnitude_bits,
            is_signed: true,
            fields: Fields::Fixed { fraction_bits, least: 2 - (1 << (exponent_bits - 1)) - fraction_bits as i32 },
            greatest: infinity - 1,
            infinity: Some(infinity),
            nan: Some((1 << magnitude_bits) - 1),
        }
    }

    /// What a computed NaN becomes: all ones with a clear sign, `0x80` in `hif8`, and +0 in a format that has none.
    pub const fn nan(self) -> u64 {
        if let Some(nan) = self.nan { nan } else { 0 }
    }

    /// The sign bit, or 0 if it has none.
    pub const fn sign(self) -> u64 {
        (self.is_signed as u64) << self.magnitude_bits
    }

    /// Whether the exponent field is all zeros.
    pub(crate) fn is_subnormal(self, bits: u64) -> bool {
        matches!(self.fields, Fields::Fixed { fraction_bits, .. } if (bits & !self.sign()) >> fraction_bits == 0)
    }

    /// The value of the low bits of `bits`.
    #[inline]
    pub(crate) fn decode(self, bits: u64) -> Number {
        let (negative, magnitude) = (bits & self.sign() != 0, bits & ((1 << self.magnitude_bits) - 1));
        let (significand, exponent) = match self.fields {
            _ if Some(magnitude) == self.infinity => return Number::Infinite { negative },
            Fields::Fixed { .. } if magnitude > self.greatest => return Number::Nan,
            Fields::Fixed { fraction_bits, least } => {
                let scale = (magnitude >> fraction_bits).saturating_sub(1);
                (magnitude - (scale << fraction_bits), least + scale as i32)
            }
            Fields::Tapered if magnitude == 0 && negative => return Number::Nan,
            Fields::Tapered => match TAPERS.iter().rposition(|taper| taper.0 <= magnitude) {
                None => (magnitude.min(1), magnitude as i32 - TAPERED_BIAS),
                Some(length) => {
                    let (first, fraction_bits) = TAPERS[length];
                    let (field, leading) = ((magnitude - first) as i32 >> fraction_bits, 1 << length >> 1);
                    let power = if field < leading { leading + field } else { -field };
                    (1 << fraction_bits | magnitude & ((1 << fraction_bits) - 1), power - fraction_bits as i32)
                }
            },
        };
        Number::Finite { negative, significand, exponent }
    }

    /// The exponent of the last bit that it keeps of a number whose first bit has this one.
    #[inline]
    pub(super) fn last_exponent(self, first: i32) -> i32 {
        match self.fields {
            Fields::Fixed { fraction_bits, least } => (first - fraction_bits as i32).max(least),
            Fields::Tapered => (first - taper(first).map_or(0, |taper| taper.1 as i32)).max(1 - TAPERED_BIAS),
        }
    }

    /// The code of `significand * 2^exponent`, which has been rounded to its last exponent. `None` on overflow.
    #[inline]
    pub(super) fn encode(self, significand: u64, exponent: i32) -> Option<u64> {
        match self.fields {
            _ if significand == 0 => Some(0),
            // The leading bit, or a carry out of it, adds itself to the exponent field.
            Fields::Fixed { fraction_bits, least } => {
                Some((((exponent - least) as u64) << fraction_bits) + significand).filter(|&code| code <= self.greatest)
            }
            Fields::Tapered => {
                let power = exponent + significand.ilog2() as i32;
                let Some((first, fraction_bits)) = taper(power) else {
                    return (power < 0).then_some((power + TAPERED_BIAS) as u64);
                };
                let field = if power > 0 { power - (1 << power.ilog2()) } else { -power };
                let fraction = (significand << fraction_bits >> significand.ilog2()) - (1 << fraction_bits);
                Some(first + ((field as u64) << fraction_bits) + fraction).filter(|&code| Some(code) != self.infinity)
            }
        }
    }
}

fn taper(power: i32) -> Option<(u64, u32)> {
    TAPERS.get((i32::BITS - power.abs().leading_zeros()) as usize).copied()
}
