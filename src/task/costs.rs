//! Learning which `task` constructs make tasks too small to be worth handing to another thread.
//!
//! Each construct has a credit. A task earns what running it at once saves, or loses what doing so would keep
//! the rest of the team waiting. So a few long tasks among many short ones are enough to keep them all shared.

use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// About what a hand-over costs its two threads in cache misses, in nanoseconds.
const HAND_OVER: i64 = 400;
/// Enough that an interrupt does not end the credit, yet spent by one task of any real length.
const MOST_CREDIT: i64 = 100_000;
const TINY_FROM: i64 = 8 * HAND_OVER;
const MOST_DEBT: i64 = -2_000_000;
const SLOTS: usize = 16;
/// After a slow lap, one task is timed by itself for each of these that it took.
const TIME_PER_DOUBT: u64 = 256;

/// Each slot holds a construct's tag and its credit. Relaxed: an estimate, in which a lost update is noise.
#[derive(Default)]
pub(super) struct TaskCosts([AtomicU64; SLOTS]);

impl TaskCosts {
    /// The construct's slot, its tag, and its credit.
    fn look_up(&self, site: usize) -> (&AtomicU64, u64, i64) {
        let hash = crate::hash::scatter(site as u64);
        let (slot, tag) = (&self.0[(hash >> (u64::BITS - SLOTS.ilog2())) as usize], hash >> 32 << 32);
        let word = slot.load(Relaxed);
        (slot, tag, if word >> 32 << 32 == tag { (word as i32).into() } else { 0 })
    }

    pub(super) fn is_tiny(&self, site: usize) -> bool {
        self.look_up(site).2 >= TINY_FROM
    }

    /// `took` is `None` for a task that made others, whose time says nothing of its size.
    pub(super) fn learn(&self, site: usize, took: Option<u64>, team_size: u32) {
        let (slot, tag, before) = self.look_up(site);
        let saved = took.map_or(MOST_DEBT, |took| HAND_OVER - took.min(u32::MAX.into()) as i64);
        let after =
            (before + if saved < 0 { saved * i64::from(team_size - 1) } else { saved }).clamp(MOST_DEBT, MOST_CREDIT);
        // A construct that stays tiny, or stays large, leaves the line unwritten.
        if after != before {
            slot.store(tag | u64::from(after as u32), Relaxed);
        }
    }
}

/// Reading the clock adds a tenth to a tiny task's cost, so each is timed by a *lap*, from the end of the one before. A
/// slow lap may be a long task, or only a gap between two, so the tasks after it are timed by themselves.
#[derive(Default)]
pub(super) struct Stopwatch {
    last_end: Cell<u64>,
    doubt: Cell<u32>,
}

impl Stopwatch {
    pub(super) fn is_in_doubt(&self) -> bool {
        self.doubt.get() != 0
    }

    /// The time to charge a task with, unless its lap was quick. `start` and `end` are in ticks.
    #[inline(always)]
    pub(super) fn stop(&self, start: Option<u64>, end: u64, in_nanoseconds: impl Fn(u64) -> u64) -> Option<u64> {
        let last_end = self.last_end.replace(end);
        let took = in_nanoseconds(end.saturating_sub(start.unwrap_or(last_end)));
        if start.is_some() {
            self.doubt.update(|doubt| doubt.saturating_sub(1));
            return Some(took);
        }
        (took > 2 * HAND_OVER as u64).then(|| {
            self.doubt.set((took.min(MOST_DEBT.unsigned_abs()) / TIME_PER_DOUBT) as u32);
            took.min(MOST_CREDIT as u64)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of the long tasks would have run at once.
    fn long_tasks_unshared(tiny_between: usize, long: u64) -> usize {
        let costs = TaskCosts::default();
        let unshared = |_: &_| {
            (0..tiny_between).for_each(|_| costs.learn(1, Some(100), 4));
            let was_tiny = costs.is_tiny(1);
            costs.learn(1, Some(long), 4);
            was_tiny
        };
        (0..100).filter(unshared).count()
    }

    #[test]
    fn long_tasks_among_tiny_ones_are_shared() {
        assert_eq!(long_tasks_unshared(99, 20_000), 1);
        assert_eq!(long_tasks_unshared(1000, 1_000_000), 1);
    }

    #[test]
    fn an_interrupt_does_not_end_the_credit() {
        assert_eq!(long_tasks_unshared(5000, 10_000), 100);
    }

    #[test]
    fn the_first_long_task_ends_the_laps_and_the_credit() {
        let (costs, stopwatch) = (TaskCosts::default(), Stopwatch::default());
        (0..1000).for_each(|_| costs.learn(1, Some(100), 2));
        assert!((1..=4000).all(|task| stopwatch.stop(None, 100 * task, u64::from).is_none()));
        assert!(!stopwatch.is_in_doubt());
        costs.learn(1, Some(stopwatch.stop(None, 1_400_000, u64::from).unwrap()), 2);
        assert!(!costs.is_tiny(1) && stopwatch.is_in_doubt());
        assert_eq!(stopwatch.stop(Some(2_000_000), 2_000_100, u64::from), Some(100));
    }

    #[test]
    fn constructs_are_judged_apart_and_parents_are_never_tiny() {
        let costs = TaskCosts::default();
        (0..1000).for_each(|_| costs.learn(0x1000, Some(50), 2));
        assert!(costs.is_tiny(0x1000) && (0x1001..0x2000).all(|other| !costs.is_tiny(other)));
        costs.learn(0x1000, None, 2);
        assert!(!costs.is_tiny(0x1000));
    }
}
