//! What the prelude builds barriers, the flags between cores and scalar atomics on.

use vfjit_ir::{AtomicOp, Code, Function, Op};

use super::global::act;
use super::{Call, Expansion, Row};

const ATOMIC: &str = "template <class T> T (__gm__ T* address, T value)";

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::hidden("__signal", "void (int64_t flag, int64_t cores)", |call| act(call, Op::Signal, &["flag", "cores"])),
    Row::hidden("__wait", "void (int64_t flag)", |call| act(call, Op::Wait, &["flag"])),
    Row::hidden("__pause", "void (bool is_stuck, bool takes_turn)",
        |call| act(call, Op::Pause, &["is_stuck", "takes_turn"])),
    Row::hidden("__check_workspace", "void (bool is_odd)", |call| act(call, Op::CheckWorkspace, &["is_odd"])),
    Row::hidden("__need_mixed_kernel", "void ()", need_mixed_kernel),
    Row::hidden("__refuse_cube_flag", "void ()",
        |call| refuse(call, "a flag between a cube core and a vector core, in mode 2 or 4, is not modelled")),
    Row::hidden("__refuse_shared_slot", "void ()",
        |call| refuse(call, "`SyncAll<true>` on a workspace is not modelled where a block has two vector cores")),
    Row::hidden("__atomic_add", ATOMIC, |call| atomic(call, AtomicOp::Add)),
    Row::hidden("__atomic_max", ATOMIC, |call| atomic(call, AtomicOp::Max)),
    Row::hidden("__atomic_min", ATOMIC, |call| atomic(call, AtomicOp::Min)),
    Row::hidden("__atomic_exchange", ATOMIC, |call| atomic(call, AtomicOp::Exchange)),
    Row::hidden("__compare_swap", "template <class T> T (__gm__ T* address, T expected, T value)", compare_swap),
];

/// Whether one side of a mixed kernel has a `SyncAll<false>`, which the prelude builds on this flag.
pub fn meets_both_kinds(side: &Function) -> bool {
    const FLAG: i64 = 16;
    let mut meets = false;
    side.body.for_each_inst(&mut |inst| {
        meets |= inst.op() == Some(Op::Wait) && side.constant(inst.operands[0]) == Some(FLAG);
    });
    meets
}

fn refuse(call: &mut Call, message: &str) -> Expansion {
    Err(call.machine.fail_here(Code::Unsupported, message))
}

fn need_mixed_kernel(call: &mut Call) -> Expansion {
    if call.machine.launch().has_cube() {
        return Ok(None);
    }
    refuse(call, "`SyncAll<false>` and flags in mode 1 are modelled only in a kernel that is stated to be mixed")
}

fn atomic(call: &mut Call, op: AtomicOp) -> Expansion {
    let operands = [call.value("address")?, call.value("value")?];
    Ok(Some(call.machine.access(Op::Atomic(op, call.element("T")?), &operands, [None; 2])?[0]))
}

fn compare_swap(call: &mut Call) -> Expansion {
    let operands = [call.value("address")?, call.value("expected")?, call.value("value")?];
    Ok(Some(call.machine.access(Op::CompareSwap(call.element("T")?), &operands, [None; 2])?[0]))
}
