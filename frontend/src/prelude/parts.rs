//! Cuts the headers into their parts as the crate is built, so that no kernel waits for that.

use super::Names;

/// Each header, after the namespace that it is read into.
pub const HEADERS: &[(&str, &str)] = &[
    ("", include_str!("global.h")),
    ("std", include_str!("std.h")),
    ("std", include_str!("type_traits.h")),
    ("std", include_str!("type_transforms.h")),
    ("std", include_str!("type_operations.h")),
    ("std", include_str!("limits.h")),
    ("std", include_str!("utility.h")),
    ("std", include_str!("tuple.h")),
    ("std", include_str!("array.h")),
    ("std", include_str!("algorithm.h")),
    ("AscendC", include_str!("ascendc.h")),
    ("AscendC", include_str!("launch.h")),
    ("AscendC", include_str!("tensors.h")),
    ("AscendC", include_str!("copies.h")),
    ("AscendC", include_str!("loop_mode.h")),
    ("AscendC", include_str!("queues.h")),
    ("AscendC", include_str!("pipes.h")),
    ("AscendC", include_str!("blocks.h")),
    ("AscendC", include_str!("bits.h")),
    ("AscendC::Std", include_str!("vendor_std.h")),
    ("", include_str!("intrinsics.h")),
    ("AscendC::Reg", include_str!("reg.h")),
    ("ops", include_str!("ops.h")),
    ("Ops::Base", include_str!("ops_base.h")),
    ("platform", include_str!("platform.h")),
];

/// What follows a line `//: name name`, up to the next such line.
#[derive(Clone, Copy)]
pub struct Part {
    pub namespace: &'static str,
    pub names: Names,
    pub text: &'static str,
}

/// The parts of all headers, in order.
pub static PARTS: [Part; cut(&mut [])] = {
    let mut parts = [Part { namespace: "", names: Names::new(""), text: "" }; _];
    cut(&mut parts);
    parts
};

/// Fills `parts` as far as it has room, and gives how many there are.
const fn cut(parts: &mut [Part]) -> usize {
    const MARK: &str = "//: ";
    let (mut header, mut count) = (0, 0);
    while header < HEADERS.len() {
        let (namespace, whole) = HEADERS[header];
        let mut rest = split_once(whole, MARK).1;
        while !rest.is_empty() {
            let (part, after) = split_once(rest, MARK);
            let (names, text) = split_once(part, "\n");
            if count < parts.len() {
                parts[count] = Part { namespace, names: Names::new(names.trim_ascii_end()), text };
            }
            (rest, count) = (after, count + 1);
        }
        header += 1;
    }
    count
}

/// What comes before and after the first `mark`. With none, all comes before.
const fn split_once<'a>(text: &'a str, mark: &str) -> (&'a str, &'a str) {
    let (bytes, mark, mut start, mut matched) = (text.as_bytes(), mark.as_bytes(), 0, 0);
    while matched < mark.len() {
        if start + matched == bytes.len() {
            return (text, "");
        }
        (start, matched) = if bytes[start + matched] == mark[matched] { (start, matched + 1) } else { (start + 1, 0) };
    }
    (text.split_at(start).0, text.split_at(start + matched).1)
}
