//! The parts of the headers, as the build script cut them.

type Span = [u32; 2];

/// The fields are those of `Cut` in `cut.rs`. They hold no pointers, which the loader would have to relocate.
pub struct Parts {
    text: &'static str,
    namespaces: &'static [Span],
    parts: &'static [(Span, u16)],
    names: &'static [(Span, u16)],
}

#[cfg(not(feature = "live-headers"))]
pub static PARTS: Parts = include!(concat!(env!("OUT_DIR"), "/parts.rs"));

#[cfg(feature = "live-headers")]
pub static PARTS: std::sync::LazyLock<Parts> = std::sync::LazyLock::new(|| {
    let cut = Box::leak(Box::new(super::cut::cut(concat!(env!("CARGO_MANIFEST_DIR"), "/headers").as_ref())));
    Parts { text: &cut.text, namespaces: &cut.namespaces, parts: &cut.parts, names: &cut.names }
});

impl Parts {
    fn slice(&self, [start, end]: Span) -> &'static str {
        &self.text[start as usize..end as usize]
    }

    pub fn namespaces(&self) -> impl Iterator<Item = &'static str> {
        self.namespaces.iter().map(|&span| self.slice(span))
    }

    /// Each name, with a part that declares it.
    pub fn names(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.names.iter().map(|&(span, part)| (self.slice(span), part.into()))
    }

    /// The parts that declare a name.
    pub fn declaring(&self, name: &str) -> impl Iterator<Item = usize> {
        let first = self.names.partition_point(|entry| self.slice(entry.0) < name);
        self.names[first..].iter().take_while(move |entry| self.slice(entry.0) == name).map(|entry| entry.1.into())
    }

    pub fn count(&self) -> usize {
        self.parts.len()
    }

    /// The code of a part, and the index of its namespace.
    pub fn get(&self, part: usize) -> (&'static str, usize) {
        let (span, namespace) = self.parts[part];
        (self.slice(span), namespace.into())
    }
}
