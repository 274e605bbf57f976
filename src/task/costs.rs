//! Learning which `task` constructs make tasks too small to be worth handing to another thread.
//!
//! Each construct has a credit. A task earns what running it at once saves, or loses what doing so would keep
//! the rest of the team waiting. So a few long tasks among many short ones are enough to keep them all shared.
//!
//! What it saves is a *hand-over*: the time that its maker takes to queue it. That is measured, since it is several times
//! longer between distant cores, or when thieves empty the queue at every push. Times are in nanoseconds.

use core::cell::Cell;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// A longer push has woken a thread, or been interrupted.
const LONGEST_PUSH: u32 = 500;
/// A hand-over is a push, as much again for the descriptor and the counts, and no less than this.
const SHORTEST_HAND_OVER: u32 = 48;
/// That of a task with dependences is this many times as long: it also moves nodes and edges, which no push shows.
const DEPENDENT: u32 = 8;
/// A construct is tiny from a credit of this many hand-overs.
const TINY_FROM: i64 = 8;
/// Enough that an interrupt does not end the credit, yet spent by one task of any real length.
const MOST_CREDIT: i64 = 100_000;
const MOST_DEBT: i64 = -2_000_000;
const SLOTS: usize = 16;
/// After a slow lap, one task is timed by itself for each of these that it took.
const TIME_PER_DOUBT: u64 = 256;

/// Relaxed: estimates, in which a lost update is noise.
#[derive(Default)]
pub(super) struct TaskCosts {
    /// Each holds a construct's tag and its credit.
    slots: [AtomicU64; SLOTS],
    hand_over: AtomicU32,
}

impl TaskCosts {
    /// The construct's slot, its tag, and its credit.
    fn look_up(&self, site: usize) -> (&AtomicU64, u64, i64) {
        let hash = crate::hash::scatter(site as u64);
        let (slot, tag) = (&self.slots[(hash >> (u64::BITS - SLOTS.ilog2())) as usize], hash >> 32 << 32);
        let word = slot.load(Relaxed);
        (slot, tag, if word >> 32 << 32 == tag { (word as i32).into() } else { 0 })
    }

    pub(super) fn hand_over(&self, has_dependences: bool) -> u32 {
        self.hand_over.load(Relaxed).max(SHORTEST_HAND_OVER) * if has_dependences { DEPENDENT } else { 1 }
    }

    /// Producers that roughly agree leave the line unwritten.
    pub(super) fn learn_push(&self, usual: u32) {
        let (before, after) = (self.hand_over(false), (2 * usual).max(SHORTEST_HAND_OVER));
        if before.abs_diff(after) > before / 4 {
            self.hand_over.store(after, Relaxed);
        }
    }

    pub(super) fn is_tiny(&self, site: usize) -> bool {
        self.look_up(site).2 >= TINY_FROM * i64::from(self.hand_over(false))
    }

    /// A task that made others is never tiny, whatever its time.
    pub(super) fn learn_of_parent(&self, site: usize) {
        self.learn(site, MOST_DEBT, 2);
    }

    /// `saved` is a hand-over less the task's time.
    pub(super) fn learn(&self, site: usize, saved: i64, team_size: u32) {
        let (slot, tag, before) = self.look_up(site);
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
    /// What quick laps have saved.
    unreported: Cell<i64>,
    usual_push: Cell<u32>,
}

impl Stopwatch {
    pub(super) fn is_in_doubt(&self) -> bool {
        self.doubt.get() != 0
    }

    /// Returns the mean of the last few pushes.
    pub(super) fn pushed(&self, took: u64) -> u32 {
        self.usual_push.update(|usual| (7 * usual + took.min(LONGEST_PUSH.into()) as u32).div_ceil(8));
        self.usual_push.get()
    }

    /// What running the task at once saves, unless there is nothing to report yet. `start` and `end` are in ticks.
    #[inline(always)]
    pub(super) fn stop(
        &self,
        start: Option<u64>,
        end: u64,
        hand_over: u32,
        in_nanoseconds: impl Fn(u64) -> u64,
    ) -> Option<i64> {
        let (last_end, hand_over) = (self.last_end.replace(end), i64::from(hand_over));
        let took = in_nanoseconds(end.saturating_sub(start.unwrap_or(last_end))).min(MOST_DEBT.unsigned_abs()) as i64;
        if start.is_some() {
            self.doubt.update(|doubt| doubt.saturating_sub(1));
            return Some(hand_over - took);
        }
        if took <= 2 * hand_over {
            self.unreported.update(|saved| saved + (hand_over - took).max(0));
            return (self.unreported.get() > MOST_CREDIT / 16).then(|| self.unreported.take());
        }
        self.doubt.set((took as u64).div_ceil(TIME_PER_DOUBT) as u32);
        (took > hand_over + i64::from(LONGEST_PUSH)).then(|| hand_over - took.min(MOST_CREDIT + hand_over))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For a team whose hand-overs take 400 ns.
    fn slow_team() -> TaskCosts {
        let costs = TaskCosts::default();
        costs.learn_push(200);
        costs
    }

    /// How many of the long tasks would have run at once.
    fn long_tasks_unshared(tiny_between: usize, long: i64) -> usize {
        let costs = slow_team();
        let unshared = |_: &_| {
            (0..tiny_between).for_each(|_| costs.learn(1, 400 - 100, 4));
            let was_tiny = costs.is_tiny(1);
            costs.learn(1, 400 - long, 4);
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
        let (costs, stopwatch) = (slow_team(), Stopwatch::default());
        (0..1000).for_each(|_| costs.learn(1, 400 - 100, 2));
        let reports: std::vec::Vec<_> =
            (1..=4200).filter_map(|task| stopwatch.stop(None, 100 * task, 400, u64::from)).collect();
        assert_eq!(reports, [21 * 300; 200]);
        assert!(!stopwatch.is_in_doubt());
        costs.learn(1, stopwatch.stop(None, 1_400_000, 400, u64::from).unwrap(), 2);
        assert!(!costs.is_tiny(1) && stopwatch.is_in_doubt());
        assert_eq!(stopwatch.stop(Some(2_000_000), 2_000_100, 400, u64::from), Some(300));
    }

    #[test]
    fn constructs_are_judged_apart_and_parents_are_never_tiny() {
        let costs = slow_team();
        (0..1000).for_each(|_| costs.learn(0x1000, 400 - 50, 2));
        assert!(costs.is_tiny(0x1000) && (0x1001..0x2000).all(|other| !costs.is_tiny(other)));
        costs.learn_of_parent(0x1000);
        assert!(!costs.is_tiny(0x1000));
    }

    #[test]
    fn a_task_is_tiny_only_where_a_hand_over_takes_longer() {
        let (costs, stopwatch) = (TaskCosts::default(), Stopwatch::default());
        let is_tiny_after = |pushes: &[u64]| {
            pushes.iter().cycle().take(64).for_each(|&push| costs.learn_push(stopwatch.pushed(push)));
            (0..30_000).for_each(|_| costs.learn(1, i64::from(costs.hand_over(false)) - 200, 2));
            costs.is_tiny(1)
        };
        let one_wake_up = [&[30; 55][..], &[50_000], &[30; 8]].concat();
        assert_eq!([&[30][..], &[200], &one_wake_up].map(is_tiny_after), [false, true, false]);
    }
}
