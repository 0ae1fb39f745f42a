//! The kernel's `printf`, and the rules whose faults have a message. Both cut their format up here.

use vfjit_ir::{Breach, Code, Conversion, Element, MESSAGE_VALUES, Op, PrintStyle};

use super::global::rarely;
use super::{Call, Expansion, Row};
use crate::cxx::{Operand, Result, Val};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("printf PRINTF", "template <class... A> void (const char* format, A... values)", &[], printf)
        .within("AscendC"),
    Row::reg("printf PRINTF", "template <class... A> void (const __gm__ char* format, A... values)", &[], printf)
        .within("AscendC"),
    Row::hidden("__is_silent", "bool ()", |call| Ok(Some(Val::Known(call.machine.unit().sources.is_silent.into())))),
    Row::hidden("__word", "template <class U> uint64_t (U& source, uint32_t index)", word),
    Row::hidden(
        "__require",
        "template <__Breach breach = __Breach::invalid, bool waits = false, class... A>
        void (bool holds, const char* format, A... values)",
        require,
    ),
    Row::hidden("__assert_fail", "template <class... A> void (const char* text, const char* format, A... values)",
        fail),
];

enum Piece {
    Text(Vec<u8>),
    /// A conversion as it is written and as it is read, and its value.
    Number(String, Conversion, Val),
}

fn printf(call: &mut Call) -> Expansion {
    if call.machine.unit().sources.is_silent {
        return Ok(None);
    }
    let pieces = pieces(call)?;
    print(call, &pieces).map(|()| None)
}

/// Eight bytes of a register, for a dump.
fn word(call: &mut Call) -> Expansion {
    let (register, index) = (call.single("source")?, call.value("index")?);
    let vector = call.machine.read(register.low)?;
    Ok(Some(call.results(Op::Word, &[vector, index])?[0]))
}

fn require(call: &mut Call) -> Expansion {
    let holds = call.value("holds")?;
    if !call.machine.runs() || matches!(holds, Val::Known(bits) if bits != 0) {
        return Ok(None);
    }
    let name = call.enumerator("breach")?.to_owned();
    let breach = vfjit_ir::Attribute::from_name(&name).ok_or_else(|| call.invalid(format!("has no `{name}`")))?;
    let pieces = pieces(call)?;
    let waits = call.machine.known(call.expr("waits"))? != 0;
    match (holds, breach) {
        _ if waits => fault_unless(call, holds, breach, "", &pieces),
        (Val::Run(_), _) | (_, Breach::Assert) => fault_unless(call, holds, breach, "", &pieces),
        (_, Breach::Unsupported) => Err(call.machine.fail_here(Code::Unsupported, message_now(&pieces))),
        _ => Err(call.machine.fail_here(Code::Invalid, message_now(&pieces))),
    }
}

/// The branch of an `assert` in which its condition, which is written as `text`, is false.
fn fail(call: &mut Call) -> Expansion {
    let [text, format] = ["text", "format"].map(|name| call.machine.string(call.expr(name)).unwrap_or_default());
    // A message that does not fit its values is no reason to refuse a kernel.
    let pieces = pieces(call).unwrap_or_else(|_| vec![Piece::Text(format)]);
    let start =
        format!("`{}` does not hold{}", String::from_utf8_lossy(&text), if pieces.is_empty() { "" } else { ": " });
    fault_unless(call, Val::Known(0), Breach::Assert, &start, &pieces)
}

fn fault_unless(call: &mut Call, holds: Val, breach: Breach, start: &str, pieces: &[Piece]) -> Expansion {
    let (mut message, mut values) = (start.replace('%', "%%"), Vec::new());
    for piece in pieces {
        match piece {
            Piece::Number(written, _, value @ Val::Run(_)) => {
                message += written;
                values.push(*value);
            }
            _ => message += &message_now(std::slice::from_ref(piece)).replace('%', "%%"),
        }
    }
    if values.len() > MESSAGE_VALUES {
        let is_broken = call.machine.int(vfjit_ir::IntOp::Eq, holds, Val::Known(0))?;
        rarely(call, is_broken, |call| print(call, pieces))?;
        message = start.replace('%', "%%") + "its message is in the output";
    }
    values.resize(MESSAGE_VALUES, Val::Known(0));
    let number = call.machine.launch().number_of_message(message.trim_end());
    values.splice(..0, [holds, Val::Known(number as i64)]);
    call.results(Op::Require(breach), &values).map(|_| None)
}

/// The text as far as it is known before the kernel runs.
fn message_now(pieces: &[Piece]) -> String {
    let bytes = pieces.iter().flat_map(|piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Number(_, conversion, Val::Known(value)) => conversion.show(*value),
        Piece::Number(..) => b"?".to_vec(),
    });
    String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()
}

fn pieces(call: &mut Call) -> Result<Vec<Piece>> {
    let format = call.machine.string(call.expr("format"));
    let format = format.ok_or_else(|| call.unsupported("with a format that is not a string literal"))?;
    let (mut pieces, mut rest, mut values) = (Vec::new(), &format[..], call.pack("values").into_iter());
    while let Some(at) = rest.iter().position(|&byte| byte == b'%') {
        let modifiers = rest[at + 1..].iter().take_while(|byte| b"-+ #.*0123456789hlzjt".contains(byte)).count();
        let written = String::from_utf8_lossy(&rest[at..(at + modifiers + 2).min(rest.len())]).into_owned();
        let Some((conversion, after)) = Conversion::parse(&rest[at + 1..]) else {
            return Err(call
                .machine
                .fail_here(Code::Unsupported, format!("printing with `{written}` is not modelled")));
        };
        pieces.push(Piece::Text(rest[..at].to_vec()));
        pieces.push(match conversion.letter {
            b'%' => Piece::Text(b"%".to_vec()),
            _ => converted(call, written, conversion, values.next())?,
        });
        rest = after;
    }
    pieces.extend((!rest.is_empty()).then(|| Piece::Text(rest.to_vec())));
    Ok(pieces)
}

fn converted(call: &mut Call, written: String, conversion: Conversion, value: Option<Operand>) -> Result<Piece> {
    let misfit = |call: &Call, needs| call.machine.fail_here(Code::Invalid, format!("`{written}` needs {needs}"));
    if conversion.letter == b's' {
        return match value.map(|value| (call.machine.is_pointer(value), call.machine.string(value))) {
            Some((_, Some(text))) => Ok(Piece::Text(conversion.show_text(&text))),
            Some((true, None)) => Err(call.unsupported("of text that is not a constant")),
            _ => Err(misfit(call, "a string literal")),
        };
    }
    let value = value.ok_or_else(|| misfit(call, "a number"))?;
    if call.machine.pointee(value).is_some() {
        return Err(call.unsupported("of the address of a variable"));
    }
    let shown = match (call.machine.promoted(value)?, conversion.is_float()) {
        (Some(element), true) if element.is_float() => Element::F64,
        (Some(element), false) if element.is_integer() => {
            Element::integer(element.width(), b"di".contains(&conversion.letter))
        }
        (None, false) if call.machine.is_pointer(value) => {
            return Ok(Piece::Number(written, conversion, call.machine.read(value)?));
        }
        (_, true) => return Err(misfit(call, "a float")),
        (_, false) => return Err(misfit(call, "an integer")),
    };
    Ok(Piece::Number(written, conversion, call.machine.convert(value, shown)?))
}

fn print(call: &mut Call, pieces: &[Piece]) -> Result<()> {
    pieces.iter().try_for_each(|piece| match *piece {
        Piece::Text(ref text) => text.chunks(8).try_for_each(|chunk| {
            let packed = chunk.iter().rev().fold(0, |packed, &byte| packed << 8 | i64::from(byte));
            call.results(Op::Print(PrintStyle::Text), &[Val::Known(packed)]).map(drop)
        }),
        Piece::Number(_, conversion, value) => match plain_style(conversion) {
            Some(style) => call.results(Op::Print(style), &[value]).map(drop),
            None => call.results(Op::PrintAs, &[Val::Known(conversion.to_bits()), value]).map(drop),
        },
    })
}

fn plain_style(conversion: Conversion) -> Option<PrintStyle> {
    match Some(conversion.letter).filter(|_| conversion.is_plain())? {
        b'd' | b'i' => Some(PrintStyle::Signed),
        b'u' => Some(PrintStyle::Unsigned),
        b'x' => Some(PrintStyle::Hex),
        b'f' => Some(PrintStyle::Float),
        _ => None,
    }
}
