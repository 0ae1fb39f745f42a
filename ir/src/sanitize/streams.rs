//! Finds store streams that are never finished, and squeezes that do not alternate with their stores.

use super::{FindingKind, Landmark, Log};
use crate::Executed;
use crate::interpreter::stream_contents;

/// The card has four registers for store streams. One that this many later streams have outlived is abandoned.
const MAX_OPEN: usize = 64;

/// The state of one vector function.
#[derive(Default)]
pub(super) struct Streams {
    open: Vec<Held>,
    /// The latest storing squeeze or store of one, and its step.
    last: Option<(Landmark, usize)>,
}

/// The bytes that a stream holds back. Only a call at their end writes them where they belong.
struct Held {
    end: i64,
    length: usize,
    step: usize,
}

impl Streams {
    /// Gives the step of the store that the op goes on from, if its stream held bytes of one.
    pub fn advance(&mut self, executed: &Executed<'_>, log: &mut Log) -> Option<usize> {
        let address = executed.operands().scalar(0);
        let [held, added] = stream_contents(executed.op, executed.operands());
        let index = self.open.iter().rposition(|open| open.end == address).filter(|_| !held.is_empty());
        let before = index.map(|index| self.open.remove(index).step);
        let length = executed.results().nth(1).map_or(0, |length| length[0].into());
        if length > 0 {
            self.open.push(Held { end: address.wrapping_add(added.len() as i64), length, step: executed.step });
        }
        if self.open.len() > MAX_OPEN {
            self.open.remove(0).report(log);
        }
        before
    }

    pub fn alternate(&mut self, landmark: Landmark, executed: &Executed<'_>, log: &mut Log) {
        let (before, step) = self.last.replace((landmark, executed.step)).unzip();
        match (before, landmark) {
            (Some(Landmark::StoringSqueeze), Landmark::StoringSqueeze) => {
                log.add_at(executed, FindingKind::SqueezedTwice, step);
            }
            (None | Some(Landmark::SqueezedStore), Landmark::SqueezedStore) => {
                log.add_at(executed, FindingKind::NotSqueezed, step);
            }
            _ => {}
        }
    }

    pub fn finish(self, log: &mut Log) {
        self.open.iter().for_each(|held| held.report(log));
    }
}

impl Held {
    fn report(&self, log: &mut Log) {
        let address = self.end.wrapping_sub(self.length as i64);
        log.add(FindingKind::Unflushed { address, length: self.length }, self.step, None, None);
    }
}
