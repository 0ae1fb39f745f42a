//! Store streams that a loop writes straight through, at the edges of where it may.

use crate::{ALL, BUFFER, MIDDLE, agree_within, pairs, repeat};

/// Where the loops read their registers from, and their masks.
const SOURCE: i64 = MIDDLE + 1024;
const MASKS: i64 = BUFFER.start;

/// Three loads' worth, which starts off a block.
fn load() -> String {
    format!("%at = int.mul %i, 256\n%from = int.add %at, {}\n%v = load.unaligned_b8 %from", SOURCE - 12)
}

/// A loop of `%b` rounds whose `body` makes `%count` and `%piece`. Its stream starts at `%a`, holds `%c` bytes, and
/// skips `%d` after each round. What it holds at the end is shown, and never flushed.
fn stream(body: &str) -> String {
    format!(
        "%first = load.norm {MIDDLE}
         %outside = squeeze.b32 %first, mask(0x1010011)
         %window: vector, %length: scalar = loop ^i %i = 0, %to = %a, %held = %first, %kept = %c counter \"i\" {{
           %on = int.lt_s %i, %b
           if %on {{
           }} else {{
             exit ^i %held, %kept
           }}
           {body}
           %now_held, %now_kept = append.b32 %to, %count, %piece, %held, %kept
           %bytes = int.mul %count, 4
           %step = int.add %bytes, %d
           %next_to = int.add %to, %step
           %next = int.add %i, 1
           yield %next, %next_to, %now_held, %now_kept
         }}
         store.norm_b8 6144, %window, {ALL}
         store_scalar.b64 6400, %length
         store.norm_b8 6656, %outside, {ALL}"
    )
}

/// Starts that run into the source or the end of the buffer at many distances, and some that are irregular.
fn check(body: &str) {
    let below = |end: i64| (0..30).map(move |steps| end - 28 * steps);
    let above_source = (-8..10).map(|lanes| SOURCE + 3 * 256 - 12 + 4 * lanes);
    let starts = Vec::from_iter(below(SOURCE).chain(below(BUFFER.end)).chain(above_source));
    let regular = pairs(&starts, &[3]).into_iter().map(|[start, rounds]| [start, rounds, start % 32, 0]);
    let states = [[0, 0], [8, 0], [31, 0], [8, 4], [8, -4], [8, 1]];
    let irregular = pairs(&[7176, 7177, BUFFER.start + 8, BUFFER.start - 24], &[0, 1, 3])
        .into_iter()
        .flat_map(|[start, rounds]| states.map(|[held, skip]| [start, rounds, held, skip]));
    agree_within(&stream(body), regular.chain(irregular).map(|arguments| (arguments, 100)));
}

#[test]
fn the_data_may_decide_how_much_a_round_adds() {
    let loaded = format!("%mask_at = int.mul %i, 32\n%flags = int.add %mask_at, {MASKS}\n%m = load_mask.norm %flags");
    let sparse = "%low = load.norm 4384\n%m = compare.eq.u32 %v, %low";
    let pieces = [
        "%piece = squeeze.b32 %v, %m",
        "%piece = squeeze.b16 %v, %m",
        "%piece = squeeze.b32 %v, %m\nstore.norm_b8 5120, %piece, %m",
        "%piece = binary.add.u32 %v, %v\nstore.norm_b8 5120, %v, mask(0xffffffffffffffff)",
    ];
    for mask in [&loaded, sparse, "%m = compare.eq.u32 %v, %v"] {
        let body = |piece| format!("{}\n{mask}\n%count = count_active.b32 %m\n{piece}", load());
        pieces.into_iter().for_each(|piece| check(&body(piece)));
        check(&body("").replace("%v =", "%piece =").replace("%v", "%piece"));
    }
}

#[test]
fn a_piece_may_be_squeezed_before_the_loop() {
    let body = stream("%count = int.and %i, 3").replace("%count, %piece", "%count, %outside");
    agree_within(&body, [([7168, 5, 0, 0], 100)]);
}

#[test]
fn a_loop_that_adds_steadily_may_have_loops_inside() {
    let reads = "%peek = int.mul %j, 8\n%place = int.add %peek, 7168\n%seen = load_scalar.u64 %place
                 %log = int.add %at, %peek\n%entry = int.add %log, 5120\nstore_scalar.b64 %entry, %seen";
    let faults = "check_index %i, 2";
    for count in [1, 20] {
        for inner in [String::new(), repeat("j", "2", reads), repeat("j", "2", faults)] {
            let piece = "%piece = binary.add.u32 %v, %v";
            check(&format!("{}\n%count = int.add {count}, 0\n{piece}\n{inner}", load()));
        }
    }
}
