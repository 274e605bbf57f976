//! Fork, join and barrier over one tree. Each thread writes only its own signals.
//!
//! Write a thread's number in base `radix`: its parent is that number with the lowest nonzero digit
//! cleared. Signals carry 64-bit phases that only grow, so none is ever reset and none wraps.

use core::sync::atomic::{AtomicPtr, AtomicU64, Ordering::*, fence};

/// Each Release store of these pairs with the Acquire load in `reached`.
#[derive(Default)]
pub struct Signals {
    /// The last barrier that this thread's children may leave.
    released: AtomicU64,
    /// The last region that this thread's whole subtree has finished.
    joined: AtomicU64,
    /// Relaxed, both: `joined` publishes the first and the thread's `Arrival` the second.
    checksum: AtomicU64,
    pub offer: AtomicPtr<u8>,
}

/// The last barrier that a thread's whole subtree has come to. Its Release store pairs with the load in `reached`.
#[derive(Default)]
pub struct Arrival(AtomicU64);

impl Arrival {
    pub fn phase(&self) -> u64 {
        self.0.load(Acquire)
    }
}

/// The checksum of a subtree whose threads brought different ones.
pub const DISAGREED: u64 = u64::MAX;

fn reached(signal: &AtomicU64, phase: u64) -> bool {
    signal.load(Acquire) >= phase
}

#[inline(always)]
fn awaits(view: &impl TreeView, signal: &AtomicU64, phase: u64) -> bool {
    view.spin(move || reached(signal, phase)) || view.wait(&move || reached(signal, phase))
}

fn arrive(arrival: &Arrival, phase: u64) {
    arrival.0.store(phase, Release);
    fence(SeqCst);
}

/// One thread's view of its team.
pub trait TreeView {
    fn signals(&self, number: u32) -> &Signals;
    fn arrival(&self, number: u32) -> &Arrival;
    /// Wakes that thread if it sleeps.
    fn wake(&self, number: u32);
    /// Whether it is `ready` within a moment.
    fn spin(&self, ready: impl Fn() -> bool) -> bool;
    /// Waits until `ready`. False means that the thread gave up, as it does in a cancelled region.
    fn wait(&self, ready: &dyn Fn() -> bool) -> bool;
}

/// A thread's place in the tree.
#[derive(Clone, Copy)]
pub struct Node {
    number: u32,
    size: u32,
    /// The radix is `1 << bits`.
    bits: u32,
}

impl Node {
    pub fn new(number: u32, size: u32, bits: u32) -> Self {
        debug_assert!(size >= 2 && number < size && bits >= 1);
        Self { number, size, bits }
    }

    /// The weight of the highest digit in use. Its multiples are the leaders.
    fn leader_stride(self) -> u32 {
        if self.size <= 1 << self.bits { 1 } else { 1 << ((self.size - 1).ilog2() / self.bits * self.bits) }
    }

    fn parent(self) -> u32 {
        let mut digit = (1 << self.bits) - 1;
        while self.number & digit == 0 {
            digit <<= self.bits;
        }
        self.number & !digit
    }

    /// Visits the children whose distance has a weight of at most `stride`, the largest subtrees first.
    /// Stops when `visit` says false, and returns whether it never did.
    #[inline(always)]
    fn children(self, mut stride: u32, mut visit: impl FnMut(u32) -> bool) -> bool {
        while stride != 0 {
            let span = stride << self.bits;
            if self.number & (span - 1) == 0 {
                let (mut child, end) = (self.number + stride, self.size.min(self.number + span));
                while child < end {
                    if !visit(child) {
                        return false;
                    }
                    child += stride;
                }
            }
            stride >>= self.bits;
        }
        true
    }

    fn each_child(self, stride: u32, mut visit: impl FnMut(u32)) {
        self.children(stride, |child| {
            visit(child);
            true
        });
    }

    /// Passes a region on: `post`s to every child first, so that their lines travel together.
    #[inline(always)]
    pub fn fork(self, view: &impl TreeView, mut post: impl FnMut(u32)) {
        let mut any = false;
        self.each_child(self.leader_stride(), |child| {
            post(child);
            any = true;
        });
        if any {
            fence(SeqCst);
            self.each_child(self.leader_stride(), |child| view.wake(child));
        }
    }

    /// Only gathers: the primary returns when all have finished, and the others as soon as their subtree has.
    /// Returns whether the whole subtree brought the same `checksum`.
    #[inline(always)]
    pub fn join(self, view: &impl TreeView, region: u64, mut checksum: u64) -> bool {
        self.each_child(self.leader_stride(), |child| {
            let signals = view.signals(child);
            if !awaits(view, &signals.joined, region) || signals.checksum.load(Relaxed) != checksum {
                checksum = DISAGREED;
            }
        });
        if self.number != 0 {
            let own = view.signals(self.number);
            own.checksum.store(checksum, Relaxed);
            own.joined.store(region, Release);
            fence(SeqCst);
            view.wake(self.parent());
        }
        checksum != DISAGREED
    }

    /// Gathers up to the leaders, who watch each other, and releases down again. `gathered` hears of each
    /// child but the leaders once its subtree has arrived. False means that a wait gave up.
    #[inline(always)]
    pub fn barrier(self, view: &impl TreeView, phase: u64, gathered: impl FnMut(u32)) -> bool {
        if self.size > 1 << self.bits {
            return self.barrier_of_levels(view, phase, gathered);
        }
        arrive(view.arrival(self.number), phase);
        self.meet_leaders(view, phase, (0..self.size).filter(move |&leader| leader != self.number))
    }

    #[inline(always)]
    fn meet_leaders(self, view: &impl TreeView, phase: u64, others: impl Iterator<Item = u32> + Clone) -> bool {
        let came = move |leader| reached(&view.arrival(leader).0, phase);
        // The last leader to fence sees all the others at once, so only such a one need look for sleepers.
        if others.clone().all(came) {
            others.for_each(|leader| view.wake(leader));
            return true;
        }
        let comes_soon = |leader| {
            let signal = &view.arrival(leader).0;
            view.spin(move || reached(signal, phase))
        };
        others.clone().all(comes_soon) || view.wait(&move || others.clone().all(came))
    }

    #[inline(never)]
    fn barrier_of_levels(self, view: &impl TreeView, phase: u64, mut gathered: impl FnMut(u32)) -> bool {
        let stride = self.leader_stride();
        let mut any_child = false;
        let all_came = self.children(stride >> self.bits, |child| {
            any_child = true;
            let came = awaits(view, &view.arrival(child).0, phase);
            if came {
                gathered(child);
            }
            came
        });
        if !all_came {
            return false;
        }
        arrive(view.arrival(self.number), phase);
        if self.number & (stride - 1) != 0 {
            let parent = self.parent();
            view.wake(parent);
            if !awaits(view, &view.signals(parent).released, phase) {
                return false;
            }
        } else if !self.meet_leaders(view, phase, self.other_leaders()) {
            return false;
        }
        if any_child {
            view.signals(self.number).released.store(phase, Release);
            fence(SeqCst);
            self.each_child(stride >> self.bits, |child| view.wake(child));
        }
        true
    }

    pub fn other_leaders(self) -> impl Iterator<Item = u32> + Clone {
        let shift = self.leader_stride().trailing_zeros();
        (0..((self.size - 1) >> shift) + 1)
            .map(move |index| index << shift)
            .filter(move |&leader| leader != self.number)
    }
}
