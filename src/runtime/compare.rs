//! Compares a buffer with a golden one, and one engine with another.

use half::{bf16, f16};
use vfjit_ir::{Code, Element, Error, Fault, Ub, Width};

use super::array::little_endian;
use super::explain::nearest_buffer;
use super::mismatch::{Mismatch, Wrong};
use super::{Array, Buffer, Dtype, Engine, argument_error};

/// How far a number may be from the golden one: `absolute + relative * |golden|`. The default is not at all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    /// NumPy's `rtol`.
    pub relative: f64,
    /// NumPy's `atol`.
    pub absolute: f64,
}

impl Tolerance {
    /// Finds the elements that it does not allow.
    fn scan(self, element: Element, got: &[u8], golden: &[u8]) -> Mismatch {
        let floats = |got: f64, golden: f64| {
            let is_same = got == golden || got.is_nan() && golden.is_nan();
            Some(if is_same { (0.0, 0.0) } else { ((got - golden).abs(), golden.abs()) })
        };
        let value = |bits: u64| if element.is_signed() { element.wrap(bits as i64).into() } else { i128::from(bits) };
        let integers = |got, golden| {
            let size = |value: i128| value.unsigned_abs() as u64 as f64;
            element.is_integer().then(|| (size(value(got) - value(golden)), size(value(golden))))
        };
        macro_rules! scan_floats {
            ($float:ty, $bytes:literal) => {{
                let value = |bits: u64| f64::from(<$float>::from_bits(bits as _));
                self.scan_as::<$bytes>(got, golden, |got, golden| floats(value(got), value(golden)))
            }};
        }
        match (element, element.width()) {
            (Element::F16, _) => scan_floats!(f16, 2),
            (Element::Bf16, _) => scan_floats!(bf16, 2),
            (Element::F32, _) => scan_floats!(f32, 4),
            (Element::F64, _) => scan_floats!(f64, 8),
            (_, Width::B8) => self.scan_as::<1>(got, golden, integers),
            (_, Width::B16) => self.scan_as::<2>(got, golden, integers),
            (_, Width::B32) => self.scan_as::<4>(got, golden, integers),
            (_, Width::B64) => self.scan_as::<8>(got, golden, integers),
        }
    }

    /// `measure` gives the sizes of the error and of the golden value, unless the bits must be equal.
    fn scan_as<const BYTES: usize>(
        self,
        got: &[u8],
        golden: &[u8],
        measure: impl Fn(u64, u64) -> Option<(f64, f64)>,
    ) -> Mismatch {
        /// So many elements are first compared as bytes, which is far quicker.
        const RUN: usize = 256;
        let (got, golden) = (got.as_chunks::<BYTES>().0, golden.as_chunks::<BYTES>().0);
        let mut mismatch = Mismatch::new(const { Width::of_bytes(BYTES).expect("BYTES is a width") }, got.len());
        let allows = |(error, golden): (f64, f64)| error.is_finite() && error <= self.absolute + self.relative * golden;
        let runs = got.chunks(RUN).zip(golden.chunks(RUN)).enumerate();
        for (run, (got, golden)) in runs.filter(|(_, (got, golden))| got.as_flattened() != golden.as_flattened()) {
            for (index, (got, golden)) in (run * RUN..).zip(got.iter().zip(golden)).filter(|(_, (a, b))| a != b) {
                let (got, golden) = (little_endian(got), little_endian(golden));
                let sizes = measure(got, golden);
                if !sizes.is_some_and(allows) {
                    mismatch.add(Wrong { index, got, golden }, sizes);
                }
            }
        }
        mismatch
    }
}

impl<Bytes: AsRef<[u8]>> Array<Bytes> {
    /// Compares it, under the name `name`, with a golden array of the same type and length. Numbers compare by value,
    /// any NaN equals any other, and other types must have the same bits.
    pub fn compare(&self, name: &str, golden: &Array, tolerance: Tolerance) -> Result<(), Error> {
        self.compare_allowing(name, &golden.view(), tolerance, 0.0)
    }

    /// Compares it as [`Array::compare`] does, but lets a fraction of the elements miss the tolerance.
    pub fn compare_allowing(
        &self,
        name: &str,
        golden: &Array<&[u8]>,
        tolerance: Tolerance,
        fraction: f64,
    ) -> Result<(), Error> {
        let dtype = if self.dtype() == Dtype::Raw { golden.dtype() } else { self.dtype() };
        let got = self.view().into_type(dtype, format_args!("`{name}`"))?;
        let golden = golden.view().into_type(dtype, format_args!("the golden array for `{name}`"))?;
        let (count, golden_count) = (got.bits().len(), golden.bits().len());
        if count != golden_count {
            return Err(argument_error(format!(
                "`{name}` has {count} elements, and its golden array has {golden_count}"
            )));
        }
        let mismatch = tolerance.scan(dtype.element(), got.bytes(), golden.bytes());
        if mismatch.count == 0 || mismatch.count as f64 / count as f64 <= fraction {
            return Ok(());
        }
        // A buffer that was generated is flat, and the golden array may know better.
        let shape = if got.shape().len() > 1 { got.shape() } else { golden.shape() };
        let element = |index| element_name(name, shape, index);
        let show = |wrong: Wrong| {
            format!("{} is {}, expected {}", element(wrong.index), got.show(wrong.got), got.show(wrong.golden))
        };
        let mut notes: Vec<String> = mismatch.listed.iter().copied().map(show).collect();
        for (kind, largest) in [("absolute", mismatch.absolute), ("relative", mismatch.relative)] {
            notes.extend(
                largest.map(|(size, at)| format!("the largest {kind} error is {}: {}", rounded(size), show(at))),
            );
        }
        if mismatch.nans > 0 {
            notes.push(format!("one side is a NaN in {} of the wrong elements", mismatch.nans));
        }
        notes.extend(mismatch.patterns(element));
        let message = format!("`{name}` differs from its golden array in {} of {count} elements", mismatch.count);
        Err(Error { notes, ..Error::new(Code::Mismatch, message) })
    }
}

/// As in `x[2, 5]`.
fn element_name(name: &str, shape: &[usize], index: usize) -> String {
    let split =
        |rest: &mut usize, &extent: &usize| Some((std::mem::replace(rest, *rest / extent) % extent).to_string());
    let mut indices: Vec<String> = shape.iter().rev().scan(index, split).collect();
    indices.reverse();
    format!("{name}[{}]", if indices.is_empty() { "0".to_owned() } else { indices.join(", ") })
}

/// To four significant digits.
fn rounded(size: f64) -> String {
    format!("{:?}", format!("{size:.3e}").parse().unwrap_or(size))
}

/// How a run ended.
pub(crate) type Outcome = Result<(), Box<Fault>>;

/// How two runs from the same start differ, if they do.
pub(crate) fn disagreement(
    (engine, ub, outcome): (Engine, &Ub, &Outcome),
    (other, other_ub, other_outcome): (Engine, &Ub, &Outcome),
    buffers: &[Buffer],
) -> Option<String> {
    if outcome != other_outcome {
        let show =
            |outcome: &Outcome| outcome.as_ref().map_or_else(|fault| format!("{fault:?}"), |()| "no fault".to_owned());
        return Some(format!("{engine} gives {}, and {other} gives {}", show(outcome), show(other_outcome)));
    }
    let (address, difference) = difference((engine, ub.bytes()), (other, other_ub.bytes()))?;
    Some(difference + &nearest_buffer(address as i64, buffers).map_or(String::new(), |place| format!(" ({place})")))
}

/// The first offset at which two engines leave different bytes, and the difference in words.
pub(super) fn difference(
    (engine, bytes): (Engine, &[u8]),
    (other, other_bytes): (Engine, &[u8]),
) -> Option<(usize, String)> {
    if bytes == other_bytes {
        return None;
    }
    let mut wrong = bytes.iter().zip(other_bytes).enumerate().filter(|(_, (byte, other))| byte != other);
    let (offset, (byte, other_byte)) = wrong.next()?;
    let count = 1 + wrong.count();
    Some((
        offset,
        format!("{count} bytes differ; at {offset:#x}, {engine} leaves {byte:#04x} and {other} {other_byte:#04x}"),
    ))
}

#[cfg(test)]
mod tests {
    use vfjit_ir::FaultKind;

    use super::*;

    #[test]
    fn engines_disagree_on_one_byte_or_on_a_counter() {
        let fault = |round| {
            let counters = vec![("i".into(), round)];
            Err(Box::new(Fault { kind: FaultKind::StepLimit, position: None, counters, calls: Vec::new() }))
        };
        let (ub, mut changed) = (Ub::new(), Ub::new());
        changed.bytes_mut()[0x3FFFF] = 7;
        let against =
            |other, outcome| disagreement((Engine::Wide, other, &outcome), (Engine::Interp, &ub, &fault(1)), &[]);
        assert_eq!(against(&ub, fault(1)), None);
        assert!(against(&ub, fault(2)).is_some() && against(&ub, Ok(())).is_some());
        assert!(against(&changed, fault(1)).unwrap().ends_with("at 0x3ffff, wide leaves 0x07 and interp 0xcd"));
    }
}
