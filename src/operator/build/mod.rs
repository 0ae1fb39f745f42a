//! Builds an operator's host code into a program, with the system's C++ compiler and the headers in `host/`.
//!
//! The operator's own files are always built. A library's are built only once the linker misses what they define.

mod cache;
mod shipped;
mod sources;
mod symbols;
mod toolchain;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use vfjit_frontend::Options;
use vfjit_ir::{Error, read_text};

use self::cache::{Cache, Product};
use self::sources::{Sources, files_under};
use self::toolchain::{Toolchain, failure};
use crate::{cores, on_threads};

/// The program for the operator in a folder.
pub fn host_program(operator: &Path, options: &Options) -> Result<PathBuf, Error> {
    let (cache, toolchain) = (Cache::open()?, Toolchain::find()?);
    let shipped = shipped::folder(&cache)?;
    let sources = Sources::of(operator, &shipped, options)?;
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
    fn program(&self, own: &[PathBuf], program: &Path) -> Result<Vec<PathBuf>, Error> {
        let standard = self.standard_headers()?;
        let mut objects = self.objects(own, &standard).into_iter().collect::<Result<Vec<_>, _>>()?;
        let (mut tried, mut broken) = (BTreeSet::from_iter(own.iter().cloned()), Vec::new());
        let mut stand_ins = None;
        loop {
            let Err(log) = self.link(&objects, stand_ins.as_ref(), program) else {
                return Ok(objects.into_iter().flat_map(|object| object.inputs).chain(tried).collect());
            };
            let missing = symbols::undefined(&log);
            if missing.is_empty() || stand_ins.is_some() {
                return Err(failure("the operator's host code does not link", &log));
            }
            let mut candidates = self.library_files(&objects);
            candidates.retain(|path| {
                let defines = |text: String| missing.iter().any(|symbol| symbols::may_define(&text, symbol));
                !tried.contains(path) && read_text(path).is_ok_and(defines) && tried.insert(path.clone())
            });
            for built in self.objects(&candidates, &standard) {
                built.map(|object| objects.push(object)).unwrap_or_else(|error| broken.push(error));
            }
            if candidates.is_empty() {
                let why = |it: &Error| format!("{}: {}\n", it.message, it.notes.first().map_or("", String::as_str));
                let text = symbols::stand_ins(&missing, &broken.iter().map(why).collect::<String>());
                let path = stand_ins.insert(program.with_extension("cpp"));
                fs::write(path, text).map_err(|cause| self.cache.failure(&cause))?;
            }
        }
    }

    /// Those of the libraries, and those of any other operator whose headers were included.
    fn library_files(&self, objects: &[Product]) -> Vec<PathBuf> {
        let headers = objects.iter().flat_map(|object| &object.inputs).filter_map(|it| it.canonicalize().ok());
        let host_of = |header: PathBuf| {
            let is_host = |folder: &&Path| folder.ends_with("op_host") && folder.with_file_name("op_kernel").is_dir();
            header.ancestors().find(is_host).map(Path::to_owned)
        };
        let folders: BTreeSet<_> = headers.filter_map(host_of).chain(self.sources.libraries.iter().cloned()).collect();
        folders.iter().flat_map(|folder| files_under(folder)).collect()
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
        let next = AtomicUsize::new(0);
        let mut shares = vec![Vec::new(); cores().get().min(sources.len()).max(1)];
        on_threads(
            &mut shares,
            || {},
            |share| {
                while let (index, Some(source)) = {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    (index, sources.get(index))
                } {
                    share.push((index, self.object(source, standard)));
                }
            },
        );
        // Objects register themselves in the order of the link.
        let mut objects = shares.concat();
        objects.sort_by_key(|object| object.0);
        objects.into_iter().map(|object| object.1).collect()
    }

    fn object(&self, source: &Path, standard: &Path) -> Result<Product, Error> {
        let mut options: Vec<OsString> = vec!["-include".into(), standard.into()];
        let folders = self.sources.include_dirs_of(source);
        options.extend(folders.into_iter().flat_map(|folder| ["-I".into(), folder.into()]));
        let options: Vec<&OsStr> = options.iter().map(OsString::as_os_str).collect();
        let recipe = format!("{} {source:?} {options:?}", self.toolchain.identity);
        self.cache.product(&recipe, "o", |object| self.toolchain.compile(source, &options, object))
    }

    fn link(&self, objects: &[Product], stand_ins: Option<&PathBuf>, program: &Path) -> Result<String, String> {
        let files = objects.iter().map(|object| &object.path).chain(stand_ins).map(|path| path.as_os_str());
        let options = ["-pthread", "-Wl,--gc-sections,--no-demangle", "-ldl", "-o"].map(OsStr::new);
        self.toolchain.run(files.chain(options).chain([program.as_os_str()]))
    }
}
