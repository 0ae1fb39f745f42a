//! The names under which a built-in is listed. Every name in a kernel is tested against every such list.

/// Names that are set apart by spaces.
#[derive(Clone, Copy)]
pub struct Names {
    text: &'static str,
    /// Has the [`bits`] of each, so that most other names are ruled out at once.
    filter: u64,
}

const fn bits(name: &[u8]) -> u64 {
    let (Some(first), Some(last)) = (name.first(), name.last()) else { return 0 };
    let (length, middle) = (name.len(), name[name.len() / 2] as usize);
    1 << ((length * 11 + *last as usize) % 64) | 1 << ((middle * 5 + *first as usize) % 64)
}

impl Names {
    pub const fn new(text: &'static str) -> Names {
        let (bytes, mut filter, mut start, mut at) = (text.as_bytes(), 0, 0, 1);
        while at <= bytes.len() {
            if at == bytes.len() || bytes[at] == b' ' {
                filter |= bits(bytes.split_at(at).0.split_at(start).1);
                start = at + 1;
            }
            at += 1;
        }
        Names { text, filter }
    }

    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.text.split_ascii_whitespace()
    }

    /// A test of whether a list has this name.
    pub fn test_for(name: &str) -> impl Fn(Names) -> bool {
        let bits = bits(name.as_bytes());
        move |names| names.filter & bits == bits && names.iter().any(|listed| listed == name)
    }
}
