//! The meaning of the ops on masks.

use crate::{Half, Mask, MaskOp, VECTOR_BYTES, Vector, Width};

const BITS: usize = VECTOR_BYTES;

pub(super) fn from_bits(bit: impl FnMut(usize) -> bool) -> Mask {
    Mask::from_lanes(Width::B8, bit)
}

pub(super) fn logic(op: MaskOp, a: Mask, b: Mask) -> Mask {
    Mask(std::array::from_fn(|word| match (op, a.0[word], b.0[word]) {
        (MaskOp::And, a, b) => a & b,
        (MaskOp::AndNot, a, b) => a & !b,
        (MaskOp::Or, a, b) => a | b,
        (MaskOp::Xor, a, b) => a ^ b,
    }))
}

pub(super) fn pack(half: Half, mask: Mask) -> Mask {
    from_bits(|k| k / (BITS / 2) == half as usize && mask.bit(2 * (k % (BITS / 2))))
}

pub(super) fn unpack(half: Half, mask: Mask) -> Mask {
    from_bits(|k| k % 2 == 0 && mask.bit(half as usize * BITS / 2 + k / 2))
}

/// Moves groups of bits as `source` says: it maps a lane of both results to a lane of both operands.
pub(super) fn rearrange(lane: Width, masks: [Mask; 2], source: impl Fn(usize) -> usize) -> [Mask; 2] {
    [0, BITS].map(|start| {
        from_bits(|k| {
            let from = source((start + k) / lane.bytes()) * lane.bytes() + k % lane.bytes();
            masks[from / BITS].bit(from % BITS)
        })
    })
}

/// Writes the low bit of each lane's group, eight to a byte, and zeros after them.
pub(super) fn to_bits(lane: Width, mask: Mask, bytes: &mut Vector) {
    bytes.fill(0);
    (0..lane.lanes()).for_each(|i| bytes[i / 8] |= u8::from(mask.is_active(lane, i)) << (i % 8));
}

pub(super) fn bit_of(bytes: &[u8], index: usize) -> bool {
    bytes[index / 8] >> (index % 8) & 1 != 0
}
