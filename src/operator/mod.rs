//! Runs an operator from its folder: its own host code does the tiling, and that picks the kernel.
//!
//! **Opening an operator builds and runs the C++ in its `op_host`**, with the user's rights.
//!
//! ```no_run
//! use vfjit::operator::{Operator, Request, Tensor};
//! use vfjit::{Arguments, Array, Compiler};
//!
//! let operator = Operator::open("examples/rms_norm", None, Compiler::new())?;
//! let arrays = [("x", [3f32, 4.0]), ("gamma", [1.0, 2.0]), ("y", [0.0; 2])].map(|(name, it)| (name, Array::of(&it)));
//! let (mut request, mut arguments) = (Request::default(), Arguments::new());
//! for (name, array) in arrays.into_iter().chain([("rstd", Array::of(&[0f32]))]) {
//!     request.tensors.insert(name.to_owned(), vec![Tensor::of(operator.definition().port(name)?, &array)?]);
//!     arguments = arguments.with(name, array);
//! }
//! let plan = operator.plan(&request)?;
//! let mut call = plan.bind(&operator.kernel(&plan)?, arguments)?;
//! call.run()?;
//! assert!((call.array("y")?.to_vec::<f32>()?[1] - 2.2627).abs() < 1e-3);
//! # Ok::<(), vfjit::Error>(())
//! ```

mod build;
mod definition;
mod host;
mod plan;
mod request;
mod snapshot;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub use vfjit_frontend::operator::DataType;
use vfjit_frontend::operator::{kernel_file, plain_name, project_kernel_file};
use vfjit_ir::{Error, Function, read_text};

pub use self::definition::{Attribute, AttributeKind, Definition, Port, Presence};
use self::host::Host;
pub use self::plan::{Plan, SYSTEM_WORKSPACE_BYTES};
pub use self::request::{Request, Tensor};
use self::snapshot::Snapshot;
use crate::runtime::argument_error;
use crate::{Compiler, Kernel};

/// An operator whose host code is built.
pub struct Operator {
    definition: Definition,
    host: Host,
    source: PathBuf,
    entry: String,
    compiler: Compiler,
    snapshot: Snapshot,
    /// The kernel that each set of macros has given.
    kernels: Mutex<HashMap<[Vec<String>; 2], Kernel>>,
}

impl Operator {
    /// Builds the host code in a folder, unless that is cached. `name` picks one of several operators there.
    pub fn open(folder: impl AsRef<Path>, name: Option<&str>, compiler: Compiler) -> Result<Operator, Error> {
        let given = folder.as_ref();
        let is_operator = |folder: &PathBuf| ["op_host", "op_kernel"].iter().all(|part| folder.join(part).is_dir());
        let folder = given.canonicalize().ok().filter(is_operator).ok_or_else(|| {
            argument_error(format!("`{}` is not an operator's folder", given.display()))
                .note("such a folder holds `op_host` and `op_kernel`")
        })?;
        // The cache and the compiler's lists of includes are text.
        if folder.to_str().is_none() {
            return Err(argument_error(format!("an operator's path must be UTF-8, and `{}` is not", folder.display())));
        }
        let snapshot = Snapshot::of(given);
        let host = Host::new(build::host_program(&folder, compiler.options())?);
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let definition = Definition::pick(host.describe()?, name, &folder_name)?;
        let snake = snake_case(&definition.name);
        let stems: Vec<&str> = definition.file.iter().map(String::as_str).chain([&*snake, &*folder_name]).collect();
        let source = project_kernel_file(&folder, &definition.name, stems[0])
            .or_else(|| kernel_file(&folder, &stems))
            .ok_or_else(|| argument_error(format!("`{}` has no `op_kernel/{}.cpp`", given.display(), stems[0])))?;
        let text = read_text(&source)?;
        let entry = definition.entry.clone().or_else(|| entry_in(&text, &definition.name)).unwrap_or(snake);
        // Errors show the path as the user wrote it.
        let source = source.strip_prefix(&folder).map_or(source.clone(), |inner| given.join(inner));
        Ok(Operator { definition, host, source, entry, compiler, snapshot, kernels: Mutex::default() })
    }

    /// Its inputs, outputs and attributes.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// The file of its kernel, and the name of the entry there.
    pub fn entry(&self) -> (&Path, &str) {
        (&self.source, &self.entry)
    }

    /// Runs its tiling, in a child process.
    pub fn plan(&self, request: &Request) -> Result<Plan, Error> {
        let defines = self.definition.macros_for(request)?;
        let tiling = self.host.tile(&request.encode(&self.definition)?, request.time_limit)?;
        Plan::new(&self.definition, request, defines, &tiling)
    }

    /// The IR of the kernel that a plan launches. Its parameters have the names of the definition.
    pub fn read(&self, plan: &Plan) -> Result<Function, Error> {
        let read_with = |defines: &[String]| {
            let mut options = self.compiler.options().clone();
            options.defines.splice(..0, defines.iter().cloned());
            vfjit_frontend::compile_file(&self.source, &self.entry, &options)
        };
        // A kernel may tell by `#ifdef` that a tensor is left out. Others are only ever built with all the macros.
        let given = plan.defines_of_given();
        let read = read_with(&given)
            .or_else(|error| if given == plan.defines { Err(error) } else { read_with(&plan.defines) });
        let mut function = read.map_err(|error| error.note(format!("the tiling key is {}", plan.key)))?;
        plan.name_parameters(&mut function).map(|()| function)
    }

    /// That kernel, which is compiled once for each key and variant of the types. After an edit, no more are.
    pub fn kernel(&self, plan: &Plan) -> Result<Kernel, Error> {
        let variant = [plan.defines.clone(), plan.defines_of_given()];
        let kernels = || self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kernel) = kernels().get(&variant) {
            return Ok(kernel.clone());
        }
        self.snapshot.check()?;
        let kernel = self.compiler.compile(self.read(plan)?)?;
        kernels().insert(variant, kernel.clone());
        Ok(kernel)
    }
}

/// `add_custom` for `AddCustom`.
fn snake_case(name: &str) -> String {
    let letters = name.char_indices().flat_map(|(at, letter)| {
        (at > 0 && letter.is_ascii_uppercase()).then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
    });
    letters.collect()
}

/// The function that a text names after an operator. Libraries differ in where they break a name such as `Pool3DGrad`.
fn entry_in(text: &str, operator: &str) -> Option<String> {
    let names = text.split('(').filter_map(|before| before.trim_end().rsplit(char::is_whitespace).next());
    let mut lower = names.filter(|name| !name.contains(|letter: char| letter.is_ascii_uppercase()));
    lower.find(|name| plain_name(name) == plain_name(operator)).map(str::to_owned)
}
