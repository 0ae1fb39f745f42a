//! Results worked out by hand, where the obvious host instruction gives another.

use vfjit::Engine;
use vfjit::ir::{Op, Width};

use crate::{SOURCES, bind, bytes};

/// The op, the bytes of a lane, the first lanes of each operand, and those of the result, all in hexadecimal. A mask
/// covers the lanes that are written here.
const CASES: &str = "
    binary.max.f32 4 | 80000000 0 ffc00001 3f800000 | 0 80000000 3f800000 7f800001 | 0 0 7fffffff 7fffffff
    binary.min.f16 2 | 8000 0 fe01 | 0 8000 fc00 | 8000 8000 7fff
    binary.add.f16 2 | 6800 6801 7c00 1 7bff | 3c00 3c00 fc00 1 4c00 | 6800 6802 7fff 2 7c00
    binary.mul.bf16 2 | 3f81 80 | 3fc0 3f00 | 3fc2 40
    binary.div.s32 4 | 7 fffffff9 80000000 fffffff9 | 0 0 ffffffff 2 | ffffffff ffffffff 80000000 fffffffd
    binary.div.u64 8 | ffffffffffffffff 5 | 3 0 | 5555555555555555 ffffffffffffffff
    binary.shl.s16 2 | aaaa 4000 8001 8001 | 1 1 10 ffff | d554 0 0 0
    binary.shr.s8 1 | 80 80 7f | 1 8 ff | c0 ff 0
    binary.sub_sat.u8 1 | 1 ff | 2 1 | 0 fe
    binary.mul_sat.s16 2 | 8000 100 | 8000 ff00 | 7fff 8000
    binary.mul_high.s32 4 | 80000000 ffffffff | 80000000 1 | 40000000 ffffffff
    fma.f16 2 | 4200 4200 | 6156 6156 | 1 8001 | 6801 6800
    fma.bf16 2 | 3f88 3f88 | 3f88 3f88 | 1 8001 | 3f91 3f90
    fma.f32 4 | 3f800001 | 3f800001 | bf800002 | 28800000
    cast.s64.f32.even.plain 8 | 1000001000000001 1000001000000000 | 5d800001 5d800000
    cast.s32.f32.floor.plain 4 | 1000001 feffffff | 4b800000 cb800001
    cast.u32.s16.even.saturate 4 | ffffffff 7fff | 7fff 7fff
    iota.f16 2 | 0 3c00 4000 4200
    reduce.sum.register.f16 2 | 6800 3c00 3c00 3c00 | 6801 0
    reduce.sum.register.s16 2 | 8000 8000 ffff | ffff fffe 0
    reduce.sum.pair.f32 4 | 80000000 80000000 80000000 | 80000000 0
    reduce.max.register.f32 4 | bf800000 80000000 0 0 | 0 2 0
    reduce.min.register.f16 2 | fc00 fe01 7c01 | 7fff 1 0
    reduce.max.block.s16 2 | fffe ffff | ffff 8000 8000 8000 8000 8000 8000 8000 0
    histogram.equal.low 1 | 0 2 2 80 | 1 0 0 0 2 0 0 0
    histogram.at_most.high 1 | 0 80 82 | 2 0 2 0 3 0 3 0";

#[test]
fn every_engine_avoids_the_traps() {
    for case in CASES.trim().lines() {
        let mut fields = case.trim().split(" | ");
        let (name, size) = fields.next().unwrap().split_once(' ').unwrap();
        let (op, width) = (Op::from_name(name).unwrap(), Width::of_bytes(size.parse().unwrap()).unwrap());
        let lanes = |field: &str| bytes(width, field.split(' ').map(|lane| u64::from_str_radix(lane, 16).unwrap()));
        let vectors: Vec<Vec<u8>> = fields.map(lanes).collect();
        let (expected, operands) = vectors.split_last().unwrap();
        for engine in Engine::available() {
            let mut call = bind(op, engine, vectors[0].len());
            for (name, operand) in SOURCES.iter().zip(operands) {
                call.bytes_mut(name).unwrap()[..operand.len()].copy_from_slice(operand);
            }
            call.run().unwrap();
            assert_eq!(&call.bytes_mut("dst").unwrap()[..expected.len()], expected, "{case} on {engine}");
        }
    }
}
