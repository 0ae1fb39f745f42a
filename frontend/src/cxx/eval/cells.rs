//! Objects, and the cells that hold their leaves while they have no address.
//!
//! A cell is made when its bits are first touched, and keeps that shape. Most are variables of the IR builder. A
//! pointer or a `const` is *pinned* instead: the front end keeps its value itself, and so knows it inside loops too.
//! That is a guess. If the cell turns out to vary, it is noted, and the kernel is evaluated again.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vfjit_ir::{Code, Type, UNSET_BYTE, Variable};

use super::captures::Input;
use super::emit::Region;
use super::leaves::{Content, Leaf};
use super::local::{Placement, Site};
use super::{Machine, Mode};
use crate::cxx::failure::Result;
use crate::cxx::tree::FunctionId;
use crate::cxx::types::Ty;
use crate::cxx::value::{Object, Pointer, Val, Value};
use crate::limits;

#[derive(Clone, Copy)]
enum Holder {
    Variable(Variable),
    Pinned {
        /// `Void` if it is unset.
        value: Value,
        /// Where that value is certain, unless it is so everywhere.
        set_in: Option<Region>,
        /// A loop in which a value from before the loop was read.
        read_in: Option<Region>,
    },
}

#[derive(Clone, Copy)]
struct Cell {
    leaf: Leaf,
    holder: Holder,
}

pub struct ObjectData {
    generation: u32,
    pub site: Site,
    pub size: usize,
    /// How many constructs are open around it.
    depth: usize,
    cells: BTreeMap<usize, Cell>,
    /// A constant, which outlives the evaluation that made it.
    pub is_frozen: bool,
    pub placement: Option<Placement>,
}

/// What outlives one evaluation.
#[derive(Default)]
pub struct Objects {
    all: Vec<ObjectData>,
    free: Vec<u32>,
    pub(super) leaves: FxHashMap<Ty, Rc<[Leaf]>>,
    /// What each call of a `constexpr` function on numbers came to.
    pub(super) results: FxHashMap<(FunctionId, SmallVec<[i64; 4]>), Value>,
}

impl Objects {
    /// An object whose life has not ended.
    pub(super) fn get(&self, object: Object) -> Option<&ObjectData> {
        Some(&self.all[object.index as usize]).filter(|data| data.generation == object.generation)
    }

    pub(super) fn data(&mut self, object: Object) -> &mut ObjectData {
        &mut self.all[object.index as usize]
    }

    /// A new object, all unset.
    pub(super) fn add(&mut self, site: Site, size: usize, depth: usize) -> Object {
        let index = self.free.pop().unwrap_or(self.all.len() as u32);
        let generation = self.all.get(index as usize).map_or(0, |old| old.generation);
        let data =
            ObjectData { generation, site, size, depth, cells: BTreeMap::new(), is_frozen: false, placement: None };
        match self.all.get_mut(index as usize) {
            Some(slot) => *slot = data,
            None => self.all.push(data),
        }
        Object { index, generation }
    }

    pub(super) fn remove(&mut self, object: Object) {
        let data = self.data(object);
        data.generation += 1;
        data.cells.clear();
        self.free.push(object.index);
    }

    /// Sets a leaf of a constant that has not been touched.
    pub(super) fn preset(&mut self, object: Object, leaf: Leaf, value: Value) {
        self.data(object)
            .cells
            .insert(leaf.bit, Cell { leaf, holder: Holder::Pinned { value, set_in: None, read_in: None } });
    }

    /// Makes a variable hold a leaf that has not been touched.
    pub(super) fn hold_in(&mut self, object: Object, leaf: Leaf, variable: Variable) {
        self.data(object).cells.insert(leaf.bit, Cell { leaf, holder: Holder::Variable(variable) });
    }

    /// Whether a pointer in some bytes of an object is known to lead into them.
    pub(super) fn points_into_itself(&self, whole: Object, bytes: std::ops::Range<usize>) -> bool {
        self.all[whole.index as usize].cells.range(8 * bytes.start..8 * bytes.end).any(|(_, cell)| {
            matches!(cell.holder, Holder::Pinned { value: Value::Pointer(Pointer::Object { object, offset, .. }), .. }
            if object == whole && bytes.contains(&(offset as usize)))
        })
    }

    /// The leaves of a constant that are set, with their values.
    pub(super) fn constants(&self, object: Object) -> impl Iterator<Item = (Leaf, Value)> {
        self.all[object.index as usize].cells.values().filter_map(|cell| match cell.holder {
            Holder::Pinned { value, .. } if value != Value::Void => Some((cell.leaf, value)),
            _ => None,
        })
    }
}

/// Whether a value is the same wherever it is used.
fn is_constant(value: Value) -> bool {
    !matches!(
        value,
        Value::Scalar(Val::Run(_))
            | Value::Pointer(Pointer::Moving(_) | Pointer::Either(_) | Pointer::Escaped(_) | Pointer::Remote { .. })
    )
}

impl Machine<'_, '_> {
    /// A new object that lives inside so many constructs.
    pub(super) fn allocate(&mut self, site: Site, depth: usize) -> Result<Pointer> {
        let size = self.size_of(site.ty)?;
        if size > limits::OBJECT_BYTES {
            return Err(
                self.fail_here(Code::Limit, format!("a variable takes more than {} MiB", limits::OBJECT_BYTES >> 20))
            );
        }
        let object = self.sema.objects.add(site, size, depth);
        self.place_if_needed(object)?;
        Ok(Pointer::to(object, size))
    }

    /// The cells that cover a leaf, with new ones where there were none.
    fn cells_over(&mut self, object: Object, leaf: Leaf, pins: bool) -> Result<SmallVec<[Cell; 1]>> {
        let cells = &self.sema.objects.data(object).cells;
        let before = cells.range(..leaf.bit).next_back().filter(|(_, cell)| cell.leaf.end() > leaf.bit);
        let mut found: SmallVec<[Cell; 1]> =
            before.into_iter().chain(cells.range(leaf.bit..leaf.end())).map(|(_, &cell)| cell).collect();
        match found[..] {
            [] => return Ok([self.add_cell(object, leaf, pins)?].into()),
            [only] if (only.leaf.bit, only.leaf.bits, only.leaf.ty()) == (leaf.bit, leaf.bits, leaf.ty()) => {
                return Ok(found);
            }
            _ if found.iter().map(|cell| cell.leaf).chain([leaf]).any(|leaf| leaf.ty() != Type::Scalar) => {
                let ty = self.sema.objects.data(object).site.ty;
                return Err(self.unsupported(format!("using a `{}` as another type", self.sema.show(ty))));
            }
            _ => {}
        }
        let edges: Vec<_> =
            found.iter().map(|cell| (cell.leaf.bit, cell.leaf.end())).chain([(leaf.end(), 0)]).collect();
        let mut start = leaf.bit;
        for (bit, end) in edges {
            if start < bit {
                found.push(self.add_cell(object, Leaf::raw(start, bit - start), false)?);
            }
            start = end;
        }
        Ok(found)
    }

    fn add_cell(&mut self, object: Object, leaf: Leaf, pins: bool) -> Result<Cell> {
        self.tick()?;
        let value =
            self.proxy_number(object).map_or(Ok(Value::Void), |number| self.capture(Input::Leaf(number, leaf)))?;
        let &mut ObjectData { site, depth, is_frozen, .. } = self.sema.objects.data(object);
        let pins = pins || leaf.is_const || leaf.content == Content::Pointer || matches!(value, Value::Unbound(_));
        let may_pin = pins && !self.local.needs.varies(site, leaf.bit);
        let holder = match self.mode == Mode::Emit && !is_frozen && !may_pin {
            true => {
                let initial = self.bits_of(value, leaf.ty())?;
                let initial = self.ir(initial);
                Holder::Variable(self.builder.variable_at(depth, initial))
            }
            false => Holder::Pinned { value, set_in: None, read_in: None },
        };
        self.sema.objects.data(object).cells.insert(leaf.bit, Cell { leaf, holder });
        Ok(Cell { leaf, holder })
    }

    /// The variable of the builder that holds a leaf, if one does.
    pub(super) fn variable_of(&mut self, object: Object, leaf: Leaf) -> Result<Option<Variable>> {
        Ok(match self.cells_over(object, leaf, false)?[..] {
            [Cell { holder: Holder::Variable(variable), leaf: own }] if own.bits == leaf.bits => Some(variable),
            _ => None,
        })
    }

    fn read_cell(&mut self, object: Object, cell: Cell) -> Value {
        let (value, set_in, read_in) = match cell.holder {
            Holder::Variable(variable) => return Value::Scalar(self.get(variable)),
            Holder::Pinned { value, set_in, read_in } => (value, set_in, read_in),
        };
        let data = self.sema.objects.data(object);
        if data.is_frozen {
            return value;
        }
        if set_in.is_some_and(|region| !self.regions.is_open(region)) {
            self.local.needs.note_varying(data.site, cell.leaf.bit);
            return if is_constant(value) { value } else { Value::Void };
        }
        let across = self.regions.loop_inside(set_in.map_or(data.depth, |region| region.depth));
        let read_in = read_in.filter(|&region| self.regions.is_open(region)).or(across);
        data.cells.insert(cell.leaf.bit, Cell { holder: Holder::Pinned { value, set_in, read_in }, ..cell });
        value
    }

    fn write_cell(&mut self, object: Object, cell: Cell, value: Value) -> Result<()> {
        let (old, set_in, read_in) = match cell.holder {
            Holder::Variable(variable) => {
                let value = self.bits_of(value, cell.leaf.ty())?;
                self.note_write(variable);
                self.set(variable, value);
                return self.note_output(object, cell.leaf, Some(variable));
            }
            Holder::Pinned { value, set_in, read_in } => (value, set_in, read_in),
        };
        self.note_output(object, cell.leaf, None)?;
        let data = self.sema.objects.data(object);
        if old == value && set_in.is_none_or(|region| self.regions.is_open(region)) {
            return Ok(());
        }
        if read_in.is_some_and(|region| self.regions.is_open(region)) {
            self.local.needs.note_varying(data.site, cell.leaf.bit);
        }
        // Where the first store has not run, the cell is unset, and may as well hold the same.
        let is_everywhere = old == Value::Void && set_in.is_none() && is_constant(value);
        let set_in = (!is_everywhere).then(|| self.regions.current());
        data.cells.insert(cell.leaf.bit, Cell { holder: Holder::Pinned { value, set_in, read_in }, ..cell });
        Ok(())
    }

    /// A value as one of the IR.
    pub(super) fn bits_of(&mut self, value: Value, ty: Type) -> Result<Val> {
        match value {
            Value::Scalar(value) => Ok(value),
            Value::Pointer(pointer) => self.escape(pointer),
            Value::Unbound(index) => Err(self.unbound[index as usize].clone().into()),
            Value::Void if self.mode == Mode::Emit => Ok(Val::Run(self.builder.unset(ty))),
            Value::Void => Err(self.not_constant()),
        }
    }

    /// The bits of a cell that is read in part. In a constant, what is unset may lie beside what is used.
    fn piece_of(&mut self, object: Object, cell: Cell) -> Result<Val> {
        match self.read_cell(object, cell) {
            Value::Void if self.mode != Mode::Emit => Ok(Val::Known(i64::from_ne_bytes([UNSET_BYTE; 8]))),
            value => self.bits_of(value, Type::Scalar),
        }
    }

    pub(super) fn load_cells(&mut self, object: Object, leaf: Leaf) -> Result<Value> {
        let cells = self.cells_over(object, leaf, false)?;
        if let [only] = cells[..]
            && only.leaf.bits == leaf.bits
        {
            return Ok(match self.read_cell(object, only) {
                Value::Pointer(pointer) if leaf.content != Content::Pointer => Value::Scalar(self.escape(pointer)?),
                Value::Scalar(bits) if (only.leaf.content == Content::Signed) != (leaf.content == Content::Signed) => {
                    Value::Scalar(self.extend(bits, leaf)?)
                }
                value => value,
            });
        }
        let pieces: Vec<_> =
            cells.into_iter().map(|cell| Ok((cell.leaf, self.piece_of(object, cell)?))).collect::<Result<_>>()?;
        self.gather(leaf, &pieces).map(Value::Scalar)
    }

    pub(super) fn store_cells(&mut self, object: Object, leaf: Leaf, value: Value) -> Result<()> {
        if self.sema.objects.data(object).is_frozen {
            return Err(self.unsupported("changing a constant"));
        }
        let cells = self.cells_over(object, leaf, matches!(value, Value::Unbound(_)))?;
        if let [only] = cells[..]
            && only.leaf.bits == leaf.bits
        {
            let value = match value {
                Value::Scalar(bits) if (only.leaf.content == Content::Signed) != (leaf.content == Content::Signed) => {
                    Value::Scalar(self.extend(bits, only.leaf)?)
                }
                _ => value,
            };
            return self.write_cell(object, only, value);
        }
        if value == Value::Void && self.mode != Mode::Emit {
            return Ok(());
        }
        let bits = self.bits_of(value, Type::Scalar)?;
        cells.into_iter().try_for_each(|cell| {
            let new = self.scatter(cell.leaf, leaf, bits, |this| this.piece_of(object, cell))?;
            self.write_cell(object, cell, Value::Scalar(new))
        })
    }
}
