//! Constant byte shuffles, and the shapes among them that hosts have cheap instructions for.

use smallvec::SmallVec;
use vfjit_ir::{Attribute, Width};

use super::MAX_SLICE_BYTES;

/// Where one byte of a shuffle's result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pick {
    /// This byte of the first source followed by the second.
    Byte(u8),
    /// Only in a shuffle of one source.
    Zero,
    /// Nothing reads it.
    Any,
}

impl Pick {
    pub fn source(self) -> Option<usize> {
        if let Pick::Byte(source) = self { Some(source.into()) } else { None }
    }
}

/// One pick for each byte of a slice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shuffle(pub SmallVec<[Pick; MAX_SLICE_BYTES]>);

impl Shuffle {
    /// Whether `shape`, which gives the source of each byte or `None` for zero, does all that this shuffle asks.
    pub fn fits(&self, shape: impl Fn(usize) -> Option<usize>) -> bool {
        self.0.iter().enumerate().all(|(at, &pick)| match pick {
            Pick::Byte(source) => shape(at) == Some(source.into()),
            Pick::Zero => shape(at).is_none(),
            Pick::Any => true,
        })
    }

    pub fn has_zeros(&self) -> bool {
        self.0.contains(&Pick::Zero)
    }

    /// Whether every byte that is kept stays in its place.
    pub fn is_in_place(&self) -> bool {
        self.0.iter().enumerate().all(|(at, pick)| !matches!(*pick, Pick::Byte(source) if usize::from(source) != at))
    }

    /// Whether no byte crosses the middle of a slice.
    pub fn is_within_halves(&self) -> bool {
        let half = self.0.len() / 2;
        self.0.iter().enumerate().all(|(at, pick)| pick.source().is_none_or(|source| (source ^ at) & half == 0))
    }

    /// Whether it puts the first halves of two sources side by side.
    pub fn joins_halves(&self) -> bool {
        let half = self.0.len() / 2;
        self.fits(|at| Some(at / half * 2 * half + at % half))
    }

    /// The lane width and the distance in bytes, upward if positive, if it shifts each lane.
    pub fn as_shift(&self) -> Option<(Width, isize)> {
        let distance = self.0.iter().enumerate().find_map(|(at, pick)| match *pick {
            Pick::Byte(source) => Some(at as isize - isize::from(source)),
            _ => None,
        })?;
        let shifts =
            |lane: usize| self.fits(|at| at.checked_add_signed(-distance).filter(|source| source / lane == at / lane));
        Width::ALL[1..].iter().find(|lane| shifts(lane.bytes())).map(|&lane| (lane, distance))
    }

    /// The length in bytes of the start of the source, if it repeats that.
    pub fn as_broadcast(&self) -> Option<usize> {
        (0..self.0.len().ilog2()).map(|power| 1 << power).find(|period| self.fits(|at| Some(at % period)))
    }

    /// The two lane widths, if it zero-extends the first lanes of the source.
    pub fn as_extension(&self) -> Option<(Width, Width)> {
        use Width::*;
        [(B8, B16), (B16, B32), (B32, B64), (B8, B32)].into_iter().find(|(from, to)| {
            let (from, to) = (from.bytes(), to.bytes());
            self.fits(|at| (at % to < from).then_some(at / to * from + at % to))
        })
    }

    /// The wider lane width and whether it keeps the high half, if it keeps half of each lane of two sources.
    pub fn as_narrowing(&self) -> Option<(Width, bool)> {
        [(Width::B16, false), (Width::B16, true), (Width::B32, false), (Width::B32, true)].into_iter().find(
            |&(lane, high)| {
                let half = lane.bytes() / 2;
                self.fits(|at| Some(at / half * lane.bytes() + usize::from(high) * half + at % half))
            },
        )
    }

    /// The source lane of each lane, if it moves whole lanes of `bytes` bytes. Zeros come from a second source.
    pub fn in_lanes_of(&self, bytes: usize) -> Option<SmallVec<[u8; MAX_SLICE_BYTES]>> {
        let lane_source = |(lane, picks): (usize, &[Pick])| {
            let mut sources = picks.iter().enumerate().filter_map(|(within, &pick)| match pick {
                Pick::Byte(source) => Some((usize::from(source), within)),
                Pick::Zero => Some((self.0.len() + lane * bytes + within, within)),
                Pick::Any => None,
            });
            let Some((first, within)) = sources.next() else { return Some(lane as u8) };
            let start = first - first % bytes;
            (first == start + within && sources.all(|(source, within)| source == start + within))
                .then_some((start / bytes) as u8)
        };
        self.0.chunks(bytes).enumerate().map(lane_source).collect()
    }
}
