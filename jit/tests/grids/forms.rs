//! Lowering picks its code by the form of an operand: a constant, a count, a predicate or one value in every lane.
//! Here each form meets the ops that treat it apart.

use vfjit_ir::{Attribute, BinaryOp, DivideOp, Element, IntOp, MaskOp, Op, Role, StoreMode, UnaryOp};

use crate::{ALL, BUFFER, MIDDLE, agree, pairs};

const SCALARS: [i64; 12] = [i64::MIN, -(1 << 32), -9, -2, -1, 1, 2, 7, 64, 1 << 31, i64::MAX, 0];

/// Ways to make the mask `%NAME` from the scalar `count` and the vectors `%v` and `%w`.
fn masks(name: &str, count: &str) -> [String; 6] {
    let forms = [
        format!("mask_first.b8 {count}"),
        format!("mask_first.b32 {count}"),
        "compare.lt.u16 %v, %w".into(),
        "compare.gt.u32 %v, %w".into(),
        "load_mask.norm 4128".into(),
        "mask.or mask(0x1011, 0xffff, 0x0, 0x110), mask(0x0)".into(),
    ];
    forms.map(|form| format!("%{name} = {form}\n"))
}

const VECTORS: &str = "%v = load.norm 4096\n%w = load.norm 4384\n";

/// Stores each of some results, in a place of its own.
fn stored(store: &str, results: impl IntoIterator<Item = String>, mask: &str) -> String {
    let places = (MIDDLE..BUFFER.end).step_by(if store.starts_with("store.") { 256 } else { 32 });
    let mut results = results.into_iter();
    let line = |(at, result)| format!("%r{at} = {result}\n{store} {at}, %r{at}{mask}\n");
    let body = places.zip(results.by_ref()).map(line).collect();
    assert_eq!(results.next(), None, "the buffer has no room for it");
    body
}

fn stored_vectors(results: impl IntoIterator<Item = String>) -> String {
    stored("store.norm_b8", results, &format!(", {ALL}"))
}

#[test]
fn masks_of_any_two_forms_combine() {
    let logic = stored("store_mask.norm", MaskOp::ALL.iter().map(|op| format!("mask.{op} %m, %n")), "");
    for first in masks("m", "%a") {
        for second in masks("n", "%b") {
            agree(&format!("{VECTORS}{first}{second}{logic}"), pairs(&[0, 9, 200], &[5, 40]));
        }
    }
}

#[test]
fn a_mask_of_any_form_picks_blocks_and_lanes() {
    let uses =
        ["load_blocks 4096, 2, %m", "gather_blocks 4096, %zero, %m", "select.b8 %m, %v, %w", "select.b64 %m, %v, %w"];
    let uses = stored_vectors(uses.map(String::from));
    for mask in masks("m", "%a") {
        let body = format!("{VECTORS}%zero = splat.b8 0\n{mask}{uses}store_blocks.b16 6144, 2, %v, %m");
        agree(&body, [-1, 0, 1, 7, 8, 9, 16, 31, 32, 33, 64, 127, 128, 129, 256].map(|count| [count]));
    }
}

#[test]
fn a_scalar_op_may_have_a_constant_on_either_side() {
    let ops = IntOp::ALL.iter().map(|&op| Op::Int(op)).chain(DivideOp::ALL.iter().map(|&op| Op::Divide(op)));
    for op in ops {
        // A zero divisor ends the run, so the constant one comes last.
        let on_the_left = SCALARS.map(|constant| format!("{op} {constant}, %a"));
        let results = on_the_left.into_iter().chain(SCALARS.map(|constant| format!("{op} %a, {constant}")));
        agree(&stored("store_scalar.b64", results, ""), SCALARS.map(|value| [value]));
    }
}

#[test]
fn lanes_may_shift_by_a_constant() {
    for op in Op::all() {
        let Op::Binary(BinaryOp::Shl | BinaryOp::Shr, element) = op else { continue };
        let (lane, bits) = (element.width(), element.width().bits());
        let counts = [0, 3, 8, bits - 1, bits];
        let splats = counts.iter().enumerate().map(|(at, count)| format!("%by{at} = splat.{lane} {count}\n"));
        let shifts = stored_vectors((0..counts.len()).map(|at| format!("{op} %v, %by{at}")));
        agree(&format!("{VECTORS}{}{shifts}", splats.collect::<String>()), [[]]);
    }
}

#[test]
fn one_value_in_every_lane_may_be_reduced_or_flushed() {
    for op in Op::all() {
        let (Op::Reduce(_, _, element) | Op::Unary(UnaryOp::Flush, element)) = op else { continue };
        let mask = if op.operands().contains(&Role::Mask) { ", mask(0xffffffffffff0000)" } else { "" };
        let result = stored_vectors([format!("{op} %v{mask}")]);
        agree(&format!("%v = splat.{} %a\n{result}", element.width()), extremes(element).map(|bits| [bits]));
    }
}

/// The bits of a type's least and greatest values, among which are those that stand in for an inactive lane.
fn extremes(element: Element) -> [i64; 7] {
    let sign = 1i64 << (element.width().bits() - 1);
    let infinity = element.format().map_or(0, |format| format.nearest(f64::INFINITY).cast_signed());
    [0, 1, -1, sign, sign.wrapping_sub(1), infinity, infinity | sign]
}

#[test]
fn one_value_in_every_lane_may_be_stored_in_any_mode() {
    for lane in ["b8", "b16", "b64"] {
        let places = (MIDDLE..).step_by(256);
        let stores = StoreMode::ALL.iter().zip(places).map(|(mode, at)| format!("store.{mode} {at}, %v, {ALL}\n"));
        agree(&format!("%v = splat.{lane} %a\n{}", stores.collect::<String>()), [[0x0102_0304_0506_0708]]);
    }
}

#[test]
fn the_words_of_a_mask_may_come_from_several_loads() {
    let body = format!(
        "%m = load_mask.norm %a
         %n = load_mask.norm 4160
         %low = mask.and %m, mask(0xffffffffffffffff, 0x0, 0xffffffffffffffff, 0x0)
         %high = mask.and %n, mask(0x0, 0xffffffffffffffff, 0x0, 0xffffffffffffffff)
         %mixed = mask.or %low, %high
         {}",
        stored_vectors(["b16 %m", "b32 %m", "b16 %mixed", "b32 %mixed"].map(|of| format!("mask_to_bits.{of}")))
    );
    agree(&body, [[BUFFER.start]]);
}
