//! The state of loops, sections, `single` and reductions: each thread's, and what a team shares. It knows no team.

mod chunks;
mod combining;
mod grid;
mod scratch;
mod singles;
mod slots;
mod stripes;

pub use chunks::{Chunks, Loop};
pub use combining::Combiner;
pub use grid::{Grid, Mark};
pub use scratch::Scratch;
pub use singles::Singles;
pub use slots::{Slot, SlotChain};

use crate::sync::{CachePadded, EventCount, wait::Waiter};
use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// Adds to a counter that the whole team uses, as `fetch_add` does.
pub trait Add: Fn(&AtomicU64, u64) -> u64 {}
impl<F: Fn(&AtomicU64, u64) -> u64> Add for F {}

/// What a team shares for its constructs.
pub struct Constructs {
    slots: CachePadded<SlotChain>,
    pub singles: Singles,
    combining: combining::CombiningTree,
    pub event_count: EventCount,
    /// Whose turn it is in a deterministic reduction.
    pub reduction_turn: CachePadded<AtomicU64>,
    /// The fewest constructs that any thread had met when it left a cancelled region.
    fewest_met: AtomicU64,
}

impl Constructs {
    pub fn new(threads: u32) -> Self {
        let (slots, event_count) = (SlotChain::new(threads).into(), EventCount::new(threads));
        Self {
            slots,
            singles: Singles::new(threads),
            combining: combining::CombiningTree::new(threads),
            event_count,
            reduction_turn: CachePadded::default(),
            fewest_met: AtomicU64::new(u64::MAX),
        }
    }

    /// For thread `number` of a team that is not small.
    pub fn combiner<'a>(&'a self, waiter: &'a Waiter, number: u32, size: u32) -> Combiner<'a> {
        Combiner { tree: &self.combining, event_count: &self.event_count, waiter, number, size }
    }

    /// Starts afresh after a region whose threads did not all meet the same constructs.
    #[cold]
    pub fn reset(&self) {
        // SAFETY: each hold that is owed belongs to a thread that ended the region without taking it.
        self.slots.reset(|memory, owed| (0..owed).for_each(|_| drop(unsafe { Scratch::from_raw(memory) })));
        self.fewest_met.store(u64::MAX, SeqCst);
    }
}

/// What a thread holds while it adds to a reduction.
#[derive(Clone, Copy, Default)]
pub enum Stage {
    #[default]
    Unguarded,
    Locked,
    /// Locked, and with this turn to pass on.
    InTurn(u64),
}

/// How far one thread has come through the constructs of its region.
#[derive(Default)]
pub struct Progress {
    cursor: Cell<slots::Cursor>,
    pub singles: Cell<u64>,
    /// Other constructs that leave something to clean up.
    others: Cell<u64>,
    /// Whether the turns of the current construct belong to set threads, rather than to those that have come to it.
    pub has_fixed_turns: Cell<bool>,
    pub chunks: Chunks,
    pub doacross: Cell<Option<alloc::boxed::Box<Grid>>>,
    /// Memory that the current construct shares.
    pub scratch: Cell<Option<Scratch>>,
    /// Where the winner of a `single` will publish its variables.
    pub broadcast: Cell<Option<Slot>>,
    pub reducing: Cell<Stage>,
    /// A phase, and the deterministic reductions that the thread has begun in it.
    pub reductions: Cell<(u64, u64)>,
}

impl Progress {
    /// Returns a number for the construct, which is the same on every thread.
    pub fn count_construct(&self) -> u64 {
        self.others.replace(self.others.get() + 1)
    }

    pub fn next_slot(&self, shared: &Constructs, place: [u32; 2]) -> Slot {
        let mut cursor = self.cursor.get();
        let slot = shared.slots.advance(&mut cursor, place);
        self.cursor.set(cursor);
        self.count_construct();
        slot
    }

    /// Tells the team that this thread, which is leaving a cancelled region, will come to no further construct.
    #[cold]
    pub fn skip_the_rest(&self, shared: &Constructs) {
        shared.fewest_met.fetch_min(self.others.get(), SeqCst);
        shared.event_count.notify_all();
    }

    /// Whether a turn in the current construct may never come, since some thread has skipped it.
    pub fn may_lack_turns(&self, shared: &Constructs) -> bool {
        self.has_fixed_turns.get() && shared.fewest_met.load(SeqCst) < self.others.get()
    }

    /// The same on every thread at the end of a region, unless it was cancelled or the program is wrong.
    pub fn construct_checksum(&self) -> u64 {
        (self.singles.get() << 22).wrapping_add(self.others.get())
    }

    pub fn is_untouched(&self) -> bool {
        self.singles.get() | self.others.get() == 0
    }

    /// Forgets the region. The primary passes its team's state, which is left ready for the next.
    pub fn end_region(&self, shared: Option<&Constructs>) {
        if !self.is_untouched() {
            self.clean_up(shared);
        }
    }

    #[inline(never)]
    fn clean_up(&self, shared: Option<&Constructs>) {
        let cursor = self.cursor.take();
        self.singles.set(0);
        self.others.set(0);
        self.doacross.take();
        self.scratch.take();
        self.reductions.take();
        if let Some(shared) = shared {
            shared.slots.continue_from(cursor);
        }
    }
}
