//! Reductions in which the runtime chooses how the threads' values are combined.

use crate::events::{self, Endpoint, Event};
use crate::lock::Critical;
use crate::sync::SMALL_TEAM;
use crate::team::{Construct, Member};
use crate::workshare::Stage;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};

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

impl Member {
    /// With `blocking`, no thread leaves the construct before the result is whole.
    ///
    /// # Safety
    /// `combine` takes two threads' `values`.
    pub unsafe fn begin_reduction(
        self,
        values: *mut u8,
        combine: Option<Combine>,
        atomic: bool,
        blocking: bool,
        lock: &Critical,
    ) -> Contribution {
        if events::has_tool() {
            return self.reduce_for_tool(lock);
        }
        let size = self.size();
        if size == 1 && !self.frame.leads_concurrent_team() {
            return Contribution::Plain;
        }
        let settings = &crate::config::get().settings;
        if settings.deterministic_reduction {
            return self.reduce_in_turn(lock);
        }
        // In a small team each thread updates the result itself. After a cancellation, threads may be at different
        // constructs without knowing it.
        if let Some(combine) = combine.filter(|_| size > SMALL_TEAM && !values.is_null() && !settings.cancellation) {
            if blocking {
                // SAFETY: by the contract above.
                return unsafe { self.reduce_in_tree(values, combine) };
            }
            if let Some(combiner) = self.combiner_above(SMALL_TEAM) {
                // SAFETY: the other thread is at the same construct, and waits until this returns.
                let absorb = |other| unsafe { combine(values, other) };
                // Not atomics: it is the wait for the lock that lets those below gather.
                if !combiner.gather(self.frame.work.count_construct(), values, &absorb, &|| {
                    lock.acquire_unreported(|| self.thread)
                }) {
                    return Contribution::Taken;
                }
                self.frame.work.reducing.set(Stage::Locked);
                return Contribution::Plain;
            }
        }
        if atomic {
            return Contribution::Atomic;
        }
        self.reduce_under(lock)
    }

    #[inline(always)]
    fn reduce_under(self, lock: &Critical) -> Contribution {
        lock.acquire_unreported(|| self.thread);
        self.frame.work.reducing.set(Stage::Locked);
        Contribution::Plain
    }

    /// Each thread adds its own values, so that a tool sees every addition on the thread that it belongs to.
    #[cold]
    fn reduce_for_tool(self, lock: &Critical) -> Contribution {
        if crate::config::get().settings.deterministic_reduction {
            self.reduce_in_turn(lock);
        } else if self.size() > 1 || self.frame.leads_concurrent_team() {
            self.reduce_under(lock);
        }
        self.thread.tell_tool(|| Event::Reduction(Endpoint::Begin));
        Contribution::Plain
    }

    /// Threads add their values in the order of their numbers, so a team of a given size always gets the same sum.
    /// Turns are counted from the last barrier, by which every earlier reduction has ended or been cancelled.
    #[cold]
    fn reduce_in_turn(self, lock: &Critical) -> Contribution {
        let (work, phase) = (&self.frame.work, self.frame.position.phase.get());
        let before = Some(work.reductions.get()).filter(|&(last, _)| last == phase).map_or(0, |(_, count)| count);
        let position = before * u64::from(self.size()) + u64::from(self.number());
        let turn = phase.rotate_left(32).wrapping_add(position);
        if let Some(team) = self.frame.team.get() {
            work.reductions.set((phase, before + 1));
            // Counted, so that the end of the region forgets the phase, which another team may have too.
            work.count_construct();
            work.has_fixed_turns.set(true);
            let has_come = || position == 0 || team.constructs.reduction_turn.load(SeqCst) == turn;
            self.await_turn(turn, || has_come() || self.is_cancelled(Construct::Workshare));
        }
        lock.acquire_unreported(|| self.thread);
        work.reducing.set(Stage::InTurn(turn));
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
        self.thread.tell_tool(|| Event::Reduction(Endpoint::End));
        let stage = self.frame.work.reducing.take();
        if !matches!(stage, Stage::Unguarded) {
            lock.release_unreported();
        }
        if let (Stage::InTurn(turn), Some(team)) = (stage, self.frame.team.get()) {
            team.constructs.reduction_turn.store(turn.wrapping_add(1), SeqCst);
            team.constructs.event_count.notify(turn.wrapping_add(1));
        }
        if blocking {
            self.barrier();
        }
    }
}
