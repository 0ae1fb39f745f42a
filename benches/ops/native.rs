//! Runs an op's twin on a copy of a call's buffers, and holds it to the interpreter's results.
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "twins run only on x86-64"))]

use std::error::Error;
use std::ops::Range;

use vfjit::ir::{Op, Role, UB_BYTES, UnaryOp};
use vfjit::{Call, Element};

use crate::subject::{PASSES, ROUNDS};

/// What a twin is given at run time, as the kernel is.
#[derive(Clone, Copy)]
pub struct Job {
    pub operands: [*mut u8; 7],
    pub results: [*mut u8; 2],
    pub passes: usize,
    pub rounds: usize,
    pub stride: usize,
}

/// It touches only what the op's loop does.
pub type Twin = Box<dyn Fn(&Job)>;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(#[allow(dead_code, reason = "it is read as bytes")] [u8; 64]);

pub struct Native {
    op: Op,
    twin: Twin,
    job: Job,
    /// The call's UB, then its GM.
    memory: Vec<Line>,
    buffers: Vec<(String, Range<usize>)>,
}

impl Native {
    /// `call` is the op's loop, and has not run. It runs once, and the twin must leave the same results.
    pub fn checked_against(op: Op, call: &mut Call) -> Result<Option<Native>, Box<dyn Error>> {
        let twin = cfg_select! {
            target_arch = "x86_64" => crate::twins::of(op),
            _ => None,
        };
        let Some(twin) = twin else { return Ok(None) };
        let native = Native::bind(op, twin, call)?;
        call.run()?;
        native.run();
        native.compare(call)?;
        Ok(Some(native))
    }

    fn bind(op: Op, twin: Twin, call: &Call) -> Result<Native, vfjit::Error> {
        let mut memory = vec![Line([0; 64]); 2 * UB_BYTES / 64];
        let base = memory.as_mut_ptr().cast::<u8>();
        let mut job = Job { operands: [base; _], results: [base; _], passes: PASSES, rounds: ROUNDS, stride: 1 };
        let mut buffers = Vec::new();
        for (place, buffer) in call.buffers().enumerate() {
            let contents = call.view(&buffer.name)?;
            // An op has at most one buffer in GM.
            let start = if op.operands().get(place) == Some(&Role::Global) { UB_BYTES } else { buffer.bytes.start };
            let (pointer, length) = (base.wrapping_add(start), contents.bytes().len());
            assert!(length <= UB_BYTES);
            // SAFETY: the buffer starts in the first half of `memory` or just after it, and is no longer than a half.
            unsafe { pointer.copy_from_nonoverlapping(contents.bytes().as_ptr(), length) };
            match place.checked_sub(op.operands().len()) {
                None => job.operands[place] = pointer,
                Some(result) => job.results[result] = pointer,
            }
            buffers.push((buffer.name.clone(), start..start + length));
        }
        Ok(Native { op, twin, job, memory, buffers })
    }

    /// The interpreter has run the same loop without a fault, so the twin stays inside `self.memory`.
    pub fn run(&self) {
        (self.twin)(&self.job);
    }

    fn compare(&self, call: &Call) -> Result<(), Box<dyn Error>> {
        // SAFETY: a `Line` is 64 bytes, all of them set.
        let memory = unsafe { std::slice::from_raw_parts(self.memory.as_ptr().cast::<u8>(), 64 * self.memory.len()) };
        let element = match self.op {
            Op::Cast(_, element, ..) | Op::Reduce(_, _, element) => element,
            op => op.lane_wise().unwrap_or(Element::U8),
        };
        let ulps = u64::from(matches!(self.op, Op::Unary(UnaryOp::Exp | UnaryOp::ExpFlushing | UnaryOp::Ln, _)));
        let is_nan = |bits| element.lane_format().is_some_and(|format| format.to_f64(bits).is_nan());
        let bits = |lane: &[u8]| lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        for (name, range) in &self.buffers {
            let expected = call.view(name)?;
            let [own, expected] =
                [&memory[range.clone()], expected.bytes()].map(|bytes| bytes.chunks(element.bytes()).map(bits));
            let mut pairs = own.zip(expected).enumerate();
            if let Some((at, (a, b))) = pairs.find(|&(_, (a, b))| a.abs_diff(b) > ulps && !(is_nan(a) && is_nan(b))) {
                return Err(format!("the twin leaves {a:#x} in {name}[{at}], and the interpreter {b:#x}").into());
            }
        }
        Ok(())
    }
}
