//! The symbols that a link lacks: which files may define them, and what stands for those that none does.

use std::collections::BTreeSet;

/// The C++ symbols that a linker's complaints name. It must not have demangled them.
pub fn undefined(log: &str) -> BTreeSet<String> {
    let complaints = log.lines().filter_map(|line| Some(line.split_once("undefined")?.1));
    let words = complaints.flat_map(|line| line.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_'));
    words.filter(|word| word.starts_with("_Z")).map(str::to_owned).collect()
}

/// The names at the start of a mangled symbol, outermost first: `[a, B, f]` for `a::B::f<int>(C)`.
fn names(symbol: &str) -> Vec<&str> {
    let is_nested = symbol.trim_start_matches(|it: char| !it.is_ascii_digit() && it != 'N').starts_with('N');
    let (mut rest, mut names) = (symbol.trim_start_matches(|it: char| !it.is_ascii_digit()), Vec::new());
    while let Some(digits) = rest.find(|it: char| !it.is_ascii_digit())
        && let Some((name, after)) =
            rest[..digits].parse().ok().and_then(|length| rest[digits..].split_at_checked(length))
        && (is_nested || names.is_empty())
    {
        names.push(name);
        rest = after;
    }
    names
}

/// Whether a source has a line that starts a definition of a symbol, by its look.
pub fn may_define(text: &str, symbol: &str) -> bool {
    let names = names(symbol);
    let Some(name) = names.last().filter(|_| names.iter().all(|name| text.contains(name))) else { return false };
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let outermost = text.lines().filter(|line| line.starts_with(is_word));
    outermost.into_iter().any(|line| line.split(|letter| !is_word(letter)).any(|word| word == *name))
}

/// A source that defines each symbol as a function which reports it, and `why`. Libraries hold code for other cards,
/// which is never called and may need anything.
pub fn stand_ins(symbols: &BTreeSet<String>, why: &str) -> String {
    let escaped: String = why.bytes().map(|byte| format!("\\{byte:03o}")).collect();
    let stand_in = |(index, symbol)| {
        format!("void f{index}() __asm__(\"{symbol}\");\nvoid f{index}() {{ vfjit::Missing(\"{symbol}\", WHY); }}\n")
    };
    let stand_ins: String = symbols.iter().enumerate().map(stand_in).collect();
    format!(
        "namespace vfjit {{ void Missing(const char*, const char*); }}\nconst char WHY[] = \"{escaped}\";\n{stand_ins}"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_leads_to_the_file_that_defines_it() {
        let log = "a.o: in function `_Z4mainv':\na.cpp:(.text+0x9): undefined reference to `_ZNK2ns4Plan3RunE5Shape'
            ld.lld: error: undefined symbol: _Z4Free5Shape\nundefined reference to `_ZTVN2ns4PlanE'";
        let symbols = undefined(log);
        let found: Vec<_> = symbols.iter().map(|symbol| names(symbol)).collect();
        assert_eq!(found, [&["Free"][..], &["ns", "Plan", "Run"], &["ns", "Plan"]]);
        let text = "namespace ns {\nint Plan::Run(Shape) const {\n    return Free(shape);\n}\n}";
        assert_eq!(symbols.iter().map(|symbol| may_define(text, symbol)).collect::<Vec<_>>(), [false, true, true]);
    }
}
