//! What a tiling is asked about, and the text in which the host program is told. `host/README.md` gives that format.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use serde_json::Value;
use vfjit_frontend::operator::{self, DataType};
use vfjit_ir::{Element, Error};

use super::{Attribute, AttributeKind, Definition, Port, Presence};
use crate::runtime::argument_error;
use crate::{Array, Dtype};

/// The shapes, types and attributes of one call, and the card that it is tiled for.
#[derive(Clone, Debug)]
pub struct Request {
    /// The tensors of each input and output. One that is optional may be left out.
    pub tensors: BTreeMap<String, Vec<Tensor>>,
    /// Those that are left out take their defaults. Any item may also be given as text.
    pub attributes: BTreeMap<String, Value>,
    /// The number of vector cores.
    pub cores: u32,
    /// The size of UB.
    pub ub_bytes: u32,
    /// How long the tiling may take.
    pub time_limit: Duration,
}

impl Default for Request {
    fn default() -> Request {
        let (tensors, attributes) = Default::default();
        Request { tensors, attributes, cores: 64, ub_bytes: 248 << 10, time_limit: Duration::from_secs(20) }
    }
}

/// A tensor, as a tiling sees it.
#[derive(Clone, Debug)]
pub struct Tensor {
    /// The type of its elements.
    pub data_type: DataType,
    /// Its shape in memory.
    pub shape: Vec<usize>,
    /// Its layout, such as `ND` or `NCHW`.
    pub format: String,
    /// The shape and the layout that the network gave it, if they differ from those.
    pub origin: Option<(Vec<usize>, String)>,
    /// For an input with an output's name: its shape as that output, if that differs.
    pub output_shape: Option<Vec<usize>>,
    /// Its bytes, if the tiling reads them.
    pub bytes: Option<Vec<u8>>,
}

impl Tensor {
    /// An array that is given to a port. One of 4-bit elements holds them in pairs along its last axis.
    pub fn of(port: &Port, array: &Array<impl AsRef<[u8]>>) -> Result<Tensor, Error> {
        let element_of = |data_type: &DataType| data_type.element();
        let data_type = match array.dtype() {
            Dtype::Of(element) => DataType::all().find(|it| element_of(it) == Some(element)),
            // NumPy saves no name for the types that it lacks.
            Dtype::Void(width) => {
                let is_foreign = |it: Element| it.width() == width && !it.is_integer() && it != Element::F16;
                let mut fitting = port.types.iter().flatten().filter(|it| element_of(it).is_some_and(is_foreign));
                fitting.next().copied().filter(|first| fitting.all(|other| other == first))
            }
            Dtype::Raw => None,
        };
        let data_type = data_type.ok_or_else(|| {
            argument_error(format!("the type of `{}` is not known", port.name))
                .note("an operator's tensor needs a type and a shape, as in a `.npy` file or `zeros:4x8:half`")
        })?;
        let mut shape = array.shape().to_vec();
        shape.last_mut().into_iter().for_each(|last| *last *= data_type.per_element());
        let bytes = port.is_read_by_tiling.then(|| array.bytes().to_vec());
        Ok(Tensor { data_type, shape, format: "ND".to_owned(), origin: None, output_shape: None, bytes })
    }
}

pub(super) fn format_id(name: &str) -> Result<u64, Error> {
    operator::format_id(name).ok_or_else(|| argument_error(format!("`{name}` is not a format, such as ND or NCHW")))
}

impl Request {
    pub(super) fn check_counts(&self, definition: &Definition) -> Result<(), Error> {
        self.tensors.keys().try_for_each(|name| definition.port(name).map(drop))?;
        for port in definition.ports() {
            let fault = match (self.tensors.get(&port.name).map_or(0, Vec::len), port.presence) {
                (0, Presence::Required) => "needs a tensor for",
                (2.., Presence::Required | Presence::Optional) => "takes one tensor, and not a list, for",
                _ => continue,
            };
            return Err(
                argument_error(format!("`{}` {fault} `{}`", definition.name, port.name)).note(definition.usage())
            );
        }
        Ok(())
    }

    /// A kernel is built for one type of each list, and would read any other as that one.
    pub(super) fn check_lists(&self) -> Result<(), Error> {
        for (name, list) in &self.tensors {
            if let Some(at) = list.iter().position(|tensor| tensor.data_type != list[0].data_type) {
                let (first, other) = (list[0].data_type.c_name, list[at].data_type.c_name);
                let message = format!("`{name}[{at}]` holds {other}, and `{name}[0]` holds {first}");
                return Err(argument_error(message).note("the tensors of a list have one type"));
            }
        }
        Ok(())
    }

    pub(super) fn encode(&self, definition: &Definition) -> Result<String, Error> {
        if let Some(name) = self.attributes.keys().find(|name| definition.attribute(name).is_none()) {
            return Err(definition.unknown(name));
        }
        if self.cores == 0 || self.ub_bytes == 0 || self.ub_bytes as usize > vfjit_ir::UB_BYTES {
            return Err(argument_error("a card has at least one core, and from 1 to 262144 bytes of UB"));
        }
        let mut text = format!("{} {} {}\n", hex(definition.name.as_bytes()), self.cores, self.ub_bytes);
        for (at, port) in definition.ports().enumerate() {
            let tensors = self.tensors.get(&port.name).map_or(&[][..], Vec::as_slice);
            text += &format!("{}\n", tensors.len());
            for Tensor { data_type, shape, format, origin, output_shape, bytes } in tensors {
                let (first_shape, first_format) = origin.as_ref().map_or((shape, format), |it| (&it.0, &it.1));
                let output_shape = output_shape.as_ref().filter(|_| at >= definition.inputs.len());
                let (shape, first_shape) = output_shape.map_or((shape, first_shape), |it| (it, it));
                text += &format!("{}", data_type.id);
                for (shape, format) in [(shape, format), (first_shape, first_format)] {
                    text += &format!(" {} {}", format_id(format)?, shape.len());
                    text.extend(shape.iter().map(|extent| format!(" {extent}")));
                }
                text += &format!(" {}\n", bytes.as_deref().map_or("-".to_owned(), hex));
            }
        }
        for attribute in &definition.attributes {
            let value = self.attributes.get(&attribute.name).filter(|it| !it.is_null()).or(attribute.default.as_ref());
            let value = value.ok_or_else(|| {
                argument_error(format!("`{}` needs a value for `{}`", definition.name, attribute.name))
                    .note(definition.usage())
            })?;
            text += &(attribute.encode(value, attribute.depth).ok_or_else(|| attribute.misfit(value))? + "\n");
        }
        Ok(text)
    }
}

impl Attribute {
    fn encode(&self, value: &Value, depth: usize) -> Option<String> {
        let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match (value, depth, self.kind) {
            (Value::Array(items), 1.., _) => {
                let encoded = items.iter().map(|item| self.encode(item, depth - 1)).collect::<Option<Vec<_>>>()?;
                Some(format!("{} {}", items.len(), encoded.join(" ")))
            }
            (Value::Array(_) | Value::Object(_) | Value::Null, ..) => None,
            (Value::String(_), 1.., _) => {
                let listed = if written.starts_with('[') { written } else { format!("[{written}]") };
                self.encode(&serde_json::from_str(&listed).ok()?, depth)
            }
            (_, 1.., _) => self.encode(&Value::Array(vec![value.clone()]), depth),
            (_, _, AttributeKind::String) => value.as_str().map(|text| hex(text.as_bytes())),
            (_, _, AttributeKind::Float) => {
                let fits = |number: &f32| number.is_finite() || !written.contains(|it: char| it.is_ascii_digit());
                written.parse().ok().filter(fits).map(|number| number.to_bits().to_string())
            }
            (_, _, kind) => {
                let truth = written.to_ascii_lowercase().parse::<bool>().ok().map(i64::from);
                let number = truth.or(written.parse().ok())?;
                (kind == AttributeKind::Int || number >> 1 == 0).then(|| number.to_string())
            }
        }
    }

    fn misfit(&self, value: &Value) -> Error {
        let [one, many] = match self.kind {
            AttributeKind::Bool => ["true or false", "truth values"],
            AttributeKind::Int => ["an integer", "integers"],
            AttributeKind::Float => ["a number", "numbers"],
            AttributeKind::String => ["text", "texts"],
        };
        let wanted = match self.depth {
            0 => one.to_owned(),
            depth => format!("a list of {}{many}", "lists of ".repeat(depth - 1)),
        };
        argument_error(format!("`{}` takes {wanted}, and not {value}", self.name))
    }
}

/// Bytes as one word, which is never empty.
fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold("x".to_owned(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}
