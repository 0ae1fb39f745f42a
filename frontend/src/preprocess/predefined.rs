//! Finds a predefined macro by its name. The table is made as the crate is built, so that no kernel waits for it.

use crate::prelude::MACROS;

/// What follows `#define` on the line of the macro that has this name.
pub fn definition(name: &str) -> Option<&'static str> {
    let mut slot = first_slot(name.as_bytes());
    loop {
        let Entry { start, name_end, end } = TABLE[slot]?;
        if MACROS.as_bytes()[start.into()..name_end.into()] == *name.as_bytes() {
            return Some(&MACROS[start.into()..end.into()]);
        }
        slot = (slot + 1) % SLOTS;
    }
}

/// Offsets in the text. Unlike pointers, they need no relocation when the program is loaded.
#[derive(Clone, Copy)]
struct Entry {
    start: u16,
    name_end: u16,
    end: u16,
}

const SLOTS: usize = 1024;

const fn first_slot(name: &[u8]) -> usize {
    let [first, .., last] = name else { return 0 };
    (*first as usize * 131 + name[name.len() / 2] as usize * 31 + *last as usize * 7 + name.len() * 61) % SLOTS
}

static TABLE: [Option<Entry>; SLOTS] = {
    let (text, mut table, mut line, mut count) = (MACROS.as_bytes(), [None; SLOTS], 0, 0);
    while line < text.len() {
        let mut end = line;
        while end < text.len() && text[end] != b'\n' {
            end += 1;
        }
        if text[line] == b'#' {
            let start = line + "#define ".len();
            let mut name_end = start;
            while name_end < end && (text[name_end].is_ascii_alphanumeric() || text[name_end] == b'_') {
                name_end += 1;
            }
            let mut slot = first_slot(text.split_at(name_end).0.split_at(start).1);
            while table[slot].is_some() {
                slot = (slot + 1) % SLOTS;
            }
            table[slot] = Some(Entry { start: start as u16, name_end: name_end as u16, end: end as u16 });
            count += 1;
            assert!(count <= SLOTS / 2 && end <= u16::MAX as usize, "the table is too small");
        }
        line = end + 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::preprocess::preprocess;

    #[test]
    fn each_line_is_found_and_defines_its_macro() {
        for line in MACROS.lines().filter_map(|line| line.strip_prefix("#define ")) {
            let name = line.split([' ', '(']).next().unwrap();
            assert_eq!(definition(name).map(str::trim_end), Some(line));
            preprocess("test.asc".as_ref(), &format!("#ifndef {name}\n#error\n#endif"), &Default::default()).unwrap();
        }
    }
}
