//! A team as its primary keeps it, workers and all, from one region to the next.

use super::pool::{self, WorkerMain};
use super::{Remote, Team, Thread};
use alloc::boxed::Box;
use core::cell::Cell;

/// Workers get only `team`. The rest belongs to the primary, or to whoever has the pool's lock while it has none.
pub struct PrimaryState {
    pub team: Team,
    pub next_region: Cell<u64>,
    /// The threads by number, of which the first `size` are in use.
    threads: Box<[Cell<Option<&'static Thread>>]>,
    pub(super) size: Cell<u32>,
    /// The next in the stack of idle teams, or in the pool.
    pub(super) next: Cell<Option<&'static PrimaryState>>,
}

impl PrimaryState {
    pub(super) fn new(capacity: u32) -> &'static Self {
        let (team, threads) = (Team::new(capacity), (0..capacity).map(|_| Cell::new(None)).collect());
        Box::leak(Box::new(Self {
            team,
            next_region: Cell::new(1),
            threads,
            size: Cell::new(1),
            next: Cell::new(None),
        }))
    }

    pub(super) fn capacity(&self) -> u32 {
        self.threads.len() as u32
    }

    /// # Safety
    /// The team is between regions, and the thread is the caller, as number 0, or an idle worker that the caller holds.
    pub(super) unsafe fn assign(&'static self, number: u32, thread: &'static Thread) {
        self.threads[number as usize].set(Some(thread));
        self.team.queues.assign(number, &thread.tasks);
        // SAFETY: by the contract above, nobody reads these before the next region's start.
        unsafe {
            self.team.members[number as usize]
                .set(Some(Remote { mailbox: &thread.mailbox, parker: &thread.tasks.parker }));
            if number != 0 {
                thread.lease.set(Some((&self.team, number)));
                self.size.set(number + 1);
            }
        }
    }

    /// Takes the workers out of the team, the last first.
    pub(super) fn take_workers(&self) -> impl DoubleEndedIterator<Item = &'static Thread> {
        self.threads[1..self.size.replace(1) as usize].iter().rev().filter_map(Cell::get)
    }
}

impl Thread {
    /// Starts to fetch the first worker's mailbox, which then travels while the region is being set up.
    pub fn prefetch_mailbox(&self) {
        if let Some(worker) = self.idle_team.get().and_then(|state| state.team.members.get(1)?.get()) {
            crate::sys::prefetch_for_write(worker.mailbox);
        }
    }

    /// A team to lead, and how many of the `wanted` threads it has. It must go back through `cache_team`.
    pub fn take_team(&'static self, wanted: u32, main: WorkerMain) -> (&'static PrimaryState, u32) {
        let idle = self.idle_team.get();
        self.idle_team.set(idle.and_then(|state| state.next.get()));
        match idle {
            Some(state) if state.size.get() >= wanted => (state, wanted),
            _ => pool::grow_team(self, idle, wanted, main),
        }
    }

    pub fn cache_team(&self, state: &'static PrimaryState) {
        state.next.set(self.idle_team.replace(Some(state)));
        if pool::lends_workers() || self.is_ending.get() {
            pool::take_back_workers(state);
        }
    }
}
