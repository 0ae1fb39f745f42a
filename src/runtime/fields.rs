//! A struct in GM, such as tiling data, whose fields are given by name.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use vfjit_ir::{Error, Field, Function, Layout, Param, UNSET_BYTE};

use super::flow::{Uses, uses};
use super::{Argument, argument_error, suggesting};

/// The struct that a parameter points at. The names that it takes and gives start with the parameter's.
#[derive(Debug)]
pub(super) struct Struct {
    name: String,
    layout: Layout,
    /// The fields that have each path.
    by_path: FxHashMap<String, Vec<usize>>,
    pub uses: Uses,
}

/// The bytes of a struct, as its fields are given.
pub(super) struct Packed {
    pub bytes: Vec<u8>,
    /// The bits of each byte that have a value.
    given: Vec<u8>,
}

impl Struct {
    pub fn of(function: &Function, param: &Param) -> Option<Struct> {
        let (layout, mut by_path) = (param.layout.clone()?, FxHashMap::<_, Vec<_>>::default());
        layout
            .fields
            .iter()
            .enumerate()
            .for_each(|(at, field)| by_path.entry(field.name.clone()).or_default().push(at));
        Some(Struct { name: param.name.clone(), uses: uses(function, param.value, layout.bytes), layout, by_path })
    }

    fn path<'a>(&self, name: &'a str) -> &'a str {
        &name[self.name.len() + 1..]
    }

    /// The numbers that a name stands for, each as a field and an index. A wildcard gives none.
    fn numbers<'a>(&'a self, name: &str) -> impl Iterator<Item = (&'a Field, usize)> + use<'a> {
        let (path, index) = split_index(self.path(name)).map_or((self.path(name), None), |(it, at)| (it, Some(at)));
        let fields = self.by_path.get(path).into_iter().flatten().map(|&at| &self.layout.fields[at]);
        fields.filter_map(move |field| match (field.length, index) {
            (None, None) => Some((field, 0)),
            (Some(length), Some(index)) if index < length => Some((field, index)),
            _ => None,
        })
    }

    /// The fields whose numbers have paths that start so.
    fn under(&self, start: &str) -> impl Iterator<Item = &Field> {
        let is_array =
            move |field: &Field| field.length.is_some() && start.strip_suffix('[') == Some(field.name.as_str());
        self.layout.fields.iter().filter(move |field| field.name.starts_with(start) || is_array(field))
    }

    /// The first field that a name or a wildcard stands for.
    pub fn field(&self, name: &str) -> Result<&Field, Error> {
        let found = match wildcard(self.path(name)) {
            Some(start) => self.under(start).next(),
            None => self.numbers(name).next().map(|(field, _)| field),
        };
        found.ok_or_else(|| self.no_such_field(name))
    }

    #[cold]
    fn no_such_field(&self, name: &str) -> Error {
        let (whole, path) = (&self.name, self.path(name));
        let array = split_index(path).map_or(path, |(array, _)| array);
        if let Some(length) = self.layout.fields.iter().find_map(|it| it.length.filter(|_| it.name == array)) {
            let items = format!("`{whole}.{array}[0]` to `{whole}.{array}[{}]`", length - 1);
            return argument_error(format!("`{whole}.{array}` is an array, which is given as {items}"));
        }
        if let Some(field) = [".", "["].iter().find_map(|mark| self.under(&format!("{path}{mark}")).next().cloned()) {
            return argument_error(format!("`{name}` is given by its parts, such as `{}`", self.name_of(&field, 0..1)));
        }
        let names = Vec::from_iter(self.layout.fields.iter().map(|field| self.name_of(field, 0..1)));
        let error = argument_error(format!("`{whole}` has no field `{path}`"));
        suggesting(error, path, names.iter().map(|name| self.path(name)))
    }

    /// Lays out the fields that are given. The rest of the struct is unset.
    pub fn pack<'a>(&self, given: impl Iterator<Item = (&'a str, &'a Argument)>) -> Result<Packed, Error> {
        let mut packed = Packed { bytes: vec![UNSET_BYTE; self.layout.bytes], given: vec![0; self.layout.bytes] };
        let (mut seen, mut wildcards) = (FxHashSet::default(), Vec::new());
        for (name, argument) in given {
            if !seen.insert(name) {
                return Err(argument_error(format!("`{name}` is given twice")));
            }
            wildcards.extend(wildcard(self.path(name)).map(|start| (start, argument)));
            for (field, index) in self.numbers(name) {
                if !packed.fill(field.place(index), bits(name, field, argument)?) {
                    let message = format!("`{name}` shares its bytes with a field that is given another value");
                    let remedy = format!("give only one of them, or all of `{}` as a buffer", self.name);
                    return Err(argument_error(message).note(remedy));
                }
            }
        }
        wildcards.sort_by_key(|(start, _)| std::cmp::Reverse(start.len()));
        for (start, argument) in wildcards {
            for field in self.under(start).filter(|field| !packed.has(field)).collect::<Vec<_>>() {
                let value = bits(&self.name_of(field, 0..field.count()), field, argument)?;
                (0..field.count()).for_each(|index| _ = packed.fill(field.place(index), value));
            }
        }
        Ok(packed)
    }

    /// Changes one number in the bytes of a struct.
    pub fn set(&self, name: &str, argument: &Argument, bytes: &mut [u8]) -> Result<(), Error> {
        let Some((field, index)) = self.numbers(name).next() else { return Err(self.no_such_field(name)) };
        if 8 * bytes.len() < field.place(index).end {
            return Err(argument_error(format!("`{name}` lies past the {} bytes of `{}`", bytes.len(), self.name)));
        }
        let pieces = pieces(field.place(index), bits(name, field, argument)?);
        pieces.for_each(|(at, mask, value)| bytes[at] = bytes[at] & !mask | value);
        Ok(())
    }

    /// What the kernel may read, unless it is among what is given. Neighbours in an array share a name.
    pub fn needed(&self, packed: Option<&Packed>) -> Vec<(String, &Field)> {
        let lacks = |(at, mask, _): (usize, u8, u8)| {
            self.uses.is_read[at] && packed.is_none_or(|packed| mask & !packed.given[at] != 0)
        };
        let mut needed = Vec::new();
        for field in &self.layout.fields {
            let indices = Vec::from_iter((0..field.count()).filter(|&at| pieces(field.place(at), 0).any(lacks)));
            let runs = indices.chunk_by(|a, b| a + 1 == *b);
            needed.extend(runs.map(|run| (self.name_of(field, run[0]..run[0] + run.len()), field)));
        }
        needed
    }

    /// What to tell someone who has left out a field.
    pub fn advice(&self) -> impl Iterator<Item = String> {
        let (name, bytes) = (&self.name, self.layout.bytes);
        let escapes = format!("where the kernel reads `{name}` is known only at run time, so each field needs a value");
        let ways =
            format!("`{name}.*=0` sets all fields that are not given; `{name}` also takes a buffer of {bytes} bytes");
        self.uses.escapes.then_some(escapes).into_iter().chain([ways])
    }

    fn name_of(&self, field: &Field, indices: Range<usize>) -> String {
        let name = format!("{}.{}", self.name, field.name);
        match (field.length, indices.len()) {
            (None, _) => name,
            (_, 1) => format!("{name}[{}]", indices.start),
            _ => format!("{name}[{}..={}]", indices.start, indices.end - 1),
        }
    }
}

impl Packed {
    /// Sets those bits of a place that have no value, and says whether the others agree.
    fn fill(&mut self, place: Range<usize>, value: i64) -> bool {
        let mut agrees = true;
        for (at, mask, value) in pieces(place, value) {
            let (differing, given) = ((self.bytes[at] ^ value) & mask, self.given[at]);
            agrees &= differing & given == 0;
            (self.bytes[at], self.given[at]) = (self.bytes[at] ^ differing & !given, given | mask);
        }
        agrees
    }

    fn has(&self, field: &Field) -> bool {
        (0..field.count()).flat_map(|at| pieces(field.place(at), 0)).all(|(at, mask, _)| mask & !self.given[at] == 0)
    }
}

/// Each byte that some bits touch, with the mask of those in it, and its share of their value.
fn pieces(place: Range<usize>, value: i64) -> impl Iterator<Item = (usize, u8, u8)> {
    let mask = ((1u128 << place.len()) - 1) << (place.start % 8);
    let value = u128::from(value as u64) << (place.start % 8) & mask;
    (place.start / 8..place.end.div_ceil(8))
        .zip(mask.to_le_bytes())
        .zip(value.to_le_bytes())
        .map(|((a, b), c)| (a, b, c))
}

/// The bits that a field receives.
fn bits(name: &str, field: &Field, argument: &Argument) -> Result<i64, Error> {
    let value = argument.to_number(name, field.element, &field.enumerators)?;
    let Some((_, width @ ..64)) = field.bits else { return Ok(value) };
    let least = if field.element.is_signed() { -1 << (width - 1) } else { 0 };
    let most = least + (u64::MAX >> (64 - width)) as i64;
    let outside =
        || argument_error(format!("`{name}` has {width} bits, and {value} is not between {least} and {most}"));
    (least..=most).contains(&value).then_some(value).ok_or_else(outside)
}

/// What the paths start with that `*`, `base.*` or `dims[*]` stands for.
fn wildcard(path: &str) -> Option<&str> {
    let of_struct = path.strip_suffix('*').filter(|start| start.is_empty() || start.ends_with('.'));
    of_struct.or_else(|| path.strip_suffix("*]").filter(|start| start.ends_with('[')))
}

/// The name and the index in `NAME[INDEX]`.
pub(super) fn split_index(name: &str) -> Option<(&str, usize)> {
    let (array, digits) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((array, digits.parse().ok().filter(|_| digits == "0" || !digits.starts_with(['0', '+']))?))
}
