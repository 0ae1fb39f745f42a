//! Keeps what is built, for as long as the contents of the files that it was built from stay the same.
//!
//! A recipe has a manifest, which names its last product and lists the inputs of that with their hashes. Files appear
//! by renaming and a product is never changed, so any number of processes may share the cache.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::{Value, json};
use vfjit_ir::{Code, Error};
use xxhash_rust::xxh3::xxh3_128;

use super::sources::files_under;

pub struct Cache {
    folder: PathBuf,
}

/// A file in the cache, and those that it was made from.
#[derive(Clone)]
pub struct Product {
    pub path: PathBuf,
    pub inputs: Inputs,
}

/// What a product depends on.
#[derive(Clone, Default)]
pub struct Inputs {
    /// Files, and folders whose lists of sources were searched.
    pub read: Vec<PathBuf>,
    /// Where a new header could be found in place of one that was read, or was missed.
    pub absent: Vec<PathBuf>,
}

impl From<Vec<PathBuf>> for Inputs {
    fn from(read: Vec<PathBuf>) -> Inputs {
        Inputs { read, absent: Vec::new() }
    }
}

pub fn hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

fn hash_of(path: &Path) -> Option<String> {
    let listing = || path.is_dir().then(|| format!("{:?}", files_under(path)).into_bytes());
    fs::read(path).ok().or_else(listing).map(|bytes| hash(&bytes))
}

impl Cache {
    pub fn open() -> Result<Cache, Error> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let shared = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let folder = variable("VFJIT_CACHE").or_else(|| Some(shared()?.join("vfjit")));
        let cache = Cache { folder: folder.ok_or_else(|| Error::new(Code::Build, "name a cache as $VFJIT_CACHE"))? };
        let folder = fs::create_dir_all(&cache.folder).and_then(|()| cache.folder.canonicalize());
        Ok(Cache { folder: folder.map_err(|cause| cache.failure(&cause))? })
    }

    pub fn failure(&self, cause: &io::Error) -> Error {
        Error::new(Code::Build, format!("cannot use the cache `{}`: {cause}", self.folder.display()))
            .note("$VFJIT_CACHE names another folder")
    }

    /// The product of a recipe. If there is none for today's inputs, `make` writes it to a path, in a folder that it
    /// may use, and lists its inputs. The product may be a folder.
    pub fn product<I: Into<Inputs>>(
        &self,
        recipe: &str,
        extension: &str,
        make: impl FnOnce(&Path) -> Result<I, Error>,
    ) -> Result<Product, Error> {
        let manifest = self.folder.join(hash(recipe.as_bytes()) + ".json");
        if let Some(product) = self.current(&manifest) {
            return Ok(product);
        }
        let failure = |cause: io::Error| self.failure(&cause);
        // The lock only saves work, so a file system that has none does no harm.
        let lock = File::create(manifest.with_extension("lock")).map_err(failure)?;
        let _ = lock.lock();
        if let Some(product) = self.current(&manifest) {
            return Ok(product);
        }
        let scratch = tempfile::tempdir_in(&self.folder).map_err(failure)?;
        // The clock of files is coarser than the system's, so a new file tells the time.
        let start = modified(scratch.path());
        let made = scratch.path().join(format!("made.{extension}"));
        let Inputs { read: mut inputs, mut absent } = make(&made)?.into();
        inputs.retain(|input| !input.starts_with(scratch.path()));
        for paths in [&mut inputs, &mut absent] {
            paths.sort();
            paths.dedup();
        }
        let mut listed = json!(inputs.iter().map(|it| json!([it.to_string_lossy(), hash_of(it)])).collect::<Vec<_>>());
        // What was edited meanwhile may have been read either way, so that product is not found again.
        let is_edited = |input: &PathBuf| {
            !input.starts_with(&self.folder)
                && modified(input).is_some_and(|it| Some(it) > start && it <= SystemTime::now())
        };
        if inputs.iter().any(is_edited) {
            listed = json!([[scratch.path().to_string_lossy(), "edited"]]);
        }
        let name = format!("{}.{extension}", hash(format!("{recipe}{listed}").as_bytes()));
        let path = self.folder.join(&name);
        fs::rename(&made, &path).or_else(|cause| if path.exists() { Ok(()) } else { Err(cause) }).map_err(failure)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder).map_err(failure)?;
        let lacked: Vec<_> = absent.iter().map(|it| it.to_string_lossy()).collect();
        let text = json!({ "product": name, "inputs": listed, "absent": lacked }).to_string();
        file.write_all(text.as_bytes()).map_err(failure)?;
        file.persist(&manifest).map_err(|it| failure(it.error))?;
        Ok(Product { path, inputs: Inputs { read: inputs, absent } })
    }

    fn current(&self, manifest: &Path) -> Option<Product> {
        let manifest: Value = serde_json::from_slice(&fs::read(manifest).ok()?).ok()?;
        let unchanged = |input: &Value| {
            let path = PathBuf::from(input[0].as_str()?);
            (hash_of(&path)? == input[1].as_str()?).then_some(path)
        };
        let still_absent = |path: &Value| path.as_str().map(PathBuf::from).filter(|path| !path.exists());
        let inputs = Inputs {
            read: manifest["inputs"].as_array()?.iter().map(unchanged).collect::<Option<_>>()?,
            absent: manifest["absent"].as_array().into_iter().flatten().map(still_absent).collect::<Option<_>>()?,
        };
        Some(Product { path: self.folder.join(manifest["product"].as_str()?), inputs }).filter(|it| it.path.exists())
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|it| it.modified()).ok()
}
