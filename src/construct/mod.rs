//! The constructs that divide work among a team, as methods of `Member`. Their state is in `workshare`.

mod doacross;
mod loops;
mod reduce;
mod single;
mod static_loops;
mod taskloop;

pub use reduce::{Combine, Contribution};
pub use static_loops::{Among, Chunking};

use crate::team::{Member, Team};
use crate::workshare::Slot;

impl Member {
    /// Zeroed words that the team shares for one construct, valid until this thread asks again.
    fn next_slot(self, team: &Team) -> Slot {
        self.frame.work.next_slot(&team.constructs, self.size())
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
