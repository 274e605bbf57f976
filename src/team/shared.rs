//! What the threads of a team share.

use super::{Bounds, Nesting, RegionStart};
use crate::icv::Icvs;
use crate::places::Placement;
use crate::settings::{ProcBind, WaitPolicy};
use crate::sync::tree::{Arrival, Signals};
use crate::sync::{CachePadded, Mailbox, Parker, Published};
use crate::sys::float::Controls;
use crate::task::{Group, TeamQueues};
use crate::workshare::{Constructs, Loop};
use alloc::boxed::Box;
use core::sync::atomic::AtomicU64;

/// What workers need besides their `RegionStart`. It seldom changes, so it normally stays in all their caches.
#[derive(Clone, Copy, PartialEq)]
pub struct RegionSetup {
    pub icvs: Icvs,
    pub nesting: Nesting,
    pub bounds: Bounds,
    /// The primary's own way of waiting, if it has one.
    pub wait: Option<WaitPolicy>,
    pub float: Controls,
    /// Carries the region's task reductions, or null.
    pub group: *const Group,
    pub is_crowded: bool,
    pub is_primary_idle: bool,
    pub has_loop: bool,
    pub places_threads: bool,
    /// Unused unless `places_threads`.
    pub bind: ProcBind,
    pub placement: Placement,
}

// SAFETY: its pointers lead to things that outlast the region, and that workers only read or change atomically.
unsafe impl Send for RegionSetup {}

/// All that its team-mates may use of a thread.
#[derive(Clone, Copy)]
pub struct Remote {
    pub mailbox: &'static Mailbox<RegionStart>,
    pub parker: &'static Parker,
}

/// Two neighbours' line. The later one to a barrier then signals and sees the other in one transfer, not in two.
#[derive(Default)]
struct Pair {
    arrivals: [Arrival; 2],
    /// Only the first pair's is used. A `single` mostly stands between barriers, which have brought the line already.
    singles: AtomicU64,
}

/// The primary sets each `Published` between regions. Workers read it after their `RegionStart` and before they join.
pub struct Team {
    pub setup: CachePadded<Published<Option<RegionSetup>>>,
    /// The loop of a combined construct, which each thread begins before it calls the body.
    pub first_loop: Published<Loop>,
    pub(super) members: Box<[Published<Option<Remote>>]>,
    signals: Box<[CachePadded<Signals>]>,
    pairs: Box<[CachePadded<Pair>]>,
    pub queues: TeamQueues,
    pub constructs: Constructs,
    /// The phase in which a loop or sections construct was last cancelled.
    pub(super) cancelled_construct: AtomicU64,
}

impl Team {
    pub(super) fn new(capacity: u32) -> Self {
        Self {
            setup: CachePadded::default(),
            first_loop: Published::default(),
            members: (0..capacity).map(|_| Published::default()).collect(),
            signals: (0..capacity).map(|_| CachePadded::default()).collect(),
            pairs: (0..capacity.div_ceil(2)).map(|_| CachePadded::default()).collect(),
            queues: TeamQueues::new(capacity),
            constructs: Constructs::new(capacity),
            cancelled_construct: AtomicU64::new(0),
        }
    }

    pub fn signals(&self, number: u32) -> &Signals {
        &self.signals[number as usize]
    }

    pub(super) fn arrival(&self, number: u32) -> &Arrival {
        &self.pairs[number as usize / 2].arrivals[number as usize % 2]
    }

    /// One past the ticket of the last `single` that a thread has won.
    pub fn next_single(&self) -> &AtomicU64 {
        &self.pairs[0].singles
    }

    /// The last barrier that any thread came to, for when the team is at rest.
    pub fn last_barrier(&self) -> u64 {
        self.pairs.iter().flat_map(|pair| &pair.arrivals).map(Arrival::phase).max().unwrap_or(0)
    }
}
