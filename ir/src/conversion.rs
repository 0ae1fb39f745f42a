//! The conversions of `printf`, such as `%-8.3f`. The op that prints one and the messages of faults share them.

/// The greatest width or precision.
const MOST: u16 = 1023;
const FLAGS: &[u8; 5] = b"-+ #0";

/// How one value is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    /// The letter that ends it.
    pub letter: u8,
    /// A bit for each of [`FLAGS`].
    flags: u8,
    width: u16,
    precision: Option<u16>,
}

impl Conversion {
    /// Reads what follows a `%`, and gives the rest. Modifiers of length, such as `ll`, are passed over.
    pub fn parse(mut text: &[u8]) -> Option<(Conversion, &[u8])> {
        let mut take = |wanted: &[u8]| {
            let (run, rest) = text.split_at(text.iter().take_while(|byte| wanted.contains(byte)).count());
            text = rest;
            run
        };
        let number = |digits: &[u8]| {
            digits.iter().try_fold(0, |sum, digit| Some(10 * sum + u16::from(digit - b'0')).filter(|&sum| sum <= MOST))
        };
        let given = take(FLAGS);
        let flags = FLAGS.iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(given.contains(flag)));
        let width = number(take(b"0123456789"))?;
        let precision = if take(b".").is_empty() { None } else { Some(number(take(b"0123456789"))?) };
        take(b"lzjt");
        let (&letter, rest) = text.split_first().filter(|(letter, _)| b"%diuoxXcspfFeEgG".contains(letter))?;
        Some((Conversion { letter, flags, width, precision }, rest))
    }

    /// Whether it has no flag, width or precision.
    pub fn is_plain(self) -> bool {
        (self.flags, self.width, self.precision) == (0, 0, None)
    }

    /// Whether it shows an `f64`.
    pub fn is_float(self) -> bool {
        b"fFeEgG".contains(&self.letter)
    }

    /// As the first operand of [`Op::PrintAs`](crate::Op::PrintAs).
    pub fn to_bits(self) -> i64 {
        let precision = self.precision.map_or(0, |precision| precision | (MOST + 1));
        i64::from(self.letter) | i64::from(self.flags) << 8 | i64::from(self.width) << 16 | i64::from(precision) << 32
    }

    pub(crate) fn from_bits(bits: i64) -> Conversion {
        let precision = Some((bits >> 32) as u16).filter(|field| field & (MOST + 1) != 0).map(|field| field & MOST);
        Conversion { letter: bits as u8, flags: (bits >> 8) as u8, width: (bits >> 16) as u16 & MOST, precision }
    }

    fn has(self, flag: u8) -> bool {
        FLAGS.iter().enumerate().any(|(bit, &known)| known == flag && self.flags >> bit & 1 != 0)
    }

    /// A string, cut to the precision and padded to the width.
    pub fn show_text(self, text: &[u8]) -> Vec<u8> {
        self.padded("", &text[..text.len().min(self.precision.map_or(usize::MAX, usize::from))], false)
    }

    /// An integer that is extended to 64 bits, or the bits of an `f64`. It is empty if the letter takes neither.
    pub fn show(self, value: i64) -> Vec<u8> {
        let prefix = |prefix| if self.has(b'#') && value != 0 { prefix } else { "" };
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (self.sign(value < 0), value.unsigned_abs().to_string()),
            b'u' => ("", (value as u64).to_string()),
            b'o' => ("", format!("{value:o}")),
            b'x' => (prefix("0x"), format!("{value:x}")),
            b'X' => (prefix("0X"), format!("{value:X}")),
            b'p' => ("0x", format!("{value:x}")),
            b'c' => return self.padded("", &[value as u8], false),
            _ if self.is_float() => return self.show_float(f64::from_bits(value as u64)),
            _ => return Vec::new(),
        };
        let least = usize::from(self.precision.unwrap_or(1));
        let mut digits = format!("{:0>least$}", digits.trim_start_matches('0'));
        if self.letter == b'o' && self.has(b'#') && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.padded(prefix, digits.as_bytes(), self.precision.is_none())
    }

    fn show_float(self, value: f64) -> Vec<u8> {
        let (size, precision) = (value.abs(), usize::from(self.precision.unwrap_or(6)));
        let scientific = |decimals: usize| {
            let text = format!("{size:.decimals$e}");
            let (digits, exponent) = text.split_once('e').expect("a finite number has an exponent");
            (digits.to_owned(), Some(exponent.parse::<i64>().expect("it is a number")))
        };
        let (mut text, exponent) = match self.letter.to_ascii_lowercase() {
            _ if !size.is_finite() => (size.to_string().to_lowercase(), None),
            b'f' => (format!("{size:.precision$}"), None),
            b'e' => scientific(precision),
            _ => {
                let decimals = precision.max(1) - 1;
                let (digits, exponent) = match scientific(decimals) {
                    (_, Some(exponent)) if (-4..=decimals as i64).contains(&exponent) => {
                        (format!("{size:.*}", (decimals as i64 - exponent) as usize), None)
                    }
                    far => far,
                };
                let trims = digits.contains('.') && !self.has(b'#');
                (if trims { digits.trim_end_matches('0').trim_end_matches('.').to_owned() } else { digits }, exponent)
            }
        };
        if self.has(b'#') && size.is_finite() && !text.contains('.') {
            text.push('.');
        }
        text.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        if self.letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        self.padded(self.sign(value.is_sign_negative() && !value.is_nan()), text.as_bytes(), size.is_finite())
    }

    fn sign(self, is_negative: bool) -> &'static str {
        match () {
            _ if is_negative => "-",
            _ if self.has(b'+') => "+",
            _ if self.has(b' ') => " ",
            _ => "",
        }
    }

    fn padded(self, prefix: &str, body: &[u8], takes_zeros: bool) -> Vec<u8> {
        let gap = |byte| vec![byte; usize::from(self.width).saturating_sub(prefix.len() + body.len())];
        match () {
            _ if self.has(b'-') => [prefix.as_bytes(), body, &gap(b' ')].concat(),
            _ if self.has(b'0') && takes_zeros => [prefix.as_bytes(), &gap(b'0'), body].concat(),
            _ => [&gap(b' '), prefix.as_bytes(), body].concat(),
        }
    }
}

/// A message with each conversion replaced by the next value. One that is malformed, or has no value left, stays.
pub fn filled(message: &str, values: &[i64]) -> String {
    let (mut text, mut rest, mut values) = (Vec::new(), message.as_bytes(), values.iter());
    while let Some((&byte, after)) = rest.split_first() {
        let (piece, after) = match (byte == b'%').then(|| Conversion::parse(after)).flatten() {
            Some((Conversion { letter: b'%', .. }, after)) => (vec![byte], after),
            Some((conversion, after)) if let Some(&value) = values.next() => (conversion.show(value), after),
            _ => (vec![byte], after),
        };
        text.extend(piece);
        rest = after;
    }
    String::from_utf8_lossy(&text).into_owned()
}
