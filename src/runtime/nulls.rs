//! Says which argument a null pointer came from. All null pointers are equal, so that is read from the code.

use vfjit_ir::{Fault, FaultKind, Function, Param, ParamKind, Space, Violation};

use super::{Binding, MAX_GM_BYTES, flow};

/// The words that follow the message of an access through a null pointer, if any argument is null.
pub(super) fn culprits(fault: &Fault, function: &Function, binding: &Binding) -> Option<String> {
    let FaultKind::Transfer { op, space: Space::Gm, violation } = fault.kind else { return None };
    let (Violation::Misaligned(address) | Violation::OutOfBounds(address) | Violation::Overrun(address)) = violation;
    if address.unsigned_abs() >= MAX_GM_BYTES as u64 {
        return None;
    }
    let is_in_gm = |param: &Param| matches!(param.kind, ParamKind::Pointer { space: Space::Gm, .. });
    let params = function.params.iter().zip(&binding.values).zip(function.params_read());
    let nulls = params.filter(|&((param, &value), is_read)| is_in_gm(param) && value == 0 && is_read);
    let (nulls, sources) =
        (Vec::from_iter(nulls.map(|((param, _), _)| param)), flow::sources(function, op, fault.position));
    let traced = Vec::from_iter(nulls.iter().filter(|param| sources.contains(&param.value)).map(|param| &param.name));
    // A pointer that has been through memory cannot be followed.
    let (verb, names) = match traced.is_empty() {
        true => ("may come", nulls.iter().map(|param| &param.name).chain(&binding.null_tensors).collect()),
        false => ("comes", traced),
    };
    let names = Vec::from_iter(names.iter().map(|name| format!("`{name}`")));
    (!names.is_empty()).then(|| format!("; the pointer {verb} from {}", names.join(" or ")))
}
