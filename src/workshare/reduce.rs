//! Reductions in which the runtime chooses how the threads' values are combined.

use crate::lock::Critical;
use crate::team::Member;
use core::sync::atomic::Ordering::Relaxed;

/// Up to this size, every thread updating the result beats going through the tree twice.
const SMALL_TEAM: u32 = 8;

/// Folds the second thread's values into the first's.
pub type Combine = unsafe extern "C" fn(*mut u8, *mut u8);

/// What a thread does with its values.
#[derive(PartialEq, Eq)]
pub enum Contribution {
    /// Nothing: another thread has them. It does not call `end_reduction`.
    Taken,
    Plain,
    Atomic,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Stage {
    #[default]
    Unguarded,
    Locked,
}

impl Member {
    /// With `blocking`, no thread leaves the construct before the result is whole.
    ///
    /// # Safety
    /// `combine` takes two threads' `values`.
    #[inline(always)]
    pub unsafe fn begin_reduction(
        self,
        values: *mut u8,
        combine: Option<Combine>,
        atomic: bool,
        blocking: bool,
        lock: &Critical,
    ) -> Contribution {
        let size = self.size();
        if size == 1 && !self.frame.leads_concurrent_team() {
            return Contribution::Plain;
        }
        // A thread cannot leave the tree while its values may be read, which `nowait` and cancellation would need.
        let tree = blocking && size > SMALL_TEAM && !values.is_null() && !crate::config::get().settings.cancellation;
        if let Some(combine) = combine.filter(|_| tree) {
            // SAFETY: by the contract above.
            return unsafe { self.reduce_in_tree(values, combine) };
        }
        if atomic {
            return Contribution::Atomic;
        }
        lock.acquire();
        self.frame.work.reducing.set(Stage::Locked);
        Contribution::Plain
    }

    #[inline(never)]
    unsafe fn reduce_in_tree(self, values: *mut u8, combine: Combine) -> Contribution {
        let Some(team) = self.frame.team.get() else { return Contribution::Plain };
        // Relaxed, both: the barrier's signals order them.
        team.signals(self.number()).offer.store(values, Relaxed);
        // SAFETY: the other thread has arrived, and stays until the barrier that ends the reduction.
        let absorb = |other| unsafe { combine(values, team.signals(other).offer.load(Relaxed)) };
        self.barrier_gathering(absorb);
        if self.number() != 0 {
            self.barrier();
            return Contribution::Taken;
        }
        if self.size() > 1 {
            self.node().other_leaders().for_each(absorb);
        }
        Contribution::Plain
    }

    #[inline(always)]
    pub fn end_reduction(self, blocking: bool, lock: &Critical) {
        if let Stage::Locked = self.frame.work.reducing.take() {
            lock.release();
        }
        if blocking {
            self.barrier();
        }
    }
}
