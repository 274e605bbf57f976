//! The signal mask of a worker between regions.
//!
//! A program may block a signal, to collect it with `sigwait`, long after some library has started the pool. So a
//! worker blocks the process's signals while it sleeps between regions, and whoever gives it the next passes on
//! its own mask. A worker that is still spinning keeps the mask that it has, since asking would cost every region a
//! system call.

use crate::sys::signals::{self, Mask};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// No mask has this value, since each has the bit of SIGKILL.
const WANTED: u64 = 1;

#[derive(Default)]
pub struct IdleSignals {
    /// The worker's mask from before it slept, for as long as it blocks more, or 0. Relaxed: only it uses this.
    before: AtomicU64,
    /// The mask for its next region, `WANTED` or 0. Relaxed: the region's message publishes an offer, and a wish that
    /// comes too late for it leaves the worker with a mask that is only just out of date.
    offered: AtomicU64,
}

impl IdleSignals {
    pub fn block(&self) {
        if self.before.load(Relaxed) == 0 {
            self.before.store(signals::block_shared().get(), Relaxed);
            let _ = self.offered.compare_exchange(0, WANTED, Relaxed, Relaxed);
        }
    }

    /// For a worker that finds a task of the region that it was last in.
    pub fn restore(&self) {
        if let Some(mask) = Mask::new(self.before.load(Relaxed)) {
            self.before.store(0, Relaxed);
            let _ = self.offered.compare_exchange(WANTED, 0, Relaxed, Relaxed);
            signals::set(mask);
        }
    }

    /// For a worker that ends, and whose state another will have.
    pub fn forget(&self) {
        self.before.store(0, Relaxed);
        self.offered.store(0, Relaxed);
    }

    pub fn wants_offer(&self) -> bool {
        self.offered.load(Relaxed) != 0
    }

    /// For the thread that is about to give the worker a region.
    pub fn offer(&self, mask: Mask) {
        self.offered.store(mask.get(), Relaxed);
    }

    /// For a worker that starts a region.
    pub fn adopt(&self) {
        if self.wants_offer() {
            self.take_offer();
        }
    }

    #[cold]
    fn take_offer(&self) {
        let (offered, before) = (self.offered.swap(0, Relaxed), Mask::new(self.before.swap(0, Relaxed)));
        if let Some(mask) = Mask::new(offered).filter(|_| offered != WANTED).or(before) {
            signals::set(mask);
        }
    }
}
