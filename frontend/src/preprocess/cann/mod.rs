//! The vendor's open libraries, read as they are with the prelude under them.
//!
//! opbase's headers are ordinary includes. The high-level API needs no include and is 3 MB of text, so it is only
//! [indexed](index), and a piece of it is read when one of its names is sought. The pieces keep the order in which the
//! vendor includes them, ahead of all the source, so a name means the same whichever was read first.

mod index;
mod outline;
pub(super) mod tilings;
pub(super) mod toolkit;

use std::ops::Range;
use std::sync::Arc;

use vfjit_ir::Error;

pub(super) use self::index::Index;
use self::toolkit::Toolkit;
use super::{File, Preprocessor};
use crate::Options;
use crate::lex::{Kind, Origin, Symbol};
use crate::unit::{Pos, Scope, Unit};

/// The libraries of a unit, and how much of them it has read.
#[derive(Clone, Default)]
pub struct Cann {
    pub(super) toolkit: Toolkit,
    index: Option<Arc<Index>>,
    /// For each symbol, whether its pieces have been read.
    is_sought: Vec<bool>,
    /// The tokens of each piece that has been read, in order, and the number of the piece.
    read: Vec<(Range<Pos>, usize)>,
}

impl Cann {
    pub(super) fn open(options: &Options) -> Result<Cann, Error> {
        let toolkit = Toolkit::of(options)?;
        let index = toolkit.devkit.as_deref().map(|devkit| Index::shared(devkit, &options.defines)).transpose()?;
        Ok(Cann { toolkit, index, ..Cann::default() })
    }

    pub fn has_high_level_api(&self) -> bool {
        self.index.is_some()
    }

    pub fn has_opbase(&self) -> bool {
        !self.toolkit.opbase.is_empty()
    }

    /// The number of the piece of the high-level API that a token is in.
    pub fn piece_at(&self, at: Pos) -> Option<usize> {
        let (tokens, piece) = self.read.get(self.read.partition_point(|read| read.0.end <= at))?;
        tokens.contains(&at).then_some(*piece)
    }
}

impl Unit {
    /// Declares the namespaces of the high-level API, and what no name of it leads to.
    pub(crate) fn open_cann(&mut self) -> Result<(), Error> {
        let Some(index) = self.sources.cann.index.clone() else { return Ok(()) };
        index.eager.iter().try_for_each(|&piece| self.read_piece(&index, piece))
    }

    /// Reads the pieces of the high-level API that may declare a name.
    pub(crate) fn seek_in_cann(&mut self, name: Symbol) -> Result<(), Error> {
        let Cann { index: Some(index), is_sought, .. } = &mut self.sources.cann else { return Ok(()) };
        is_sought.resize(is_sought.len().max(name.index() + 1), false);
        if !is_sought[name.index()] {
            let index = index.clone();
            index.declaring(self.text(name)).iter().try_for_each(|&piece| self.read_piece(&index, piece))?;
            self.sources.cann.is_sought[name.index()] = true;
        }
        Ok(())
    }

    fn read_piece(&mut self, index: &Arc<Index>, piece: usize) -> Result<(), Error> {
        if self.sources.cann.read.iter().any(|read| read.1 == piece) {
            return Ok(());
        }
        let (options, (file, text)) = (Options::default(), index.piece(piece));
        let origin = Origin(self.sources.files.len() as u16);
        self.sources.files.push(file.clone());
        // The index has obeyed the conditionals, so no include of the user's casts doubt on the text.
        let mut preprocessor = Preprocessor::new(&options, &mut self.sources);
        preprocessor.inherited = Some(index.clone());
        let text = super::splices::moved_to_blanks(&text).unwrap_or(text);
        preprocessor.run_text(&text, origin, File { path: file.path.clone().into(), ..File::default() })?;
        let tokens = preprocessor.output;
        self.has_friends |= tokens.iter().any(|token| token.kind == Kind::Friend);
        let start = self.tokens.append(tokens, origin, &mut self.sources);
        self.sources.cann.read.push((start..start + self.tokens.from(start).len(), piece));
        self.skim(Scope::GLOBAL, start)
    }

    /// Whether a compiler comes to one token before another.
    #[inline]
    pub(crate) fn precedes(&self, first: Pos, second: Pos) -> bool {
        let cann = &self.sources.cann;
        let key = |at| (cann.piece_at(at).unwrap_or(usize::MAX), at);
        if cann.read.is_empty() { first < second } else { key(first) < key(second) }
    }

    /// Whether a token is in a file of either library.
    pub(crate) fn is_in_cann(&self, at: Pos) -> bool {
        let file = self.tokens[at].origin.file().map(|file| &self.sources.files[file]);
        self.sources.cann.piece_at(at).is_some()
            || file.is_some_and(|file| self.sources.cann.toolkit.holds(file.path.as_ref()))
    }
}
