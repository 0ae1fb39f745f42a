//! Lowering shortens some chains of ops as a whole. Each is run here on floats of every kind.

use vfjit_ir::{Attribute, Element, Rounding};

use crate::{ALL, BUFFER, MIDDLE, agree_on};

const LOADS: &str = "%v = load.norm %a\n%at = int.add %a, 800\n%w = load.norm %at\n%zero = splat.b32 0\n";

/// Zeros, subnormals, ties, the ends of ranges, infinities and NaNs, of both signs, each beside many of the others.
fn awkward(at: usize) -> u8 {
    let numbers = [0.0, 1e-45, 1e-40, 1.2e-38, 3e-31, 1e-20, 0.5, 0.500_1, 1.0, 1.003_906_3, 1.011_718_8, 2.500_2];
    let more = [87.336_54, 87.336_55, 88.722_83, 88.722_84, 104.0, 126.51, 255.5, 2049.0, 65520.0, 3e9, f32::MAX];
    let bits = numbers.into_iter().chain(more).map(f32::to_bits).chain([0x7F80_0000, 0x7F80_0001, 0x7FFF_FFFF]);
    let (bits, lane) = (Vec::from_iter(bits), at / 4);
    let scattered = (lane * lane + lane / 7) % 1009;
    (bits[scattered / 2 % bits.len()] | (scattered as u32) << 31).to_le_bytes()[at % 4]
}

/// The chain ends in `%r`, and may use the mask `%m` of the first `%b` words.
fn agree(chain: &str, store: &str, mask: &str) {
    let body = format!("{LOADS}%m = mask_first.b32 %b\n{chain}\nstore.{store} {MIDDLE}, %r, {mask}");
    let starts = (BUFFER.start..MIDDLE - 1056).step_by(96);
    agree_on(awkward, &body, starts.map(|start| ([start, start % 71], 0)));
}

#[test]
fn a_flush_goes_only_if_nothing_can_tell() {
    let constants = [1.0f32, 1e-30, 1e-37, 1e-40, 0.0].map(f32::to_bits);
    let with_constants = |op: &str, operand: &str| constants.map(|bits| format!("binary.{op}.f32 {operand}, %k{bits}"));
    let steps = |x: &str| {
        let unary = ["sqrt", "ln", "exp", "exp_flushing", "abs", "neg"].map(|op| format!("unary.{op}.f32 {x}"));
        let casts = ["f16.f32.even", "bf16.f32.even", "f32.f16.even", "f32.f16.ceil", "f32.s32.floor", "f32.bf16.even"];
        let casts = casts.map(|cast| format!("cast.{cast}.plain {x}"));
        let moves = [format!("select.b16 %m, {x}, %zero"), format!("select.b32 %m, {x}, %w")];
        let binary = ["add", "sub", "max", "min"].map(|op| with_constants(op, x));
        [&unary[..], &casts, &moves, binary.as_flattened()].concat()
    };
    let constants: String = constants.map(|bits| format!("%k{bits} = splat.b32 {bits}\n")).concat();
    for (before, after) in steps("%v").into_iter().zip(steps("%x")) {
        agree(&format!("{constants}%x = {before}\n%r = unary.flush.f32 %x"), "norm_b8", ALL);
        agree(&format!("{constants}%x = unary.flush.f32 %v\n%r = {after}"), "norm_b8", ALL);
    }
}

#[test]
fn a_quantiser_reaches_bytes_by_way_of_halves() {
    let to_halves = [
        "%h = cast.f32.f16.even.plain %v",
        "%i = cast.f32.s16.even.saturate %v\n%j = select.b32 %m, %i, %zero\n%h = cast.s16.f16.even.plain %j",
        "%i = cast.f32.s32.even.plain %v\n%f = cast.s32.f32.even.plain %i\n%h = cast.f32.f16.even.plain %f",
    ];
    for to_halves in to_halves {
        for to in [Element::S8, Element::U8] {
            for rounding in [Rounding::Even, Rounding::Away, Rounding::Floor, Rounding::Trunc] {
                let to_bytes = format!("%s = select.b16 %m, %h, %zero\n%q = cast.f16.{to}.{rounding}.saturate %s");
                agree(&format!("{to_halves}\n{to_bytes}\n%r = select.b16 %m, %q, %zero"), "pack4_b32", "%m");
            }
        }
        agree(&format!("{to_halves}\n%r = select.b32 %m, %h, %zero"), "pack_b32", "%m");
    }
}

#[test]
fn a_mask_of_words_leaves_out_their_upper_halves() {
    for store in ["norm_b8", "norm_b16", "norm_b32", "norm_b64", "pack_b32"] {
        for width in vfjit_ir::Width::ALL {
            agree(&format!("%x = select.b32 %m, %w, %zero\n%r = select.{width} %m, %v, %x"), store, "%m");
        }
    }
}

#[test]
fn extremes_keep_nans_and_the_signs_of_zeros() {
    for (element, op) in ["f32", "f16", "bf16"].into_iter().flat_map(|element| [(element, "max"), (element, "min")]) {
        for bits in [0, 1 << 31, 1, 0x3F80_3C00, 0xBF80_BC00, 0x7FC0_7E00, u32::MAX] {
            agree(&format!("%k = splat.b32 {bits}\n%r = binary.{op}.{element} %v, %k"), "norm_b8", ALL);
        }
        let first = format!("%x = binary.{op}.{element} %v, %w\n");
        agree(&format!("{first}%r = binary.{op}.{element} %zero, %x"), "norm_b8", ALL);
        agree(&format!("{first}%y = unary.abs.f32 %w\n%r = binary.max.{element} %y, %x"), "norm_b8", ALL);
    }
}

#[test]
fn a_reduction_is_spread_only_if_its_other_lanes_are_unseen() {
    for kind in ["sum", "max", "min"] {
        let reduced = format!("%x = reduce.{kind}.register.f32 %v, %m\n%y = binary.mul.f32 %x, %w\n");
        agree(&format!("{reduced}%r = select.b32 %m, %y, %zero"), "first_element_b32", ALL);
        for width in vfjit_ir::Width::ALL {
            agree(&format!("{reduced}%r = splat_first.{width} %y"), "norm_b8", ALL);
        }
    }
}
