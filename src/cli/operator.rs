//! An operator's folder on the command line.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use clap::Args;
use serde_json::{Value, json};

use super::options::{Written, named};
use super::report::Report;
use crate::ir::{Function, Param, ParamKind, Space};
use crate::operator::{Operator, Plan, Presence, Request, SYSTEM_WORKSPACE_BYTES, Tensor};
use crate::runtime::{argument_error, generated};
use crate::{Argument, Arguments, Compiler, Error};

// A doc comment here would replace the description of each command that takes these.
#[derive(Args, Default, PartialEq)]
pub struct OperatorOptions {
    /// Pick one of several operators in a folder
    #[arg(long, value_name = "NAME")]
    operator: Option<String>,
    /// Tile an operator for so many vector cores [default: 64]
    #[arg(long, value_name = "N")]
    cores: Option<u32>,
    /// Tile an operator for a UB of this size [default: 253952]
    #[arg(long, value_name = "BYTES")]
    ub_size: Option<u32>,
    /// Give an operator's tensor a format other than ND
    #[arg(long, value_name = "NAME=FORMAT", value_parser = named::<String>)]
    format: Vec<(String, String)>,
}

/// A tiled call.
pub struct Launch {
    pub plan: Plan,
    pub function: Function,
    pub tensors: Arguments,
}

impl OperatorOptions {
    pub fn launch(&self, folder: &Path, compiler: Compiler, written: &[Written]) -> Result<Launch, Error> {
        let operator = Operator::open(folder, self.operator.as_deref(), compiler)?;
        let (definition, usual) = (operator.definition(), Request::default());
        let (cores, ub_bytes) = (self.cores.unwrap_or(usual.cores), self.ub_size.unwrap_or(usual.ub_bytes));
        let (mut request, mut tensors) = (Request { cores, ub_bytes, ..usual }, Arguments::new());
        let (mut given, mut aliases) = (BTreeMap::new(), Vec::new());
        let (items, written): (Vec<_>, Vec<_>) =
            written.iter().partition(|it| definition.attribute(split_indexes(&it.name).0).is_some());
        request.attributes = attributes(items)?;
        for written @ Written { name, text, .. } in written.into_iter().filter(|it| !it.is_empty_list()) {
            let (whole, index) = split_index(name);
            let port = definition.port(whole)?;
            if index.is_some() && port.presence != Presence::List {
                return Err(argument_error(format!("`{whole}` is one tensor, so there is no `{name}`")));
            }
            let index = index.or((port.presence == Presence::List).then_some(0));
            let name = index.map_or(name.clone(), |at| format!("{whole}[{at}]"));
            let argument = match written.parse(Ok(Cow::Owned(gm_param(&name))))? {
                Argument::Null => continue,
                Argument::Generated { .. } if text.contains(":0x") => {
                    return Err(argument_error(format!("`{text}` gives `{name}` a hexadecimal count, and no shape"))
                        .note(format!("an empty tensor is `{}`", text.replace(":0x", ":00x"))));
                }
                Argument::Generated { pattern, count, element } => {
                    generated(&name, Space::Gm, pattern, count, element)?.into()
                }
                argument => argument,
            };
            match &argument {
                Argument::Array(array) => drop(given.insert((whole, index), Tensor::of(port, array)?)),
                Argument::Alias { name: other, offset: 0 } => aliases.push(((whole, index), other.clone())),
                _ => return Err(argument_error(format!("`{name}` needs a whole tensor, and not `{text}`"))),
            }
            tensors = tensors.with(name, argument);
        }
        for (key, other) in &aliases {
            let tensor = given.get(&split_index(other)).cloned();
            given.insert(*key, tensor.ok_or_else(|| argument_error(format!("no tensor `{other}` is given")))?);
        }
        given
            .into_iter()
            .for_each(|((name, _), tensor)| request.tensors.entry(name.to_owned()).or_default().push(tensor));
        for (name, format) in &self.format {
            let tensors = request.tensors.get_mut(&definition.port(name)?.name).into_iter().flatten();
            tensors.for_each(|tensor| tensor.format.clone_from(format));
        }
        let plan = operator.plan(&request)?;
        Ok(Launch { function: operator.read(&plan)?, plan, tensors })
    }
}

/// The values of attributes, each of which is given whole or by its items, in any order.
fn attributes(mut items: Vec<&Written>) -> Result<BTreeMap<String, Value>, Error> {
    items.retain(|item| !item.is_null() || item.name.ends_with(']'));
    items.sort_by_key(|item| split_indexes(&item.name));
    let mut values = BTreeMap::new();
    for Written { name, text, .. } in items {
        let twice = || argument_error(format!("`{name}` is given twice"));
        let (whole, indexes) = split_indexes(name);
        let mut place = values.entry(whole.to_owned()).or_insert(Value::Null);
        for index in indexes {
            if place.is_null() {
                *place = json!([]);
            }
            let list = place.as_array_mut().ok_or_else(twice)?;
            list.extend((index == list.len()).then_some(Value::Null));
            place = list.get_mut(index).ok_or_else(|| argument_error(format!("an item before `{name}` is missing")))?;
        }
        if !std::mem::replace(place, json!(text)).is_null() {
            return Err(twice());
        }
    }
    Ok(values)
}

/// `x` and `[2, 0]` for `x[2][0]`.
fn split_indexes(name: &str) -> (&str, Vec<usize>) {
    let (rest, Some(index)) = split_index(name) else { return (name, Vec::new()) };
    let (whole, indexes) = split_indexes(rest);
    (whole, [indexes, vec![index]].concat())
}

/// `x` and 2 for `x[2]`.
fn split_index(name: &str) -> (&str, Option<usize>) {
    let parts = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
    parts.and_then(|(whole, index)| Some((whole, Some(index.parse().ok()?)))).unwrap_or((name, None))
}

fn gm_param(name: &str) -> Param {
    let kind = ParamKind::Pointer { space: Space::Gm, element: None };
    Param { name: name.to_owned(), kind, ..Param::of_callee(crate::ir::Value::from_u32(0)) }
}

/// `vfjit tiling`.
pub fn report(Launch { plan, function, .. }: &Launch) -> Report {
    let hex: String = plan.data.iter().map(|byte| format!("{byte:02x}")).collect();
    let fields = plan.fields(function);
    let user_bytes = plan.workspace_bytes.saturating_sub(SYSTEM_WORKSPACE_BYTES);
    let mut text = format!(
        "kernel     {}\nkey        {}\nblocks     {}\nworkspace  {} bytes, of which the kernel gets {user_bytes}\n\
         macros     {}\ndata       {} bytes\n",
        function.name,
        plan.key,
        plan.blocks,
        plan.workspace_bytes,
        plan.defines.join(" "),
        plan.data.len(),
    );
    text.extend(fields.iter().map(|(name, value)| format!("  {name} = {value}\n")));
    text.extend(fields.is_empty().then(|| format!("  {hex}\n")));
    let object = json!({
        "kernel": function.name,
        "key": plan.key,
        "blocks": plan.blocks,
        "workspace_bytes": plan.workspace_bytes,
        "defines": plan.defines,
        "data": hex,
        "fields": fields.into_iter().collect::<BTreeMap<_, _>>(),
    });
    Report::new(object, text)
}
