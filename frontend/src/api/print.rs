//! The kernel's `printf`. Its format is cut up here, into ops that each print one piece.

use vfjit_ir::{Code, Element, Op, PrintStyle};

use super::{Call, Expansion, Row};
use crate::cxx::{Operand, Result, Val};

pub const ROWS: &[Row] =
    &[Row::reg("printf PRINTF", "template <class... A> void (const char* format, A... values)", &[], printf)
        .within("AscendC")];

fn printf(call: &mut Call) -> Expansion {
    let format = call.machine.string(call.expr("format"));
    let format = format.ok_or_else(|| call.unsupported("with a format that is not a string literal"))?;
    let (mut rest, mut values) = (&format[..], call.pack("values").into_iter());
    while let Some(at) = rest.iter().position(|&byte| byte == b'%') {
        print_text(call, &rest[..at])?;
        let modifiers = rest[at + 1..].iter().take_while(|byte| b"-+ #.*0123456789hlz".contains(byte)).count();
        let (conversion, after) = rest[at..].split_at((modifiers + 2).min(rest.len() - at));
        match conversion {
            b"%%" => print_text(call, b"%")?,
            _ => print_conversion(call, &String::from_utf8_lossy(conversion), values.next())?,
        }
        rest = after;
    }
    print_text(call, rest).map(|()| None)
}

fn print_conversion(call: &mut Call, conversion: &str, value: Option<Operand>) -> Result<()> {
    let misfit = |call: &Call, needs| call.machine.fail_here(Code::Invalid, format!("`{conversion}` needs {needs}"));
    let style = match conversion[1..].trim_start_matches(['l', 'z']) {
        "s" => {
            return match value.map(|value| (call.machine.pointee(value), call.machine.string(value))) {
                Some((_, Some(text))) => print_text(call, &text),
                Some((Some(_), None)) => Err(call.unsupported("of text that is not a constant")),
                _ => Err(misfit(call, "a string literal")),
            };
        }
        "d" | "i" => PrintStyle::Signed,
        "u" => PrintStyle::Unsigned,
        "x" => PrintStyle::Hex,
        "f" => PrintStyle::Float,
        _ => {
            return Err(call
                .machine
                .fail_here(Code::Unsupported, format!("printing with `{conversion}` is not modelled")));
        }
    };
    let value = value.ok_or_else(|| misfit(call, "a number"))?;
    let shown = match (call.machine.promoted(value)?, style == PrintStyle::Float) {
        (Some(element), true) if element.is_float() => Element::F64,
        (Some(element), false) if element.is_integer() => {
            Element::integer(element.width(), style == PrintStyle::Signed)
        }
        (_, true) => return Err(misfit(call, "a float")),
        (_, false) => return Err(misfit(call, "an integer")),
    };
    let value = call.machine.convert(value, shown)?;
    call.results(Op::Print(style), &[value]).map(drop)
}

fn print_text(call: &mut Call, text: &[u8]) -> Result<()> {
    text.chunks(8).try_for_each(|chunk| {
        let packed = chunk.iter().rev().fold(0, |packed, &byte| packed << 8 | i64::from(byte));
        call.results(Op::Print(PrintStyle::Text), &[Val::Known(packed)]).map(drop)
    })
}
