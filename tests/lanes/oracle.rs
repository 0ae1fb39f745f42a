//! Numbers as `f64`, and rounding as a search in a sorted table of all values.

use half::{bf16, f16};
use vfjit::ir::Element::{self, *};
use vfjit::ir::{Overflow, Rounding};

pub fn bits(element: Element) -> u32 {
    if element.is_nibble() { 4 } else { element.width().bits() }
}

pub fn nan(element: Element) -> u64 {
    match element {
        Hif8 => 0x80,
        E2m1 | E1m2 => 0,
        _ => (1 << (bits(element) - 1)) - 1,
    }
}

pub fn value(element: Element, code: u64) -> f64 {
    let top = 1 << (bits(element) - 1);
    let (sign, rest) = (if code >= top { -1.0 } else { 1.0 }, code % top);
    match element {
        U8 | U16 => code as f64,
        S4 | S8 | S16 => rest as f64 - (code - rest) as f64,
        F32 => f32::from_bits(code as u32).into(),
        F16 => f16::from_bits(code as u16).into(),
        Bf16 => bf16::from_bits(code as u16).into(),
        E5m2 => value(F16, code << 8),
        E4m3 if rest == 0x7F => f64::NAN,
        E4m3 => sign * value(F16, rest << 7) * 256.0,
        E2m1 => sign * [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0][rest as usize],
        E1m2 => sign * rest as f64 / 4.0,
        // The vendor's header reads the least code as zero.
        E8m0 if code == 0 => 0.0,
        E8m0 if code == 0xFF => f64::NAN,
        E8m0 => 2f64.powi(code as i32 - 127),
        Hif8 if code == 0x80 => f64::NAN,
        Hif8 => sign * hif8(&format!("{rest:07b}")),
        _ => panic!("there is no oracle for {element}"),
    }
}

fn hif8(digits: &str) -> f64 {
    let number = |digits: &str| i32::from_str_radix(digits, 2).unwrap();
    let Some((length, rest)) =
        ["0001", "001", "01", "10", "11"].iter().enumerate().find_map(|(n, p)| Some((n, digits.strip_prefix(p)?)))
    else {
        return if number(digits) == 0 { 0.0 } else { 2f64.powi(number(digits) - 23) };
    };
    let (field, fraction) = rest.split_at(length);
    let power = match field.split_at_checked(1) {
        _ if digits == "1101111" => return f64::INFINITY,
        None => 0,
        Some((sign, tail)) => number(&format!("{}1{tail}", if sign == "1" { "-" } else { "" })),
    };
    f64::from(number(&format!("1{fraction}"))) * 2f64.powi(power - fraction.len() as i32)
}

pub fn whole(x: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::Even => x.round_ties_even(),
        Rounding::Away => x.round(),
        Rounding::Floor => x.floor(),
        Rounding::Ceil => x.ceil(),
        Rounding::Trunc => x.trunc(),
        _ => panic!("no integer is rounded by {rounding}"),
    }
}

pub fn to_integer(x: f64, to: Element, rounding: Rounding, overflow: Overflow) -> u64 {
    let count = 1i128 << bits(to);
    let least = if to.is_signed() || to == S4 { -count / 2 } else { 0 };
    let exact = match whole(x, rounding) {
        x if x.is_finite() && overflow == Overflow::Plain => (x % count as f64) as i128,
        x => (x as i128).clamp(least, least + count - 1),
    };
    exact.rem_euclid(count) as u64
}

/// A float type of at most 16 bits.
pub struct Table {
    element: Element,
    /// Its values from 0 up with their codes, and then the one that would come next.
    values: Vec<(f64, u64)>,
    infinity: Option<u64>,
}

impl Table {
    pub fn new(element: Element) -> Table {
        let all = (0..1 << (bits(element) - 1)).map(|code| (value(element, code), code));
        let mut values: Vec<_> = all.clone().filter(|entry| entry.0.is_finite()).collect();
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [.., (before, _), (greatest, code)] = values[..] else { panic!("{element} has too few values") };
        values.push((if element == Hif8 { 49152.0 } else { greatest + (greatest - before) }, code + 1));
        Table { element, values, infinity: all.clone().find(|entry| entry.0.is_infinite()).map(|entry| entry.1) }
    }

    pub fn nearest(&self, x: f64) -> u64 {
        self.round(x, Rounding::Even, Overflow::Plain, 0.5)
    }

    /// The hybrid mode goes up from `threshold` of the way to the next value.
    pub fn round(&self, x: f64, rounding: Rounding, overflow: Overflow, threshold: f64) -> u64 {
        if x.is_nan() {
            return if overflow == Overflow::Saturate { 0 } else { nan(self.element) };
        }
        let (size, beyond) = (x.abs(), self.values.len() - 1);
        let below = self.values[..beyond].partition_point(|entry| entry.0 <= size) - 1;
        let ((low, low_code), (high, _)) = (self.values[below], self.values[below + 1]);
        let part = (size - low) / (high - low);
        let goes_up = match rounding {
            _ if x.is_infinite() => true,
            Rounding::Even => part > 0.5 || part == 0.5 && low_code % 2 == 1,
            Rounding::Hybrid if size >= 2f64.powi(-23) && !(0.125..16.0).contains(&size) => part >= threshold,
            Rounding::Away | Rounding::Hybrid => part >= 0.5,
            Rounding::Floor => part > 0.0 && x < 0.0,
            Rounding::Ceil => part > 0.0 && x > 0.0,
            Rounding::Trunc => false,
            Rounding::Odd => part > 0.0 && low_code % 2 == 0,
        };
        let code = match (below + usize::from(goes_up), self.infinity) {
            (index, _) if index < beyond => self.values[index].1,
            _ if overflow != Overflow::Plain => low_code,
            (_, Some(infinity)) => infinity,
            (_, None) => return nan(self.element),
        };
        let has_sign = x.is_sign_negative() && (self.element, code) != (Hif8, 0);
        code | u64::from(has_sign) << (bits(self.element) - 1)
    }
}
