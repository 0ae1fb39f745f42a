//! Puts the sanitizer's findings in the words of the kernel's author, each with its fix.

use vfjit_ir::sanitize::{Finding, FindingKind, Source, Use};
use vfjit_ir::{Error, Function, Op, Traffic, split_global};

use super::Buffer;

/// A finding's message, what its other line has to do with it, and its fix.
struct Words(String, &'static str, String);

pub(super) fn explain(finding: &Finding, function: &Function, buffers: &[Buffer], blocks: u32) -> Error {
    let Words(message, relation, fix) = words(finding.kind, buffers);
    let mut error = Error::new(finding.kind.code(), message);
    error.place = finding.position.map(|position| Box::new(function.place(position)));
    match finding.other {
        Some(other) if finding.other != finding.position => {
            error.related = Some(Box::new((function.place(other), relation.to_owned())));
        }
        Some(_) if !matches!(finding.kind, FindingKind::Uninitialized(..) | FindingKind::BlockConflict { .. }) => {
            error = error.note("the earlier one is this same call, in an earlier round");
        }
        _ => {}
    }
    error.notes.extend(super::explain::round(&finding.counters));
    error.notes.extend(super::explain::chain(&finding.calls, function));
    error.notes.extend(finding.block.filter(|_| blocks > 1).map(|block| format!("in block {block} of {blocks}")));
    error.note(fix)
}

fn words(kind: FindingKind, buffers: &[Buffer]) -> Words {
    match kind {
        FindingKind::Uninitialized(used, source) => {
            let reaches = match used {
                Use::Stored(address) => format!("is stored to {}", in_ub(address, buffers)),
                Use::Exported(address) => format!("is written to {}", in_gm(address, buffers)),
                Use::Mask => "is the mask of a store".to_owned(),
                Use::Address => "decides an address".to_owned(),
                Use::Condition => "decides a branch".to_owned(),
            };
            let (subject, relation, fix) = unset(source, used);
            Words(format!("{subject} {reaches}"), relation, fix.to_owned())
        }
        FindingKind::MissingBarrier { order, address } => {
            let [earlier, later] = order.map(access_name);
            let [from, to] = order.map(|traffic| traffic.to_string().to_uppercase());
            Words(
                format!("this {later} may overtake an earlier {earlier}: both touch {}", in_ub(address, buffers)),
                "the earlier access",
                format!("add `LocalMemBar<MemType::{from}, MemType::{to}>();` between them"),
            )
        }
        FindingKind::Unflushed { address, length } => Words(
            format!("a store stream ends with {length} bytes held back, which never reach {}", in_ub(address, buffers)),
            "",
            "call `StoreUnAlignPost` at the stream's end, before its pointer jumps or its register is dropped"
                .to_owned(),
        ),
        FindingKind::SqueezedTwice => Words(
            "two squeezes under `STORE_REG` have no store between them, which can hang the card".to_owned(),
            "the earlier squeeze",
            "follow each with `StoreUnAlign(pointer, register, stream)`, or use `NO_STORE_REG`".to_owned(),
        ),
        FindingKind::NotSqueezed => Words(
            "this store takes its length from a squeeze, and none has run for it".to_owned(),
            "this store took the last one",
            "run one `Squeeze` under `STORE_REG` before each such store, or give the store a count".to_owned(),
        ),
        FindingKind::LaneConflict { op, lanes: [a, b], address } => Words(
            format!("lanes {a} and {b} both write {}, and the card may keep either", in_ub(address, buffers)),
            "",
            match op {
                Op::Scatter(_) => "make the active indices differ, or mask off the lanes that repeat one".to_owned(),
                _ => "use a block stride other than 0, or leave only one block active".to_owned(),
            },
        ),
        FindingKind::BlockConflict { blocks: [a, b], address } => Words(
            format!("blocks {a} and {b} both write {}, and the card may keep either", in_gm(address, buffers)),
            "the lower block writes it here",
            "give each block a range of its own; `DataCopyPad` writes a tail without rounding it up".to_owned(),
        ),
        FindingKind::IgnoredMask(Op::StoreTwo(_)) => Words(
            "an interleaving store ignores its mask, and writes all 512 bytes".to_owned(),
            "",
            "to write fewer, call `Interleave` and store each register under a mask".to_owned(),
        ),
        FindingKind::IgnoredMask(_) => Words(
            "a store of the first element ignores its mask, and writes that lane though it is inactive".to_owned(),
            "",
            "to skip the store, leave the call out; a mask cannot".to_owned(),
        ),
        FindingKind::ShortLoop => Words(
            "the vendor's compiler is reported to cut short a `uint16_t` loop that runs up to an outer counter"
                .to_owned(),
            "the outer loop",
            "run to a bound that the outer loop does not change, and mask off the surplus; or check it on a card"
                .to_owned(),
        ),
    }
}

/// What is unset, what the line that first read it did, and the fix.
fn unset(source: Source, used: Use) -> (&'static str, &'static str, &'static str) {
    match source {
        Source::Variable if used == Use::Mask => {
            ("something that was never set", "it is read here", "set the mask first, with `CreateMask` or `UpdateMask`")
        }
        Source::Variable => (
            "a value from a register or a variable that was never set",
            "it is read here, unset",
            "set it first; an accumulator needs `Duplicate` before its loop",
        ),
        Source::Merged => (
            "an inactive lane that was never set",
            "this call merges, so its inactive lanes keep what the register held",
            "set the register before the merging call, or use the result under the same mask",
        ),
        Source::Unwritten => (
            "a value from UB that nothing has written",
            "it is loaded here",
            "write those bytes first, or leave them out with a mask or a shorter copy",
        ),
        Source::PastBuffer => (
            "a value from past the end of a buffer",
            "it is loaded here",
            "leave the lanes past the data out, with a mask from `UpdateMask`",
        ),
        Source::Unprepared => (
            "a value from a load stream that was never prepared",
            "it is loaded here",
            "call `LoadUnAlignPre` before the stream's first load",
        ),
        Source::Uncleared => (
            "AR, which was never cleared,",
            "it is read here",
            "call `ClearSpr<SpecialPurposeReg::AR>()` before the first squeeze",
        ),
        Source::Unknown => ("a value that was never set", "", "`vfjit trace` shows where it comes from"),
    }
}

fn access_name(traffic: Traffic) -> &'static str {
    match traffic {
        Traffic::VectorLoad => "load",
        Traffic::VectorStore => "store",
        Traffic::ScalarLoad => "scalar read",
        _ => "scalar write",
    }
}

fn in_ub(address: i64, buffers: &[Buffer]) -> String {
    let holds = |buffer: &&Buffer| buffer.gm.is_none() && buffer.bytes.contains(&(address as usize));
    buffers.iter().find(holds).map_or(format!("UB address {address:#x}"), |buffer| buffer.element_at(address as usize))
}

fn in_gm(address: i64, buffers: &[Buffer]) -> String {
    let (index, offset) = split_global(address);
    buffers.iter().find(|buffer| buffer.gm == index).expect("the write was checked").element_at(offset as usize)
}

impl Buffer {
    fn element_at(&self, byte: usize) -> String {
        format!("`{}[{}]`", self.name, (byte - self.bytes.start) / self.dtype.width().bytes())
    }
}
