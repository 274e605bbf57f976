//! A team, which its primary keeps, workers and all, from one region to the next.

use super::{Bounds, Nesting, Thread, pool};
use crate::icv::Icvs;
use crate::places::Placement;
use crate::settings::{ProcBind, WaitPolicy};
use crate::sync::tree::Signals;
use crate::sync::{EventCount, Padded};
use crate::sys::float::Controls;
use crate::task::{Group, TeamQueues};
use crate::workshare::{Loop, SlotChain};
use alloc::boxed::Box;
use core::cell::Cell;
use core::sync::atomic::{AtomicU32, AtomicU64};

/// What workers need besides their message. It seldom changes, so it normally stays in all their caches.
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
    pub radix_bits: u32,
    pub has_loop: bool,
    pub places_threads: bool,
    /// Unused unless `places_threads`.
    pub bind: ProcBind,
    pub placement: Placement,
}

/// The part that only the primary uses.
#[derive(Default)]
pub struct Leadership {
    /// Seats from 1 to this have a worker.
    pub(super) workers: Cell<u32>,
    pub next_region: Cell<u64>,
    /// The next in the stack of idle teams, or in the pool.
    pub(super) next: Cell<Option<&'static Team>>,
}

/// The primary writes the `Cell`s between regions. Workers read them after their message and before they join.
pub struct Team {
    pub setup: Padded<Cell<Option<RegionSetup>>>,
    /// The loop of a combined construct, which each thread begins before it calls the body.
    pub first_loop: Cell<Loop>,
    members: Box<[Cell<Option<&'static Thread>>]>,
    signals: Box<[Padded<Signals>]>,
    pub leadership: Padded<Leadership>,
    pub queues: TeamQueues,
    pub slots: Padded<SlotChain>,
    pub singles: Padded<AtomicU32>,
    pub event_count: EventCount,
    /// Whose turn it is in a deterministic reduction.
    pub reduction_turn: Padded<AtomicU64>,
    /// The phase in which a loop or sections construct was last cancelled.
    pub(super) cancelled_construct: AtomicU64,
}

impl Team {
    pub(super) fn new(capacity: u32) -> &'static Self {
        Box::leak(Box::new(Self {
            setup: Padded::default(),
            first_loop: Cell::default(),
            members: (0..capacity).map(|_| Cell::new(None)).collect(),
            signals: (0..capacity).map(|_| Padded::default()).collect(),
            leadership: Padded(Leadership { next_region: Cell::new(1), ..Leadership::default() }),
            queues: TeamQueues::new(capacity),
            slots: Padded(SlotChain::new()),
            singles: Padded::default(),
            event_count: EventCount::new(capacity),
            reduction_turn: Padded::default(),
            cancelled_construct: AtomicU64::new(0),
        }))
    }

    pub(super) fn capacity(&self) -> u32 {
        self.members.len() as u32
    }

    #[inline(always)]
    pub fn signals(&self, number: u32) -> &Signals {
        &self.signals[number as usize]
    }

    #[inline(always)]
    pub fn member(&self, number: u32) -> Option<&'static Thread> {
        self.members[number as usize].get()
    }

    pub(super) fn assign(&'static self, number: u32, thread: &'static Thread) {
        self.members[number as usize].set(Some(thread));
        self.queues.assign(number, &thread.tasks);
        if number != 0 {
            thread.lease.set(Some((self, number)));
            self.leadership.workers.set(number);
        }
    }

    /// Takes the workers out of their seats, the last first.
    pub(super) fn take_workers(&self) -> impl DoubleEndedIterator<Item = &'static Thread> {
        (1..self.leadership.workers.take() + 1).rev().filter_map(|number| self.member(number))
    }

    /// The last barrier that any thread came to.
    pub fn last_barrier(&self) -> u64 {
        self.signals.iter().map(|signals| signals.last_barrier()).max().unwrap_or(0)
    }
}

impl Thread {
    /// Starts to fetch the first worker's mailbox, which then travels while the region is being set up.
    #[inline(always)]
    pub fn prefetch_mailbox(&self) {
        let worker = self.idle_team.get().and_then(|team| team.members.get(1)?.get());
        worker.inspect(|worker| crate::sys::prefetch_for_write(&raw const worker.mailbox));
    }

    /// A team to lead, and how many of the `wanted` threads it has. It must go back through `cache_team`.
    #[inline(always)]
    pub fn take_team(&'static self, wanted: u32) -> (&'static Team, u32) {
        let idle = self.idle_team.get();
        self.idle_team.set(idle.and_then(|team| team.leadership.next.get()));
        match idle {
            Some(team) if team.leadership.workers.get() + 1 >= wanted => (team, wanted),
            _ => pool::grow_team(self, idle, wanted),
        }
    }

    #[inline(always)]
    pub fn cache_team(&self, team: &'static Team) {
        team.leadership.next.set(self.idle_team.replace(Some(team)));
        if pool::lends_workers() || self.is_ending.get() {
            pool::take_back_workers(team);
        }
    }
}
