//! Addresses as the user writes them: `dst[100]`, `dst[64..128]`, or a number for UB.

use std::ops::Range;

use vfjit_ir::{Error, Piece, Space, UB_BYTES, Watched, global_address};

use crate::runtime::argument_error;
use crate::{Buffer, Call, Dtype};

/// Consecutive bytes of UB or GM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The memory that they are in.
    pub space: Space,
    /// Where they start. In GM, this is a [buffer's address](global_address) plus an offset.
    pub address: i64,
    /// How many they are.
    pub length: usize,
    /// Whether the user named one element, or one byte of UB, and so asks where it came from.
    pub is_element: bool,
}

impl Span {
    /// Reads `dst`, `dst[100]`, `dst[2, 5]`, `dst[64..128]`, `dst[64..=127]`, or bytes of UB: `0x100`, `0x100..0x120`.
    pub fn parse(text: &str, call: &Call) -> Result<Span, Error> {
        let text = text.trim();
        let malformed = || {
            let forms = "write `dst`, `dst[100]`, `dst[2,5]` or `dst[64..128]`, or in UB `0x100` or `0x100..0x120`";
            argument_error(format!("`{text}` is not an address")).note(forms)
        };
        let inside = |range: Range<usize>, length: usize, whole: String| match range {
            _ if range.is_empty() => Err(argument_error(format!("`{text}` is an empty range"))),
            _ if range.end > length => Err(argument_error(format!("`{text}` is outside {whole}"))),
            _ => Ok(range),
        };
        let is_one = !text.contains("..");
        if text.starts_with(|first: char| first.is_ascii_digit()) {
            let bytes = inside(range(text).ok_or_else(malformed)?, UB_BYTES, format!("the {UB_BYTES} bytes of UB"))?;
            return Ok(Span { space: Space::Ub, address: bytes.start as i64, length: bytes.len(), is_element: is_one });
        }
        // A buffer's own name may end in an index, as that of a field of a struct or of a tensor of a list does.
        let is_name = call.kernel().param(text).is_ok() || call.buffer(text).is_ok();
        let (name, indices) = match text.strip_suffix(']').and_then(|text| text.rsplit_once('[')) {
            Some((name, indices)) if !is_name => (name, Some(indices)),
            None if text.contains('[') && !is_name => return Err(malformed()),
            _ => (text, None),
        };
        let buffer = call.buffer(name)?;
        let (size, whole) = (buffer.dtype.width().bytes(), format!("`{name}`, a {}{:?}", buffer.dtype, buffer.shape));
        let count = buffer.bytes.len() / size;
        let elements = match indices {
            None => 0..count,
            Some(indices) if indices.contains(',') => {
                let indices = indices.split(',').map(number).collect::<Option<Vec<_>>>().ok_or_else(malformed)?;
                let flat = flat_index(&indices, &buffer.shape).unwrap_or(count);
                flat..flat + 1
            }
            Some(indices) => range(indices).ok_or_else(malformed)?,
        };
        let (elements, (space, start)) = (inside(elements, count, whole)?, start_of(buffer));
        let (address, length) = (start + (elements.start * size) as i64, elements.len() * size);
        Ok(Span { space, address, length, is_element: is_one && indices.is_some() })
    }

    pub(super) fn byte(space: Space, address: i64) -> Span {
        Span { space, address, length: 1, is_element: true }
    }

    pub(super) fn of(piece: Piece) -> Span {
        Span { space: piece.space, address: piece.address, length: piece.length, is_element: false }
    }

    pub(super) fn end(&self) -> i64 {
        self.address + self.length as i64
    }

    pub(super) fn overlaps(&self, piece: Piece) -> bool {
        self.space == piece.space && self.address < Span::of(piece).end() && piece.address < self.end()
    }

    pub(super) fn is_written_by(&self, watched: &Watched<'_>) -> bool {
        let mut is_written = false;
        watched.for_each_piece(|piece| is_written |= piece.writes && self.overlaps(piece));
        is_written
    }
}

fn number(text: &str) -> Option<usize> {
    let text = text.trim();
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| usize::from_str_radix(digits, 16)).ok()
}

/// `7`, `7..9` or `7..=8`.
pub(super) fn range(text: &str) -> Option<Range<usize>> {
    let (first, rest) = text.split_once("..").unwrap_or((text, text));
    let is_inclusive = rest.starts_with('=') || !text.contains("..");
    Some(number(first)?..number(rest.strip_prefix('=').unwrap_or(rest))?.checked_add(is_inclusive.into())?)
}

fn flat_index(indices: &[usize], shape: &[usize]) -> Option<usize> {
    let start = (indices.len() == shape.len()).then_some(0)?;
    indices.iter().zip(shape).try_fold(start, |flat, (&index, &extent)| (index < extent).then(|| flat * extent + index))
}

fn start_of(buffer: &Buffer) -> (Space, i64) {
    let (space, base) = buffer.gm.map_or((Space::Ub, 0), |index| (Space::Gm, global_address(index)));
    (space, base + buffer.bytes.start as i64)
}

/// The buffers of a call, which give bytes their names.
pub(super) struct Names(pub Vec<Buffer>);

impl Names {
    /// The buffer that a span starts in, and the offset there.
    fn locate(&self, span: Span) -> Option<(&Buffer, usize)> {
        self.0.iter().find_map(|buffer| {
            let (space, start) = start_of(buffer);
            let offset = usize::try_from(span.address - start).ok()?;
            (space == span.space && offset < buffer.bytes.len()).then_some((buffer, offset))
        })
    }

    pub fn dtype(&self, span: Span) -> Option<Dtype> {
        self.locate(span).map(|(buffer, _)| buffer.dtype)
    }

    /// The elements that a span touches, or else its addresses.
    pub fn name(&self, span: Span) -> String {
        let Some((buffer, offset)) = self.locate(span) else {
            let last = if span.length > 1 { format!("..={:#x}", span.end() - 1) } else { String::new() };
            return format!("{} {:#x}{last}", span.space.to_string().to_uppercase(), span.address);
        };
        let size = buffer.dtype.width().bytes();
        let (first, last) = (offset / size, (offset + span.length - 1) / size);
        let part = if (offset | span.length).is_multiple_of(size) { "" } else { "part of " };
        let last = if last > first { format!("..={last}") } else { String::new() };
        format!("{part}{}[{first}{last}]", buffer.name)
    }

    /// The element that holds a byte, or else its address.
    pub fn element(&self, space: Space, address: i64) -> String {
        let name = self.name(Span::byte(space, address));
        name.trim_start_matches("part of ").to_owned()
    }
}
