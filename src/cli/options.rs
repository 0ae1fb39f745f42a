//! The options that several commands share.

use std::borrow::Cow;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use super::operator::{Launch, OperatorOptions};
use crate::ir::{Function, Param};
use crate::operator::Plan;
use crate::{Argument, Arguments, Call, Code, Compiler, DEFAULT_MAX_STEPS, Engine, Error, Kernel};
use clap::Args;

#[derive(Args)]
pub struct Source {
    /// Ascend C source, a .vir file, or an operator's folder, whose host code is then built and run
    file: PathBuf,
    /// The function, as in C++: Copy, 'Copy<half>', 'ns::Scale<float, true>'. An operator takes none
    kernel: Option<String>,
    /// A scalar (n=1021, eps=1e-5), a file (x=in.npy, x=in.bin), a generated buffer (x=zeros:1024, x=arange:1024,
    /// x=random:4x8:half), a pointer into another argument (dst=@src+64) or none (bias=null). A name may be that of a
    /// field (tiling.rows=8), or of a tensor of a list (x[0]=a.npy)
    #[arg(value_name = "NAME=VALUE", value_parser = named::<String>)]
    arguments: Vec<(String, String)>,
    /// Read more arguments from a JSON object; those on the command line win
    #[arg(long = "args", value_name = "FILE")]
    args_file: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    operator: OperatorOptions,
}

/// A compiled kernel. For an operator, the arguments have been read too.
pub struct Target {
    pub kernel: Kernel,
    tiled: Option<(Plan, Arguments)>,
}

// How source is read. A doc comment here would replace the description of each command that takes these.
#[derive(Args)]
pub struct Settings {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for includes in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Include this file before the source
    #[arg(long = "include", value_name = "FILE")]
    includes: Vec<PathBuf>,
    /// Read the vendor's libraries from this CANN toolkit, or checkout of asc-devkit or opbase
    /// [default: $ASCEND_HOME_PATH]
    #[arg(long, value_name = "PATH")]
    cann: Vec<PathBuf>,
    /// Start with this bit of the CTRL register (48, 50, 53, 59 or 60) at 0 or 1
    #[arg(long, value_name = "BIT=VALUE", value_parser = ctrl_bit)]
    ctrl: Vec<(u32, bool)>,
    /// Let the kernel allocate all 256 KiB of UB, and not 248
    #[arg(long)]
    no_reserved_ub: bool,
}

impl Source {
    pub fn read(&self) -> Result<Function, Error> {
        if self.file.is_dir() {
            return self.launch().map(|launch| launch.function);
        }
        let refuse = |message| Err(Error::new(Code::Argument, message));
        match &self.kernel {
            _ if self.operator != OperatorOptions::default() => refuse("only an operator's folder is tiled"),
            Some(kernel) => self.settings.compiler().read_file(&self.file, kernel),
            None => refuse("name a kernel after the file, or give an operator's folder"),
        }
    }

    /// Tiles the operator in a folder.
    pub fn launch(&self) -> Result<Launch, Error> {
        let first = self.kernel.as_deref().filter(|_| self.file.is_dir()).map(named::<String>).transpose();
        let first = first.map_err(|_| Error::new(Code::Argument, "an operator's folder takes no kernel's name"))?;
        let arguments: Vec<_> = first.into_iter().chain(self.arguments.iter().cloned()).collect();
        self.operator.launch(&self.file, self.settings.compiler(), &self.written(&arguments)?)
    }

    /// Those of the file that the command line does not replace, and then its own.
    fn written(&self, arguments: &[(String, String)]) -> Result<Vec<Written<'_>>, Error> {
        let file = self.args_file.as_deref();
        let mut read = file.map(super::args_file::read).transpose()?.unwrap_or_default();
        read.retain(|(name, _)| !arguments.iter().any(|(given, _)| is_within(given, name) || is_within(name, given)));
        let own = arguments.iter().cloned().map(|(name, text)| Written { name, text, file: None });
        Ok(read.into_iter().map(|(name, text)| Written { name, text, file }).chain(own).collect())
    }
}

/// An argument as text, with the file that it is from.
pub struct Written<'a> {
    pub name: String,
    pub text: String,
    file: Option<&'a Path>,
}

impl Written<'_> {
    /// Whether it is a file's `[]`, which only an attribute tells from nothing.
    pub fn is_empty_list(&self) -> bool {
        self.file.is_some() && self.text == "[]"
    }

    /// Whether it is a file's `null`.
    pub fn is_null(&self) -> bool {
        self.file.is_some() && self.text == "nullptr"
    }

    pub fn parse(&self, param: Result<Cow<Param>, Error>) -> Result<Argument, Error> {
        let folder = self.file.and_then(Path::parent).unwrap_or(Path::new(""));
        let argument = param.and_then(|param| Argument::parse_in(folder, &param, &self.text));
        argument
            .map_err(|error| self.file.iter().fold(error, |error, file| error.note(format!("in {}", file.display()))))
    }
}

impl Settings {
    pub fn compiler(&self) -> Compiler {
        let compiler = self.defines.iter().fold(Compiler::new().reserve_ub(!self.no_reserved_ub), Compiler::define);
        let compiler = self.include_dirs.iter().fold(compiler, Compiler::include_dir);
        let compiler = self.cann.iter().fold(compiler, Compiler::cann);
        let compiler = self.ctrl.iter().fold(compiler, |compiler, &(bit, is_set)| compiler.ctrl(bit, is_set));
        self.includes.iter().fold(compiler, Compiler::include)
    }
}

#[derive(Args)]
pub struct EngineChoice {
    /// What runs the kernel; auto is the fastest engine on this host that takes it
    #[arg(long, default_value = "auto", value_parser = std::iter::once("auto").chain(Engine::ALL.map(Engine::name)).collect::<Vec<_>>())]
    engine: String,
}

impl EngineChoice {
    /// `None` for `auto`.
    pub fn chosen(&self) -> Option<Engine> {
        Engine::named(&self.engine).filter(|_| self.engine != "auto")
    }
}

#[derive(Args)]
pub struct Invocation {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    engine: EngineChoice,
    /// How many blocks of a __global__ kernel run [default: 1]
    #[arg(long, value_name = "N")]
    blocks: Option<u32>,
    /// How many host threads run them [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// How many rounds the loops of one block may take
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_STEPS)]
    max_steps: u64,
}

impl Invocation {
    /// The source files that the command line names.
    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.source.file).chain(&self.source.settings.includes).map(PathBuf::as_path)
    }

    pub fn compile(&self) -> Result<Target, Error> {
        self.compile_for(self.engine.chosen())
    }

    fn compile_for(&self, engine: Option<Engine>) -> Result<Target, Error> {
        if !self.source.file.is_dir() {
            return Ok(Target { kernel: Kernel::new(self.source.read()?, engine)?, tiled: None });
        }
        if self.blocks.is_some() {
            return Err(Error::new(Code::Argument, "an operator's tiling chooses its blocks: give `--cores` instead"));
        }
        let Launch { plan, function, tensors } = self.source.launch()?;
        Ok(Target { kernel: Kernel::new(function, engine)?, tiled: Some((plan, tensors)) })
    }

    /// The kernel, with no host code.
    pub fn interpret(&self) -> Result<Target, Error> {
        if let Some(engine) = self.engine.chosen().filter(|&engine| engine != Engine::Interp) {
            return Err(Error::new(
                Code::Argument,
                format!("only the interpreter shows its steps, and not `{engine}`"),
            ));
        }
        self.compile_for(Some(Engine::Interp))
    }

    pub fn bind(&self, Target { kernel, tiled }: Target) -> Result<Call, Error> {
        let mut call = match tiled {
            Some((plan, tensors)) => plan.bind(&kernel, tensors)?,
            None => {
                let mut arguments = Arguments::new();
                for written in self.source.written(&self.source.arguments)?.iter().filter(|it| !it.is_empty_list()) {
                    arguments = arguments.with(&written.name, written.parse(kernel.input(&written.name))?);
                }
                let mut call = kernel.bind(arguments)?;
                call.set_blocks(self.blocks.unwrap_or(1))?;
                call
            }
        };
        call.set_max_steps(self.max_steps);
        if let Some(threads) = self.threads {
            call.set_threads(threads);
        }
        Ok(call)
    }
}

/// Whether a name is another, or a field or an item of it.
fn is_within(name: &str, whole: &str) -> bool {
    name.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// Splits `NAME=VALUE`.
pub fn named<T: From<String>>(word: &str) -> Result<(String, T), &'static str> {
    let (name, value) =
        word.split_once('=').filter(|(_, value)| !value.is_empty()).ok_or("it needs a name, `=` and a value")?;
    Ok((name.to_owned(), value.to_owned().into()))
}

fn ctrl_bit(word: &str) -> Result<(u32, bool), &'static str> {
    let parts = word.split_once('=').filter(|(_, value)| matches!(*value, "0" | "1"));
    parts
        .and_then(|(bit, value)| Some((bit.parse().ok()?, value == "1")))
        .ok_or("it needs a bit's number, `=`, and 0 or 1")
}

pub fn cannot_write(what: impl std::fmt::Display, cause: std::io::Error) -> Error {
    Error::new(Code::Argument, format!("cannot write {what}: {cause}"))
}
