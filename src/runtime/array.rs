//! The contents of a buffer, with their type and shape.

use std::fmt;
use std::path::Path;

use half::{bf16, f16};
use vfjit_ir::{Element, Error, Space, UB_BYTES, Width};

use super::bulk::{allocate, read_file};
use super::shared::prefer_huge_pages;
use super::{argument_error, npy};
use crate::random::Random;

/// The size of the largest GM buffer.
pub const MAX_GM_BYTES: usize = 64 << 30;

/// The most bytes that a buffer in a space can have, and how errors say so.
pub(super) fn capacity(space: Space) -> (usize, String) {
    match space {
        Space::Ub => (UB_BYTES, format!("UB has {UB_BYTES}")),
        Space::Gm => (MAX_GM_BYTES, format!("a GM buffer has at most {} GiB", MAX_GM_BYTES >> 30)),
    }
}

/// The bits of an element.
#[inline]
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

/// What an array says about its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dtype {
    /// Bytes, which take the type of the pointer that they are bound to.
    Raw,
    /// Elements of a known width and no known type.
    Void(Width),
    /// Elements of a type.
    Of(Element),
}

impl Dtype {
    /// The type that NumPy writes with this letter and size, if a kernel can take it.
    pub fn of_numpy(letter: char, bytes: usize) -> Option<Dtype> {
        npy::dtype(letter, Width::of_bytes(bytes)?)
    }

    /// The width of an element.
    pub const fn width(self) -> Width {
        match self {
            Dtype::Raw => Width::B8,
            Dtype::Void(width) => width,
            Dtype::Of(element) => element.width(),
        }
    }

    /// The type that elements are read as, which is unsigned if none is known.
    pub const fn element(self) -> Element {
        match self {
            Dtype::Of(element) => element,
            _ => Element::integer(self.width(), false),
        }
    }

    /// An element as text: a number if its type is understood, and otherwise its bits in hexadecimal.
    pub fn show(self, bits: u64) -> String {
        match (self, self.element().format()) {
            (Dtype::Of(Element::F64), Some(format)) => format!("{:?}", format.to_f64(bits)),
            (_, Some(format)) => format!("{:?}", format.to_f64(bits) as f32),
            (Dtype::Of(element), _) if element.is_signed() => element.wrap(bits as i64).to_string(),
            (Dtype::Of(element), _) if element.is_integer() || element == Element::Bool => bits.to_string(),
            _ => format!("{bits:#0digits$x}", digits = 2 + 2 * self.width().bytes()),
        }
    }

    /// Whether its elements may stand for those of `wanted`. A type that NumPy lacks travels as void or unsigned.
    pub(super) fn carries(self, wanted: Dtype) -> bool {
        let lacks_type = !matches!(wanted, Dtype::Of(element) if npy::has_type(element));
        let is_bits = self.element() == Element::integer(wanted.width(), false);
        self == wanted || self == Dtype::Raw || (lacks_type && is_bits && !self.may_be_unpacked(wanted))
    }

    /// ml_dtypes saves its 4-bit types as void, one to a byte, where the card has two.
    fn may_be_unpacked(self, wanted: Dtype) -> bool {
        self == Dtype::Void(Width::B8) && matches!(wanted, Dtype::Of(Element::E2m1 | Element::E1m2 | Element::S4))
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Dtype::Raw => f.write_str("byte"),
            Dtype::Void(width) => write!(f, "void{}", width.bits()),
            Dtype::Of(element) => f.write_str(element.c_name()),
        }
    }
}

/// A Rust type that is an element type.
pub trait Native: Copy {
    /// The element type.
    const ELEMENT: Element;

    /// Appends its little-endian bytes.
    fn write(self, bytes: &mut Vec<u8>);

    /// The value of one element's little-endian bytes.
    fn read(bytes: &[u8]) -> Self;
}

macro_rules! native {
    ($($ty:ty: $element:ident),*) => {$(
        impl Native for $ty {
            const ELEMENT: Element = Element::$element;

            fn write(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn read(bytes: &[u8]) -> $ty {
                <$ty>::from_le_bytes(bytes.try_into().expect("the bytes are one element's"))
            }
        }
    )*};
}

native!(i8: S8, u8: U8, i16: S16, u16: U16, i32: S32, u32: U32, i64: S64, u64: U64);
native!(f16: F16, bf16: Bf16, f32: F32, f64: F64);

/// What a generated buffer is filled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Zero bits.
    Zeros,
    /// 0, 1, 2 and so on, wrapped or rounded to the type.
    Arange,
    /// Floats between -1 and 1, or else any bits. They depend only on the parameter's name.
    Random,
}

impl Pattern {
    pub(super) fn named(name: &str) -> Option<Pattern> {
        match name {
            "zeros" => Some(Pattern::Zeros),
            "arange" => Some(Pattern::Arange),
            "random" => Some(Pattern::Random),
            _ => None,
        }
    }

    pub(super) fn generate(self, element: Element, count: usize, name: &str) -> Result<Array, Error> {
        let (size, mut random) = (count * element.bytes(), Random::new(name.bytes().map(u64::from)));
        // Zeroed memory costs nothing until it is touched, but asking for too much of it would abort.
        drop(std::hint::black_box(allocate(size, &format!("`{name}`"))?));
        let mut bytes = vec![0; size];
        prefer_huge_pages(&mut bytes);
        for (index, slot) in (0u64..).zip(bytes.chunks_exact_mut(element.bytes())) {
            let bits = match (self, element.format()) {
                (Pattern::Zeros, _) => break,
                (Pattern::Arange, Some(format)) => format.nearest(index as f64),
                (Pattern::Arange, None) => index,
                (Pattern::Random, Some(format)) => format.nearest(random.bits() as i64 as f64 / i64::MAX as f64),
                (Pattern::Random, None) => random.bits(),
            };
            let bits = if element == Element::Bool { bits & 1 } else { bits };
            slot.copy_from_slice(&bits.to_le_bytes()[..element.bytes()]);
        }
        Ok(Array { dtype: Dtype::Of(element), shape: vec![count], bytes })
    }
}

/// Little-endian elements in C order, with a type and a shape. `Array<&[u8]>` borrows them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array<Bytes = Vec<u8>> {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Bytes,
}

impl Array {
    /// A copy of a slice.
    pub fn of<T: Native>(elements: &[T]) -> Array {
        let mut bytes = Vec::with_capacity(size_of_val(elements));
        prefer_huge_pages(&mut bytes);
        elements.iter().for_each(|element| element.write(&mut bytes));
        Array { dtype: Dtype::Of(T::ELEMENT), shape: vec![elements.len()], bytes }
    }

    /// Bytes, which take the type of the pointer that they are bound to.
    pub fn raw(bytes: Vec<u8>) -> Array {
        Array { dtype: Dtype::Raw, shape: vec![bytes.len()], bytes }
    }

    /// Reads a NumPy file if the path ends in `.npy`, and raw bytes otherwise.
    pub fn read(path: impl AsRef<Path>) -> Result<Array, Error> {
        Array::read_for(Space::Gm, path.as_ref())
    }

    /// Reads a file, unless it is too large for a buffer in `space`.
    pub(super) fn read_for(space: Space, path: &Path) -> Result<Array, Error> {
        let (limit, rule) = capacity(space);
        let bytes = read_file(path, limit + npy::MAX_HEADER_BYTES, &format!("a buffer can be: {rule}"))?;
        let refuse = |why: &str| argument_error(format!("cannot read {}: {why}", path.display()));
        match (npy::is_named_by(path), bytes.starts_with(npy::MAGIC)) {
            (true, true) => npy::decode(bytes).map_err(|why| refuse(&why)),
            (true, false) => Err(refuse("it is not a NumPy file")),
            (false, true) => Err(refuse("it is a NumPy file, so its name must end in .npy")),
            (false, false) => Ok(Array::raw(bytes)),
        }
    }

    /// Its bytes, with no copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

impl<Bytes: AsRef<[u8]>> Array<Bytes> {
    /// An array of these bytes, which must fill the shape exactly.
    pub fn new(dtype: Dtype, shape: Vec<usize>, bytes: Bytes) -> Result<Self, Error> {
        let size = shape.iter().try_fold(dtype.width().bytes(), |size, &extent| size.checked_mul(extent));
        let given = bytes.as_ref().len();
        if size != Some(given) {
            return Err(argument_error(format!("{given} bytes do not make an array {dtype}{shape:?}")));
        }
        Ok(Array { dtype, shape, bytes })
    }

    /// The same array, with its bytes held in another way.
    pub(super) fn map<Other>(self, hold: impl FnOnce(Bytes) -> Other) -> Array<Other> {
        Array { dtype: self.dtype, shape: self.shape, bytes: hold(self.bytes) }
    }

    pub(super) fn memory(&self) -> &Bytes {
        &self.bytes
    }

    pub(super) fn into_parts(self) -> (Dtype, Vec<usize>, Bytes) {
        (self.dtype, self.shape, self.bytes)
    }

    /// The same array, borrowed.
    pub fn view(&self) -> Array<&[u8]> {
        Array { dtype: self.dtype, shape: self.shape.clone(), bytes: self.bytes() }
    }

    /// A copy that owns its bytes.
    pub fn copied(&self) -> Array {
        Array { dtype: self.dtype, shape: self.shape.clone(), bytes: self.bytes().to_vec() }
    }

    /// What must precede its [bytes](Array::bytes) in a file at `path`, for [`read`](Array::read) to read it back.
    pub fn header_for(&self, path: impl AsRef<Path>) -> Vec<u8> {
        if npy::is_named_by(path.as_ref()) { npy::header(self.dtype, &self.shape) } else { Vec::new() }
    }

    /// Its type.
    pub fn dtype(&self) -> Dtype {
        self.dtype
    }

    /// Its extent in each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Its bytes.
    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_ref()
    }

    /// Its elements, which must be of type `T`.
    pub fn to_vec<T: Native>(&self) -> Result<Vec<T>, Error> {
        let array = self.view().into_type(Dtype::Of(T::ELEMENT), "the array")?;
        Ok(array.bytes.chunks_exact(T::ELEMENT.bytes()).map(T::read).collect())
    }

    /// The bits of each element.
    pub fn bits(&self) -> impl ExactSizeIterator<Item = u64> {
        self.bytes().chunks_exact(self.dtype.width().bytes()).map(little_endian)
    }

    /// An element [as text](Dtype::show).
    pub fn show(&self, bits: u64) -> String {
        self.dtype.show(bits)
    }

    /// The same bytes as elements of `wanted`, if its own type [carries](Dtype::carries) them. Errors call it `what`.
    pub(super) fn into_type(mut self, wanted: Dtype, what: impl fmt::Display) -> Result<Self, Error> {
        if !self.dtype.carries(wanted) {
            let remedy = if self.dtype.may_be_unpacked(wanted) { "; pack two values into each `uint8`" } else { "" };
            return Err(argument_error(format!("{what} holds {}, where {wanted} is needed{remedy}", self.dtype)));
        }
        if self.dtype == Dtype::Raw {
            let (size, width) = (self.bytes().len(), wanted.width().bytes());
            if size % width != 0 {
                return Err(argument_error(format!(
                    "{what} has {size} bytes, which is not a whole number of {wanted}"
                )));
            }
            self.shape = vec![size / width];
        }
        Ok(Array { dtype: wanted, ..self })
    }
}
