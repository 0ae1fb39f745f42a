//! The constant shuffles that are one AVX2 instruction. The builder cuts any other into these.

use iced_x86::Code::{self, *};
use iced_x86::Register::{XMM0, YMM0};
use regalloc2::VReg;
use vfjit_ir::{Attribute, Width};

use super::{Avx2, SLICE_BYTES, codes};
use crate::lir::{Node, Pick, Shuffle};
use crate::x86::machine::Arg::{Def, Imm8, Use};
use crate::x86::select::Selector;

type Table = [u8; SLICE_BYTES];

const HALF: usize = SLICE_BYTES / 2;

pub enum Form {
    /// Of so many first bytes.
    Broadcast(usize),
    /// Reads so many first bytes.
    Extension(Code, usize),
    HighHalf,
    OneSource(Code, u8),
    Bytes(Table),
    Words(Table),
    /// Takes these sources in order, and of the second so many bytes.
    TwoSources(Code, [usize; 2], usize, Option<u8>),
    Blend(Table),
}

/// The value of each of some fields, given what each byte asks of them. One that nothing asks about is 0.
fn agreed<const N: usize>(shuffle: &Shuffle, wish: impl Fn(usize, usize) -> Option<(usize, usize)>) -> Option<[u8; N]> {
    let mut fields = [None; N];
    for (at, &pick) in shuffle.0.iter().enumerate().filter(|(_, pick)| **pick != Pick::Any) {
        let Pick::Byte(from) = pick else { return None };
        let (field, value) = wish(at, from.into())?;
        (*fields[field].get_or_insert(value) == value).then_some(())?;
    }
    Some(fields.map(|field| field.unwrap_or(0) as u8))
}

/// Fields of equal size in one byte, the first lowest.
fn immediate<const N: usize>(fields: [u8; N]) -> u8 {
    fields.iter().enumerate().map(|(index, field)| field << (index * 8 / N)).sum()
}

fn is_same_half(at: usize, from: usize) -> bool {
    from % SLICE_BYTES / HALF == at / HALF
}

impl Form {
    pub fn of(shuffle: &Shuffle, sources: usize) -> Option<Form> {
        if sources == 1 { Form::of_one(shuffle) } else { Form::of_two(shuffle) }
    }

    fn of_one(shuffle: &Shuffle) -> Option<Form> {
        let lanes =
            |size: usize| move |at: usize, from: usize| (from % size == at % size).then_some((at / size, from / size));
        let extension = || {
            Some(match shuffle.as_extension()? {
                (Width::B8, Width::B16) => Form::Extension(VEX_Vpmovzxbw_ymm_xmmm128, 16),
                (Width::B8, _) => Form::Extension(VEX_Vpmovzxbd_ymm_xmmm64, 8),
                (Width::B16, _) => Form::Extension(VEX_Vpmovzxwd_ymm_xmmm128, 16),
                _ => Form::Extension(VEX_Vpmovzxdq_ymm_xmmm128, 16),
            })
        };
        let words_within = || {
            let wish = |at, from| lanes(4)(at % HALF, from % HALF).filter(|_| is_same_half(at, from));
            Some(Form::OneSource(VEX_Vpshufd_ymm_ymmm256_imm8, immediate::<4>(agreed(shuffle, wish)?)))
        };
        let bytes_within = || {
            let entry = |at: usize| if let Pick::Byte(from) = shuffle.0[at] { from % HALF as u8 } else { 0x80 };
            shuffle.is_within_halves().then(|| Form::Bytes(std::array::from_fn(entry)))
        };
        let high_half =
            || agreed::<1>(shuffle, |at, from| (from == at + HALF).then_some((0, 0))).map(|_| Form::HighHalf);
        let long_words =
            || Some(Form::OneSource(VEX_Vpermq_ymm_ymmm256_imm8, immediate::<4>(agreed(shuffle, lanes(8))?)));
        let words = || {
            let words: [u8; 8] = agreed(shuffle, lanes(4))?;
            Some(Form::Words(std::array::from_fn(|at| if at % 4 == 0 { words[at / 4] } else { 0 })))
        };
        (shuffle.as_broadcast().map(Form::Broadcast).or_else(words_within).or_else(extension).or_else(bytes_within))
            .or_else(high_half)
            .or_else(|| Form::of_halves(shuffle, [0, 0]))
            .or_else(long_words)
            .or_else(words)
    }

    fn of_halves(shuffle: &Shuffle, sources: [usize; 2]) -> Option<Form> {
        let halves: [u8; 2] =
            agreed(shuffle, |at, from| (from % HALF == at % HALF).then_some((at / HALF, from / HALF)))?;
        Some(match halves {
            [0, 2] => Form::TwoSources(VEX_Vinserti128_ymm_ymm_xmmm128_imm8, [0, 1], HALF, Some(1)),
            [2, 0] => Form::TwoSources(VEX_Vinserti128_ymm_ymm_xmmm128_imm8, [1, 0], HALF, Some(1)),
            _ => Form::TwoSources(VEX_Vperm2i128_ymm_ymm_ymmm256_imm8, sources, SLICE_BYTES, Some(immediate(halves))),
        })
    }

    fn of_two(shuffle: &Shuffle) -> Option<Form> {
        let blend = |size: usize, period: usize| {
            move |at: usize, from: usize| (from % SLICE_BYTES == at).then_some((at % period / size, from / SLICE_BYTES))
        };
        let with_mask = |code, fields: [u8; 8]| Form::TwoSources(code, [0, 1], SLICE_BYTES, Some(immediate(fields)));
        (agreed(shuffle, blend(4, SLICE_BYTES)).map(|fields| with_mask(VEX_Vpblendd_ymm_ymm_ymmm256_imm8, fields)))
            .or_else(|| {
                agreed(shuffle, blend(2, HALF)).map(|fields| with_mask(VEX_Vpblendw_ymm_ymm_ymmm256_imm8, fields))
            })
            .or_else(|| agreed(shuffle, blend(1, SLICE_BYTES)).map(|fields| Form::Blend(fields.map(u8::wrapping_neg))))
            .or_else(|| Form::of_halves(shuffle, [0, 1]))
            .or_else(|| {
                shuffle
                    .is_within_halves()
                    .then(|| [[0, 1], [1, 0]].into_iter().find_map(|order| Form::within_halves(shuffle, order)))?
            })
    }

    /// The instructions that do the same to both halves, with the sources in some order.
    fn within_halves(shuffle: &Shuffle, order: [usize; 2]) -> Option<Form> {
        let form = |code, immediate| Form::TwoSources(code, order, SLICE_BYTES, immediate);
        let unpack = |(high, lane): (usize, Width)| {
            let size = lane.bytes();
            let source = |at: usize| {
                let index = at % HALF / size;
                order[index % 2] * SLICE_BYTES + at / HALF * HALF + high * HALF / 2 + index / 2 * size + at % size
            };
            shuffle.fits(|at| Some(source(at))).then(|| form(codes::UNPACKS[high][lane as usize], None))
        };
        let pairs = || {
            let wish = |at: usize, from: usize| {
                (from % 4 == at % 4 && from / SLICE_BYTES == order[at % HALF / 8])
                    .then_some((at % HALF / 4, from % HALF / 4))
            };
            Some(form(VEX_Vshufps_ymm_ymm_ymmm256_imm8, Some(immediate::<4>(agreed(shuffle, wish)?))))
        };
        // The second source is the low one.
        let slide = || {
            let place = |from: usize| from % HALF + if from / SLICE_BYTES == order[0] { HALF } else { 0 };
            let [distance] = agreed(shuffle, |at, from| Some((0, place(from).checked_sub(at % HALF)?)))?;
            Some(form(VEX_Vpalignr_ymm_ymm_ymmm256_imm8, Some(distance)))
        };
        (0..2)
            .flat_map(|high| Width::ALL.iter().map(move |&lane| (high, lane)))
            .find_map(unpack)
            .or_else(pairs)
            .or_else(slide)
    }
}

impl Selector<'_, Avx2> {
    pub(super) fn shuffle(&mut self, shuffle: &Shuffle, sources: &[Node], result: VReg) {
        let first = sources[0];
        match Form::of(shuffle, sources.len()).expect("the builder makes no other") {
            Form::Broadcast(HALF) => match self.absorbed_load(first, HALF) {
                Some(memory) => self.put(VEX_Vbroadcasti128_ymm_m128, result, [memory]),
                None => {
                    let source = self.register(first);
                    self.put(
                        VEX_Vinserti128_ymm_ymm_xmmm128_imm8,
                        result,
                        [Use(source, YMM0), Use(source, XMM0), Imm8(1)],
                    );
                }
            },
            Form::Broadcast(bytes) => {
                let source = self.slice_or_memory(first, bytes);
                self.put(codes::BROADCASTS[bytes.ilog2() as usize], result, [source]);
            }
            Form::Extension(code, bytes) => {
                let source = self.slice_or_memory(first, bytes);
                self.put(code, result, [source]);
            }
            Form::HighHalf => {
                let args = [Def(result, XMM0), self.slice(first), Imm8(1)];
                self.emit(VEX_Vextracti128_xmmm128_ymm_imm8, args);
            }
            Form::OneSource(code, immediate) => {
                let source = self.last(first);
                self.put(code, result, [source, Imm8(immediate)]);
            }
            Form::Bytes(table) => {
                let sources = [self.slice(first), self.constant_operand(&table, YMM0)];
                self.put(VEX_Vpshufb_ymm_ymm_ymmm256, result, sources);
            }
            Form::Words(table) => {
                let sources = [Use(self.constant_register(&table), YMM0), self.last(first)];
                self.put(VEX_Vpermd_ymm_ymm_ymmm256, result, sources);
            }
            Form::TwoSources(code, [a, b], bytes, immediate) => {
                let held = self.slice(sources[a]);
                let last = if a == b { held } else { self.slice_or_memory(sources[b], bytes) };
                self.emit(code, [Def(result, YMM0), held, last].into_iter().chain(immediate.map(Imm8)));
            }
            Form::Blend(table) => {
                let sources = [self.slice(first), self.last(sources[1]), Use(self.constant_register(&table), YMM0)];
                self.put(VEX_Vpblendvb_ymm_ymm_ymmm256_ymm, result, sources);
            }
        }
    }
}
