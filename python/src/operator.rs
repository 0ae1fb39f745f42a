//! The native part of `vfjit.Operator`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use serde_json::{Value, json};
use vfjit::operator::{self, Attribute, DataType, Port, Request, Tensor};
use vfjit::{Call, Error};

use crate::Reading;
use crate::arguments::{Given, Owners, view};
use crate::errors::{argument_error, call_error, compile_error};
use crate::float_mode::in_default_mode;
use crate::interrupt::detached;
use crate::kernel::{Ended, Kernel, engine_named, write_back};
use crate::options::{Options, RunOptions};
use crate::trace::{self, TraceOptions};

/// So many plans are remembered, of requests whose text is no longer than this.
const KEPT_PLANS: usize = 256;
const KEPT_REQUEST_BYTES: usize = 1 << 16;

#[pyclass(frozen, module = "vfjit._native")]
pub struct Operator {
    operator: operator::Operator,
    plans: Mutex<HashMap<String, Arc<operator::Plan>>>,
}

/// An array, and what the tiling is told of it that the array does not say itself.
#[derive(FromPyObject)]
struct Described<'py> {
    array: Bound<'py, PyAny>,
    /// An enumerator of `ge::DataType`.
    data_type: Option<String>,
    shape: Option<Vec<usize>>,
    format: String,
    original_shape: Option<Vec<usize>>,
    original_format: Option<String>,
    output_shape: Option<Vec<usize>>,
}

impl Described<'_> {
    fn tensor(self, port: &Port) -> PyResult<Tensor> {
        let (py, mut owners) = (self.array.py(), Owners::new());
        let refuse = |why| argument_error(py, format!("`{}` {why}", port.name));
        let view = view(&self.array, &mut owners)?.map_err(refuse)?;
        // SAFETY: `owners` keeps it.
        let own = unsafe { view.read(|array| Tensor::of(port, &array)) }.map_err(|it| call_error(py, &it, &[]))?;
        let named = |name: String| DataType::named(&name).ok_or_else(|| refuse(format!("cannot have the type {name}")));
        let data_type = self.data_type.map_or(Ok(own.data_type), named)?;
        let shape = self.shape.unwrap_or(own.shape);
        let origin = (
            self.original_shape.unwrap_or_else(|| shape.clone()),
            self.original_format.unwrap_or_else(|| self.format.clone()),
        );
        let (format, output_shape) = (self.format, self.output_shape);
        Ok(Tensor { data_type, shape, format, origin: Some(origin), output_shape, bytes: own.bytes })
    }
}

/// Does `work` while other Python threads run.
fn unlocked<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    let result = py.detach(|| in_default_mode(work));
    // Ctrl-C also ends a child process, whose failure is then not the news.
    py.check_signals()?;
    result.map_err(|error| call_error(py, &error, &[]))
}

#[pymethods]
impl Operator {
    #[new]
    fn new(py: Python<'_>, folder: PathBuf, name: Option<&str>, reading: Reading, engine: &str) -> PyResult<Operator> {
        let engine = engine_named(engine).map_err(|error| compile_error(py, &error))?;
        let compiler = engine.into_iter().fold(reading.compiler(), |compiler, engine| compiler.engine(engine));
        let operator = unlocked(py, || operator::Operator::open(folder, name, compiler))?;
        Ok(Operator { operator, plans: Mutex::default() })
    }

    /// As JSON.
    fn definition(&self) -> String {
        let port = |port: &Port| {
            json!({
                "name": port.name,
                "presence": format!("{:?}", port.presence).to_lowercase(),
                "dtypes": Vec::from_iter(port.types.iter().map(|it| it.map(|it| it.name))),
                "is_read_by_tiling": port.is_read_by_tiling,
                "has_computed_shape": port.has_computed_shape,
            })
        };
        let attribute = |it: &Attribute| {
            let kind = format!("{:?}", it.kind).to_lowercase();
            json!({"name": it.name, "kind": kind, "depth": it.depth, "default": it.default})
        };
        let definition = self.operator.definition();
        let [inputs, outputs] =
            [&definition.inputs, &definition.outputs].map(|it| Value::from_iter(it.iter().map(port)));
        let attributes = Value::from_iter(definition.attributes.iter().map(attribute));
        json!({"name": definition.name, "inputs": inputs, "outputs": outputs, "attributes": attributes}).to_string()
    }

    /// Tiles a request, unless it has been tiled before. The attributes are JSON.
    fn plan(
        &self,
        py: Python<'_>,
        tensors: Vec<(String, Vec<Described<'_>>)>,
        attributes: &str,
        cores: Option<u32>,
        ub_size: Option<u32>,
    ) -> PyResult<Plan> {
        let (usual, attributes) = (Request::default(), serde_json::from_str(attributes));
        let mut request = Request {
            attributes: attributes.map_err(|why| argument_error(py, format!("an attribute cannot be read: {why}")))?,
            cores: cores.unwrap_or(usual.cores),
            ub_bytes: ub_size.unwrap_or(usual.ub_bytes),
            ..usual
        };
        for (name, described) in tensors {
            let port = self.operator.definition().port(&name).map_err(|error| call_error(py, &error, &[]))?;
            request.tensors.insert(name, described.into_iter().map(|it| it.tensor(port)).collect::<PyResult<_>>()?);
        }
        let plans = || self.plans.lock().expect("nothing panics under the lock");
        let key = format!("{request:?}");
        if let Some(plan) = plans().get(&key) {
            return Ok(Plan(plan.clone()));
        }
        let plan = Arc::new(unlocked(py, || self.operator.plan(&request))?);
        if key.len() <= KEPT_REQUEST_BYTES {
            let mut plans = plans();
            if plans.len() == KEPT_PLANS {
                plans.clear();
            }
            plans.insert(key, plan.clone());
        }
        Ok(Plan(plan))
    }

    /// The kernel of a plan.
    fn kernel(&self, py: Python<'_>, plan: &Plan) -> PyResult<Kernel> {
        Ok(Kernel::of(unlocked(py, || self.operator.kernel(&plan.0))?, "auto"))
    }

    /// The name and the value of each field of a plan's data.
    fn fields(&self, py: Python<'_>, plan: &Plan) -> PyResult<Vec<(String, String)>> {
        unlocked(py, || Ok(plan.0.fields(self.operator.kernel(&plan.0)?.function())))
    }
}

#[pyclass(frozen, module = "vfjit._native")]
pub struct Plan(Arc<operator::Plan>);

#[pymethods]
impl Plan {
    /// The key, the blocks, the size of the workspace, the data and the macros.
    fn parts(&self) -> (u64, u32, usize, &[u8], Vec<String>) {
        (self.0.key, self.0.blocks, self.0.workspace_bytes, &self.0.data, self.0.defines.clone())
    }

    /// Launches its kernel, and gives the shapes that the kernel has computed.
    fn run(
        &self,
        kernel: &Kernel,
        tensors: &Bound<'_, PyDict>,
        keywords: &Bound<'_, PyDict>,
    ) -> PyResult<Vec<Vec<u64>>> {
        let (py, mut options) = (tensors.py(), RunOptions::default());
        let given = self.given(kernel, tensors, keywords, &mut options)?;
        options.blocks = self.0.blocks;
        let run = |call: &mut Call| {
            // The options cannot ask for no blocks, as a tiling may.
            let outcome = if call.blocks() == 0 { call.run() } else { options.run(call) };
            let outcome = outcome.inspect(|()| write_back(call));
            (Ended::after(outcome, call), operator::Plan::output_shapes(call))
        };
        let ran = detached(py, |stop| kernel.with_call(Some(stop), |call| given.with_bound(call, 0, run)))?;
        let (ended, shapes) = ran.map_err(|error| call_error(py, &error, &[]))?;
        ended.tell(py).map(|()| shapes)
    }

    fn trace<'py>(
        &self,
        kernel: &Kernel,
        tensors: &Bound<'py, PyDict>,
        keywords: &Bound<'py, PyDict>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut options = TraceOptions::default();
        let given = self.given(kernel, tensors, keywords, &mut options)?;
        options.run.blocks = self.0.blocks;
        trace::run(tensors.py(), kernel, &given, &options)
    }
}

impl Plan {
    fn given<'k>(
        &'k self,
        kernel: &'k Kernel,
        tensors: &Bound<'_, PyDict>,
        keywords: &Bound<'_, PyDict>,
        options: &mut impl Options,
    ) -> PyResult<Given<'k>> {
        let mut given = kernel.given();
        given.take(&PyTuple::empty(tensors.py()), Some(tensors), options)?;
        keywords.iter().try_for_each(|(name, value)| options.take(&name.to_string(), &value).map(drop))?;
        given.launch(&self.0);
        Ok(given)
    }
}
