//! The contents of a buffer, outside UB.

use std::fmt;
use std::path::Path;

use half::{bf16, f16};
use vfjit_ir::{Element, Error, UB_BYTES, Width};

use super::{argument_error, npy, read_file};
use crate::random::Random;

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

    /// Whether its elements may stand for those of `wanted`. A type that NumPy lacks travels as void or unsigned.
    pub(super) fn carries(self, wanted: Dtype) -> bool {
        let lacks_type = !matches!(wanted, Dtype::Of(element) if npy::has_type(element));
        let is_bits = self.element() == Element::integer(wanted.width(), false);
        self == wanted || self == Dtype::Raw || (lacks_type && is_bits)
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

    pub(super) fn generate(self, element: Element, count: usize, name: &str) -> Array {
        let mut random = Random::new(name.bytes().map(u64::from));
        let mut bytes = Vec::with_capacity(count * element.bytes());
        for index in 0..count as u64 {
            let bits = match (self, element.format()) {
                (Pattern::Zeros, _) => 0,
                (Pattern::Arange, Some(format)) => format.nearest(index as f64),
                (Pattern::Arange, None) => index,
                (Pattern::Random, Some(format)) => format.nearest(random.bits() as i64 as f64 / i64::MAX as f64),
                (Pattern::Random, None) => random.bits(),
            };
            let bits = if element == Element::Bool { bits & 1 } else { bits };
            bytes.extend(&bits.to_le_bytes()[..element.bytes()]);
        }
        Array { dtype: Dtype::Of(element), shape: vec![count], bytes }
    }
}

/// Little-endian elements in C order, with a type and a shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl Array {
    /// An array of these bytes, which must fill the shape exactly.
    pub fn new(dtype: Dtype, shape: Vec<usize>, bytes: Vec<u8>) -> Result<Array, Error> {
        let size = shape.iter().try_fold(dtype.width().bytes(), |size, &extent| size.checked_mul(extent));
        if size != Some(bytes.len()) {
            return Err(argument_error(format!("{} bytes do not make an array {dtype}{shape:?}", bytes.len())));
        }
        Ok(Array { dtype, shape, bytes })
    }

    /// A copy of a slice.
    pub fn of<T: Native>(elements: &[T]) -> Array {
        let mut bytes = Vec::with_capacity(size_of_val(elements));
        elements.iter().for_each(|element| element.write(&mut bytes));
        Array { dtype: Dtype::Of(T::ELEMENT), shape: vec![elements.len()], bytes }
    }

    /// Bytes, which take the type of the pointer that they are bound to.
    pub fn raw(bytes: Vec<u8>) -> Array {
        Array { dtype: Dtype::Raw, shape: vec![bytes.len()], bytes }
    }

    /// Reads a NumPy file if the path ends in `.npy`, and raw bytes otherwise.
    pub fn read(path: impl AsRef<Path>) -> Result<Array, Error> {
        let path = path.as_ref();
        let bytes = read_file(path, UB_BYTES + npy::MAX_HEADER_BYTES, &format!("UB, which has {UB_BYTES} bytes"))?;
        let refuse = |why: &str| argument_error(format!("cannot read {}: {why}", path.display()));
        match (npy::is_named_by(path), bytes.starts_with(npy::MAGIC)) {
            (true, true) => npy::decode(&bytes).map_err(|why| refuse(&why)),
            (true, false) => Err(refuse("it is not a NumPy file")),
            (false, true) => Err(refuse("it is a NumPy file, so its name must end in .npy")),
            (false, false) => Ok(Array::raw(bytes)),
        }
    }

    /// The contents of a file at `path` that [`read`](Array::read) would read this array from.
    pub fn encode_for(&self, path: impl AsRef<Path>) -> Vec<u8> {
        if npy::is_named_by(path.as_ref()) { npy::encode(self) } else { self.bytes.clone() }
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
        &self.bytes
    }

    /// Its elements, which must be of type `T`.
    pub fn to_vec<T: Native>(&self) -> Result<Vec<T>, Error> {
        let array = self.clone().into_type(Dtype::Of(T::ELEMENT), "the array")?;
        Ok(array.bytes.chunks_exact(T::ELEMENT.bytes()).map(T::read).collect())
    }

    /// The bits of each element.
    pub fn bits(&self) -> impl ExactSizeIterator<Item = u64> {
        let little_endian = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        self.bytes.chunks_exact(self.dtype.width().bytes()).map(little_endian)
    }

    /// An element as text: a number if its type is understood, and otherwise its bits in hexadecimal.
    pub fn show(&self, bits: u64) -> String {
        match (self.dtype, self.dtype.element().format()) {
            (Dtype::Of(Element::F64), Some(format)) => format!("{:?}", format.to_f64(bits)),
            (_, Some(format)) => format!("{:?}", format.to_f64(bits) as f32),
            (Dtype::Of(element), _) if element.is_signed() => element.wrap(bits as i64).to_string(),
            (Dtype::Of(element), _) if element.is_integer() || element == Element::Bool => bits.to_string(),
            _ => format!("{bits:#0digits$x}", digits = 2 + 2 * self.dtype.width().bytes()),
        }
    }

    /// The same bytes as elements of `wanted`, if its own type [carries](Dtype::carries) them. Errors call it `what`.
    pub(super) fn into_type(mut self, wanted: Dtype, what: &str) -> Result<Array, Error> {
        if !self.dtype.carries(wanted) {
            return Err(argument_error(format!("{what} holds {}, where {wanted} is needed", self.dtype)));
        }
        if self.dtype == Dtype::Raw {
            let (size, width) = (self.bytes.len(), wanted.width().bytes());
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
