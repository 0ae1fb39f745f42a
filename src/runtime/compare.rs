//! Compares a buffer with a golden one, and one engine with another.

use vfjit_ir::{Code, Element, Error, Fault, Ub};

use super::explain::nearest_buffer;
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
    fn allows(self, element: Element, got: u64, golden: u64) -> bool {
        let within = |error: f64, golden: f64| error.abs() <= self.absolute + self.relative * golden.abs();
        if let Some(format) = element.format() {
            let (got, golden) = (format.to_f64(got), format.to_f64(golden));
            return (got.is_nan() && golden.is_nan()) || ((got - golden).is_finite() && within(got - golden, golden));
        }
        let value = |bits: u64| if element.is_signed() { element.wrap(bits as i64).into() } else { i128::from(bits) };
        element.is_integer() && within((value(got) - value(golden)) as f64, value(golden) as f64)
    }
}

impl<Bytes: AsRef<[u8]>> Array<Bytes> {
    /// Compares it, under the name `name`, with a golden array of the same type and length. Numbers compare by value,
    /// any NaN equals any other, and other types must have the same bits.
    pub fn compare(&self, name: &str, golden: &Array, tolerance: Tolerance) -> Result<(), Error> {
        const SHOWN: usize = 5;
        let dtype = if self.dtype() == Dtype::Raw { golden.dtype() } else { self.dtype() };
        let got = self.view().into_type(dtype, &format!("`{name}`"))?;
        let golden = golden.view().into_type(dtype, &format!("the golden array for `{name}`"))?;
        let (count, golden_count) = (got.bits().len(), golden.bits().len());
        if count != golden_count {
            return Err(argument_error(format!(
                "`{name}` has {count} elements, and its golden array has {golden_count}"
            )));
        }
        if got.bytes() == golden.bytes() {
            return Ok(());
        }
        let pairs = got.bits().zip(golden.bits()).enumerate();
        let mut wrong =
            pairs.filter(|&(_, (got, golden))| got != golden && !tolerance.allows(dtype.element(), got, golden));
        let show = |(index, (bits, expected))| {
            format!("{name}[{index}] is {}, expected {}", got.show(bits), got.show(expected))
        };
        let notes: Vec<String> = wrong.by_ref().take(SHOWN).map(show).collect();
        if notes.is_empty() {
            return Ok(());
        }
        let message =
            format!("`{name}` differs from its golden array in {} of {count} elements", notes.len() + wrong.count());
        Err(Error { notes, ..Error::new(Code::Mismatch, message) })
    }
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
            Err(Box::new(Fault { kind: FaultKind::StepLimit, position: None, counters: vec![("i".into(), round)] }))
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
