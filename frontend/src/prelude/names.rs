//! The names under which a built-in is listed. Every name in a kernel is tested against every such list.

/// Names that are set apart by spaces.
#[derive(Clone, Copy)]
pub struct Names {
    text: &'static str,
    /// Has the [`bit`] of each, so that most other names are ruled out at once.
    filter: u64,
}

const fn bit(length: usize, last: u8) -> u64 {
    1 << ((length * 11 + last as usize) % 64)
}

impl Names {
    pub const fn new(text: &'static str) -> Names {
        let (bytes, mut filter, mut start, mut at) = (text.as_bytes(), 0, 0, 1);
        while at <= bytes.len() {
            if at == bytes.len() || bytes[at] == b' ' {
                filter |= bit(at - start, bytes[at - 1]);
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
        let bit = bit(name.len(), name.bytes().last().unwrap_or(0));
        move |names| names.filter & bit != 0 && names.iter().any(|listed| listed == name)
    }
}
