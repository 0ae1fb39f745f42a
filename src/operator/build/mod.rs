//! Builds an operator's host code into a program, with the system's C++ compiler and the headers in `host/`.
//!
//! The operator's own files are always built. A library's are built only once the linker misses what they define.
//! A file that does not compile may be for another card. Unless it registers something, it is left out, and a call of
//! what it defines reports why.

mod cache;
mod generated;
mod shipped;
mod sources;
mod symbols;
mod toolchain;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use vfjit_frontend::Options;
use vfjit_ir::{Error, read_text};

pub use self::cache::hash;
use self::cache::{Cache, Inputs, Product};
use self::sources::{Sources, files_under, may_register};
use self::toolchain::{Toolchain, failure};
use crate::runtime::{cores, map_on_threads};

/// The program for the operator in a folder.
pub fn host_program(operator: &Path, options: &Options) -> Result<PathBuf, Error> {
    let (cache, toolchain) = (Cache::open()?, Toolchain::find()?);
    let shipped = shipped::folder(&cache)?;
    let sources = Sources::of(operator, &shipped, options, &cache)?;
    let own = [files_under(&shipped.join("runtime")), sources.own.clone()].concat();
    let recipe = format!("{} {own:?} {:?} {:?}", toolchain.identity, sources.include_dirs, sources.libraries);
    let build = Build { cache: &cache, toolchain, shipped, sources };
    cache.product(&recipe, "out", |program| build.program(&own, program)).map(|product| product.path)
}

struct Build<'a> {
    cache: &'a Cache,
    toolchain: Toolchain,
    shipped: PathBuf,
    sources: Sources,
}

impl Build<'_> {
    /// Gives the files that it is made from.
    fn program(&self, own: &[PathBuf], program: &Path) -> Result<Inputs, Error> {
        let standard = self.standard_headers()?;
        let (mut objects, mut broken) = (Vec::new(), Vec::new());
        for (source, built) in own.iter().zip(self.objects(own, &standard)) {
            let is_needed = || source.starts_with(&self.shipped) || read_text(source).is_ok_and(|it| may_register(&it));
            match built {
                Ok(object) => objects.push(object),
                Err(error) if is_needed() => return Err(self.advice().into_iter().fold(error, Error::note)),
                Err(error) => broken.push((source.clone(), error)),
            }
        }
        let mut tried = BTreeSet::from_iter(own.iter().cloned());
        let mut stand_ins = None;
        loop {
            let Err(log) = self.link(&objects, stand_ins.as_ref(), program) else {
                let of_broken = broken.iter().map(|(source, _)| {
                    let options = self.options(source, &standard);
                    let options: Vec<_> = options.iter().map(OsString::as_os_str).collect();
                    self.sources.inputs_of(source, self.toolchain.includes(source, &options))
                });
                let mut all = Inputs::from(Vec::from_iter(tried));
                // What is missing may yet be written in any file that was searched, or in a new one.
                if stand_ins.is_some() {
                    let folders = self.library_folders(&objects).into_iter();
                    let folders = folders.filter(|folder| folder.is_dir() && !self.sources.is_common(folder));
                    all.read.extend(folders.flat_map(|folder| files_under(&folder).into_iter().chain([folder])));
                }
                for Inputs { read, absent } in objects.into_iter().map(|it| it.inputs).chain(of_broken) {
                    all.read.extend(read);
                    all.absent.extend(absent);
                }
                return Ok(all);
            };
            let missing = symbols::undefined(&log);
            if missing.is_empty() || stand_ins.is_some() {
                return Err(failure("the operator's host code does not link", &log));
            }
            let mut candidates: Vec<_> = self.library_folders(&objects).iter().flat_map(|it| files_under(it)).collect();
            candidates.retain(|path| {
                let defines = |text: String| missing.iter().any(|symbol| symbols::may_define(&text, symbol));
                !tried.contains(path) && read_text(path).is_ok_and(defines) && tried.insert(path.clone())
            });
            for (source, built) in candidates.iter().zip(self.objects(&candidates, &standard)) {
                built.map(|object| objects.push(object)).unwrap_or_else(|error| broken.push((source.clone(), error)));
            }
            if candidates.is_empty() {
                let why = |it: &Error| format!("{}: {}\n", it.message, it.notes.first().map_or("", String::as_str));
                let reasons: String = broken.iter().map(|it| why(&it.1)).chain(self.advice()).collect();
                let text = symbols::stand_ins(&missing, &reasons);
                let path = stand_ins.insert(program.with_extension("cpp"));
                fs::write(path, text).map_err(|cause| self.cache.failure(&cause))?;
            }
        }
    }

    /// What may be why a header or a function is missing.
    fn advice(&self) -> Option<String> {
        let absent = self.sources.absent.join(" or ");
        (!absent.is_empty()).then(|| format!("if it uses {absent}, name the checkout with `--cann`"))
    }

    /// Those of the libraries, and those of any other operator whose headers were included.
    fn library_folders(&self, objects: &[Product]) -> BTreeSet<PathBuf> {
        let headers = objects.iter().flat_map(|object| &object.inputs.read).filter_map(|it| it.canonicalize().ok());
        let host_of = |header: PathBuf| {
            let is_host = |folder: &&Path| folder.ends_with("op_host") && folder.with_file_name("op_kernel").is_dir();
            header.ancestors().find(is_host).map(Path::to_owned)
        };
        headers.filter_map(host_of).chain(self.sources.libraries.iter().cloned()).collect()
    }

    /// A header that includes the standard ones, and lies beside its precompiled form.
    fn standard_headers(&self) -> Result<PathBuf, Error> {
        const NAME: &str = "standard.h";
        let original = self.shipped.join("runtime").join(NAME);
        let recipe = format!("{} {}", self.toolchain.identity, read_text(&original)?);
        let folder = self.cache.product(&recipe, "pch", |folder| {
            let (header, options) = (folder.join(NAME), ["-x", "c++-header"].map(OsStr::new));
            fs::create_dir(folder).and_then(|()| fs::copy(&original, &header)).map_err(|it| self.cache.failure(&it))?;
            self.toolchain.compile(&original, &options, &header.with_extension("h.gch")).map(|_| Vec::new())
        });
        Ok(folder?.path.join(NAME))
    }

    fn objects(&self, sources: &[PathBuf], standard: &Path) -> Vec<Result<Product, Error>> {
        // Objects register themselves in the order of the link, which this keeps.
        map_on_threads(sources, cores().get(), |source| self.object(source, standard))
    }

    fn options(&self, source: &Path, standard: &Path) -> Vec<OsString> {
        let mut options: Vec<OsString> = vec!["-include".into(), standard.into()];
        if self.sources.is_of_devkit(source) {
            options.extend(["-include".into(), "vfjit/checkout.h".into()]);
        }
        let folders = self.sources.include_dirs_of(source);
        options.extend(folders.iter().flat_map(|folder| ["-I".into(), folder.into()]));
        options
    }

    fn object(&self, source: &Path, standard: &Path) -> Result<Product, Error> {
        let options = self.options(source, standard);
        let options: Vec<&OsStr> = options.iter().map(OsString::as_os_str).collect();
        let recipe = format!("{} {source:?} {options:?}", self.toolchain.identity);
        self.cache.product(&recipe, "o", |object| {
            self.toolchain.compile(source, &options, object).map(|read| self.sources.inputs_of(source, read))
        })
    }

    fn link(&self, objects: &[Product], stand_ins: Option<&PathBuf>, program: &Path) -> Result<String, String> {
        let files = objects.iter().map(|object| &object.path).chain(stand_ins).map(|path| path.as_os_str());
        let options = ["-pthread", "-Wl,--gc-sections,--no-demangle", "-ldl", "-o"].map(OsStr::new);
        self.toolchain.run(files.chain(options).chain([program.as_os_str()]))
    }
}
