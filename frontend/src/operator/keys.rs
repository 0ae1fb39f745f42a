//! Tiling keys: those that a kernel tests, and those whose bits stand for its template arguments.
//!
//! The `ASCENDC_TPL_*` macros leave their tables among the tokens, as aliases that nothing uses.

use std::collections::BTreeSet;
use std::ops::Range;

use vfjit_ir::{Code, Error};

use super::DataType;
use crate::Unit;
use crate::lex::Kind;
use crate::preprocess::integer;
use crate::unit::{Decl, Pos};

/// A range of values may be this long, and a kernel may have this many keys.
const MOST: usize = 1 << 16;
/// A value from here on names the input or the output that a type or a format is that of.
const FIRST_PORT: u64 = 100_000_000;

/// The table of `ASCENDC_TPL_ARGS_DECL` and `ASCENDC_TPL_SEL`.
pub struct Templates {
    params: Vec<Entry>,
    /// Each `ASCENDC_TPL_ARGS_SEL`. Every combination of its values is an instantiation.
    selections: Vec<Vec<Entry>>,
}

/// A template parameter, with all its values or with those of one selection.
struct Entry {
    role: Role,
    name: String,
    bits: u32,
    values: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The key holds the place of the value in its list. For all others it holds the value.
    Indexed,
    Number,
    Type,
    /// The kernel's type, which is a template argument only if it is declared.
    Task,
}

/// What a key stands for.
pub struct Instance {
    pub arguments: Vec<String>,
    /// The types among them.
    pub types: Vec<DataType>,
    /// The value of its `KernelMetaType`, as the macros number those.
    pub task: Option<u64>,
}

impl Templates {
    pub fn of(unit: &Unit) -> Result<Option<Templates>, Error> {
        let table = |mark| unit.positions_of(mark).next().map(|at| groups(unit, at + 3));
        let (Some(params), Some(selections)) = (table("__KeyParameters"), table("__KeySelections")) else {
            return Ok(None);
        };
        let entries = |opens: Vec<Pos>| opens.into_iter().map(|open| entry(unit, open)).collect::<Result<Vec<_>, _>>();
        let selections = selections.into_iter().map(|open| entries(groups(unit, open))).collect::<Result<_, _>>()?;
        Ok(Some(Templates { params: entries(params)?, selections }))
    }

    pub fn parameter_count(&self) -> usize {
        self.params.len()
    }

    /// Every key, up to a limit.
    pub fn keys(&self) -> BTreeSet<u64> {
        let keys_of = |selection: &Vec<Entry>| {
            self.params.iter().rev().fold(vec![0], |higher, param| {
                let codes: Vec<u64> = chosen(selection, param).iter().filter_map(|&it| param.encode(it)).collect();
                let below = |key: &u64| key.checked_shl(param.bits).unwrap_or(0);
                higher.iter().flat_map(|key| codes.iter().map(move |code| below(key) | code)).take(MOST).collect()
            })
        };
        self.selections.iter().flat_map(keys_of).take(MOST).collect()
    }

    pub fn instance(&self, mut key: u64) -> Option<Instance> {
        let mut values = Vec::new();
        for param in &self.params {
            let higher = key.checked_shr(param.bits).unwrap_or(0);
            let code = key - higher.checked_shl(param.bits).unwrap_or(0);
            values.push((param, if param.role == Role::Indexed { *param.values.get(code as usize)? } else { code }));
            key = higher;
        }
        let holds = |selection: &&Vec<Entry>| values.iter().all(|(param, it)| chosen(selection, param).contains(it));
        let selection = self.selections.iter().find(holds).filter(|_| key == 0)?;
        let declared = values.iter().find(|value| value.0.role == Role::Task).map(|value| value.1);
        let task = declared.or_else(|| selection.iter().find(|it| it.role == Role::Task)?.values.first().copied());
        let mut instance = Instance { arguments: Vec::new(), types: Vec::new(), task };
        for (param, value) in values {
            let data_type = if param.role == Role::Type { Some(DataType::numbered(value)?) } else { None };
            instance.arguments.push(data_type.map_or(value.to_string(), |it| it.c_name.to_owned()));
            instance.types.extend(data_type);
        }
        Some(instance)
    }
}

impl Entry {
    fn encode(&self, value: u64) -> Option<u64> {
        match self.role {
            Role::Indexed => self.values.iter().position(|&listed| listed == value).map(|index| index as u64),
            _ => Some(value).filter(|&value| value < FIRST_PORT),
        }
    }
}

/// The values that a selection gives a parameter.
fn chosen<'a>(selection: &'a [Entry], param: &Entry) -> &'a [u64] {
    selection.iter().find(|entry| entry.name == param.name).map_or(&[], |entry| &entry.values)
}

/// The items of the list in the brackets that open here.
fn items(unit: &Unit, open: Pos) -> Vec<Range<Pos>> {
    let (mut items, mut start, close) = (Vec::new(), open + 1, unit.tokens.after(open) - 1);
    while start < close {
        let end = unit.tokens.find(start, &[Kind::Comma]).min(close);
        items.extend((start < end).then_some(start..end));
        start = end + 1;
    }
    items
}

fn groups(unit: &Unit, open: Pos) -> Vec<Pos> {
    items(unit, open).into_iter().map(|item| item.start).collect()
}

/// Reads `(kind, "name", bits, values...)`. In a selection `bits` is 0.
fn entry(unit: &Unit, open: Pos) -> Result<Entry, Error> {
    let malformed = |at: Pos| {
        let message = "an `ASCENDC_TPL_*` table takes the vendor's macros, with numbers or macros for numbers in them";
        unit.sources.error(Code::Invalid, unit.tokens[at], message)
    };
    let items = if unit.tokens.kind(open) == Kind::OpenParen { items(unit, open) } else { Vec::new() };
    let [kind, name, numbers @ ..] = &items[..] else { return Err(malformed(open)) };
    let number = |item: &Range<Pos>| {
        let last = unit.text(unit.tokens[item.end - 1].symbol);
        let named = DataType::named(last).map(|it| it.id.into());
        named.or_else(|| integer(&unit.sources, unit.tokens.slice(item.clone()))).ok_or_else(|| malformed(item.start))
    };
    // The vendor's build passes over a name in a selection that is no macro.
    let is_selection = numbers.first().is_some_and(|bits| matches!(number(bits), Ok(0)));
    let numbers = numbers.iter().map(number).filter(|number| number.is_ok() || !is_selection);
    let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
    let (&bits, values) = numbers.split_first().ok_or_else(|| malformed(open))?;
    let (role, values) = match unit.text(unit.tokens[kind.start].symbol) {
        "__indexed" => (Role::Indexed, spread(values).ok_or_else(|| malformed(open))?),
        "__type" => (Role::Type, values.to_vec()),
        "__task" => (Role::Task, values.to_vec()),
        _ => (Role::Number, values.to_vec()),
    };
    Ok(Entry { role, name: unit.spell(name.clone()), bits: bits.min(64) as u32, values })
}

/// The values of a list of integers, which may start with ranges.
fn spread(list: &[u64]) -> Option<Vec<u64>> {
    const RANGES: u64 = 0;
    const PLAIN: u64 = 1;
    let (&form, rest) = list.split_first()?;
    if form == PLAIN {
        return Some(rest.to_vec());
    }
    let (&count, rest) = rest.split_first()?;
    let (ends, plain) = rest.split_at_checked((count as usize).checked_mul(2)?)?;
    let ranges = ends.chunks(2).flat_map(|ends| ends[0]..=ends[1]);
    Some(ranges.chain(plain.iter().copied().filter(|_| form != RANGES)).take(MOST).collect())
}

impl Unit {
    /// Whether a function is `__global__`.
    pub(crate) fn is_entry(&self, decl: &Decl) -> bool {
        let head = self.tokens.slice(decl.start.min(decl.at)..decl.at);
        head.iter().any(|token| self.text(token.symbol) == "__global__")
    }
}

/// The keys that `TILING_KEY_IS` and `TILING_KEY_LIST` name.
pub fn tested(unit: &Unit) -> BTreeSet<u64> {
    let lists =
        unit.positions_of("__tiling_key").map(|at| at + 2).filter(|&at| unit.tokens.kind(at) == Kind::OpenParen);
    lists.filter_map(|open| integer(&unit.sources, unit.tokens.slice(open..unit.tokens.after(open)))).collect()
}

/// The instantiation that a kernel's name and the given tiling key mean, if the source has a table of them.
pub fn instance_of(unit: &Unit, kernel: &str) -> Result<Option<Instance>, Error> {
    let name = kernel.split('<').next().and_then(|name| unit.sources.symbols.find(name.rsplit(':').next()?.trim()));
    let is_template_entry = || unit.decls().any(|it| Some(it.name) == name && it.head.is_some() && unit.is_entry(&it));
    if unit.positions_of("__KeyParameters").next().is_none() || !is_template_entry() {
        return Ok(None);
    }
    let Some(templates) = Templates::of(unit)? else { return Ok(None) };
    let Some((_, written)) = kernel.split_once('<') else {
        let instance = |key| templates.instance(key).ok_or_else(|| no_such_key(key, &templates.keys()));
        return unit.tiling_key.map(instance).transpose();
    };
    let written = Vec::from_iter(written.trim_end().trim_end_matches('>').split(',').map(plain));
    let mut instances = templates.keys().into_iter().filter_map(|key| templates.instance(key));
    Ok(instances.find(|instance| instance.arguments.iter().map(|it| plain(it)).eq(written.iter().cloned())))
}

/// One spelling of a template argument: a type without its namespace, and a literal in decimal with no suffix.
fn plain(argument: &str) -> String {
    let argument = argument.rsplit(':').next().unwrap_or_default().trim();
    let digits = argument.trim_end_matches(['u', 'U', 'l', 'L']);
    let number = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16).ok(),
        None => digits.parse().ok().or(argument.parse::<bool>().ok().map(u64::from)),
    };
    number.map_or(argument.to_owned(), |it| it.to_string())
}

fn no_such_key(key: u64, keys: &BTreeSet<u64>) -> Error {
    const SHOWN: usize = 64;
    let listed: Vec<_> = keys.iter().take(SHOWN).map(u64::to_string).collect();
    let more = if keys.len() > SHOWN { " and more" } else { "" };
    Error::new(Code::Argument, format!("the kernel has no tiling key {key}, only {}{more}", listed.join(", ")))
}
