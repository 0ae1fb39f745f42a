//! The types and values of literals.

use vfjit_ir::{Element, Op};

/// A literal's type, and its value as a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Literal(pub Element, pub i64);

/// The literal that is spelt `text`, unless it is malformed or too large.
pub fn parse_literal(text: &str) -> Option<Literal> {
    if let Some(quoted) = text.strip_suffix('\'') {
        let (prefix, body) = quoted.split_once('\'')?;
        let element = match prefix {
            "" | "u8" => Element::S8,
            "u" => Element::U16,
            "U" => Element::U32,
            _ => Element::S32,
        };
        return Some(Literal(element, element.wrap(character(body)?)));
    }
    let text = text.replace('\'', "").to_ascii_lowercase();
    match (text.strip_prefix("0x"), text.strip_prefix("0b")) {
        (Some(digits), _) if digits.contains('p') => hexadecimal_float(digits),
        (Some(digits), _) => integer(digits, 16),
        (_, Some(digits)) => integer(digits, 2),
        _ if text.contains(['.', 'e']) => decimal_float(&text),
        _ => integer(&text, if text.starts_with('0') { 8 } else { 10 }),
    }
}

/// The bytes of the plain string literal that is spelt `text`.
pub fn parse_string(text: &str) -> Option<Vec<u8>> {
    let (mut rest, mut bytes) = (text.strip_prefix('"')?.strip_suffix('"')?, Vec::new());
    while let Some(at) = rest.find('\\') {
        let escape = &rest[at + 1..];
        let length = match escape.strip_prefix('x') {
            Some(digits) => 1 + digits.bytes().take_while(u8::is_ascii_hexdigit).count(),
            None => escape.bytes().take(3).take_while(|digit| (b'0'..b'8').contains(digit)).count().max(1),
        };
        bytes.extend(rest[..at].bytes());
        bytes.push(character(rest.get(at..=at + length)?)?.try_into().ok()?);
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Some(bytes)
}

fn character(body: &str) -> Option<i64> {
    let Some(escape) = body.strip_prefix('\\') else { return body.parse::<char>().ok().map(|only| only as i64) };
    Some(match escape {
        "a" => 7,
        "b" => 8,
        "t" => 9,
        "n" => 10,
        "v" => 11,
        "f" => 12,
        "r" => 13,
        "\\" | "'" | "\"" | "?" => escape.as_bytes()[0].into(),
        _ => match escape.strip_prefix(['x', 'u', 'U']) {
            Some(digits) => i64::from_str_radix(digits, 16).ok()?,
            None => i64::from_str_radix(escape, 8).ok()?,
        },
    })
}

fn integer(text: &str, radix: u32) -> Option<Literal> {
    let digits = text.trim_end_matches(['u', 'l']);
    let (unsigned, long) = match &text[digits.len()..] {
        "" => (false, false),
        "u" => (true, false),
        "l" | "ll" => (false, true),
        "ul" | "lu" | "ull" | "llu" => (true, true),
        _ => return None,
    };
    let value = u64::from_str_radix(digits, radix).ok()?;
    let element = match value {
        ..=0x7FFF_FFFF if !unsigned && !long => Element::S32,
        ..=0xFFFF_FFFF if !long && (unsigned || radix != 10) => Element::U32,
        ..=0x7FFF_FFFF_FFFF_FFFF if !unsigned => Element::S64,
        _ => Element::U64,
    };
    Some(Literal(element, value as i64))
}

fn decimal_float(text: &str) -> Option<Literal> {
    Some(match text.strip_suffix('f') {
        Some(digits) => Literal(Element::F32, digits.parse::<f32>().ok()?.to_bits().into()),
        None => Literal(Element::F64, text.strip_suffix('l').unwrap_or(text).parse::<f64>().ok()?.to_bits() as i64),
    })
}

fn hexadecimal_float(text: &str) -> Option<Literal> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let scale = i32::from(exponent.trim_end_matches(['f', 'l']).parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // Two factors, since one power of two could overflow where the product does not.
    let bits = (digits as f64 * 2f64.powi(scale / 2) * 2f64.powi(scale - scale / 2)).to_bits() as i64;
    if exponent.ends_with('f') {
        return Some(Literal(Element::F32, Op::Convert(Element::F64, Element::F32).apply_to_scalars(&[bits])?));
    }
    Some(Literal(Element::F64, bits))
}
