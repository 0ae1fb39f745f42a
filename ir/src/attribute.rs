//! The closed sets of choices that qualify an op.

/// A finite set of named choices. Being finite lets the parser and the fuzzer list every op.
pub trait Attribute: Copy + 'static {
    /// Every choice.
    const ALL: &'static [Self];

    /// The choice's spelling in the text form.
    fn name(self) -> &'static str;

    /// The choice with this spelling.
    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|choice| choice.name() == name)
    }
}

/// Declares an enum that is an [`Attribute`]. A variant without a doc comment is described by its name.
macro_rules! attribute {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`.")] $(#[$variant_doc])* $variant,)*
        }

        impl $crate::Attribute for $name {
            const ALL: &'static [Self] = &[$(Self::$variant,)*];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad($crate::Attribute::name(*self))
            }
        }
    };
}
