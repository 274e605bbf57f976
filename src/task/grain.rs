//! Learning which `task` constructs make tasks too small to be worth handing to another thread.
//!
//! Each construct has a credit. A task earns what running it at once saves, or loses what doing so would keep
//! the rest of the team waiting. So a few long tasks among many short ones are enough to keep them all shared.

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// About what a hand-over costs its two threads in cache misses, in nanoseconds.
const HAND_OVER: i64 = 400;
/// Enough that an interrupt does not end the credit, yet spent by one task of any real length.
const MOST_CREDIT: i64 = 100_000;
const TINY_FROM: i64 = 8 * HAND_OVER;
const MOST_DEBT: i64 = -2_000_000;
const SLOTS: usize = 16;

/// Each slot holds a construct's tag and its credit. Relaxed: an estimate, in which a lost update is noise.
#[derive(Default)]
pub(super) struct Grains([AtomicU64; SLOTS]);

impl Grains {
    /// The construct's slot, its tag, and its credit.
    #[inline(always)]
    fn look_up(&self, site: usize) -> (&AtomicU64, u64, i64) {
        let hash = crate::hash::scatter(site as u64);
        let (slot, tag) = (&self.0[(hash >> (u64::BITS - SLOTS.ilog2())) as usize], hash >> 32 << 32);
        let word = slot.load(Relaxed);
        (slot, tag, if word >> 32 << 32 == tag { (word as i32).into() } else { 0 })
    }

    #[inline(always)]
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

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of the long tasks would have run at once.
    fn long_tasks_unshared(tiny_between: usize, long: u64) -> usize {
        let grains = Grains::default();
        let unshared = |_: &_| {
            (0..tiny_between).for_each(|_| grains.learn(1, Some(100), 4));
            let was_tiny = grains.is_tiny(1);
            grains.learn(1, Some(long), 4);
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
    fn constructs_are_judged_apart_and_parents_are_never_tiny() {
        let grains = Grains::default();
        (0..1000).for_each(|_| grains.learn(0x1000, Some(50), 2));
        assert!(grains.is_tiny(0x1000) && (0x1001..0x2000).all(|other| !grains.is_tiny(other)));
        grains.learn(0x1000, None, 2);
        assert!(!grains.is_tiny(0x1000));
    }
}
