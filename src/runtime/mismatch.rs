//! Sums up the wrong elements of a comparison in constant memory, and names the pattern that they form.

use std::ops::Range;

use vfjit_ir::{UNSET_BYTE, VECTOR_BYTES, Width};

/// How many wrong elements are listed.
const LISTED: usize = 5;
/// Fewer wrong elements than this form no pattern, except at the very end.
const FEWEST: usize = 8;
const FEWEST_IN_A_TAIL: usize = 4;
/// The lanes at which a mask that was made for a narrower type ends.
const MASK_ENDS: [usize; 3] = [32, 64, 128];

/// One element that is not its golden one.
#[derive(Clone, Copy)]
pub(super) struct Wrong {
    pub index: usize,
    pub got: u64,
    pub golden: u64,
}

/// The largest error of one kind, and the first element that has it.
pub(super) type Largest = Option<(f64, Wrong)>;

/// A count for each index modulo the most lanes that a register has.
type ByLane = [usize; VECTOR_BYTES];

pub(super) struct Mismatch {
    width: Width,
    /// The number of all elements.
    length: usize,
    pub count: usize,
    pub listed: Vec<Wrong>,
    pub absolute: Largest,
    pub relative: Largest,
    /// How many of the wrong elements are a NaN, or should be.
    pub nans: usize,
    last: usize,
    wrong: ByLane,
    zeros: ByLane,
    /// From the first wrong element that is 0 to the last.
    zero_span: Range<usize>,
    unwritten: usize,
}

impl Mismatch {
    pub fn new(width: Width, length: usize) -> Mismatch {
        let (absolute, relative, wrong, zeros) = (None, None, [0; VECTOR_BYTES], [0; VECTOR_BYTES]);
        let (listed, zero_span) = (Vec::new(), 0..0);
        Mismatch {
            width,
            length,
            count: 0,
            listed,
            absolute,
            relative,
            nans: 0,
            last: 0,
            wrong,
            zeros,
            zero_span,
            unwritten: 0,
        }
    }

    /// Takes the next wrong element, with the sizes of its error and of the golden value if they are numbers.
    #[inline]
    pub fn add(&mut self, wrong: Wrong, sizes: Option<(f64, f64)>) {
        if self.count < LISTED {
            self.listed.push(wrong);
        }
        (self.count, self.last) = (self.count + 1, wrong.index);
        self.wrong[wrong.index % VECTOR_BYTES] += 1;
        if wrong.got == 0 {
            self.zeros[wrong.index % VECTOR_BYTES] += 1;
            self.zero_span =
                if self.zero_span.is_empty() { wrong.index } else { self.zero_span.start }..wrong.index + 1;
        }
        let unset = u64::from_ne_bytes([UNSET_BYTE; 8]) >> (64 - self.width.bits());
        self.unwritten += usize::from(wrong.got == unset);
        let Some((error, golden)) = sizes else { return };
        self.nans += usize::from(error.is_nan());
        let relative = if golden > 0.0 { error / golden } else { 0.0 };
        for (largest, size) in [(&mut self.absolute, error), (&mut self.relative, relative)] {
            if size > largest.map_or(0.0, |largest| largest.0) {
                *largest = Some((size, wrong));
            }
        }
    }

    /// What the wrong elements have in common, with its usual cause. `name` spells an element.
    pub fn patterns(&self, name: impl Fn(usize) -> String) -> Vec<String> {
        let span = self.listed[0].index..self.last + 1;
        let place = self.stride(&span).or_else(|| self.upper_lanes(&span)).or_else(|| self.zeros_between());
        place.or_else(|| self.ending(&span, name)).into_iter().chain(self.leftovers()).collect()
    }

    /// Everything from some element to the end.
    fn ending(&self, span: &Range<usize>, name: impl Fn(usize) -> String) -> Option<String> {
        let (first, lanes) = (span.start, self.width.lanes());
        // A buffer is often padded to a whole register, and the padding is right.
        let is_last_round = first > 0 && first % lanes == 0 && self.length - first <= lanes && self.count == span.len();
        let is_padded = is_last_round && self.count >= FEWEST_IN_A_TAIL;
        let rest = if is_padded { span.len() } else { self.length - first };
        if first < FEWEST || self.count < FEWEST_IN_A_TAIL && !is_last_round || !is_most(self.count, rest) {
            return None;
        }
        let ends_a_mask = MASK_ENDS.contains(&first) && self.count >= FEWEST;
        if ends_a_mask && first < lanes {
            Some(format!("everything from lane {first} on is wrong: {WRONG_WIDTH}"))
        } else if first >= lanes.min(rest) && (rest < lanes || rest == lanes && first > lanes) {
            let cause = "the last round is missing, as when a division rounds down, or its mask is too short";
            Some(format!("only the tail is wrong, the {rest} elements from {}: usually {cause}", name(first)))
        } else if self.count >= FEWEST {
            let cause = "the loop ends early, or `UpdateMask` counts in a narrower type and so runs out";
            Some(format!("everything from {} on is wrong: usually {cause}", name(first)))
        } else {
            None
        }
    }

    /// One element in each two or four, or all but one in each four.
    fn stride(&self, span: &Range<usize>) -> Option<String> {
        let fills = |class: &dyn Fn(usize) -> bool| self.are_just(span, class);
        let first = span.start;
        let what = if fills(&|lane| lane % 2 == first % 2) {
            format!("every second element is wrong, the {} ones", parity(first))
        } else if fills(&|lane| lane % 4 == first % 4) {
            "every fourth element is wrong".to_owned()
        } else if (0..4).any(|right| fills(&|lane| lane % 4 != right)) {
            "only every fourth element is right".to_owned()
        } else {
            return None;
        };
        Some(format!(
            "{what}: usually a cast's `RegLayout` or a `DIST_` mode is mixed up, or the mask is for a wider type"
        ))
    }

    /// The upper lanes of each register. A packing store writes fewer elements than a register has lanes.
    fn upper_lanes(&self, span: &Range<usize>) -> Option<String> {
        let choices = MASK_ENDS.into_iter().flat_map(|end| [(end, 2 * end), (end, 4 * end)]);
        let (end, lanes) = choices
            .filter(|&(_, lanes)| lanes <= self.width.lanes())
            .find(|&(end, lanes)| span.len() > lanes && self.are_just(span, &|lane| lane % lanes >= end))?;
        Some(format!("everything from lane {end} on is wrong, in each register of {lanes}: {WRONG_WIDTH}"))
    }

    /// Zeros in the gaps that a narrowing cast or an unpacking load leaves, whatever the other elements are.
    fn zeros_between(&self) -> Option<String> {
        let are_zero = |class: &dyn Fn(usize) -> bool| {
            let (zeros, others) = (sum(&self.zeros, class), sum(&self.zeros, &|lane| !class(lane)));
            zeros >= FEWEST && is_most(zeros, members(&self.zero_span, class)) && is_most(zeros, zeros + others)
        };
        let what = match (0..2).find(|odd| are_zero(&|lane| lane % 2 == *odd)) {
            Some(odd) => format!("every second element is 0, the {} ones", parity(odd)),
            None if (0..4).any(|kept| are_zero(&|lane| lane % 4 != kept)) => "three elements in four are 0".to_owned(),
            None => return None,
        };
        Some(format!("{what}: usually a narrowing `Cast` is stored without a `DIST_PACK` mode"))
    }

    /// Elements that look as if nothing was stored in them.
    fn leftovers(&self) -> Option<String> {
        // One byte in 256 has the pattern by chance.
        let is_telling = self.width > Width::B8 || self.unwritten >= FEWEST && self.unwritten * 8 >= self.count;
        if self.unwritten > 0 && is_telling {
            let cause = "they come from UB that was never written, or from a register that was never set";
            return Some(format!(
                "every byte is {UNSET_BYTE:#04X} in {} of the wrong elements: {cause}",
                self.unwritten
            ));
        }
        let are_zero = self.count >= FEWEST_IN_A_TAIL && sum(&self.zeros, &|_| true) == self.count;
        are_zero.then(|| "all the wrong elements are 0: no store reached them, or a mask zeroed their lanes".to_owned())
    }

    /// Whether the wrong elements are all in a class of lanes, and are most of that class within their span.
    fn are_just(&self, span: &Range<usize>, class: &dyn Fn(usize) -> bool) -> bool {
        self.count >= FEWEST && sum(&self.wrong, class) == self.count && is_most(self.count, members(span, class))
    }
}

const WRONG_WIDTH: &str = "usually the mask was made for a narrower type, as by `UpdateMask<half>` for `float`";

/// Nine in ten, since a wrong computation gives the right value now and then.
fn is_most(part: usize, whole: usize) -> bool {
    part * 10 >= whole * 9
}

fn parity(index: usize) -> &'static str {
    ["even", "odd"][index % 2]
}

fn sum(counts: &ByLane, class: &dyn Fn(usize) -> bool) -> usize {
    (0..VECTOR_BYTES).filter(|&lane| class(lane)).map(|lane| counts[lane]).sum()
}

/// How many indices of a span are in a class of lanes.
fn members(span: &Range<usize>, class: &dyn Fn(usize) -> bool) -> usize {
    let below = |end: usize, lane: usize| end.saturating_sub(lane).div_ceil(VECTOR_BYTES);
    sum(&std::array::from_fn(|lane| below(span.end, lane) - below(span.start, lane)), class)
}
