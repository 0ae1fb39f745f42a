//! Calls on whole tensors. The twins take no care over NaNs, of which the inputs have none.

use crate::case::{Case, case, random};
use crate::twins::twins;

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(AddTile, add_tile(dst = random(per(12)), x = random(per(12)), y = random(per(12)), count = per(12) - 21)),
        case!(WidenTile, widen(dst = random(per(384) * 64), src = random(per(384) * 64), count = per(384) * 64)),
        case!(NarrowTile, narrow(dst = random(per(384) * 64), src = random(per(384) * 64), count = per(384) * 64)),
        case!(SumTile, sum(dst = random(8), src = random(per(4)), work = random(per(256)), count = per(4))),
    ]
}

twins!(
    pub unsafe fn add_tile(dst: *mut f32, x: *const f32, y: *const f32, count: usize) {
        slices::<u32>(count, |at, live| {
            store_where(dst.add(at), live, bits_of(add(load_floats(x.add(at)), load_floats(y.add(at)))));
        });
    }

    pub unsafe fn widen(dst: *mut f32, src: *const u16, count: usize) {
        slices::<u32>(count, |at, live| store_where(dst.add(at), live, bits_of(load_halves(src.add(at)))));
    }

    pub unsafe fn narrow(dst: *mut u16, src: *const f32, count: usize) {
        slices::<u32>(count, |at, _| store_halves(dst.add(at), load_floats(src.add(at))));
    }

    /// Stores the sum of each run of 64 floats, added as a tree of neighbours, for a multiple of 16 runs.
    unsafe fn sum_runs(dst: *mut f32, src: *const f32, runs: usize) {
        const LANES: usize = BYTES / 4;
        let pair = |a, b| {
            let [even, odd] = unzip_32(a, b);
            bits_of(add(as_floats(even), as_floats(odd)))
        };
        for first in (0..runs).step_by(LANES) {
            let two =
                |at: usize| pair(load(src.add(first * 64 + at * LANES)), load(src.add(first * 64 + (at + 1) * LANES)));
            let eight = |at| pair(pair(two(at), two(at + 2)), pair(two(at + 4), two(at + 6)));
            let half = |at| pair(pair(eight(at), eight(at + 8)), pair(eight(at + 16), eight(at + 24)));
            store(dst.add(first), pair(half(0), half(32)));
        }
    }

    /// The order of the additions is the card's. `count` is a multiple of 4096.
    pub unsafe fn sum(dst: *mut f32, src: *const f32, work: *mut f32, count: usize) {
        let tree = |from: *const f32, count: usize| {
            let mut sums = [0.0; 64];
            from.copy_to_nonoverlapping(sums.as_mut_ptr(), count);
            for width in [32, 16, 8, 4, 2, 1] {
                (0..width).for_each(|at| sums[at] = sums[2 * at] + sums[2 * at + 1]);
            }
            sums[0]
        };
        sum_runs(work, src, count / 64);
        if count > 4096 {
            (0..count / 4096).for_each(|run| *work.add(run) = tree(work.add(run * 64), 64));
        }
        *dst = tree(work, if count > 4096 { count / 4096 } else { 64 });
    }
);
