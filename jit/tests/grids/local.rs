//! Local memory, at and around its ends.

use vfjit_ir::{Attribute, Element, LOCAL_BYTES, Op, Width};
use vfjit_jit::Target;

use crate::{ALL, BUFFER, MIDDLE, agree, compiled, pairs, repeat};

const SIZES: [i64; 5] = [0, 1, 7, 8, 21];

fn around(size: i64) -> Vec<i64> {
    [i64::MIN, -8, -1, 0, 1, 1 << 32, i64::MAX - 7, i64::MAX].into_iter().chain(size - 8..=size + 1).collect()
}

/// A body with so much local memory, whose last bytes it then copies to UB.
fn with_local(size: i64, body: &str) -> String {
    let copy = repeat(
        "byte",
        &(size / 8).min(18).to_string(),
        &format!(
            "%back = int.mul %byte, -8
             %from = int.add %back, {}
             %to = int.add %back, {}
             %word = load_local.u64 %from
             store_scalar.b64 %to, %word",
            size - 8,
            BUFFER.end - 8
        ),
    );
    let first =
        (0..size.min(7)).map(|at| format!("%b{at} = load_local.u8 {at}\nstore_scalar.b8 {}, %b{at}\n", 6144 + at));
    let data = if size > 0 { format!("data {}: 9e\n", size - 1) } else { String::new() };
    format!("local {size}\n{data}---\n{body}\n{}{copy}", first.collect::<String>())
}

#[test]
fn a_load_or_a_store_may_be_anywhere() {
    for size in SIZES.into_iter().chain([LOCAL_BYTES as i64]) {
        let offsets = || around(size).into_iter().map(|offset| [offset]);
        for op in Element::ALL.iter().map(|&element| Op::LoadLocal(element)).filter(|op| op.is_allowed()) {
            agree(&with_local(size, &format!("%x = {op} %a\nstore_scalar.b64 {MIDDLE}, %x")), offsets());
        }
        for width in Width::ALL {
            agree(&with_local(size, &format!("store_local.{width} %a, 0x8182838485868788")), offsets());
        }
    }
}

#[test]
fn a_constant_offset_may_be_anywhere() {
    for (size, offset) in SIZES.into_iter().flat_map(|size| around(size).into_iter().map(move |at| (size, at))) {
        agree(&with_local(size, &format!("store_local.b32 {offset}, %a")), [[-2]]);
        agree(&with_local(size, &format!("fill_local {offset}, %a, 5")), around(size).into_iter().map(|it| [it]));
    }
}

#[test]
fn a_fill_may_have_any_count() {
    for size in SIZES {
        agree(&with_local(size, "fill_local %a, %b, 0x1a5"), pairs(&around(size), &around(size)));
    }
    for count in (-1..=17).chain([127, 128, 129, 140, 141, i64::MIN, i64::MAX]) {
        let offsets = [-1, 0, 3, 140_i64.wrapping_sub(count), 141_i64.wrapping_sub(count)];
        agree(&with_local(140, &format!("fill_local %a, {count}, %b")), pairs(&offsets, &[-91]));
    }
}

#[test]
fn accesses_keep_their_order_among_those_of_vectors() {
    let round = format!(
        "%step = int.mul %i, 256
         %from = int.add %step, 4096
         %to = int.add %step, {MIDDLE}
         %at = int.add %a, %i
         %v = load.norm %from
         %before = load_local.u16 4
         store_local.b8 %at, %i
         %after = load_local.u16 4
         store_local.b16 3, %before
         fill_local 0, %b, %after
         %both = int.sub %after, %before
         %splat = splat.b16 %both
         %sum = binary.add.u16 %v, %splat
         store.norm_b8 %to, %sum, {ALL}"
    );
    let body = with_local(16, &repeat("i", "6", &round));
    agree(&body, pairs(&[-1, 0, 3, 10, 11, 15], &[0, 5, 17]));
}

#[test]
fn only_an_offset_that_is_not_constant_is_checked() {
    let calls = |body: &str| {
        let (function, _) = compiled::<1>(&format!("local 32\n---\n{body}"));
        Target::ALL.map(|target| {
            let listing = vfjit_jit::assembly(&function, target, Some("x86_64-unknown-linux-gnu")).unwrap();
            listing.matches("call").count()
        })
    };
    assert_eq!(calls("fill_local 1, 31, %a\n%x = load_local.s32 28\nstore_local.b64 3, %x"), calls(""));
    assert_ne!(calls("store_local.b64 %a, 0"), calls(""));
}

/// A stream that is written through has put more in memory than a fault may leave.
#[test]
fn a_fault_beside_a_stream_leaves_what_it_holds_unwritten() {
    for access in ["store_local.b8 %i, 1", "store_local.b8 2, %i", "store_local.b8 3, %i", "fill_local 0, %i, 1"] {
        let body = format!(
            "local 3\n---
             %v = load.norm 4096
             loop ^l %i = 0, %to = {MIDDLE}, %held = unset(vector), %length = 0 counter \"i\" {{
               %on = int.lt_s %i, %a
               if %on {{
               }} else {{
                 exit ^l
               }}
               %now, %more = append.b8 %to, 20, %v, %held, %length
               {access}
               %next = int.add %i, 1
               %on_to = int.add %to, 20
               yield %next, %on_to, %now, %more
             }}"
        );
        agree(&body, (0..7).map(|rounds| [rounds]));
    }
}
