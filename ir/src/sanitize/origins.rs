//! Where unset bytes come from. One byte names an origin, so that the interpreter's own moves can carry it.

use rustc_hash::FxHashMap;

use super::{FindingKind, Log, Source, Use};
use crate::Traffic;

/// What stands for a byte, a mask bit or a scalar: [`SET`], or the number of an origin.
pub(super) type Tag = u8;

pub(super) const SET: Tag = 0;
/// These two are replaced by the first step that reads them.
pub(super) const NEVER_SET: Tag = 1;
pub(super) const UNWRITTEN: Tag = 2;
const UNKNOWN: Tag = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// With the step that first read it.
    Unset(Source, Option<usize>),
    /// A load that may have overtaken a store. The finding is the load's, once what it read is used.
    Stale { load: usize, store: usize, order: [Traffic; 2] },
}

pub(super) struct Origins {
    /// Each tag's origin, and the latest address that it was given for.
    list: Vec<(Origin, i64)>,
    tags: FxHashMap<Origin, Tag>,
}

impl Origins {
    pub fn new() -> Origins {
        let fixed = [Source::Unknown, Source::Variable, Source::Unwritten, Source::Unknown];
        Origins { list: fixed.map(|source| (Origin::Unset(source, None), 0)).into(), tags: FxHashMap::default() }
    }

    pub fn unset(&mut self, source: Source, step: usize) -> Tag {
        self.tag(Origin::Unset(source, Some(step)), 0).unwrap_or(UNKNOWN)
    }

    /// `None` if no tag is left.
    pub fn tag(&mut self, origin: Origin, address: i64) -> Option<Tag> {
        if let Some(&tag) = self.tags.get(&origin) {
            self.list[usize::from(tag)].1 = address;
            return Some(tag);
        }
        let tag = Tag::try_from(self.list.len()).ok()?;
        self.list.push((origin, address));
        self.tags.insert(origin, tag);
        Some(tag)
    }

    /// Reports that a step, in this frame, uses something with this tag.
    #[cold]
    pub fn report(&self, tag: Tag, used: Use, round @ (step, _): (usize, &[u8]), log: &mut Log) {
        match self.list[usize::from(tag)] {
            (Origin::Unset(source, first), _) => {
                log.add(FindingKind::Uninitialized(used, source), step, first, Some(round));
            }
            (Origin::Stale { load, store, order }, address) => {
                log.add(FindingKind::MissingBarrier { order, address }, load, Some(store), Some(round));
            }
        }
    }
}

/// The tag of something that is made from all of these.
#[inline]
pub(super) fn worst(tags: &[Tag]) -> Tag {
    tags.iter().fold(SET, |worst, &tag| worst.max(tag))
}
