//! Constructs that divide work among a team: loops, sections, single, and what they share or reduce.

mod doacross;
mod loops;
mod reduce;
mod slots;
mod scratch;
mod single;
mod stripes;

pub use loops::Loop;
pub use reduce::{Combine, Contribution};
pub use slots::SlotChain;
pub use scratch::Scratch;

use crate::team::{Member, Team};
use core::cell::Cell;
use slots::{Cursor, Slot};

/// How far one thread has come through the constructs of its region.
#[derive(Default)]
pub struct Progress {
    cursor: Cell<Cursor>,
    singles: Cell<u32>,
    slots: Cell<u32>,
    pub current: loops::Chunks,
    doacross: Cell<Option<alloc::boxed::Box<doacross::Grid>>>,
    /// Memory that the current construct shares.
    scratch: Cell<Option<Scratch>>,
    /// Where the winner of a `single` will publish its variables.
    broadcast: Cell<Option<Slot>>,
    reducing: Cell<reduce::Stage>,
    /// A phase, and the deterministic reductions that the thread has begun in it.
    reductions: Cell<(u64, u64)>,
}

impl Progress {
    /// The same on every thread at the end of a region, unless it was cancelled or the program is wrong.
    #[inline(always)]
    pub fn construct_checksum(&self) -> u64 {
        (u64::from(self.singles.get()) << 22) + u64::from(self.slots.get())
    }

    #[inline(always)]
    pub fn is_untouched(&self) -> bool {
        self.singles.get() | self.slots.get() == 0
    }

    /// Forgets the region, and leaves its team ready for the next if this is the `primary` of that team.
    #[inline(always)]
    pub fn end_region(&self, primary_of: Option<&Team>) {
        if !self.is_untouched() {
            self.clean_up(primary_of);
        }
    }

    #[inline(never)]
    fn clean_up(&self, primary_of: Option<&Team>) {
        let (cursor, singles) = (self.cursor.take(), self.singles.take());
        self.slots.set(0);
        self.doacross.take();
        self.scratch.take();
        self.reductions.take();
        if let Some(team) = primary_of {
            team.slots.continue_from(cursor);
            if singles != 0 {
                team.singles.store(0, core::sync::atomic::Ordering::SeqCst);
            }
        }
    }
}

impl Member {
    /// Zeroed words that the team shares for one construct, valid until this thread asks again.
    #[inline(always)]
    fn next_slot(self, team: &Team) -> Slot {
        let work = &self.frame.work;
        let mut cursor = work.cursor.get();
        let slot = team.slots.advance(&mut cursor, self.size());
        work.cursor.set(cursor);
        work.slots.update(|count| count.wrapping_add(1).max(1));
        slot
    }

    /// Waits for something that another thread will ring `key` for, or for the region's cancellation.
    #[inline(always)]
    fn await_turn(self, key: u64, ready: impl Fn() -> bool) {
        if let Some(team) = self.frame.team.get() {
            team.event_count.until(&self.thread.tasks.waiter, key, || ready() || self.region_is_cancelled());
        }
    }

    /// Ends a loop, sections or scope construct, without its barrier.
    #[inline(always)]
    pub fn end_construct(self) {
        self.finish_loop();
        self.frame.work.scratch.take();
    }
}
