//! The edges of what the planner proves, and of the work that it leaves out.

use vfjit_ir::{Attribute, LoadMode, StoreMode, UB_BYTES, Width};

use crate::{ALL, BUFFER, MIDDLE, agree, agree_within, pairs, repeat};

#[test]
fn a_store_may_overlap_a_load_at_any_distance() {
    let copy = |load: LoadMode, store: StoreMode| format!("%v = load.{load} %from\nstore.{store} %to, %v, {ALL}");
    let loads = LoadMode::ALL.iter().map(|&load| copy(load, StoreMode::NormB8));
    let stores = StoreMode::ALL.iter().map(|&store| copy(LoadMode::Norm, store));
    let across_slices = ["%low", "%high"].map(|half| {
        format!("%v = load.norm %from\n%low, %high = interleave.b8 %v, %v\nstore.norm_b8 %to, {half}, {ALL}")
    });
    let distances = Vec::from_iter((-17..=17).map(|blocks| MIDDLE + 32 * blocks));
    for moves in loads.chain(stores).chain(across_slices) {
        let body = format!("%at = int.mul %i, 256\n%from = int.add %at, {MIDDLE}\n%to = int.add %at, %a\n{moves}");
        agree(&repeat("i", "%b", &body), pairs(&distances, &[2]));
    }
}

#[test]
fn a_load_keeps_its_value_across_a_store_to_its_place() {
    for store in [format!("store.norm_b8 %a, %other, {ALL}"), "store_scalar.b64 %a, 7".into()] {
        let body = format!(
            "%v = load.norm {MIDDLE}
             %other = splat.b8 %a
             {store}
             %sum = binary.add.u32 %v, %other
             store.norm_b8 4096, %sum, {ALL}"
        );
        for body in [repeat("i", "1", &body), body] {
            agree(&body, [[MIDDLE], [MIDDLE + 64]]);
        }
    }
}

#[test]
fn a_count_may_run_out_at_any_lane() {
    for lane in Width::ALL {
        let (lanes, last) = (lane.lanes() as i64, BUFFER.end - 512);
        let body = format!(
            "%done = int.mul %i, {lanes}
             %left = int.sub %a, %done
             %m = mask_first.{lane} %left
             %at = int.mul %i, 256
             %to = int.add %at, {last}
             %v = load.norm {MIDDLE}
             store.norm_b8 %to, %v, %m"
        );
        let counts = Vec::from_iter((0..=4).flat_map(|halves| [-1, 0, 1].map(|more| halves * lanes / 2 + more)));
        agree(&repeat("i", "%b", &body), pairs(&counts, &[1, 2, 3]));
    }
}

#[test]
fn a_store_whose_count_has_run_out_may_go_far_past_ub() {
    let body = format!(
        "%done = int.mul %i, 64
         %left = int.sub 101, %done
         %m = mask_first.b32 %left
         %at = int.mul %i, 256
         %sum = int.add %at, {MIDDLE}
         %to = wrap.u32 %sum
         %v = splat.b32 %i
         store.norm_b32 %to, %v, %m"
    );
    agree_within(&repeat("i", "%a", &body), [([1 << 17], 1 << 18)]);
}

#[test]
fn a_huge_stride_may_come_round_to_a_sound_address() {
    let strides = Vec::from_iter((58..64).flat_map(|bit| [1 << bit, (1 << bit) + 256]));
    for access in ["%v = load.norm %to\nstore.norm_b8 4096, %v, mask(0x1)", "store_scalar.b8 %to, %i"] {
        let body = format!("%at = int.mul %i, %a\n%to = int.add %at, {MIDDLE}\n{access}");
        agree(&repeat("i", "%b", &body), pairs(&strides, &[1, 2, 3, 5, 9, 17]));
    }
}

#[test]
fn a_counter_may_miss_its_bound_or_wrap() {
    let ends = [-2, 0, 1, 4, 253, 255];
    for test in ["lt_s", "le_s", "lt_u", "le_u", "ne"] {
        for (step, operands) in [(1, "%i, %b"), (2, "%i, %b"), (-1, "%b, %i")] {
            for (first, next) in [("wrap.u8 %a", "wrap.u8 %sum"), ("int.add %a, 0", "int.add %sum, 0")] {
                let body = format!(
                    "%first = {first}
                     loop ^i %i = %first counter \"i\" {{
                       %on = int.{test} {operands}
                       if %on {{
                       }} else {{
                         exit ^i
                       }}
                       store_scalar.b64 {MIDDLE}, %i
                       %sum = int.add %i, {step}
                       %next = {next}
                       yield %next
                     }}"
                );
                agree(&body, pairs(&ends, &ends));
            }
        }
    }
}

#[test]
fn steps_are_counted_through_branches_and_nests() {
    let marks = |name: &str| repeat(name, "%b", &format!("store_scalar.b64 {MIDDLE}, %{name}"));
    let branch = format!("if %a {{\n{}}} else {{\n}}\n", marks("i"));
    let tail = format!(
        "%done = int.mul %i, 64\n%left = int.sub 100, %done\n%m = mask_first.b32 %left\nstore_mask.norm {MIDDLE}, %m"
    );
    for first in [repeat("i", "%a", &tail), repeat("k", "2", &branch), repeat("k", "%a", &marks("i")), branch] {
        let runs = pairs(&[0, 2], &[0, 1, 3]).into_iter().flat_map(|pair| (0..13).map(move |steps| (pair, steps)));
        agree_within(&(first + &marks("j")), runs);
    }
}

#[test]
fn an_index_or_a_pointer_is_checked_against_its_bound() {
    let values = [i64::MIN, -1, 0, 1, 2, i64::MAX];
    agree("check_index %a, %b", pairs(&values, &values));
    agree("check_pointer %a, %b", pairs(&values, &values));
}

#[test]
fn an_indexed_access_may_end_anywhere() {
    let end = UB_BYTES as i64;
    let bases = [-32, 0, BUFFER.start - 32, BUFFER.start, BUFFER.start + 2, BUFFER.end - 32, end - 32, end];
    let show = format!("store.norm_b8 {MIDDLE}, %v, {ALL}");
    for access in [
        format!("%v = gather_blocks %a, %at, {ALL}\n{show}"),
        format!("%v = gather.b32 %a, %at, {ALL}\n{show}"),
        format!("scatter.b32 %a, %at, %at, {ALL}"),
    ] {
        agree(&format!("%at = splat.b32 %b\n{access}"), pairs(&bases, &[0, 1, 7, 8, 16, 32, 1 << 30, -1]));
    }
}

#[test]
fn a_wider_op_sees_the_lanes_that_a_select_zeroes() {
    for (lane, element) in [Width::B8, Width::B16, Width::B32].into_iter().zip(["u16", "u32", "u64"]) {
        let body = format!(
            "%m = load_mask.norm %a
             %v = load.norm %a
             %zero = splat.b8 0
             %kept = select.{lane} %m, %v, %zero
             %sum = binary.add.{element} %kept, %v
             store.norm_{lane} {MIDDLE}, %sum, %m"
        );
        agree(&body, [[BUFFER.start], [BUFFER.start + 288]]);
    }
}

#[test]
fn the_bits_of_a_nan_show_through_ops_that_only_move_them() {
    for (element, lane) in [("f16", "b16"), ("f32", "b32")] {
        let on_bits = ["abs", "neg", "flush"].map(|op| format!("unary.{op}.{element} %sum"));
        let moves = [format!("splat_first.{lane} %sum"), format!("select.{lane} mask(0xffff), %sum, %v")];
        for moved in on_bits.into_iter().chain(moves) {
            let body = format!(
                "%v = load.unaligned_b8 %a
                 %sum = binary.add.{element} %v, %v
                 %moved = {moved}
                 store.norm_b8 {MIDDLE}, %moved, {ALL}"
            );
            agree(&body, (0..7).map(|skew| [BUFFER.start + skew]));
        }
    }
}

#[test]
fn a_maximum_of_magnitudes_may_meet_any_other_float() {
    for (element, lane, narrower, minus_infinity) in [("f32", "b32", "b16", 0xFF80_0000), ("f16", "b16", "b8", 0xFC00)]
    {
        let starts = [0, minus_infinity, -2].map(|bits: i64| format!("splat.{lane} {bits}"));
        let spliced = format!("select.{narrower} mask(0x0101010101010101), %least_positive, %least");
        let others = [format!("splat.{narrower} 255"), "load.unaligned_b8 4099".into(), spliced];
        let terms = [
            format!("unary.abs.{element} %v"),
            format!("select.{narrower} mask(0x5a5a5a5a5a5a5a5a), %size, %peak"),
            format!("select.{lane} mask(0xffff00ff), %size, %v"),
            format!("binary.max.{element} %v, %peak"),
            format!("unary.abs.{} %v", if element == "f32" { "f16" } else { "f32" }),
        ];
        for (start, term) in starts.iter().chain(&others).flat_map(|start| terms.iter().map(move |term| (start, term)))
        {
            let bits = format!("store.norm_b8 {MIDDLE}, %last, {ALL}");
            let number = format!("%twice = binary.add.{element} %last, %last\nstore.norm_b8 {MIDDLE}, %twice, {ALL}");
            for (next, shown) in [("%greater", &bits), ("%greater", &number), ("%mixed", &number)] {
                let body = format!(
                    "%least_positive = splat.{lane} 1
                     %least = splat.{lane} {minus_infinity}
                     %start = {start}
                     %last: vector = loop ^i %i = 0, %peak = %start counter \"i\" {{
                       %on = int.lt_s %i, %b
                       if %on {{
                       }} else {{
                         exit ^i %peak
                       }}
                       %from = int.add %a, %i
                       %v = load.unaligned_b8 %from
                       %size = unary.abs.{element} %v
                       %term = {term}
                       %greater = binary.max.{element} %peak, %term
                       %mixed = select.{lane} mask(0xffffffff), %greater, %v
                       {}
                       %count = int.add %i, 1
                       yield %count, {next}
                     }}
                     {shown}",
                    if next == "%mixed" { format!("store.norm_b8 6144, %greater, {ALL}") } else { String::new() }
                );
                agree(&body, pairs(&[BUFFER.start, BUFFER.start + 3], &[1, 3]));
            }
        }
    }
}
