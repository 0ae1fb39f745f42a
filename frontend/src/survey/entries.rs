//! Compiles the `__global__` entries of a file as the vendor's build does: once for each tiling key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use vfjit_ir::{Code, Error};

use super::census::{Text, Uses};
use super::guess::type_by_name;
use super::outline::{Routine, routines};
use super::{Basis, Instantiation, Keep, Reading, Verdict, read};
use crate::operator::definition::Definition;
use crate::operator::keys::{Templates, tested};
use crate::operator::{DataType, Port, macros_for, operator_of};
use crate::{Options, Unit};

/// How many variants of an operator's types are searched for keys, and how many are tried with one key.
const VARIANTS: usize = 24;
const TRIES: usize = 4;
/// An entry is given up once this many of its keys are refused for the cube unit.
const CUBE_REFUSALS: usize = 4;

/// A `__global__` function, and what became of it.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The file that holds it.
    pub path: PathBuf,
    /// The line of its name.
    pub line: u32,
    /// Its name, with its namespace.
    pub function: String,
    /// How many tiling keys it has.
    pub key_count: usize,
    /// Each key that was tried, in order, or one try with none. It is never empty.
    pub tries: Vec<(Option<u64>, Verdict)>,
}

/// The macros of one variant of an operator's types.
struct Variant {
    defines: Vec<String>,
    types: Vec<DataType>,
    basis: Basis,
}

/// What is known of an entry before it is compiled.
struct Plan {
    line: u32,
    /// Its names as a kernel, unless its keys give its template arguments.
    kernels: Vec<String>,
    /// Each key, with the variants that have it.
    keys: BTreeMap<Option<u64>, Vec<usize>>,
}

/// Whether a file may define an entry. It is much quicker than a survey.
pub fn may_hold_entries(path: &Path, text: &str) -> bool {
    let is_source = path.extension().is_some_and(|it| it == "cpp");
    text.contains("__global__") || is_source && text.contains("GM_ADDR") && operator_of(path).is_some()
}

/// The entries that a file defines. A file of an operator that has another for this card has none.
pub fn entries(path: &Path, options: &Options, keep: Keep) -> Result<Vec<Entry>, Error> {
    let definition = operator_of(path).map(|operator| Definition::of(&operator)).unwrap_or_default();
    if definition.kernel.as_ref().is_some_and(|kernel| path.canonicalize().is_ok_and(|real| real != *kernel)) {
        return Ok(Vec::new());
    }
    let survey = Survey { path, options, keep, is_main: definition.kernel.is_some() };
    let variants = survey.variants(&definition);
    let mut uses = Uses::default();
    Text::new(&read(path)?).add_uses(&mut uses);
    let mut plans = BTreeMap::new();
    for (index, variant) in variants.iter().enumerate() {
        match survey.plan(variant, index, &uses, &mut plans) {
            Err(error) if plans.is_empty() && index + 1 == variants.len() => {
                let (line, tries) =
                    (error.place.as_ref().map_or(1, |it| it.line), vec![(None, Verdict::Refused(error))]);
                return Ok(vec![Entry { path: path.to_owned(), line, function: String::new(), key_count: 0, tries }]);
            }
            _ => {}
        }
    }
    Ok(plans.into_iter().map(|(function, plan)| survey.entry(function, plan, &variants)).collect())
}

struct Survey<'a> {
    path: &'a Path,
    options: &'a Options,
    keep: Keep<'a>,
    /// Whether the file is an operator's kernel, so that the entries of its includes count too.
    is_main: bool,
}

impl Survey<'_> {
    /// The user's own macros come last, and so win.
    fn unit(&self, defines: &[String]) -> Result<Unit, Error> {
        let defines = [defines, &self.options.defines[..]].concat();
        Unit::from_file(self.path, &Options { defines, ..self.options.clone() })
    }

    /// The variants that the definition lists, evenly spread if they are many, or else guesses.
    fn variants(&self, definition: &Definition) -> Vec<Variant> {
        let variant = |ports: &[Port], basis| Variant {
            defines: macros_for(ports),
            types: ports.iter().map(|port| port.data_type).collect(),
            basis,
        };
        if !definition.variants.is_empty() {
            let basis = if definition.has_guesses { Basis::Guessed } else { Basis::Seen };
            let step = definition.variants.len().div_ceil(VARIANTS);
            return definition.variants.iter().step_by(step).map(|ports| variant(ports, basis)).collect();
        }
        let names = self.unit(&[]).map(|unit| super::type_macros(&unit)).unwrap_or_default();
        if names.is_empty() {
            return vec![variant(&[], Basis::Plain)];
        }
        let port = |name: &String, usual: &str| {
            let data_type = DataType::all().find(|it| it.c_name == type_by_name(name).unwrap_or(usual))?;
            Some(Port { name: name["DTYPE_".len()..].to_owned(), data_type, format: "FORMAT_ND".to_owned() })
        };
        let ports = |usual| names.iter().filter_map(|name| port(name, usual)).collect::<Vec<_>>();
        super::USUAL_TYPES.iter().map(|usual| variant(&ports(usual), Basis::Guessed)).collect()
    }

    /// Adds the entries and the keys that the file has in one variant.
    fn plan(
        &self,
        variant: &Variant,
        index: usize,
        uses: &Uses,
        plans: &mut BTreeMap<String, Plan>,
    ) -> Result<(), Error> {
        let mut unit = self.unit(&variant.defines)?;
        let (templates, tested) = (Templates::of(&unit)?, tested(&unit));
        for routine in routines(&mut unit).iter().filter(|routine| self.is_entry(&unit, routine)) {
            let function = super::outline::path_of(&unit, routine.namespace) + unit.text(routine.decl.name);
            let templates = templates.as_ref().filter(|_| !routine.name.slots.is_empty());
            // An entry that the table does not fit is only called by another.
            if templates.is_some_and(|it| it.parameter_count() != routine.name.slots.len()) {
                continue;
            }
            let kernels = match routine.name.slots.is_empty() || templates.is_some() {
                true => vec![function.clone()],
                false => {
                    let lists = uses.get(unit.text(routine.decl.name)).into_iter().flatten();
                    lists.map(|list| format!("{function}<{}>", list.join(", "))).collect()
                }
            };
            let line = unit.tokens[routine.decl.at].line;
            let plan = plans.entry(function).or_insert(Plan { line, kernels, keys: BTreeMap::new() });
            let keys = templates.map_or(tested.clone(), Templates::keys);
            for key in unit.tiling_key.map_or(keys, |given| [given].into()) {
                let types = templates.and_then(|it| it.instance(key)).map_or(Vec::new(), |instance| instance.types);
                let variants = plan.keys.entry(Some(key)).or_default();
                // A key that names types goes best with a variant that has them.
                let fits = !types.is_empty() && types.iter().all(|it| variant.types.contains(it));
                variants.insert(if fits { 0 } else { variants.len() }, index);
            }
            if plan.keys.keys().all(Option::is_none) {
                plan.keys.entry(None).or_default().push(index);
            }
        }
        Ok(())
    }

    fn is_entry(&self, unit: &Unit, routine: &Routine) -> bool {
        let file = unit.tokens[routine.decl.at].origin.file().map(|file| Path::new(&unit.sources.files[file].path));
        unit.is_entry(&routine.decl) && (self.is_main || file == Some(self.path))
    }

    fn entry(&self, function: String, mut plan: Plan, variants: &[Variant]) -> Entry {
        let key_count = plan.keys.keys().flatten().count();
        plan.keys.retain(|key, _| key.is_some() || key_count == 0);
        let (mut tries, mut cube_refusals) = (Vec::new(), 0);
        for (&key, indices) in &plan.keys {
            let candidates =
                indices.iter().flat_map(|&index| plan.kernels.iter().map(move |it| (&variants[index], it)));
            let mut verdict = None;
            for (variant, kernel) in candidates.take(TRIES) {
                match self.attempt(kernel, key, variant) {
                    Ok(found) => {
                        verdict = Some(Verdict::Compiled(found));
                        break;
                    }
                    Err(error) => {
                        let is_final = ["cube unit", "SIMT"].iter().any(|words| error.message.contains(words));
                        cube_refusals += usize::from(error.message.contains("cube unit"));
                        verdict = verdict.filter(|_| !is_final).or(Some(Verdict::Refused(error)));
                        if is_final {
                            break;
                        }
                    }
                }
            }
            let unseen =
                || Verdict::NeedsArguments(Error::new(Code::Argument, "the file gives it no template arguments"));
            tries.push((key, verdict.unwrap_or_else(unseen)));
            if cube_refusals == CUBE_REFUSALS {
                break;
            }
        }
        Entry { path: self.path.to_owned(), line: plan.line, function, key_count, tries }
    }

    fn attempt(&self, kernel: &str, key: Option<u64>, variant: &Variant) -> Result<Instantiation, Error> {
        let mut defines = variant.defines.clone();
        defines.extend(key.map(|key| format!("TILING_KEY_VAR={key}")));
        let compiled = self.unit(&defines).and_then(|mut unit| unit.compile(kernel)).and_then(self.keep);
        compiled.map_err(|error| error.note(format!("tried as `{kernel}` with {}", defines.join(" "))))?;
        let reading = Reading { file: self.path.to_owned(), defines };
        Ok(Instantiation { kernel: kernel.to_owned(), basis: variant.basis, reading })
    }
}
