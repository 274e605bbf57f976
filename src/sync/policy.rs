//! What a waiting thread does next. Pure: the caller brings the clock, in nanoseconds. The numbers fit two CPUs.
#![forbid(unsafe_code)]

use super::cpu_sharing::CpuSharing;

/// About what a sleep and its wake-up cost, so spinning this long at most doubles the price of a wait.
const USUAL_BUDGET: u64 = 40_000;
/// Long enough for a new team's threads to start.
const FIRST_BUDGET: u64 = 400_000;
/// After a wait this long, a wake-up is a small share of the time.
const LONGEST_BUDGET: u64 = 2_000_000;
/// Unless it takes more than one part in this many, as on a crowded host. The budget may then go further.
const WAKE_SHARE: u64 = 32;
const SLOW_WAKE_BUDGET: u64 = 10_000_000;
/// A thread that has a CPU to itself only checks now and then that this is still so.
const FIRST_YIELD: u64 = 10_000;
const LONGEST_YIELD_GAP: u64 = 100_000;
/// Even a thread with no budget pauses this long, since that costs less than the sleep that it may save.
const SHORT_PAUSE: u64 = 3_000;
/// Once this many such pauses in a row have failed, only one wait in a period pauses.
const PAUSE_TRIES: u8 = 8;
const RETRY_PERIOD: u8 = 64;
/// A step counts for this long while the clock stands still: some move only with the scheduler's tick, and a faked
/// one may never move.
const SHORTEST_STEP: u64 = 200;

/// A thread that runs for less than one part in this many is idle enough for its spinning to be most of its cost.
const LIGHT_DUTY: u64 = 16;

/// Bounds on spinning that come from outside the thread.
#[derive(Clone, Copy)]
pub struct Limits {
    /// A budget that the user chose, in place of the learnt one.
    pub fixed: Option<u64>,
    /// The most that a learnt budget may spend.
    pub ceiling: u64,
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
    fn within(self, limits: Limits) -> u64 {
        limits.fixed.unwrap_or(self.length.min(limits.ceiling))
    }

    fn first_pause(self) -> u64 {
        match self.failed_pauses {
            0..PAUSE_TRIES => SHORT_PAUSE,
            // Threads that wake each other in turn stay out of step until one pauses through a whole wake-up.
            failed if failed.is_multiple_of(RETRY_PERIOD) => USUAL_BUDGET,
            _ => 0,
        }
    }

    /// Whether the next wait should spin with no questions asked.
    pub fn is_sure(self, limits: Limits) -> bool {
        self.failed_pauses == 0 || self.within(limits) > SHORT_PAUSE
    }

    /// A wait that spinning could have covered raises the budget; a longer one lowers it. `lateness` is the part of
    /// it that the thread took to wake. Counting that would let slow wake-ups keep a team asleep through short gaps.
    pub fn learn(&mut self, waited: u64, lateness: u64, only_paused: bool) {
        let (needed, longest) = (waited - lateness, (WAKE_SHARE * lateness).clamp(LONGEST_BUDGET, SLOW_WAKE_BUDGET));
        self.length = if needed <= longest {
            (2 * waited).clamp(USUAL_BUDGET, longest).max(self.length)
        } else {
            self.length / 2
        };
        self.failed_pauses = if only_paused { 0 } else { self.failed_pauses.checked_add(1).unwrap_or(PAUSE_TRIES) };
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
        if now - self.checked <= LONGEST_BUDGET {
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
    may_sleep_early: bool,
    next_yield: u64,
    /// How long the wait pauses before it does anything else.
    first_pause: u64,
    only_paused: bool,
    /// The clock's last reading, and the steps since it changed.
    seen: u64,
    steps: u64,
}

impl Spin {
    pub fn new(start: u64, budget: Budget, limits: Limits, sharing: CpuSharing) -> Self {
        let pause = if budget.within(limits) > SHORT_PAUSE { SHORT_PAUSE } else { budget.first_pause() };
        let longest_hold =
            if budget.within(limits) > SHORT_PAUSE { limits.fixed.unwrap_or(limits.ceiling) } else { pause };
        Self {
            start,
            budget: budget.within(limits),
            may_sleep_early: limits.fixed != Some(u64::MAX),
            next_yield: FIRST_YIELD,
            first_pause: if sharing.is_alone() { pause } else { sharing.hold(start).min(longest_hold) },
            only_paused: true,
            seen: start,
            steps: 0,
        }
    }

    /// After a wake-up that did not end the wait. More are likely to follow, and cost less if the thread is awake.
    pub fn restart(&mut self, now: u64) {
        (self.start, self.budget, self.next_yield) = (now, self.budget.min(USUAL_BUDGET), FIRST_YIELD);
        (self.seen, self.steps) = (now, 0);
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
        let step = if self.only_paused && waited < self.first_pause {
            Step::Pause
        } else if waited >= self.budget || self.may_sleep_early && sharing.favour_sleep(now) {
            Step::Sleep
        } else if !sharing.is_alone() || waited >= self.next_yield {
            self.next_yield = waited + (2 * waited).clamp(FIRST_YIELD, LONGEST_YIELD_GAP);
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
    use crate::sync::cpu_sharing::HOLD;

    const LEARNT: Limits = Limits { fixed: None, ceiling: u64::MAX };
    const ACTIVE: Limits = Limits { fixed: Some(u64::MAX), ..LEARNT };

    /// How long a wait that starts at `start` goes on before it first takes this step, up to a second.
    fn time_to(step: Step, start: u64, budget: Budget, limits: Limits, sharing: CpuSharing) -> Option<u64> {
        let mut spin = Spin::new(start, budget, limits, sharing);
        (0..1_000_000).map(|tick| 1000 * tick).find(|waited| spin.step(start + waited, sharing) == step)
    }

    #[test]
    fn the_budget_covers_short_gaps_and_gives_up_on_long_ones() {
        let (mut budget, alone) = (Budget::default(), CpuSharing::default());
        budget.learn(600_000, 0, true);
        assert_eq!(time_to(Step::Sleep, 0, budget, LEARNT, alone), Some(1_200_000));
        assert_eq!(time_to(Step::Sleep, 0, budget, Limits { ceiling: 40_000, ..LEARNT }, alone), Some(40_000));
        (0..30).for_each(|_| budget.learn(20_000_000, 0, false));
        assert_eq!(time_to(Step::Sleep, 0, budget, LEARNT, alone), Some(0));
    }

    #[test]
    fn slow_wake_ups_do_not_make_a_short_gap_look_long() {
        let spins_for = |waited, lateness| {
            let mut budget = Budget::default();
            (0..30).for_each(|_| budget.learn(waited, lateness, false));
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
        assert!((HOLD..=4 * HOLD).contains(&yields));
        for limits in [Limits { fixed: Some(4_000), ..LEARNT }, Limits { ceiling: 4_000, ..LEARNT }] {
            assert_eq!(time_to(Step::Sleep, now, Budget::default(), limits, shared), Some(4_000));
        }
        shared.held(u64::MAX, false, now);
        assert_eq!(time_to(Step::Yield, now, Budget::default(), LEARNT, shared), Some(0));
    }

    #[test]
    fn a_short_pause_that_keeps_failing_is_tried_only_now_and_then() {
        let (mut budget, passive) = (Budget::default(), Limits { fixed: Some(0), ..LEARNT });
        let paused = |budget| time_to(Step::Sleep, 0, budget, passive, CpuSharing::default()).unwrap();
        let lengths = (0..200).map(|_| (paused(budget), budget.learn(50_000, 0, false)).0).filter(|&time| time != 0);
        assert!(lengths.eq([SHORT_PAUSE; 8].into_iter().chain([USUAL_BUDGET; 3])));
        assert!(!budget.is_sure(passive) && budget.is_sure(LEARNT));
        budget.learn(1_000, 0, true);
        assert!(budget.is_sure(passive) && paused(budget) == SHORT_PAUSE);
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
        let mut spin = Spin::new(now, Budget::default(), LEARNT, shared);
        assert!((0..1000).any(|_| spin.step(now, shared) == Step::Yield));
        assert!((0..FIRST_BUDGET / SHORTEST_STEP).any(|_| spin.step(now, shared) == Step::Sleep));
    }
}
