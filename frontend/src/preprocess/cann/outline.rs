//! Finds the names that a text may declare in namespaces, from its bytes. It makes no tokens and passes over bodies, so
//! it is several times faster than skimming. A name too many only costs the reading of a piece.

/// Where a scan stands. It goes on across directives and files.
#[derive(Default)]
pub struct Outline {
    /// The head of each open namespace, such as `namespace A {`.
    pub open: Vec<String>,
    /// Every nest of namespaces that has been opened, with its closing braces.
    pub namespaces: Vec<String>,
    /// The names found since these were last taken.
    pub names: Vec<String>,
    /// Whether the text since then declares something that is not sought by a name: an operator, or a directive.
    pub has_unnamed: bool,
    /// How many brackets are open inside the namespaces, and how many angles outside those.
    brackets: usize,
    angles: usize,
    /// The parts of the last name, as in `A<T>::b`, and whether a `::` follows them.
    last: Vec<String>,
    is_qualified: bool,
    state: State,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Declaration,
    Initializer,
    /// Every word up to its `;` counts.
    Enum,
    Using,
    /// The head of a namespace so far, or of an `extern "C"`.
    Head(String),
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The bytes that matter in a body.
const STOPS: [bool; 256] = {
    let (mut stops, bytes, mut at) = ([false; 256], b"(){}[]/\"'#", 0);
    while at < bytes.len() {
        stops[bytes[at] as usize] = true;
        at += 1;
    }
    stops
};

/// What follows the comment or the literal that starts here, if one does.
pub fn after_opaque(text: &str, at: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    match bytes[at..] {
        [b'/', b'/', ..] => Some(text[at..].find('\n').map_or(text.len(), |end| at + end)),
        [b'/', b'*', ..] => {
            let ends = text[at + 2..].match_indices('/').map(|slash| at + 2 + slash.0);
            Some(ends.filter(|&end| end > at + 2).find(|&end| bytes[end - 1] == b'*').map_or(text.len(), |end| end + 1))
        }
        [b'\'', ..] if at > 0 && bytes[at - 1].is_ascii_hexdigit() => None,
        [quote @ (b'"' | b'\''), ..] => {
            let mut end = at + 1;
            while bytes.get(end).is_some_and(|&byte| byte != quote && byte != b'\n') {
                end += 1 + usize::from(bytes[end] == b'\\');
            }
            Some((end + usize::from(bytes.get(end) == Some(&quote))).min(text.len()))
        }
        _ => None,
    }
}

impl Outline {
    /// Whether it stands between declarations.
    pub fn is_between(&self) -> bool {
        self.brackets == 0
    }

    /// Scans up to the next `#` or the end, and gives that place. Text that is not active is only passed over.
    pub fn scan(&mut self, text: &str, mut at: usize, is_active: bool) -> usize {
        let bytes = text.as_bytes();
        loop {
            let is_skipping = !is_active || self.brackets > 0 && self.state != State::Enum;
            let matters = |&byte: &u8| if is_skipping { STOPS[usize::from(byte)] } else { byte.is_ascii_graphic() };
            let Some(gap) = bytes[at..].iter().position(matters) else { return text.len() };
            at += gap;
            at = match bytes[at] {
                b'#' => return at,
                b'/' | b'"' | b'\'' if let Some(end) = after_opaque(text, at) => end,
                _ if !is_active => at + 1,
                byte if is_word(byte) => {
                    let end = at + bytes[at..].iter().take_while(|&&byte| is_word(byte)).count();
                    self.word(&text[at..end]);
                    end
                }
                _ => at + self.mark(&bytes[at..]),
            };
        }
    }

    fn word(&mut self, word: &str) {
        match (&mut self.state, word) {
            _ if self.angles > 0 => {}
            (State::Enum, _) => self.names.push(word.to_owned()),
            (State::Initializer, _) | (_, "final") => {}
            (State::Using, "namespace") | (_, "operator") => {
                self.has_unnamed = true;
                self.last.clear();
            }
            (State::Head(head), _) if head.contains("namespace") => *head += &format!(" {word}"),
            (_, "namespace") => {
                let is_inline = self.last == ["inline"];
                self.state = State::Head(if is_inline { "inline namespace" } else { "namespace" }.to_owned());
            }
            (_, "extern") => self.state = State::Head("extern \"C\"".to_owned()),
            (_, "enum") => self.state = State::Enum,
            (_, "using") => self.state = State::Using,
            _ => {
                self.state = State::Declaration;
                if !std::mem::take(&mut self.is_qualified) {
                    self.last.clear();
                }
                self.last.push(word.to_owned());
            }
        }
    }

    /// Takes the punctuation that some bytes start with, and gives its length.
    fn mark(&mut self, bytes: &[u8]) -> usize {
        let is_outermost = self.brackets == 0 && self.angles == 0;
        match (bytes, &mut self.state) {
            ([b':', b':', ..], State::Head(head)) => *head += "::",
            ([b':', b':', ..], _) => self.is_qualified |= is_outermost,
            ([b'{', ..], State::Head(head)) => {
                self.open.push(format!("{head} {{ "));
                self.namespaces.push(self.open.concat() + &"}".repeat(self.open.len()));
                self.end_declaration();
            }
            // Another name for a namespace must be there for the source's `using`.
            ([b'=', ..], State::Head(_)) => (self.has_unnamed, self.state) = (true, State::Initializer),
            ([b'}', ..], _) if self.brackets == 0 => drop(self.open.pop()),
            ([b')' | b'}' | b']', ..], _) => self.brackets = self.brackets.saturating_sub(1),
            ([open @ (b'(' | b'{' | b'['), rest @ ..], _) => {
                if is_outermost {
                    self.declare(*open == b'(');
                    // As in `void (*name)()`.
                    if let [b'*' | b'&', name @ ..] = rest {
                        self.names.push(name.iter().take_while(|&&byte| is_word(byte)).map(|&it| it as char).collect());
                    }
                }
                self.brackets += 1;
            }
            _ if self.brackets > 0 => {}
            ([b';', ..], _) => {
                self.declare(false);
                self.end_declaration();
            }
            ([b'<' | b'>', b'=', ..] | [b'<', b'<', ..] | [b'-', b'>', ..], _) => return 2,
            ([b'<', ..], State::Declaration) => self.angles += 1,
            ([b'>', ..], _) => self.angles = self.angles.saturating_sub(1),
            _ if !is_outermost => {}
            ([b',', ..], State::Initializer) => self.state = State::Declaration,
            ([b',' | b':', ..], _) => self.declare(false),
            ([b'=', ..], state) => {
                // With no name before it, it is part of an operator's.
                if *state != State::Enum && !self.last.is_empty() {
                    *state = State::Initializer;
                }
                self.declare(false);
            }
            _ => {}
        }
        if bytes.starts_with(b"::") { 2 } else { 1 }
    }

    /// Takes the last name as declared. A method that is defined outside its class is sought through the class.
    fn declare(&mut self, with_qualifier: bool) {
        let first = if with_qualifier { 0 } else { self.last.len().saturating_sub(1) };
        self.names.extend(self.last.drain(..).skip(first));
    }

    fn end_declaration(&mut self) {
        (self.state, self.angles, self.is_qualified) = (State::Declaration, 0, false);
        self.last.clear();
    }
}
