//! Choosing the thread that runs a `single`.
//!
//! A construct's ticket is its region's number plus the `single`s before it, and the next region's number is past them
//! all, so no counter is ever reset. The winner is the thread that moves the root past the ticket. In a large team a
//! thread must first win among its neighbours, so that few come to the root.
//!
//! Relaxed: the counters only pick a thread. The event count's fences order a wait for one.

use super::combining::{Levels, SPANS, nodes_for};
use crate::sync::{EventCount, wait::Waiter};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The key of the event count, chosen not to be an iteration.
const ADVANCED: u64 = u64::MAX - 3;

/// The counters below the root, which is the team's.
pub struct Singles(Levels<AtomicU64>);

/// Looking first keeps latecomers from writing the line.
fn advances(counter: &AtomicU64, region: u64, ticket: u64) -> bool {
    let seen = counter.load(Relaxed);
    seen.max(region) == ticket && counter.compare_exchange(seen, ticket + 1, Relaxed, Relaxed).is_ok()
}

impl Singles {
    pub(super) fn new(threads: u32) -> Self {
        Self(nodes_for(threads))
    }

    pub fn wins_in_small_team(root: &AtomicU64, region: u64, ticket: u64) -> bool {
        advances(root, region, ticket)
    }

    #[inline(never)]
    pub fn wins(
        &self,
        root: &AtomicU64,
        [region, ticket]: [u64; 2],
        [number, size]: [u32; 2],
        waits: (&EventCount, &Waiter),
    ) -> bool {
        let levels = SPANS.iter().zip(&self.0).filter(|&(&span, _)| span < size);
        levels.map(|(span, nodes)| &*nodes[(number / span) as usize]).chain([root]).all(|counter| {
            // Under `nowait`, the thread that beat this one at the last construct may still be on its way up.
            waits.0.until(waits.1, ADVANCED, || counter.load(Relaxed).max(region) >= ticket);
            advances(counter, region, ticket).then(|| waits.0.notify(ADVANCED)).is_some()
        })
    }
}
