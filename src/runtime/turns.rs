//! Gives atomic accesses one order on any number of threads: by phase, and within a phase by block.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::shared::publish_writes;

/// For each block, how many phases it has left behind. It is empty for a kernel with no atomic op.
pub(super) struct Turns(Vec<AtomicU64>);

/// What a block knows: in this phase, all below this block have had their turn.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    phase: u64,
    block: u32,
}

impl Turns {
    pub fn new(blocks: u32) -> Turns {
        Turns((0..blocks).map(|_| AtomicU64::new(0)).collect())
    }

    /// Says that a block does nothing more in this phase.
    pub fn pass(&self, block: u32, phase: u64) {
        if let Some(passed) = self.0.get(block as usize) {
            publish_writes();
            passed.store(phase + 1, Release);
        }
    }

    /// Whether every lower block has passed this phase. Their writes are then visible.
    pub fn has_come(&self, block: u32, phase: u64, seen: &mut Seen) -> bool {
        if seen.phase != phase {
            *seen = Seen { phase, block: 0 };
        }
        while seen.block < block && self.0[seen.block as usize].load(Acquire) > phase {
            seen.block += 1;
        }
        seen.block == block
    }
}
