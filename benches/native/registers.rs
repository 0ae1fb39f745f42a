//! Moves from register to register.

use crate::case::{Case, case, random};
use crate::twins::twins;

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(Zip, zip(dst = random(per(1024) * 256), left = random(per(1024) * 128), right = random(per(1024) * 128),
            rounds = per(1024))),
        case!(SignExtend, sign_extend(dst = random(per(768) * 128), src = random(per(768) * 128), rounds = per(768))),
        case!(Truncate, truncate(dst = random(per(384) * 64), src = random(per(384) * 64), rounds = per(384))),
        case!(PadRows, pad_rows(dst = random(per(512) * 64), src = random(per(512) * 64),
            padding = 0x7fff_ffff, srcPitch = 64, columns = 53, rows = per(512))),
        case!(Decode, decode(dst = random(per(512) * 128), table = random(128), codes = random(per(512) * 128),
            rounds = per(512))),
    ]
}

twins!(
    pub unsafe fn zip(dst: *mut u16, left: *const u16, right: *const u16, rounds: usize) {
        slices::<u16>(rounds * 128, |at, _| {
            let [low, high] = zip_16(load(left.add(at)), load(right.add(at)));
            store(dst.add(2 * at), low);
            store(dst.add(2 * at + BYTES / 2), high);
        });
    }

    pub unsafe fn sign_extend(dst: *mut i32, src: *const i16, rounds: usize) {
        slices::<u32>(rounds * 128, |at, _| store(dst.add(at), load_i16_as_32(src.add(at))));
    }

    pub unsafe fn truncate(dst: *mut u16, src: *const u32, rounds: usize) {
        slices::<u16>(rounds * 64, |at, _| {
            store(dst.add(at), even_16(load(src.add(at)), load(src.add(at + BYTES / 4))))
        });
    }

    pub unsafe fn pad_rows(
        dst: *mut u32,
        src: *const u32,
        padding: i32,
        src_pitch: usize,
        columns: usize,
        rows: usize,
    ) {
        let (padding, live) = (splat_32(padding), _bzhi_u64(u64::MAX, columns.min(64) as u32));
        for row in 0..rows {
            for at in (0..64).step_by(BYTES / 4) {
                let value = load(src.add(row * src_pitch + at));
                store(dst.add(row * 64 + at), select_32(live >> at & 0xffff, value, padding));
            }
        }
    }

    pub unsafe fn decode(dst: *mut u16, table: *const u16, codes: *const u16, rounds: usize) {
        let table = Table::load(table);
        for round in 0..rounds {
            for pair in 0..128 / BYTES {
                let at = round * 128 + pair * BYTES;
                let [first, second] = table.look_up([load(codes.add(at)), load(codes.add(at + BYTES / 2))]);
                store(dst.add(at), first);
                store(dst.add(at + BYTES / 2), second);
            }
        }
    }
);
