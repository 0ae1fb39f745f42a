//! The struct that a pointer into GM points at, so that its fields can be bound by name.

use std::ops::Range;

use crate::Element;

/// A struct in GM, such as tiling data. It is for binding, and changes no result.
///
/// Fields may overlap, and may share a name, since a kernel may read the same bytes as several structs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Its size.
    pub bytes: usize,
    /// Its numbers and arrays of numbers, at any depth.
    pub fields: Vec<Field>,
}

/// A number in a struct, or an array of numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its path from the struct, such as `rows` or `parts[1].dims`.
    pub name: String,
    /// The byte that it starts in.
    pub offset: usize,
    /// The type of each number.
    pub element: Element,
    /// The names that a number may be given by, if it is an enum.
    pub enumerators: Vec<(String, i64)>,
    /// How many numbers it holds, if it is an array.
    pub length: Option<usize>,
    /// For a bit field, its first bit in that byte and its width.
    pub bits: Option<(u32, u32)>,
}

impl Layout {
    /// The size of the largest struct.
    pub const MAX_BYTES: usize = 1 << 20;
    /// The most numbers that its fields may hold together.
    pub const MAX_NUMBERS: usize = 1 << 20;

    /// Whether it keeps to the limits, and each field lies inside it.
    pub fn is_well_formed(&self) -> bool {
        let is_inside = |field: &Field| {
            let is_number = |(first, width)| first < 8 && (1..=8 * field.element.bytes() as u32).contains(&width);
            field.offset <= self.bytes
                && (1..=self.bytes).contains(&field.count())
                && field.bits.is_none_or(|bits| is_number(bits) && field.length.is_none())
                && field.place(field.count() - 1).end <= 8 * self.bytes
        };
        self.bytes <= Layout::MAX_BYTES
            && self.fields.iter().all(is_inside)
            && self.fields.iter().map(Field::count).sum::<usize>() <= Layout::MAX_NUMBERS
    }
}

impl Field {
    /// How many numbers it holds.
    pub fn count(&self) -> usize {
        self.length.unwrap_or(1)
    }

    /// The bits of the struct that one of its numbers takes.
    pub fn place(&self, index: usize) -> Range<usize> {
        let (first, width) = self.bits.unwrap_or((0, 8 * self.element.bytes() as u32));
        let start = 8 * (self.offset + index * self.element.bytes()) + first as usize;
        start..start + width as usize
    }
}
