//! Turns the values of a Python call into arguments for the library.

use std::borrow::Cow;

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PyMemoryView, PyString, PyTuple};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vfjit::ir::{Param, ParamKind, Space};
use vfjit::operator::Plan;
use vfjit::{Argument, Call, Error};

use crate::dlpack;
use crate::errors::{argument_error, call_error};
use crate::options::Options;
use crate::view::View;

/// A kernel's parameters as the source has them. In the IR, structs and arrays are dissolved.
pub struct Names {
    /// In the order of positional arguments.
    pub outermost: Vec<String>,
    aggregates: FxHashMap<String, Aggregate>,
}

#[derive(Clone, Copy)]
enum Aggregate {
    Struct,
    Array,
}

impl Names {
    pub fn new(params: &[Param]) -> Names {
        let (mut outermost, mut aggregates) = (Vec::new(), FxHashMap::default());
        // What is in parentheses, such as the size of a buffer, is no name of the user's.
        for Param { name, layout, .. } in params.iter().filter(|param| !param.name.contains('(')) {
            outermost.push(wholes(name).next().map_or_else(|| name.clone(), |(whole, _)| whole));
            aggregates.extend(wholes(name));
            // The pointer itself is none, since it also takes a buffer.
            for field in layout.iter().flat_map(|layout| &layout.fields) {
                let path = format!("{name}.{}{}", field.name, if field.length.is_some() { "[" } else { "" });
                aggregates.extend(wholes(&path).filter(|(whole, _)| whole.len() > name.len()));
            }
        }
        outermost.dedup();
        Names { outermost, aggregates }
    }
}

/// The structs and arrays that a name lies in, outermost first.
fn wholes(name: &str) -> impl Iterator<Item = (String, Aggregate)> {
    let kind = |mark| if mark == "." { Aggregate::Struct } else { Aggregate::Array };
    name.match_indices(['.', '[']).map(move |(end, mark)| (name[..end].to_owned(), kind(mark)))
}

/// What one parameter is given.
pub enum Value {
    Plain(Argument),
    Array(View),
    /// A scalar for each item of a batch.
    Each(Vec<Argument>),
}

/// The arguments of a call, which keep their arrays alive.
pub struct Given<'k> {
    kernel: &'k vfjit::Kernel,
    names: &'k Names,
    is_batch: bool,
    pub values: SmallVec<[(Cow<'k, str>, Value); 8]>,
    owners: Owners,
    plan: Option<&'k Plan>,
}

/// What keeps the memory of views alive.
pub type Owners = SmallVec<[Py<PyAny>; 4]>;

impl<'k> Given<'k> {
    pub fn new(kernel: &'k vfjit::Kernel, names: &'k Names, is_batch: bool) -> Given<'k> {
        Given { kernel, names, is_batch, values: SmallVec::new(), owners: SmallVec::new(), plan: None }
    }

    /// Takes the arguments of a call. A keyword that is no parameter's name may be an option's.
    pub fn take(
        &mut self,
        positional: &Bound<'_, PyTuple>,
        keywords: Option<&Bound<'_, PyDict>>,
        options: &mut impl Options,
    ) -> PyResult<()> {
        let names = &self.names.outermost;
        if positional.len() > names.len() {
            let (kernel, count) = (&self.kernel.function().name, positional.len());
            let message = format!("`{kernel}` takes ({}), and is given {count} arguments", names.join(", "));
            return Err(argument_error(positional.py(), message));
        }
        names.iter().zip(positional).try_for_each(|(name, value)| self.add(name, &value))?;
        for (key, value) in keywords.into_iter().flatten() {
            let name = key.cast::<PyString>()?.to_str()?;
            if names.iter().any(|own| own == name) || !options.take(name.trim_end_matches('_'), &value)? {
                self.add(name, &value)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        match self.names.aggregates.get(name) {
            Some(Aggregate::Struct) => return self.add_fields(name, value),
            Some(Aggregate::Array) => return self.add_items(name, value),
            None => {}
        }
        match self.kernel.input(name).map_err(|error| call_error(value.py(), &error, &[]))? {
            Cow::Borrowed(param) => self.add_to(Cow::Borrowed(&param.name), param, value),
            Cow::Owned(part) => self.add_to(Cow::Owned(name.to_owned()), &part, value),
        }
    }

    /// Takes the value of a parameter, which lends its name, or of a part of one.
    fn add_to(&mut self, name: Cow<'k, str>, param: &Param, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let taken = match param.kind {
            ParamKind::Pointer { .. } if value.is_none() => Ok(Value::Plain(Argument::Null)),
            ParamKind::Pointer { space, .. } => match view(value, &mut self.owners)? {
                Err(_) if space == Space::Gm && matches!(name, Cow::Borrowed(_)) && has_parts(value)? => {
                    return self.add_parts(name, param, value);
                }
                view => view.map(Value::Array),
            },
            ParamKind::Scalar { .. } if self.is_batch && !value.is_instance_of::<PyString>() && value.len().is_ok() => {
                let listed = value.call_method0("tolist").unwrap_or_else(|_| value.clone());
                let items = listed.try_iter()?.collect::<PyResult<Vec<_>>>()?;
                items.iter().map(scalar).collect::<Result<_, _>>().map(Value::Each)
            }
            ParamKind::Scalar { .. } => scalar(value).map(Value::Plain),
        };
        let taken = taken.map_err(|why| argument_error(value.py(), format!("`{name}` {why}")))?;
        self.values.push((name, taken));
        Ok(())
    }

    /// Takes the fields of a struct in GM, or a list of tensors.
    fn add_parts(&mut self, name: Cow<'k, str>, param: &Param, value: &Bound<'_, PyAny>) -> PyResult<()> {
        // A named tuple may be either.
        if !is_list(value) || param.layout.is_some() && !fields(value)?.is_none() {
            return self.add_fields(&name, value);
        }
        if value.is_empty()? {
            self.values.push((name, Value::Plain(Argument::List(Vec::new()))));
            return Ok(());
        }
        self.add_items(&name, value)
    }

    fn add_fields(&mut self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let refuse =
            |_| argument_error(value.py(), format!("`{name}` is a struct, and needs a dict, not {}", described(value)));
        fields(value)?.cast::<PyMapping>().map_err(refuse)?.items()?.iter().try_for_each(|item| {
            let (field, value): (Bound<'_, PyAny>, Bound<'_, PyAny>) = item.extract()?;
            self.add(&format!("{name}.{field}"), &value)
        })
    }

    fn add_items(&mut self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let refuse = || {
            argument_error(value.py(), format!("`{name}` is an array, and needs a sequence, not {}", described(value)))
        };
        let items = value.try_iter().ok().filter(|_| value.cast::<PyMapping>().is_err()).ok_or_else(refuse)?;
        (0..).zip(items).try_for_each(|(index, item)| self.add(&format!("{name}[{index}]"), &item?))
    }

    /// Adds what an operator's launch implies.
    pub fn launch(&mut self, plan: &'k Plan) {
        let implied = plan.arguments(self.kernel).into_iter();
        self.values.extend(implied.map(|(name, argument)| (Cow::Owned(name), Value::Plain(argument))));
        self.plan = Some(plan);
    }

    /// Binds a call to the arguments, or to those of one item of a batch, and hands it to `work`.
    pub fn with_bound<T>(&self, call: &mut Call, item: usize, work: impl FnOnce(&mut Call) -> T) -> Result<T, Error> {
        let (mut copies, mut failure) = (Vec::new(), None);
        let arguments = self.values.iter().map_while(|(name, value)| {
            let argument = match value {
                Value::Plain(argument) => Ok(argument.clone()),
                Value::Each(arguments) => Ok(arguments[item].clone()),
                // SAFETY: `self` keeps the owner, and the copies outlive `work`. The call is bound anew before any other use.
                Value::Array(view) if self.is_batch && view.axes.len() > 1 => unsafe {
                    view.row(item).lend(&mut copies)
                },
                // SAFETY: likewise.
                Value::Array(view) => unsafe { view.lend(&mut copies) },
            };
            argument.map_err(|error| failure = Some(error)).ok().map(|argument| (name, argument))
        });
        let bound = call.rebind(arguments);
        failure.map_or(bound, Err)?;
        self.plan.map_or(Ok(()), |plan| plan.prepare(call)).map(|()| work(call))
    }
}

/// An array where it lies. The inner error is why no kernel can take it.
pub fn view(value: &Bound<'_, PyAny>, owners: &mut Owners) -> PyResult<Result<View, String>> {
    let (view, owner) = if let Ok(array) = value.cast::<PyUntypedArray>() {
        (View::of_numpy(array), value.clone())
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        (Ok(View::of_bytes(bytes)), value.clone())
    } else if value.hasattr("__dlpack__")? {
        match dlpack::export(value) {
            Ok(capsule) => (dlpack::view(&capsule), capsule.into_any()),
            Err(cause) if cause.is_instance_of::<PyException>(value.py()) => {
                return Ok(Err(format!("gives no DLPack: {cause}")));
            }
            Err(interrupt) => return Err(interrupt),
        }
    } else if let Some(memory) = PyMemoryView::from(value).ok().filter(|_| scalar(value).is_err()) {
        return view(&value.py().import("numpy")?.call_method1("asarray", (memory,))?, owners);
    } else {
        return Ok(Err(format!("is a pointer, and needs an array, not {}", described(value))));
    };
    owners.push(owner.unbind());
    Ok(view)
}

fn is_list(value: &Bound<'_, PyAny>) -> bool {
    value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>()
}

fn has_parts(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(is_list(value) || !value.is_instance_of::<PyUntypedArray>() && !fields(value)?.is_none())
}

/// A mapping of the fields of a value, or `None` if it has none.
fn fields<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    match value.cast::<PyDict>() {
        Ok(_) => Ok(value.clone()),
        Err(_) => value.py().import("vfjit._structs")?.call_method1("fields", (value,)),
    }
}

/// The error is why it is none.
fn scalar(value: &Bound<'_, PyAny>) -> Result<Argument, String> {
    if value.is_instance_of::<PyInt>() {
        let wide = value.extract::<i64>().map(i128::from).or_else(|_| value.extract());
        return Ok(wide.map_or_else(|_| Argument::Text(value.to_string()), Argument::Integer));
    }
    if let Ok(float) = value.cast::<PyFloat>() {
        return Ok(Argument::Float(float.value()));
    }
    if let Ok(text) = value.extract::<String>() {
        return Ok(Argument::Text(text));
    }
    // NumPy's scalars, and any array of no dimension, give Python's own number.
    let is_single = value.cast::<PyUntypedArray>().ok().is_none_or(|array| array.ndim() == 0);
    let item = value.call_method0("item").ok().filter(|_| is_single);
    match item.filter(|item| item.is_instance_of::<PyInt>() || item.is_instance_of::<PyFloat>()) {
        Some(item) => scalar(&item),
        // A member of an `enum.Enum` goes by its name.
        None => value
            .getattr("_name_")
            .and_then(|name| name.extract())
            .map(Argument::Text)
            .map_err(|_| format!("needs a number, not {}", described(value))),
    }
}

fn described(value: &Bound<'_, PyAny>) -> String {
    value.get_type().name().map_or("this".to_owned(), |name| format!("a `{name}`"))
}
