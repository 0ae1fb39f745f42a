//! What a parameter can be bound to, and how a scalar argument becomes bits.

use std::path::Path;

use vfjit_ir::{Element, Error, Param, ParamKind};

use super::binding::generated;
use super::{Array, Loan, Pattern, argument_error, suggesting};

/// What a parameter is bound to.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// A whole number, which must fit an integer parameter. For a float parameter it is rounded.
    Integer(i128),
    /// A number for a float parameter, which is rounded to nearest even.
    Float(f64),
    /// A scalar as it is written: `1021`, `0x40`, `1e-5`, `true` or an enumerator's name.
    Text(String),
    /// A buffer with these contents.
    Array(Array),
    /// A buffer of the caller's. In GM it is used in place. In UB it is copied in, and what the kernel
    /// [changes](super::Call::changes) can be copied back. One that lies inside another points into it, in UB at a
    /// multiple of 32 bytes; any others that overlap may only be read.
    Lent(Array<Loan>),
    /// A buffer that is filled for the purpose.
    Generated {
        /// What it is filled with.
        pattern: Pattern,
        /// Its length in elements.
        count: usize,
        /// Its type. Otherwise it has the pointer's, or is bytes if the pointer has none.
        element: Option<Element>,
    },
    /// A pointer into another argument.
    Alias {
        /// The other argument.
        name: String,
        /// The distance from it, in bytes.
        offset: i64,
    },
    /// A null pointer into GM, for an optional input that is left out.
    Null,
    /// A list of tensors in GM, as `ListTensorDesc` reads it. Each is a buffer, a pointer into one, or null. For a
    /// parameter `x`, they go by the names `x[0]`, `x[1]` and so on, by which they may also be given one by one.
    List(Vec<Argument>),
}

macro_rules! argument_from {
    ($variant:ident: $($ty:ty),*) => {$(
        impl From<$ty> for Argument {
            fn from(value: $ty) -> Argument {
                Argument::$variant(value.into())
            }
        }
    )*};
}

argument_from!(Integer: bool, i8, u8, i16, u16, i32, u32, i64, u64, i128);
argument_from!(Float: f32, f64);
argument_from!(Text: &str, String);
argument_from!(Array: Array);

impl<T: Into<Argument>> From<Vec<T>> for Argument {
    fn from(tensors: Vec<T>) -> Argument {
        Argument::List(tensors.into_iter().map(Into::into).collect())
    }
}

impl From<usize> for Argument {
    fn from(value: usize) -> Argument {
        Argument::Integer(value as i128)
    }
}

/// Arguments by name, such as `count`, `x[1]` for a tensor of a list, or `tiling.dims[2]` for a field. They
/// are checked when they are [bound](super::Kernel::bind).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments(Vec<(String, Argument)>);

impl Arguments {
    /// No arguments.
    pub fn new() -> Arguments {
        Arguments::default()
    }

    /// These arguments, and one more.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, argument: impl Into<Argument>) -> Arguments {
        self.0.push((name.into(), argument.into()));
        self
    }
}

impl IntoIterator for Arguments {
    type Item = (String, Argument);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl From<&Arguments> for Arguments {
    fn from(arguments: &Arguments) -> Arguments {
        arguments.clone()
    }
}

impl Argument {
    /// The bits that a scalar parameter receives.
    pub(super) fn to_scalar(&self, param: &Param) -> Result<i64, Error> {
        let ParamKind::Scalar { element, enumerators } = &param.kind else {
            return Err(argument_error(format!("`{}` is a pointer, and needs a buffer", param.name)));
        };
        self.to_number(&param.name, *element, enumerators)
    }

    /// The bits that a number of this name and type receives.
    pub(crate) fn to_number(&self, name: &str, element: Element, enumerators: &[(String, i64)]) -> Result<i64, Error> {
        let refuse = |why: String| argument_error(format!("`{name}` has type {}, and {why}", element.c_name()));
        let fit = |value: i128| {
            let range = if element == Element::Bool { 0..=1 } else { element.integer_range() };
            let outside = || refuse(format!("{value} is not between {} and {}", range.start(), range.end()));
            range.contains(&value).then_some(value as i64).ok_or_else(outside)
        };
        match (self, element.format()) {
            (Argument::Integer(value), None) => fit(*value),
            (Argument::Integer(value), Some(_)) => Argument::Text(value.to_string()).to_number(name, element, &[]),
            (Argument::Float(value), None) => Err(refuse(format!("{value:?} is not an integer"))),
            (Argument::Float(value), Some(format)) => match format.nearest(*value) {
                bits if value.is_finite() && format.to_f64(bits).is_infinite() => {
                    Err(refuse(format!("{value:e} is too large for it")))
                }
                bits => Ok(bits as i64),
            },
            (Argument::Text(text), Some(format)) => match format.parse(text) {
                Some(bits) if format.to_f64(bits).is_infinite() && text.contains(|c: char| c.is_ascii_digit()) => {
                    Err(refuse(format!("{text} is too large for it")))
                }
                Some(bits) => Ok(bits as i64),
                None => Err(refuse(format!("`{text}` is not a decimal number"))),
            },
            (Argument::Text(text), None) => {
                let unqualified = text.rsplit("::").next().unwrap_or(text);
                let enumerator = enumerators.iter().find(|(name, _)| name == unqualified);
                match (enumerator, parse_integer(text)) {
                    (Some(&(_, value)), _) => Ok(value),
                    (None, Some(value)) => fit(value),
                    (None, None) if element == Element::Bool => Err(refuse(format!("`{text}` is not true or false"))),
                    (None, None) if enumerators.is_empty() => Err(refuse(format!("`{text}` is not an integer"))),
                    (None, None) => {
                        let error = argument_error(format!("`{name}` has no enumerator `{text}`"));
                        Err(suggesting(error, unqualified, enumerators.iter().map(|(name, _)| name.as_str())))
                    }
                }
            }
            (
                Argument::Array(_)
                | Argument::Lent(_)
                | Argument::Generated { .. }
                | Argument::Alias { .. }
                | Argument::Null
                | Argument::List(_),
                _,
            ) => Err(refuse("needs a number".to_owned())),
        }
    }

    /// Reads an argument as the command line writes it. For a pointer, that is `null`, `nullptr`, `@NAME[+BYTES]`,
    /// `PATTERN:COUNT[:TYPE]` with a number or a shape such as `4x8`, or the path of a file, which is then
    /// [read](Array::read).
    pub fn parse(param: &Param, text: &str) -> Result<Argument, Error> {
        Argument::parse_in(Path::new(""), param, text)
    }

    /// Like [`parse`](Argument::parse), with a relative path taken from `folder`.
    pub fn parse_in(folder: &Path, param: &Param, text: &str) -> Result<Argument, Error> {
        let ParamKind::Pointer { space, element: pointee } = param.kind else { return Ok(text.into()) };
        let refuse =
            |what: &str, word: &str| argument_error(format!("in `{}={text}`, `{word}` is not {what}", param.name));
        if matches!(text, "null" | "nullptr") {
            return Ok(Argument::Null);
        }
        if let Some(alias) = text.strip_prefix('@') {
            let (name, offset) = alias.find(['+', '-']).map_or((alias, "0"), |sign| alias.split_at(sign));
            let bytes = parse_integer(offset).and_then(|bytes| bytes.try_into().ok());
            return Ok(Argument::Alias {
                name: name.to_owned(),
                offset: bytes.ok_or_else(|| refuse("an offset", offset))?,
            });
        }
        let Some((pattern, rest)) = text.split_once(':').and_then(|(name, rest)| Some((Pattern::named(name)?, rest)))
        else {
            return Array::read_for(space, &folder.join(text)).map(Argument::Array);
        };
        let (count, element) = rest.split_once(':').map_or((rest, None), |(count, element)| (count, Some(element)));
        let element =
            element.map(|name| element_named(name).ok_or_else(|| refuse("an element type", name))).transpose()?;
        if let Some(count) = parse_integer(count).and_then(|count| count.try_into().ok()) {
            return Ok(Argument::Generated { pattern, count, element });
        }
        let (shape, count) = parse_shape(count).ok_or_else(|| refuse("a count or a shape", count))?;
        let array = generated(&param.name, space, pattern, count, element.or(pointee))?;
        Array::new(array.dtype(), shape, array.into_bytes()).map(Argument::Array)
    }
}

/// The extents in `4x8`, and their product.
fn parse_shape(text: &str) -> Option<(Vec<usize>, usize)> {
    let shape: Vec<usize> = text.split('x').map(|extent| extent.parse().ok()).collect::<Option<_>>()?;
    shape.iter().try_fold(1usize, |count, &extent| count.checked_mul(extent)).map(|count| (shape, count))
}

/// A decimal or hexadecimal integer, `true` or `false`.
fn parse_integer(text: &str) -> Option<i128> {
    match text.to_ascii_lowercase().split_once("0x") {
        Some((sign @ ("" | "+" | "-"), digits)) if !digits.starts_with(['+', '-']) => {
            i128::from_str_radix(&[sign, digits].concat(), 16).ok()
        }
        _ => text.parse().ok().or_else(|| text.to_ascii_lowercase().parse::<bool>().ok().map(i128::from)),
    }
}

/// The type with this name in C++ or in the IR.
fn element_named(name: &str) -> Option<Element> {
    use vfjit_ir::Attribute;
    Element::ALL.iter().copied().find(|element| element.c_name() == name || element.name() == name)
}
