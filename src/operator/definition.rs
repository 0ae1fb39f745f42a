//! What an operator's `OpDef` says for the Ascend 950.

use serde_json::Value;
use vfjit_frontend::operator::{self, DataType, plain_name};
use vfjit_ir::{Code, Error};

use super::Request;
use super::request::format_id;
use crate::runtime::{argument_error, suggesting};

/// An operator's interface.
#[derive(Clone, Debug)]
pub struct Definition {
    /// Its type, such as `RmsNorm`.
    pub name: String,
    /// In the order of the kernel's parameters.
    pub inputs: Vec<Port>,
    /// These follow the inputs. One with an input's name is that input, changed in place.
    pub outputs: Vec<Port>,
    /// In the order in which the tiling reads them.
    pub attributes: Vec<Attribute>,
    /// Its `opFile`.
    pub(super) file: Option<String>,
    /// Its `opInterface`.
    pub(super) entry: Option<String>,
}

/// An input or an output.
#[derive(Clone, Debug)]
pub struct Port {
    /// The name that it is bound by.
    pub name: String,
    /// How many tensors it takes.
    pub presence: Presence,
    /// Its type in each variant, if a kernel has a name for that.
    pub types: Vec<Option<DataType>>,
    /// Its format in each variant, as `ge::Format` numbers it.
    pub formats: Vec<u64>,
    /// Whether the tiling reads its elements.
    pub is_read_by_tiling: bool,
    /// Whether only the kernel knows its shape, and reports that in `output_shapes`.
    pub has_computed_shape: bool,
    /// What an output is filled with before the launch.
    pub initial: Option<f64>,
}

/// How many tensors an input or an output takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// One.
    Required,
    /// One or none.
    Optional,
    /// Any number.
    List,
}

/// A setting of an operator.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// The name that it is bound by.
    pub name: String,
    /// The type of its items.
    pub kind: AttributeKind,
    /// 0 for one item, 1 for a list, and 2 for a list of lists.
    pub depth: usize,
    /// Its value when it is not given.
    pub default: Option<Value>,
}

/// What an attribute holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind {
    /// `true` or `false`.
    Bool,
    /// An integer of 64 bits.
    Int,
    /// A `float`.
    Float,
    /// Text.
    String,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

impl Definition {
    /// The one with a name, or else the only one, or else that of the folder.
    pub(super) fn pick(described: Value, name: Option<&str>, folder: &str) -> Result<Definition, Error> {
        let mut all: Vec<_> = items(&described).map(Definition::read).collect();
        if let Some(twice) = all.iter().find(|one| all.iter().filter(|other| other.name == one.name).count() > 1) {
            return Err(Error::new(Code::Build, format!("the host code defines `{}` twice", twice.name))
                .note("every source in `op_host` is built, even a spare copy"));
        }
        let is_only = name.is_none() && all.len() == 1;
        match all.iter().position(|one| is_only || plain_name(&one.name) == plain_name(name.unwrap_or(folder))) {
            Some(index) => Ok(all.swap_remove(index)),
            None if all.is_empty() => Err(argument_error("the host code defines no operator with `OP_ADD`")),
            None => {
                let names: Vec<_> = all.iter().map(|one| one.name.as_str()).collect();
                Err(argument_error(format!("pick one of {} with `--operator NAME`", names.join(", "))))
            }
        }
    }

    fn read(object: &Value) -> Definition {
        let port = |object: &Value| Port {
            name: text(&object["name"]).unwrap_or_default(),
            presence: match object["presence"].as_str() {
                Some("optional") => Presence::Optional,
                Some("list") => Presence::List,
                _ => Presence::Required,
            },
            types: items(&object["types"]).map(|id| DataType::numbered(id.as_u64()?)).collect(),
            formats: items(&object["formats"]).filter_map(Value::as_u64).collect(),
            is_read_by_tiling: object["is_read_by_tiling"] == true,
            has_computed_shape: object["has_computed_shape"] == true,
            initial: object["initial"].as_f64().or_else(|| object["initial"].as_str()?.parse().ok()),
        };
        let attribute = |object: &Value| Attribute {
            name: text(&object["name"]).unwrap_or_default(),
            kind: match object["kind"].as_str() {
                Some("bool") => AttributeKind::Bool,
                Some("float") => AttributeKind::Float,
                Some("string") => AttributeKind::String,
                _ => AttributeKind::Int,
            },
            depth: object["depth"].as_u64().unwrap_or(0) as usize,
            default: Some(object["default"].clone()).filter(|default| !default.is_null()),
        };
        Definition {
            name: text(&object["name"]).unwrap_or_default(),
            inputs: items(&object["inputs"]).map(port).collect(),
            outputs: items(&object["outputs"]).map(port).collect(),
            attributes: items(&object["attributes"]).map(attribute).collect(),
            file: text(&object["file"]),
            entry: text(&object["entry"]),
        }
    }

    /// The inputs, and then the outputs.
    pub fn ports(&self) -> impl Iterator<Item = &Port> + Clone {
        self.inputs.iter().chain(&self.outputs)
    }

    /// The input or the output with this name.
    pub fn port(&self, name: &str) -> Result<&Port, Error> {
        self.ports().find(|port| port.name == name).ok_or_else(|| self.unknown(name))
    }

    /// The attribute with this name, if there is one.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub(super) fn unknown(&self, name: &str) -> Error {
        let error = argument_error(format!("`{}` has no input, output or attribute `{name}`", self.name));
        let names = self.ports().map(|port| &*port.name).chain(self.attributes.iter().map(|it| &*it.name));
        suggesting(error, name, names).note(self.usage())
    }

    /// A note that lists all that it takes.
    pub(super) fn usage(&self) -> String {
        let port = |port: &Port| match port.presence {
            Presence::Required => port.name.clone(),
            Presence::Optional => format!("{} (optional)", port.name),
            Presence::List => format!("{} (a list)", port.name),
        };
        let attribute =
            |it: &Attribute| it.default.as_ref().map_or(it.name.clone(), |value| format!("{}={value}", it.name));
        let names: Vec<_> = self.ports().map(port).chain(self.attributes.iter().map(attribute)).collect();
        format!("it takes {}", names.join(", "))
    }

    /// The macros of the variant that has a request's types, and its formats too if one does.
    pub(super) fn macros_for(&self, request: &Request) -> Result<Vec<String>, Error> {
        request.check_counts(self)?;
        request.check_lists()?;
        let given = self.ports().filter_map(|port| Some((port, request.tensors.get(&port.name)?.first()?)));
        let has_types = |&variant: &usize| given.clone().all(|(port, it)| port.type_in(variant) == Some(it.data_type));
        let other_formats = |&variant: &usize| {
            given.clone().filter(|(port, it)| format_id(&it.format).ok() != Some(port.format_in(variant))).count()
        };
        let count = self.ports().map(|port| port.types.len()).max().unwrap_or(1);
        let Some(variant) = (0..count).filter(has_types).min_by_key(other_formats) else {
            let row = |types: &mut dyn Iterator<Item = Option<DataType>>| {
                types.map(|it| it.map_or("?", |it| it.c_name)).collect::<Vec<_>>().join(", ")
            };
            let names: Vec<_> = given.clone().map(|(port, _)| &*port.name).collect();
            let asked = row(&mut given.clone().map(|(_, tensor)| Some(tensor.data_type)));
            let mut rows: Vec<_> = (0..count).map(|at| row(&mut given.clone().map(|it| it.0.type_in(at)))).collect();
            rows.sort();
            rows.dedup();
            let message = format!("`{}` does not take ({asked}) for ({})", self.name, names.join(", "));
            return Err(argument_error(message).note(format!("it takes ({})", rows.join("), ("))));
        };
        let port = |port: &Port| {
            let (name, format) = (port.name.clone(), port.format_in(variant).to_string());
            Some(operator::Port { name, data_type: port.type_in(variant)?, format })
        };
        Ok(operator::macros_for(&self.ports().filter_map(port).collect::<Vec<_>>()))
    }
}

impl Port {
    fn type_in(&self, variant: usize) -> Option<DataType> {
        *self.types.get(variant).or(self.types.first())?
    }

    fn format_in(&self, variant: usize) -> u64 {
        const ND: u64 = 2;
        self.formats.get(variant).or(self.formats.first()).copied().unwrap_or(ND)
    }
}
