//! What a waiting thread does next. Pure: the caller brings the clock, in nanoseconds.
#![forbid(unsafe_code)]

use super::costs::Costs;
use super::cpu_sharing::CpuSharing;

/// A thread may spin through a wait of up to this many wake-ups, so it loses a small share of any that it sleeps in.
const WAKE_SHARE: u64 = 32;
/// The bounds of that length.
const LONGEST_BUDGET: [u64; 2] = [2_000_000, 10_000_000];
/// Long enough for a new team's threads to start.
const FIRST_BUDGET: u64 = 400_000;
/// A thread that has a CPU to itself checks that this is still so, at gaps that grow between these many yields' time.
const YIELD_GAP: [u64; 2] = [16, 160];
/// Once this many short pauses in a row have failed, only one wait in a period pauses.
const PAUSE_TRIES: u8 = 8;
const RETRY_PERIOD: u8 = 64;
/// A step counts for this long while the clock stands still: some move only with the scheduler's tick, and a faked
/// one may never move.
const SHORTEST_STEP: u64 = 200;

/// A thread that runs for less than one part in this many is idle enough for its spinning to be most of its cost.
const LIGHT_DUTY: u64 = 16;

/// What a thread knows of its process as a wait begins.
#[derive(Clone, Copy)]
pub struct Limits {
    /// A budget that the user chose, in place of the learnt one.
    pub fixed: Option<u64>,
    /// Where spinning uses up a quota: the thousandths of the awake threads that it covers.
    pub rationed_to: Option<u64>,
    /// The thread's own team is crowded, so it can never run all at once.
    pub must_take_turns: bool,
}

impl Limits {
    /// Under a quota, a spin may cost what a sleep would, and less as more threads are over it: nothing at twice.
    fn ceiling(self, costs: Costs) -> u64 {
        self.rationed_to.map_or(u64::MAX, |covered| costs.sleep() * (2 * covered).saturating_sub(1000) / 1000)
    }

    /// Whether spinning takes from nobody, and the user has not said how long to spin.
    pub fn may_wake_early(self, sharing: CpuSharing) -> bool {
        self.fixed.is_none() && self.rationed_to.is_none() && !self.has_company(sharing)
    }

    pub fn has_company(self, sharing: CpuSharing) -> bool {
        self.must_take_turns || !sharing.is_alone()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Pause,
    Yield,
    Sleep,
}

/// How long one kind of wait is worth spinning through.
#[derive(Clone, Copy)]
pub struct Budget {
    length: u64,
    /// Waits in a row that outlasted the short pause. It wraps to `PAUSE_TRIES`.
    failed_pauses: u8,
}

impl Default for Budget {
    fn default() -> Self {
        Self { length: FIRST_BUDGET, failed_pauses: 0 }
    }
}

impl Budget {
    fn within(self, limits: Limits, costs: Costs) -> u64 {
        limits.fixed.unwrap_or(self.length.min(limits.ceiling(costs)))
    }

    /// Even a thread with no budget pauses for as long as a context switch, which is less than the sleep it may save.
    fn short_pause(self, costs: Costs) -> u64 {
        match self.failed_pauses {
            0..PAUSE_TRIES => costs.switch(),
            // Threads that wake each other in turn stay out of step until one pauses through a whole wake-up.
            failed if failed.is_multiple_of(RETRY_PERIOD) => 2 * costs.sleep(),
            _ => 0,
        }
    }

    /// Whether the next wait should spin with no questions asked.
    pub fn is_sure(self, limits: Limits, costs: Costs) -> bool {
        self.failed_pauses == 0 || self.within(limits, costs) > costs.switch()
    }

    /// A wait that spinning could have covered raises the budget; a longer one lowers it. `lateness` is the part of
    /// it that the thread took to wake. Counting that would let slow wake-ups keep a team asleep through short gaps.
    pub fn learn(&mut self, waited: u64, lateness: u64, only_paused: bool, costs: Costs) {
        let (needed, longest) =
            (waited - lateness, (WAKE_SHARE * lateness).clamp(LONGEST_BUDGET[0], LONGEST_BUDGET[1]));
        self.length = if needed <= longest {
            (2 * waited).clamp(costs.sleep(), longest).max(self.length)
        } else {
            self.length / 2
        };
        self.failed_pauses = if only_paused { 0 } else { self.failed_pauses.checked_add(1).unwrap_or(PAUSE_TRIES) };
    }
}

/// Work earns a thread as long a spin, whatever its budget. So a pause between bursts of work costs no wake-up, and
/// spinning at most doubles the CPU time of the work.
#[derive(Clone, Copy, Default)]
pub struct Earnings {
    left: u64,
    /// 0 before the first.
    last_wait_end: u64,
}

impl Earnings {
    pub fn begin_wait(&mut self, now: u64) -> u64 {
        let worked = if self.last_wait_end == 0 { 0 } else { now.saturating_sub(self.last_wait_end) };
        self.left = (self.left + worked).min(LONGEST_BUDGET[1]);
        self.left
    }

    pub fn end_wait(&mut self, start: u64, now: u64) {
        (self.left, self.last_wait_end) = (self.left.saturating_sub(now - start), now);
    }
}

/// How much of its time a thread spends running.
#[derive(Clone, Copy, Default)]
pub struct Duty {
    checked: u64,
    cpu_time: u64,
    pub was_light: bool,
}

impl Duty {
    /// Whether the thread has slept through nearly all the time since it last asked, which must be a good while.
    pub fn is_light(&mut self, now: u64, cpu_time: impl FnOnce() -> u64) -> bool {
        if now - self.checked <= LONGEST_BUDGET[0] {
            return false;
        }
        let cpu_time = cpu_time();
        let is_light = self.checked != 0 && LIGHT_DUTY * cpu_time.saturating_sub(self.cpu_time) < now - self.checked;
        *self = Self { checked: now, cpu_time, was_light: is_light };
        is_light
    }
}

/// One wait in progress.
pub struct Spin {
    start: u64,
    budget: u64,
    limits: Limits,
    /// How far into the wait it last yielded.
    last_yield: u64,
    /// How long the wait pauses before it does anything else.
    first_pause: u64,
    only_paused: bool,
    /// The clock's last reading, and the steps since it changed.
    seen: u64,
    steps: u64,
}

impl Spin {
    pub fn new(start: u64, mut budget: Budget, earned: u64, limits: Limits, sharing: CpuSharing) -> Self {
        let (costs, has_company) = (sharing.costs, limits.has_company(sharing));
        if !has_company && earned > 2 * costs.sleep() {
            budget.length = budget.length.max(earned);
        }
        let (pause, longest_hold) = match budget.within(limits, costs) > costs.switch() {
            true => (costs.switch(), limits.fixed.unwrap_or(limits.ceiling(costs))),
            false => (budget.short_pause(costs), budget.short_pause(costs)),
        };
        let first_pause = match has_company {
            false => pause,
            true if limits.must_take_turns => 0,
            true => sharing.hold(start).min(longest_hold),
        };
        let budget = budget.within(limits, costs);
        Self { start, budget, limits, last_yield: 0, first_pause, only_paused: true, seen: start, steps: 0 }
    }

    /// After a wake-up that did not end the wait. More are likely to follow, and cost less if the thread is awake.
    pub fn restart(&mut self, now: u64, costs: Costs) {
        (self.start, self.budget, self.last_yield) = (now, self.budget.min(costs.sleep()), 0);
        (self.seen, self.steps) = (now, 0);
    }

    /// After waking by itself, for an end that is due by `until`.
    pub fn extend_to(&mut self, until: u64) {
        self.budget = until.saturating_sub(self.start);
    }

    pub fn give_up(&mut self) {
        (self.budget, self.first_pause) = (0, 0);
    }

    pub fn has_only_paused(&self) -> bool {
        self.only_paused
    }

    /// How much of its first pause a wait of this length used.
    pub fn held(&self, waited: u64) -> u64 {
        self.first_pause.min(waited)
    }

    pub fn step(&mut self, now: u64, sharing: CpuSharing) -> Step {
        let waited = now.saturating_sub(self.start) + if now == self.seen { self.steps * SHORTEST_STEP } else { 0 };
        (self.seen, self.steps) = (now, if now == self.seen { self.steps + 1 } else { 1 });
        let [shortest_gap, longest_gap] = YIELD_GAP.map(|yields| yields * sharing.costs.idle_yield());
        let next_yield = self.last_yield + (2 * self.last_yield).clamp(shortest_gap, longest_gap);
        let step = if self.only_paused && waited < self.first_pause {
            Step::Pause
        } else if waited >= self.budget || self.limits.fixed != Some(u64::MAX) && sharing.favour_sleep(now) {
            Step::Sleep
        } else if self.limits.has_company(sharing) || waited >= next_yield {
            self.last_yield = waited;
            Step::Yield
        } else {
            Step::Pause
        };
        self.only_paused &= step == Step::Pause;
        step
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEARNT: Limits = Limits { fixed: None, rationed_to: None, must_take_turns: false };
    const ACTIVE: Limits = Limits { fixed: Some(u64::MAX), ..LEARNT };
    /// A context switch, at the costs that a thread starts with, rounded up to the steps of `time_to`.
    const SHORT_PAUSE: u64 = 3_000;

    fn learn(budget: &mut Budget, waited: u64, lateness: u64, only_paused: bool) {
        budget.learn(waited, lateness, only_paused, Costs::default());
    }

    /// How long a wait that starts at `start` goes on before it first takes this step, up to a second.
    fn time_to(step: Step, start: u64, budget: Budget, limits: Limits, sharing: CpuSharing) -> Option<u64> {
        let mut spin = Spin::new(start, budget, 0, limits, sharing);
        (0..1_000_000).map(|tick| 1000 * tick).find(|waited| spin.step(start + waited, sharing) == step)
    }

    #[test]
    fn the_budget_covers_short_gaps_and_gives_up_on_long_ones() {
        let (mut budget, alone) = (Budget::default(), CpuSharing::default());
        learn(&mut budget, 600_000, 0, true);
        assert_eq!(time_to(Step::Sleep, 0, budget, LEARNT, alone), Some(1_200_000));
        let rationed =
            |covered| time_to(Step::Sleep, 0, budget, Limits { rationed_to: Some(covered), ..LEARNT }, alone);
        assert_eq!([1000, 975, 600, 400].map(rationed), [40_000, 38_000, 8_000, SHORT_PAUSE].map(Some));
        (0..30).for_each(|_| learn(&mut budget, 20_000_000, 0, false));
        assert_eq!(time_to(Step::Sleep, 0, budget, LEARNT, alone), Some(0));
    }

    #[test]
    fn slow_wake_ups_do_not_make_a_short_gap_look_long() {
        let spins_for = |waited, lateness| {
            let mut budget = Budget::default();
            (0..30).for_each(|_| learn(&mut budget, waited, lateness, false));
            budget.length
        };
        assert_eq!(spins_for(2_800_000, 2_000_000), 5_600_000);
        assert_eq!(spins_for(2_800_000, 60_000), 0);
        assert_eq!(spins_for(22_000_000, 2_000_000), 0);
    }

    #[test]
    fn passive_sleeps_after_a_short_pause_and_active_never_does() {
        let (beside_hog, now) = CpuSharing::after_yields(&[3_000_000; 3]);
        let passive = Limits { fixed: Some(0), ..LEARNT };
        assert_eq!(time_to(Step::Sleep, 0, Budget::default(), passive, CpuSharing::default()), Some(SHORT_PAUSE));
        assert_eq!(time_to(Step::Sleep, now, Budget::default(), ACTIVE, beside_hog), None);
    }

    #[test]
    fn a_shared_cpu_is_held_while_there_is_credit_but_never_past_a_limit() {
        let (mut shared, now) = CpuSharing::after_yields(&[6_000; 2]);
        let yields = time_to(Step::Yield, now, Budget::default(), LEARNT, shared).unwrap();
        assert!((shared.shortest_hold()..=4 * shared.shortest_hold()).contains(&yields));
        for limits in [Limits { fixed: Some(8_000), ..LEARNT }, Limits { rationed_to: Some(600), ..LEARNT }] {
            assert_eq!(time_to(Step::Sleep, now, Budget::default(), limits, shared), Some(8_000));
        }
        shared.held(u64::MAX, false, now);
        assert_eq!(time_to(Step::Yield, now, Budget::default(), LEARNT, shared), Some(0));
    }

    #[test]
    fn a_short_pause_that_keeps_failing_is_tried_only_now_and_then() {
        let (mut budget, passive) = (Budget::default(), Limits { fixed: Some(0), ..LEARNT });
        let paused = |budget| time_to(Step::Sleep, 0, budget, passive, CpuSharing::default()).unwrap();
        let lengths =
            (0..200).map(|_| (paused(budget), learn(&mut budget, 50_000, 0, false)).0).filter(|&time| time != 0);
        assert!(lengths.eq([SHORT_PAUSE; 8].into_iter().chain([80_000; 3])));
        assert!(!budget.is_sure(passive, Costs::default()) && budget.is_sure(LEARNT, Costs::default()));
        learn(&mut budget, 1_000, 0, true);
        assert!(budget.is_sure(passive, Costs::default()) && paused(budget) == SHORT_PAUSE);
    }

    #[test]
    fn a_crowded_team_yields_at_once_however_quick_its_yields() {
        let (alone, now) = CpuSharing::after_yields(&[400; 9]);
        let first_yield = |limits| time_to(Step::Yield, now, Budget::default(), limits, alone);
        assert_eq!([LEARNT, Limits { must_take_turns: true, ..LEARNT }].map(first_yield), [Some(7_000), Some(0)]);
    }

    #[test]
    fn work_earns_as_long_a_spin_and_waiting_spends_it() {
        let (mut earnings, none) = (Earnings::default(), Budget { length: 0, failed_pauses: 0 });
        let spins = |earned| Spin::new(0, none, earned, LEARNT, CpuSharing::default()).budget;
        earnings.end_wait(1, 1_000_000);
        assert_eq!(spins(earnings.begin_wait(5_000_000)), 4_000_000);
        earnings.end_wait(5_000_000, 25_000_000);
        assert_eq!(spins(earnings.begin_wait(25_010_000)), 0);
        earnings.end_wait(25_010_000, 25_010_000);
        assert_eq!(spins(earnings.begin_wait(9_000_000_000)), LONGEST_BUDGET[1]);
    }

    #[test]
    fn duty_is_light_only_after_a_long_sleep() {
        let mut duty = Duty::default();
        let times = [(20_000, 100), (40_000, 200), (40_100, 201), (50_000, 9_000), (90_000, 9_500)];
        assert_eq!(
            times.map(|(now, used)| duty.is_light(1000 * now, || 1000 * used)),
            [false, true, false, false, true]
        );
    }

    #[test]
    fn a_wait_ends_in_sleep_though_the_clock_stands_still() {
        let (shared, now) = CpuSharing::after_yields(&[6_000; 2]);
        let mut spin = Spin::new(now, Budget::default(), 0, LEARNT, shared);
        assert!((0..1000).any(|_| spin.step(now, shared) == Step::Yield));
        assert!((0..FIRST_BUDGET / SHORTEST_STEP).any(|_| spin.step(now, shared) == Step::Sleep));
    }
}
