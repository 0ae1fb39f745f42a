//! What a tiling has decided, and the launch that follows from it.

use serde_json::Value;
use vfjit_ir::{Code, Element, Error, Field, Function, ParamKind, Space};

use super::{Definition, Presence, Request};
use crate::runtime::{argument_error, little_endian};
use crate::{Argument, Arguments, Array, Call, Dtype, Kernel, Pattern};

/// The start of a workspace is the system's. The kernel is passed the rest.
pub const SYSTEM_WORKSPACE_BYTES: usize = 16 << 20;
/// What the kernel writes for each output whose shape it computes: the rank, and eight extents.
const SHAPE_WORDS: usize = 9;

/// One launch of an operator.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The tiling key.
    pub key: u64,
    /// The number of blocks.
    pub blocks: u32,
    /// The size of the workspace, with the system's part.
    pub workspace_bytes: usize,
    /// The tiling data.
    pub data: Vec<u8>,
    /// The macros that the kernel is compiled with, each as `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Each parameter before the workspace, with its argument unless the caller gives that.
    params: Vec<(String, Option<Argument>)>,
    /// The outputs that are filled before the launch.
    initial: Vec<(String, f64)>,
    /// Whether no output has an element. The runtime then needs no launch, so a tiling may ask for no blocks.
    has_empty_outputs: bool,
}

impl Plan {
    pub(super) fn new(
        definition: &Definition,
        request: &Request,
        mut defines: Vec<String>,
        tiling: &Value,
    ) -> Result<Plan, Error> {
        let garbled = |what| Error::new(Code::Tiling, format!("the tiling gives no valid {what}"));
        let key = tiling["key"].as_u64().ok_or_else(|| garbled("key"))?;
        let blocks = tiling["blocks"].as_u64().and_then(|blocks| blocks.try_into().ok());
        let workspace_bytes = tiling["workspace"].as_u64().ok_or_else(|| garbled("size of its workspace"))? as usize;
        let data = tiling["data"].as_str().and_then(from_hex).ok_or_else(|| garbled("data"))?;
        defines.push(format!("TILING_KEY_VAR={key}UL"));

        let (mut params, mut initial) = (Vec::<(String, _)>::new(), Vec::new());
        for port in definition.ports() {
            let count = request.tensors.get(&port.name).map_or(0, Vec::len);
            let is_in_place = params.iter().any(|param| param.0 == port.name);
            params.push(match (is_in_place, count) {
                (true, 0) => (format!("{}_ref", port.name), Some(Argument::Null)),
                (true, _) => {
                    (format!("{}_ref", port.name), Some(Argument::Alias { name: port.name.clone(), offset: 0 }))
                }
                (false, _) => (port.name.clone(), (count == 0).then_some(Argument::Null)),
            });
            let names = (0..count).map(|index| match port.presence {
                Presence::List => format!("{}[{index}]", port.name),
                _ => port.name.clone(),
            });
            initial.extend(names.filter_map(|name| Some((name, port.initial?))));
        }
        let computed = definition.outputs.iter().filter(|port| port.has_computed_shape).count();
        let shapes = || ("output_shapes".to_owned(), Some(zeros(computed * SHAPE_WORDS, Element::U64)));
        params.extend((computed > 0).then(shapes));
        let blocks = blocks.ok_or_else(|| garbled("number of blocks"))?;
        let mut outputs = definition.outputs.iter().filter_map(|port| request.tensors.get(&port.name)).flatten();
        let has_empty_outputs = outputs.all(|tensor| tensor.shape.contains(&0));
        Ok(Plan { key, blocks, workspace_bytes, data, defines, params, initial, has_empty_outputs })
    }

    /// The macros, but for those of tensors that are left out.
    pub(super) fn defines_of_given(&self) -> Vec<String> {
        let absent = self.params.iter().filter(|param| param.1 == Some(Argument::Null)).map(|it| it.0.to_uppercase());
        let starts = absent.flat_map(|name| ["DTYPE", "ORIG_DTYPE", "FORMAT"].map(|kind| format!("{kind}_{name}=")));
        let is_given = |define: &&String| !starts.clone().any(|start| define.starts_with(&start));
        self.defines.iter().filter(is_given).cloned().collect()
    }

    pub(super) fn name_parameters(&self, function: &mut Function) -> Result<(), Error> {
        let names: Vec<_> = self.params.iter().map(|param| &*param.0).chain(["workspace", "tiling"]).collect();
        let is_in_gm = |kind: &ParamKind| matches!(kind, ParamKind::Pointer { space: Space::Gm, .. });
        if function.params.len() != names.len() || !function.params.iter().all(|param| is_in_gm(&param.kind)) {
            let message = format!("`{}` does not take a `GM_ADDR` for each of {}", function.name, names.join(", "));
            return Err(Error::new(Code::Invalid, message));
        }
        function.params.iter_mut().zip(names).for_each(|(param, name)| param.name = name.to_owned());
        Ok(())
    }

    /// The arguments that the caller does not give: the tiling, the workspace, and null for what is left out.
    pub fn arguments(&self, kernel: &Kernel) -> Vec<(String, Argument)> {
        // A kernel may copy a larger struct than the tiling has filled, as that of another key.
        let layout = kernel.function().params.last().and_then(|param| param.layout.as_ref());
        let mut data = self.data.clone();
        data.resize(layout.map_or(0, |layout| layout.bytes).max(data.len()).next_multiple_of(8), 0xCD);
        let workspace = zeros(self.workspace_bytes.saturating_sub(SYSTEM_WORKSPACE_BYTES), Element::U8);
        let implied = self.params.iter().filter_map(|(name, argument)| Some((name.clone(), argument.clone()?)));
        implied.chain([("workspace".to_owned(), workspace), ("tiling".to_owned(), Array::raw(data).into())]).collect()
    }

    /// The name and the value of each field of the data, if the kernel shows its struct.
    pub fn fields(&self, kernel: &Function) -> Vec<(String, String)> {
        let layout = kernel.params.last().and_then(|param| param.layout.as_ref());
        let shown = |field: &Field| {
            let bytes = self.data.get(field.offset..)?.get(..field.count() * field.element.bytes())?;
            let numbers =
                bytes.chunks(field.element.bytes()).map(|it| Dtype::Of(field.element).show(little_endian(it)));
            let text = numbers.collect::<Vec<_>>().join(", ");
            Some((field.name.clone(), if field.length.is_some() { format!("[{text}]") } else { text }))
        };
        layout.into_iter().flat_map(|it| &it.fields).filter(|field| field.bits.is_none()).filter_map(shown).collect()
    }

    /// Does what the runtime would before the launch, to a call that has its arguments.
    pub fn prepare(&self, call: &mut Call) -> Result<(), Error> {
        if self.blocks == 0 {
            let fault = || Error::new(Code::Tiling, "the tiling asks for 0 blocks, though an output has elements");
            return self.has_empty_outputs.then(|| call.set_no_blocks()).ok_or_else(fault);
        }
        for (name, value) in &self.initial {
            let element = call.view(name)?.dtype().element();
            let bits = Argument::Text(value.to_string()).to_number(name, element, &[])?.to_le_bytes();
            call.bytes_mut(name)?
                .chunks_exact_mut(element.bytes())
                .for_each(|it| it.copy_from_slice(&bits[..it.len()]));
        }
        call.set_blocks(self.blocks)
    }

    /// After a run, the shape of each output whose shape the kernel computes.
    pub fn output_shapes(call: &Call) -> Vec<Vec<u64>> {
        let words: Vec<u64> = call.view("output_shapes").map(|it| it.bits().collect()).unwrap_or_default();
        // Above the rank, a kernel may set a flag that says how wide the extents are.
        let shape = |words: &[u64]| words[1..].iter().copied().take(usize::from(words[0] as u8)).collect();
        words.chunks(SHAPE_WORDS).map(shape).collect()
    }

    /// A call that is ready to run, given a buffer for each tensor of the request.
    pub fn bind(&self, kernel: &Kernel, tensors: Arguments) -> Result<Call, Error> {
        if kernel.function().params.len() != self.params.len() + 2 {
            return Err(argument_error("the kernel is not that of this plan"));
        }
        let mut call = kernel.unbound();
        call.rebind(tensors.into_iter().chain(self.arguments(kernel)))?;
        self.prepare(&mut call).map(|()| call)
    }
}

fn zeros(count: usize, element: Element) -> Argument {
    Argument::Generated { pattern: Pattern::Zeros, count, element: Some(element) }
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok()).collect()
}
