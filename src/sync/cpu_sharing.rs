//! Whether other programs want a thread's CPU, guessed from its yields. Pure, in nanoseconds.
#![forbid(unsafe_code)]

use super::costs::Costs;
use core::mem::replace;

/// Yields in a row that must find nobody before the CPU counts as ours again.
const FULL_SUSPICION: u8 = 4;
/// On a shared CPU a wait may begin by holding on to it, for one to four times this many context switches. If the rest
/// of the team gets its CPUs meanwhile, the team runs all at once, with no switch. The length varies so that, of two
/// teams that each hold a CPU that the other needs, one gives way.
const HOLD: u64 = 3;
/// Holds are paid for by the context switches that they save, and by one part in this many of all time.
const HOLD_SHARE: u64 = 256;
/// A yield that took this long gave a whole time slice to a neighbour that never yields. Linux's least is 0.7 ms.
pub const SLICE: u64 = 700_000;
/// Threads that keep yielding to each other can stay on the wrong CPUs for long. The kernel chooses again at a wake-up,
/// so such a thread sleeps this often.
const MOVE_PERIOD: u64 = 3 * SLICE;
const LONGEST_NO_YIELD: u64 = 500_000_000;

#[derive(Clone, Copy, Default)]
pub struct CpuSharing {
    /// Nonzero while other threads may want the CPU.
    suspicion: u8,
    pub costs: Costs,
    /// Then it keeps apart from its team-mates, which a wake-up would undo.
    pub has_long_turns: bool,
    /// The credit for holds is what has accrued since this time.
    credit_from: u64,
    /// Until then the thread sleeps rather than yields.
    no_yield_until: u64,
    no_yield_for: u64,
    last_sleep: u64,
    last_loss: u64,
}

impl CpuSharing {
    pub fn is_alone(self) -> bool {
        self.suspicion == 0
    }

    /// It takes two slow yields in a row, since one may only have missed the cache.
    pub fn is_surely_shared(self) -> bool {
        self.suspicion == FULL_SUSPICION
    }

    pub fn shortest_hold(self) -> u64 {
        HOLD * self.costs.switch()
    }

    /// Enough for eight of the longest holds.
    fn most_credit(self) -> u64 {
        32 * self.shortest_hold()
    }

    fn credit(self, now: u64) -> u64 {
        (now.saturating_sub(self.credit_from) / HOLD_SHARE).min(self.most_credit())
    }

    pub fn has_full_credit(self, now: u64) -> bool {
        self.credit(now) == self.most_credit()
    }

    /// How long a wait that starts now may hold a shared CPU.
    pub fn hold(self, now: u64) -> u64 {
        let shortest = self.shortest_hold();
        if self.credit(now) < 4 * shortest { 0 } else { shortest + (crate::hash::scatter(now) >> 32) % (3 * shortest) }
    }

    /// Learns from a hold of this length, and from whether it was the whole wait.
    pub fn held(&mut self, length: u64, sufficed: bool, now: u64) {
        if sufficed || length != 0 {
            let credit = (self.credit(now) + if sufficed { self.costs.switch() } else { 0 }).saturating_sub(length);
            self.credit_from = now.saturating_sub(credit * HOLD_SHARE);
        }
    }

    /// Whether the thread does better to sleep than to yield.
    pub fn favour_sleep(self, now: u64) -> bool {
        let is_due = self.is_surely_shared() && !self.has_long_turns && now - self.last_sleep > MOVE_PERIOD;
        now < self.no_yield_until || is_due
    }

    pub fn slept(&mut self, before: u64, after: u64) {
        self.last_sleep = after;
        // A thread that no longer yields would otherwise never learn that its neighbours have left.
        self.suspicion = self.suspicion.saturating_sub((after - before > 16 * SLICE).into());
    }

    pub fn yielded(&mut self, before: u64, after: u64) {
        let took = after - before;
        self.costs.yielded(took);
        // A yield that took three times as long as the quickest may have run another thread.
        let is_slow = took > 3 * self.costs.idle_yield();
        self.suspicion = match self.suspicion {
            0 => is_slow.into(),
            _ if is_slow => FULL_SUSPICION,
            suspicion => suspicion - 1,
        };
        // A team-mate's serial stretches look the same, but the thread has its fair share between them.
        if took > SLICE && 4 * (before - replace(&mut self.last_loss, after)) < took {
            // One lost slice may be a passing daemon. A neighbour that stays takes the next as well.
            let again = before < self.no_yield_until + self.no_yield_for;
            self.no_yield_for = if again { (4 * self.no_yield_for).min(LONGEST_NO_YIELD) } else { 3 * SLICE };
            self.no_yield_until = after + if again { self.no_yield_for } else { 0 };
        }
    }
}

#[cfg(test)]
impl CpuSharing {
    /// The state after yields of these lengths and a sleep, and the time by then.
    pub fn after_yields(durations: &[u64]) -> (Self, u64) {
        let (mut sharing, mut now) = (Self::default(), 1 << 40);
        for took in durations {
            sharing.yielded(now, now + took);
            now += took;
        }
        sharing.slept(now, now);
        (sharing, now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(durations: &[u64]) -> CpuSharing {
        CpuSharing::after_yields(durations).0
    }

    /// The share of a second that goes to holds, if there is a wait every 20 µs that a hold ends after `needs`.
    fn share_held(needs: u64) -> f64 {
        let ((mut shared, start), mut held) = (CpuSharing::after_yields(&[1_500, 6_000, 6_000]), 0);
        for now in (start..start + 1_000_000_000).step_by(20_000) {
            let hold = shared.hold(now);
            held += hold.min(needs);
            shared.held(hold.min(needs), hold >= needs, now);
        }
        held as f64 / 1e9
    }

    #[test]
    fn a_slow_system_call_is_not_a_neighbour() {
        assert!(after(&[1_700, 2_400, 4_000]).is_alone());
        assert!(after(&[300, 9_000, 300]).is_alone());
        assert!(!after(&[300, 9_000]).is_surely_shared());
        assert!(after(&[1_700, 6_000, 6_000]).is_surely_shared());
        assert!(after(&[300, 1_500, 1_500]).is_surely_shared());
        assert!(after(&[300, 1_500, 1_500, 300, 300, 300, 300]).is_alone());
    }

    #[test]
    fn long_sleeps_make_a_thread_forget_its_neighbours() {
        let mut shared = after(&[6_000; 2]);
        (0..100).for_each(|_| shared.slept(0, 50_000));
        assert!(shared.is_surely_shared());
        (0..FULL_SUSPICION).for_each(|_| shared.slept(0, 20_000_000));
        assert!(shared.is_alone());
    }

    #[test]
    fn one_slow_yield_never_leads_to_sleep() {
        for took in [5_000, 100_000, 3_000_000] {
            let (once, now) = CpuSharing::after_yields(&[300, took]);
            assert!(!once.favour_sleep(now) && !once.favour_sleep(now + 10 * MOVE_PERIOD));
        }
    }

    #[test]
    fn a_neighbour_that_keeps_whole_slices_stops_the_yielding() {
        let (beside_hog, now) = CpuSharing::after_yields(&[3_000_000; 3]);
        assert!(beside_hog.favour_sleep(now));
        let (beside_mate, now) = CpuSharing::after_yields(&[1_000_000, 500_000].repeat(9));
        assert!(!beside_mate.favour_sleep(now));
    }

    #[test]
    fn a_thread_that_takes_turns_sleeps_now_and_then_unless_its_turns_are_long() {
        let (mut shared, now) = CpuSharing::after_yields(&[6_000; 2]);
        let later = now + 2 * MOVE_PERIOD;
        assert!(!shared.favour_sleep(now) && shared.favour_sleep(later));
        assert!(!CpuSharing { has_long_turns: true, ..shared }.favour_sleep(later));
        shared.slept(later, later);
        assert!(!shared.favour_sleep(later));
    }

    #[test]
    fn holds_go_on_only_while_they_save_more_than_they_cost() {
        assert_eq!(share_held(1_000), 0.05);
        let (shared, start) = CpuSharing::after_yields(&[1_500, 6_000, 6_000]);
        let allowed = 1.0 / HOLD_SHARE as f64 + shared.credit(start) as f64 / 1e9;
        assert!((0.002..=allowed).contains(&share_held(u64::MAX)));
        assert!(share_held(15_000) < 0.01);
    }
}
