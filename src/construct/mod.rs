//! The constructs that divide work among a team, as methods of `Member`. Their state is in `workshare`.

mod doacross;
mod loops;
mod reduce;
mod single;
mod static_loops;
mod taskloop;

pub use reduce::{Combine, Contribution};
pub use static_loops::{Among, Chunking};
pub use taskloop::TaskPattern;

use crate::team::{Member, Team};
use crate::workshare::{Combiner, Slot};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Up to this many threads add to a counter directly. Going through the combining tree costs about as many transfers.
const MOST_AT_A_COUNTER: u32 = 32;

impl Member {
    /// Zeroed words that the team shares for one construct, valid until this thread asks again.
    fn next_slot(self, team: &Team) -> Slot {
        self.frame.work.next_slot(&team.constructs, [self.number(), self.size()])
    }

    /// The way into the combining tree, in a team of more than `size`. Threads that take turns on the CPUs seldom meet,
    /// and might wait for a leader that has none.
    fn combiner_above(self, size: u32) -> Option<Combiner<'static>> {
        let team = self.frame.team.get().filter(|_| self.size() > size && !self.frame.is_crowded.get())?;
        Some(team.constructs.combiner(&self.thread.tasks.waiter, self.number(), self.size()))
    }

    /// Adds to a counter that the whole team uses.
    #[inline(always)]
    fn add(self, counter: &AtomicU64, amount: u64) -> u64 {
        match self.combiner_above(MOST_AT_A_COUNTER) {
            // Relaxed: a loop's counters only divide its iterations, and order nothing.
            None => counter.fetch_add(amount, Relaxed),
            Some(combiner) => combiner.fetch_add(counter, amount),
        }
    }

    /// Waits for something that another thread will notify `key` for, unless a cancellation has ruled it out.
    fn await_turn(self, key: u64, ready: impl Fn() -> bool) {
        if let Some(team) = self.frame.team.get() {
            team.constructs
                .event_count
                .until(&self.thread.tasks.waiter, key, || ready() || self.frame.work.may_lack_turns(&team.constructs));
        }
    }
}
