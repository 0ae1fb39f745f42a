//! Tokens, and the interned text that they carry.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

macro_rules! kinds {
    (punctuators { $($mark:ident $mark_text:literal)* } words { $($word:ident $word_text:literal)* }
     synonyms { $($synonym:literal $meaning:ident)* }) => {
        /// What a token is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($mark,)*
            $($word,)*
            Name,
            Number,
            Character,
            String,
            /// Text that is no token of C++.
            Stray,
            /// Ends a file, a part of the prelude, or a macro's expansion.
            End,
        }

        /// The symbols that every table starts with. Those of punctuators and words are in the order of `Kind`.
        const FIXED: &[(&str, Kind)] =
            &[$(($mark_text, Kind::$mark),)* $(($word_text, Kind::$word),)* $(($synonym, Kind::$meaning),)*];
        const PUNCTUATORS: usize = [$($mark_text),*].len();
    };
}

kinds! {
    // A mark comes before its prefixes. `>>` is two tokens, since it may close two lists of template arguments.
    punctuators {
        OpenParen "(" CloseParen ")" Comma "," Semicolon ";" Scope "::" OpenBrace "{" CloseBrace "}"
        OpenBracket "[" CloseBracket "]" Ellipsis "..." Dot "." Arrow "->" Colon ":" Question "?" Tilde "~"
        ShiftLeftAssign "<<=" ShiftLeft "<<" LessEqual "<=" Less "<" GreaterEqual ">=" Greater ">"
        Equal "==" Assign "=" NotEqual "!=" Not "!" Increment "++" PlusAssign "+=" Plus "+"
        Decrement "--" MinusAssign "-=" Minus "-" StarAssign "*=" Star "*" SlashAssign "/=" Slash "/"
        PercentAssign "%=" Percent "%" AndAnd "&&" AndAssign "&=" And "&" OrOr "||" OrAssign "|=" Or "|"
        CaretAssign "^=" Caret "^" Paste "##" Hash "#" ShiftRight ">>" ShiftRightAssign ">>="
    }
    words {
        Alignof "alignof" Auto "auto" Bool "bool" Break "break" Case "case" Char "char" Class "class" Const "const"
        ConstCast "const_cast" Constexpr "constexpr" Continue "continue" Decltype "decltype" Default "default"
        Do "do" Double "double" Else "else" Enum "enum" Explicit "explicit" Extern "extern" False "false"
        Float "float" For "for" Friend "friend" If "if" Int "int" Long "long" Namespace "namespace"
        Mutable "mutable" Noexcept "noexcept" Null "__null" Nullptr "nullptr" Operator "operator" Access "public"
        ReinterpretCast "reinterpret_cast" Return "return" Short "short" Signed "signed" Sizeof "sizeof"
        Static "static" StaticAssert "static_assert" StaticCast "static_cast" Struct "struct" Switch "switch"
        Template "template" This "this" True "true" Typedef "typedef" Typename "typename" Union "union"
        Unsigned "unsigned" Using "using" Virtual "virtual" Void "void" Volatile "volatile" While "while"
        Ub "__ubuf__" Gm "__gm__" VecScope "__VEC_SCOPE__"
        // Says where or how a function runs, which changes no result.
        Specifier "inline"
        // Dropped before skimming, alone or with its parentheses.
        Ignored "register" Attribute "__attribute__"
        // Around text that a missing macro may change. Dropped before skimming.
        OpenDoubt "<doubt>" CloseDoubt "</doubt>"
        // Between those, for something that the text which is left out may declare.
        LeftOut "<left out>"
        // Starts C++ that is not modelled.
        Foreign "goto"
        // Names of members that have none of their own.
        Constructor "<constructor>" Destructor "<destructor>" Guide "<guide>"
        // The class that an implicit member is declared for.
        ThisClass "<class>"
    }
    synonyms {
        "private" Access "protected" Access "__local_mem__" Ub
        "__aicore__" Specifier "__simd_vf__" Specifier "__simd_callee__" Specifier "__global__" Specifier
        "__vector__" Specifier "__inline__" Specifier "__forceinline__" Specifier "__host__" Specifier
        "__mix_0_1" Specifier "__mix_1_0" Specifier "__mix_1_1" Specifier "__mix_1_2" Specifier
        "__host_aicore__" Specifier "__no_simd_vf_fusion__" Specifier
        "__restrict" Ignored "__restrict__" Ignored
        "alignas" Attribute "_Pragma" Attribute
        "new" Foreign "delete" Foreign "throw" Foreign "try" Foreign "asm" Foreign "__asm__" Foreign
        "dynamic_cast" Foreign "typeid" Foreign "thread_local" Foreign "__alignof__" Alignof
        "and" AndAnd "or" OrOr "not" Not "xor" Caret "bitand" And "bitor" Or "compl" Tilde "not_eq" NotEqual
        "and_eq" AndAssign "or_eq" OrAssign "xor_eq" CaretAssign
    }
}

/// For each byte, the first punctuator that starts with it.
const FIRST_PUNCTUATOR: [u8; 256] = {
    let (mut first, mut index) = ([PUNCTUATORS as u8; 256], PUNCTUATORS);
    while index > 0 {
        index -= 1;
        first[FIXED[index].0.as_bytes()[0] as usize] = index as u8;
    }
    first
};

impl Kind {
    /// The punctuator that `bytes` start with, and its length.
    #[inline]
    pub(super) fn punctuator(bytes: &[u8]) -> Option<(Kind, usize)> {
        let candidates = &FIXED[FIRST_PUNCTUATOR[usize::from(*bytes.first()?)].into()..PUNCTUATORS];
        let found = candidates.iter().find(|(text, _)| text.bytes().eq(bytes.iter().copied().take(text.len())));
        found.map(|&(text, kind)| (kind, text.len()))
    }

    /// The symbol of a punctuator or a word.
    pub const fn symbol(self) -> Symbol {
        Symbol(self as u32)
    }

    /// The spelling of a punctuator or a word.
    pub fn text(self) -> &'static str {
        FIXED[self as usize].0
    }

    /// Whether it opens a pair of brackets.
    pub fn opens(self) -> bool {
        matches!(self, Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace)
    }

    /// Whether it closes a pair of brackets, or the text.
    pub fn closes(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace | Kind::End)
    }
}

/// The binary or assignment operator that `tokens` start with: its kind, its length and its precedence.
///
/// Precedence runs from 1 for `||` to 10 for `*`. An assignment has 0.
pub fn binary_operator(tokens: &[Token]) -> Option<(Kind, usize, u8)> {
    use Kind::*;
    let kind = match tokens {
        [first, second, ..] if first.has(Token::GLUED) && second.kind == Greater => return Some((ShiftRight, 2, 8)),
        [first, second, ..] if first.has(Token::GLUED) && second.kind == GreaterEqual => {
            return Some((ShiftRightAssign, 2, 0));
        }
        _ => tokens.first()?.kind,
    };
    let precedence = match kind {
        Assign | PlusAssign | MinusAssign | StarAssign | SlashAssign | PercentAssign | AndAssign | OrAssign
        | CaretAssign | ShiftLeftAssign => 0,
        OrOr => 1,
        AndAnd => 2,
        Or => 3,
        Caret => 4,
        And => 5,
        Equal | NotEqual => 6,
        Less | LessEqual | Greater | GreaterEqual => 7,
        ShiftLeft => 8,
        Plus | Minus => 9,
        Star | Slash | Percent => 10,
        _ => return None,
    };
    Some((kind, 1, precedence))
}

/// Interned text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// Its place in a table that has a row for each symbol.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The kind of the word that is spelt so.
    pub(super) fn kind(self) -> Kind {
        FIXED.get(self.index()).map_or(Kind::Name, |fixed| fixed.1)
    }
}

/// The text of every symbol.
#[derive(Clone)]
pub struct Symbols {
    texts: Texts,
    symbols: HashTable<Symbol>,
}

/// Texts end to end, so that a new one needs no allocation.
#[derive(Clone)]
struct Texts {
    all: String,
    /// Where each starts, and where the last ends.
    bounds: Vec<usize>,
}

impl Texts {
    fn add(&mut self, text: &str) -> Symbol {
        self.all.push_str(text);
        self.bounds.push(self.all.len());
        Symbol(self.bounds.len() as u32 - 2)
    }

    #[inline]
    fn get(&self, symbol: Symbol) -> &str {
        &self.all[self.bounds[symbol.index()]..self.bounds[symbol.index() + 1]]
    }
}

impl Default for Symbols {
    fn default() -> Symbols {
        const USUAL: usize = 440;
        let mut texts = Texts { all: String::with_capacity(USUAL * 10), bounds: Vec::with_capacity(USUAL) };
        texts.bounds.push(0);
        let mut symbols = Symbols { texts, symbols: HashTable::with_capacity(USUAL) };
        for (text, _) in FIXED {
            symbols.intern(text);
        }
        symbols
    }
}

impl Symbols {
    /// The symbol of this text.
    pub fn intern(&mut self, text: &str) -> Symbol {
        let hash = |text: &str| FxBuildHasher.hash_one(text);
        let texts = &self.texts;
        let entry = self.symbols.entry(hash(text), |&known| texts.get(known) == text, |&known| hash(texts.get(known)));
        *entry.or_insert_with(|| self.texts.add(text)).get()
    }

    /// The symbol of this text, if it has been seen.
    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.find(FxBuildHasher.hash_one(text), |&known| self.texts.get(known) == text).copied()
    }

    /// The name of the function that overloads an operator.
    pub fn operator(&mut self, operator: Kind) -> Symbol {
        match operator {
            Kind::OpenParen => self.intern("operator()"),
            Kind::OpenBracket => self.intern("operator[]"),
            _ => self.intern(&format!("operator{}", operator.text())),
        }
    }

    /// The text of a symbol.
    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        self.texts.get(symbol)
    }

    /// Tokens as they were written, but for the amount of space.
    pub fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            if token.has(Token::SPACED) && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.text(token.symbol));
        }
        text
    }
}

/// The text that a token came from: the index of a file, or one of two texts that are no file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin(pub u16);

impl Origin {
    /// The prelude, or a signature of the API's table.
    pub const BUILT_IN: Origin = Origin(u16::MAX);
    /// The kernel's name, or a macro among the options.
    pub const ARGUMENT: Origin = Origin(u16::MAX - 1);

    /// The index of the file, if it is one.
    pub fn file(self) -> Option<usize> {
        (self.0 < Origin::ARGUMENT.0).then_some(self.0.into())
    }
}

/// A token with its position. One that came out of a macro has the position of the outermost use.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub flags: u8,
    pub origin: Origin,
    pub symbol: Symbol,
    pub line: u32,
    pub column: u32,
}

impl Token {
    /// It is the first of its logical line.
    pub const STARTS_LINE: u8 = 1;
    /// Space comes before it.
    pub const SPACED: u8 = 2;
    /// It is the first half of `>>` or `>>=`.
    pub const GLUED: u8 = 4;
    /// It names a macro from inside that macro, and is never expanded.
    pub const PAINTED: u8 = 8;

    /// The flags from this bit up hold its packing, as the length of the limit in bits.
    const PACKING: u32 = 4;

    /// Notes that it stands under `#pragma pack(limit)`.
    pub fn pack(&mut self, limit: u8) {
        self.flags |= (limit.ilog2() as u8 + 1) << Token::PACKING;
    }

    /// The limit of the `#pragma pack` that it stands under.
    pub fn packing(self) -> Option<usize> {
        (self.flags >> Token::PACKING).checked_sub(1).map(|power| 1 << power)
    }

    /// Whether a flag is set.
    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Whether it is a name or a keyword, which are alike to the preprocessor.
    pub fn is_word(self) -> bool {
        self.kind == Kind::Name || (PUNCTUATORS..FIXED.len()).contains(&self.symbol.index())
    }
}
