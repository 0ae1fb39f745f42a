//! NumPy's file format. `npyz` reads and writes the header.

use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};
use vfjit_ir::{Attribute, Element, Width};

use super::{Array, Dtype};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself refuses a header of more than 10,000 bytes.
pub(super) const MAX_HEADER_BYTES: usize = 16 << 10;
/// ml_dtypes writes these names, which are no types of NumPy's, so the header is parsed as void. Its other types are void.
const FOREIGN_TYPES: [(&[u8], Element); 2] = [(b"'<f1'", Element::E5m2), (b"'<c4'", Element::C32)];

pub(super) fn is_named_by(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// NumPy's letter for a type that it has.
fn kind(element: Element) -> Option<char> {
    match element {
        Element::Bool => Some('b'),
        Element::F16 | Element::F32 | Element::F64 => Some('f'),
        Element::C64 => Some('c'),
        _ => element.is_integer().then_some(if element.is_signed() { 'i' } else { 'u' }),
    }
}

pub(super) fn dtype(letter: char, width: Width) -> Option<Dtype> {
    let is_meant = |element: &&Element| kind(**element) == Some(letter) && element.width() == width;
    Element::ALL
        .iter()
        .find(is_meant)
        .map(|&element| Dtype::Of(element))
        .or((letter == 'V').then_some(Dtype::Void(width)))
}

pub(super) fn has_type(element: Element) -> bool {
    kind(element).is_some()
}

/// The array in a file, or why there is none.
pub(super) fn decode(mut file: Vec<u8>) -> Result<Array, String> {
    const NOT_NUMBERS: &str = "its elements are not plain numbers; save a structured array with `tofile`, as raw bytes";
    // A plain header has a dictionary and a tuple. Nested brackets would cost the header's parser exponential time.
    let header_text = file.iter().skip(MAGIC.len() + 4).take_while(|&&byte| byte != b'\n');
    let header_length = file.len().min(MAGIC.len() + 4 + header_text.clone().count());
    if header_text.filter(|byte| b"([{".contains(byte)).count() > 2 {
        return Err(NOT_NUMBERS.to_owned());
    }
    let foreign = FOREIGN_TYPES.iter().find_map(|&(name, element)| {
        let at = file[..header_length].windows(name.len()).position(|text| text == name)?;
        file[at + 2] = b'V';
        Some(Dtype::Of(element))
    });
    let mut data = &file[..];
    let header = NpyHeader::from_reader(&mut data)
        .map_err(|cause| format!("its header is cut or damaged, or not as `np.save` writes it ({cause})"))?;
    let DType::Plain(written) = header.dtype() else { return Err(NOT_NUMBERS.to_owned()) };
    let letter = written.type_char().to_str();
    let dtype = letter.chars().next().zip(written.num_bytes()).and_then(|(letter, size)| Dtype::of_numpy(letter, size));
    let dtype = foreign.or(dtype).ok_or_else(|| format!("no kernel takes its type, `{written}`"))?;

    let shape = header.shape().iter().map(|&extent| usize::try_from(extent).unwrap_or(usize::MAX)).collect();
    file.drain(..file.len() - data.len());
    let stored = Array::new(dtype, shape, file).map_err(|error| error.message)?;
    let (size, shape) = (dtype.width().bytes(), stored.shape().to_vec());
    let mut bytes = if header.order() == Order::Fortran { to_c_order(&stored) } else { stored.into_bytes() };
    if written.endianness() == Endianness::Big {
        bytes.chunks_exact_mut(if letter == "c" { size / 2 } else { size }).for_each(<[u8]>::reverse);
    }
    Array::new(dtype, shape, bytes).map_err(|error| error.message)
}

/// The bytes of an array that was stored with its first index running fastest.
fn to_c_order(stored: &Array) -> Vec<u8> {
    let size = stored.dtype().width().bytes();
    let extents: Vec<usize> = stored.shape().iter().copied().filter(|&extent| extent > 1).collect();
    let source = |index: usize| {
        extents.iter().rfold((0, index), |(source, rest), extent| (source * extent + rest % extent, rest / extent)).0
    };
    (0..stored.bits().len()).flat_map(|index| &stored.bytes()[source(index) * size..][..size]).copied().collect()
}

pub(super) fn header(dtype: Dtype, shape: &[usize]) -> Vec<u8> {
    let size = dtype.width().bytes();
    let letter = if matches!(dtype, Dtype::Void(_)) { 'V' } else { kind(dtype.element()).unwrap_or('u') };
    let order = if size == 1 || letter == 'V' { '|' } else { '<' };
    let written = format!("{order}{letter}{size}").parse().expect("it is a NumPy type");
    let shape: Vec<u64> = shape.iter().map(|&extent| extent as u64).collect();
    let options = WriteOptions::new_header_only().dtype(DType::new_scalar(written)).shape(&shape);
    options.writer(Vec::new()).write_header_only().expect("a vector takes any bytes")
}
