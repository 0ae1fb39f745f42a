//! Picks the cheapest AVX-512 instruction for a constant shuffle.

use iced_x86::Code::*;
use iced_x86::Register::ZMM0;
use regalloc2::VReg;
use smallvec::SmallVec;
use vfjit_ir::{Attribute, Width};

use super::Avx512;
use crate::lir::{LaneOp, Node, Pick, Prim, Shuffle};
use crate::x86::machine::Arg::{Def, Imm8, Modify, Use};
use crate::x86::select::Selector;

type Table = SmallVec<[u8; 64]>;

/// The truth table of `vpternlog` that takes the first operand where the third is 0, and else the second.
const THIRD_PICKS_SECOND: u8 = 0xD8;

/// By lane width.
pub(super) const TWO_SOURCE_PERMUTES: [iced_x86::Code; 4] = [
    EVEX_Vpermt2b_zmm_k1z_zmm_zmmm512,
    EVEX_Vpermt2w_zmm_k1z_zmm_zmmm512,
    EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpermt2q_zmm_k1z_zmm_zmmm512b64,
];

impl Selector<'_, Avx512> {
    pub(super) fn shuffle(&mut self, shuffle: &Shuffle, sources: &[Node], result: VReg) {
        let found = match *sources {
            [source] => self
                .broadcast(shuffle, source, result)
                .or_else(|| self.extend(shuffle, source, result))
                .or_else(|| self.within_quarters(shuffle, source, result)),
            [a, b] => self
                .blend(shuffle, a, b, result)
                .or_else(|| self.round_pair(shuffle, [a, b], result))
                .or_else(|| self.insert_load(shuffle, a, b, result))
                .or_else(|| self.alternate_words(shuffle, a, b, result)),
            _ => unreachable!("a shuffle has one source or two"),
        };
        if found.or_else(|| self.of_quarters(shuffle, sources, result)).is_none() {
            self.permute(shuffle, sources, result);
        }
    }

    fn broadcast(&mut self, shuffle: &Shuffle, source: Node, result: VReg) -> Option<()> {
        let codes = [
            EVEX_Vpbroadcastb_zmm_k1z_xmmm8,
            EVEX_Vpbroadcastw_zmm_k1z_xmmm16,
            EVEX_Vpbroadcastd_zmm_k1z_xmmm32,
            EVEX_Vpbroadcastq_zmm_k1z_xmmm64,
            EVEX_Vbroadcasti32x4_zmm_k1z_m128,
            EVEX_Vbroadcasti64x4_zmm_k1z_m256,
        ];
        let period = shuffle.as_broadcast()?;
        let source =
            if period <= 8 { self.slice_or_memory(source, period) } else { self.absorbed_load(source, period)? };
        self.emit(codes[period.ilog2() as usize], [Def(result, ZMM0), source]);
        Some(())
    }

    fn extend(&mut self, shuffle: &Shuffle, source: Node, result: VReg) -> Option<()> {
        let (code, bytes) = match shuffle.as_extension()? {
            (Width::B8, Width::B16) => (EVEX_Vpmovzxbw_zmm_k1z_ymmm256, 32),
            (Width::B8, _) => (EVEX_Vpmovzxbd_zmm_k1z_xmmm128, 16),
            (Width::B16, _) => (EVEX_Vpmovzxwd_zmm_k1z_ymmm256, 32),
            _ => (EVEX_Vpmovzxdq_zmm_k1z_ymmm256, 32),
        };
        let source = self.slice_or_memory(source, bytes);
        self.emit(code, [Def(result, ZMM0), source]);
        Some(())
    }

    /// No byte leaves its 16, which halves the latency.
    fn within_quarters(&mut self, shuffle: &Shuffle, source: Node, result: VReg) -> Option<()> {
        let entry = |(at, pick): (usize, &Pick)| match *pick {
            Pick::Byte(from) => (usize::from(from) / 16 == at / 16).then_some(from % 16),
            Pick::Zero | Pick::Any => Some(0x80),
        };
        let table: Table = shuffle.0.iter().enumerate().map(entry).collect::<Option<_>>()?;
        let args = [Def(result, ZMM0), self.slice(source), self.constant_operand(&table, ZMM0)];
        self.emit(EVEX_Vpshufb_zmm_k1z_zmm_zmmm512, args);
        Some(())
    }

    fn blend(&mut self, shuffle: &Shuffle, a: Node, b: Node, to: VReg) -> Option<()> {
        let entry = |(at, pick): (usize, &Pick)| match *pick {
            Pick::Byte(from) => (usize::from(from) % 64 == at).then_some(if from < 64 { 0 } else { 0xFF }),
            Pick::Zero | Pick::Any => Some(0),
        };
        let takes_b: Table = shuffle.0.iter().enumerate().map(entry).collect::<Option<_>>()?;
        let modified = Modify { from: self.register(a), to, size: ZMM0 };
        let args = [modified, self.slice(b), self.constant_operand(&takes_b, ZMM0), Imm8(THIRD_PICKS_SECOND)];
        self.emit(EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8, args);
        Some(())
    }

    /// One instruction rounds two slices to `bf16` and joins them.
    fn round_pair(&mut self, shuffle: &Shuffle, sources: [Node; 2], result: VReg) -> Option<()> {
        let is_rounding = |&source: &Node| {
            matches!(self.program.prim(source), Prim::Lanes(LaneOp::ToBf16, _)) && self.can_absorb(source)
        };
        (sources.iter().all(is_rounding) && shuffle.joins_halves()).then_some(())?;
        let [low, high] = sources.map(|source| self.slice(self.program.operands(source)[0]));
        self.emit(EVEX_Vcvtne2ps2bf16_zmm_k1z_zmm_zmmm512b32, [Def(result, ZMM0), high, low]);
        Some(())
    }

    fn insert_load(&mut self, shuffle: &Shuffle, low: Node, high: Node, result: VReg) -> Option<()> {
        let high = shuffle.joins_halves().then(|| self.absorbed_load(high, 32))??;
        let args = [Def(result, ZMM0), self.slice(low), high, Imm8(1)];
        self.emit(EVEX_Vinserti64x4_zmm_k1z_zmm_ymmm256_imm8, args);
        Some(())
    }

    /// Each quarter takes the even words of that quarter of both sources, or the odd ones. No byte leaves its 16.
    fn alternate_words(&mut self, shuffle: &Shuffle, a: Node, b: Node, result: VReg) -> Option<()> {
        let source = |at: usize, parity: usize| at % 16 / 8 * 64 + at / 16 * 16 + at % 8 / 4 * 8 + parity * 4 + at % 4;
        let parity = (0..2).find(|&parity| shuffle.fits(|at| Some(source(at, parity))))?;
        let args = [Def(result, ZMM0), self.slice(a), self.slice_or_memory(b, 64), Imm8([0x88, 0xDD][parity])];
        self.emit(EVEX_Vshufps_zmm_k1z_zmm_zmmm512b32_imm8, args);
        Some(())
    }

    /// Whole quarters move, and each half of the result has one source. It needs no table.
    fn of_quarters(&mut self, shuffle: &Shuffle, sources: &[Node], result: VReg) -> Option<()> {
        let quarters = shuffle.in_lanes_of(16).filter(|_| !shuffle.has_zeros())?;
        (quarters[0] / 4 == quarters[1] / 4 && quarters[2] / 4 == quarters[3] / 4).then_some(())?;
        let order = quarters.iter().rev().fold(0, |order, quarter| order << 2 | quarter & 3);
        let [low, high] = [0, 2].map(|half| self.slice(sources[usize::from(quarters[half] / 4)]));
        self.emit(EVEX_Vshufi64x2_zmm_k1z_zmm_zmmm512b64_imm8, [Def(result, ZMM0), low, high, Imm8(order)]);
        Some(())
    }

    fn permute(&mut self, shuffle: &Shuffle, sources: &[Node], to: VReg) {
        let widest = Width::ALL.iter().rev().find_map(|&lane| Some((lane, shuffle.in_lanes_of(lane.bytes())?)));
        let (lane, lanes) = widest.expect("any shuffle moves whole bytes");
        let table: Table =
            lanes.iter().flat_map(|&from| u64::from(from).to_le_bytes().into_iter().take(lane.bytes())).collect();
        let table = Use(self.constant_register(&table), ZMM0);
        let second = match *sources {
            [_, second] => self.slice_or_memory(second, 64),
            _ if shuffle.has_zeros() => self.constant_operand(&[0; 64], ZMM0),
            _ => {
                let codes = [
                    EVEX_Vpermb_zmm_k1z_zmm_zmmm512,
                    EVEX_Vpermw_zmm_k1z_zmm_zmmm512,
                    EVEX_Vpermd_zmm_k1z_zmm_zmmm512b32,
                    EVEX_Vpermq_zmm_k1z_zmm_zmmm512b64,
                ];
                let source = self.slice_or_memory(sources[0], 64);
                return self.emit(codes[lane as usize], [Def(to, ZMM0), table, source]);
            }
        };
        let first = Modify { from: self.register(sources[0]), to, size: ZMM0 };
        self.emit(TWO_SOURCE_PERMUTES[lane as usize], [first, table, second]);
    }
}
