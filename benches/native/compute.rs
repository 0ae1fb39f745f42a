//! Arithmetic, casts and reductions. The twins take no care over NaNs, of which the inputs have none.

use crate::case::{Case, case, random};
use crate::twins::twins;

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(Residual, residual(dst = random(per(768) * 128), x = random(per(768) * 128), y = random(per(768) * 128),
            rounds = per(768))),
        case!(Gate, gate(dst = random(per(12)), gradient = random(per(12)), x = random(per(12)), count = per(12) - 21)),
        case!(RowPeaks, row_peaks(peaks = random(per(1028)), src = random(per(1028) * 512),
            pitch = 512, columns = 500, rows = per(1028))),
        case!(Dequantise, dequantise(dst = random(per(9)), src = random(per(9)), scales = random(per(9)),
            count = per(9) - 21)),
        case!(Mix, mix(dst = random(per(8)), src = random(per(8)), factor = 0x2C1B_3C6D, count = per(8) - 21)),
    ]
}

twins!(
    pub unsafe fn residual(dst: *mut u16, x: *const u16, y: *const u16, rounds: usize) {
        slices::<u32>(rounds * 128, |at, _| {
            let sum = mul_add(load_halves(y.add(at)), splat(0.5), load_halves(x.add(at)));
            store_halves(dst.add(at), sum);
        });
    }

    pub unsafe fn gate(dst: *mut f32, gradient: *const f32, x: *const f32, count: usize) {
        slices::<u32>(count, |at, live| {
            store_where(dst.add(at), live, where_positive(load_floats(x.add(at)), load(gradient.add(at))));
        });
    }

    pub unsafe fn row_peaks(peaks: *mut f32, src: *const u16, pitch: usize, columns: usize, rows: usize) {
        for row in 0..rows {
            let mut best = [splat(0.0); 4];
            slices::<u32>(columns, |at, live| {
                let (own, value) = (&mut best[at / (BYTES / 4) % 4], abs(load_halves(src.add(row * pitch + at))));
                *own = max_where(live, *own, value);
            });
            let best = max(max(best[0], best[1]), max(best[2], best[3]));
            *peaks.add(row) = greatest(best);
        }
    }

    pub unsafe fn dequantise(dst: *mut f32, src: *const i8, scales: *const f32, count: usize) {
        slices::<u32>(count, |at, live| {
            let value = to_floats(load_i8_as_32(src.add(at)));
            store_where(dst.add(at), live, bits_of(mul(value, load_floats(scales.add(at)))));
        });
    }

    pub unsafe fn mix(dst: *mut u32, src: *const u32, factor: usize, count: usize) {
        slices::<u32>(count, |at, live| {
            let value = mul_32(load(src.add(at)), splat_32(factor as i32));
            store_where(dst.add(at), live, xor(value, shift_right_32::<15>(value)));
        });
    }
);
