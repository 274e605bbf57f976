//! What a waiting thread does next. Pure: the caller brings the clock. Times are in nanoseconds.
#![forbid(unsafe_code)]

/// About what a sleep and its wake-up cost, so spinning this long at most doubles the price of a wait.
const USUAL_BUDGET: u64 = 40_000;
/// Long enough for a new team's threads to start.
const FIRST_BUDGET: u64 = 400_000;
/// For a thread whose waits are all long.
const SHORTEST_BUDGET: u64 = 5_000;
/// After a wait this long, a wake-up is a small share of the time.
const LONGEST_BUDGET: u64 = 2_000_000;
/// A thread that has a CPU to itself only checks now and then that this is still so.
const FIRST_YIELD: u64 = 10_000;
const LONGEST_YIELD_GAP: u64 = 100_000;
/// A yield that took twice as long as the quickest, within these bounds, ran another thread.
const SHARED_YIELD: (u64, u64) = (1_000, 4_500);
/// Yields in a row that must find nobody before the CPU counts as ours again.
const DOUBT: u8 = 4;
/// On a shared CPU, a pause that outlasts a team-mate who is running, and costs less than a context switch.
const SHORT_PAUSE: u64 = 3_000;
/// It also ends after this many steps, since some clocks move only with the scheduler's tick.
const SHORT_PAUSE_STEPS: u8 = 16;
/// How many such pauses in a row may fail, and then how many waits go by before one is tried again.
const PAUSE_TRIES: i8 = 3;
const PAUSE_HOLIDAY: i8 = 24;
/// Two threads that keep yielding to each other can share a CPU for long while another is idle. The kernel looks
/// for an idle one at a wake-up, so a thread whose pauses keep failing sleeps this often.
const MOVE_PERIOD: u64 = 2_000_000;
/// A yield that took this long gave a whole time slice to a neighbour that never yields.
const LOST_SLICE: u64 = 700_000;
const SHORTEST_SHYNESS: u64 = 2_000_000;
const LONGEST_SHYNESS: u64 = 500_000_000;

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

/// What a thread has learnt about its CPU.
#[derive(Clone, Copy, Default)]
pub struct Neighbours {
    /// Nonzero while other threads want the CPU.
    doubt: u8,
    /// Below 0, the number of waits that go straight to yielding; otherwise, the short pauses that have failed.
    failed_pauses: i8,
    /// 0 until there has been one.
    quickest_yield: u32,
    /// Until then the thread sleeps rather than yields.
    shy_until: u64,
    shyness: u64,
    last_sleep: u64,
}

impl Neighbours {
    /// Whether a wait should begin by pausing. On a shared CPU that pays only if the team runs all at once.
    #[inline(always)]
    pub fn allow_pausing(self) -> bool {
        self.doubt == 0 || self.failed_pauses >= 0
    }

    #[inline(always)]
    pub fn are_few(self) -> bool {
        self.doubt == 0
    }

    /// Learns from a wait on a shared CPU that is over.
    pub fn waited(&mut self, only_paused: bool) {
        self.failed_pauses = match self.failed_pauses {
            -1 => PAUSE_TRIES - 1,
            0.. if only_paused => 0,
            failed if failed + 1 == PAUSE_TRIES => -PAUSE_HOLIDAY,
            failed => failed + 1,
        };
    }

    pub fn slept(&mut self, now: u64) {
        self.last_sleep = now;
    }

    /// Learns from one yield. Returns whether another thread ran.
    pub fn yielded(&mut self, before: u64, after: u64) -> bool {
        let took = after - before;
        if self.quickest_yield == 0 || took < self.quickest_yield.into() {
            self.quickest_yield = took.clamp(1, SHARED_YIELD.1) as u32;
        }
        let shared = took > (2 * u64::from(self.quickest_yield)).clamp(SHARED_YIELD.0, SHARED_YIELD.1);
        self.doubt = if shared { DOUBT } else { self.doubt.saturating_sub(1) };
        if took > LOST_SLICE {
            // One lost slice may be a passing daemon. A neighbour that stays takes the next as well.
            let again = before < self.shy_until + self.shyness;
            self.shyness = if again { (4 * self.shyness).min(LONGEST_SHYNESS) } else { SHORTEST_SHYNESS };
            self.shy_until = after + if again { self.shyness } else { 0 };
        }
        shared
    }
}

/// How long one kind of wait is worth spinning through.
#[derive(Clone, Copy)]
pub struct Budget(u64);

impl Budget {
    pub const fn new() -> Self {
        Self(FIRST_BUDGET)
    }

    /// A wait that spinning could have covered raises the budget; a longer one lowers it.
    pub fn learn(&mut self, waited: u64) {
        if waited > LONGEST_BUDGET {
            self.0 = (self.0 / 2).max(SHORTEST_BUDGET);
        } else if 2 * waited > self.0 {
            self.0 = (2 * waited).clamp(USUAL_BUDGET, LONGEST_BUDGET);
        }
    }
}

/// One wait in progress.
pub struct Spin {
    start: u64,
    budget: u64,
    may_sleep_early: bool,
    next_yield: u64,
    only_paused: bool,
    steps: u8,
}

impl Spin {
    pub fn new(start: u64, budget: Budget, limits: Limits) -> Self {
        Self {
            start,
            budget: limits.fixed.unwrap_or(budget.0.min(limits.ceiling)),
            may_sleep_early: limits.fixed != Some(u64::MAX),
            next_yield: FIRST_YIELD,
            only_paused: true,
            steps: 0,
        }
    }

    /// After a wake-up that did not end the wait. More are likely to follow, and cost less if the thread is awake.
    pub fn restart(&mut self, now: u64) {
        (self.start, self.budget, self.next_yield) = (now, self.budget.min(USUAL_BUDGET), FIRST_YIELD);
    }

    pub fn has_only_paused(&self) -> bool {
        self.only_paused
    }

    pub fn step(&mut self, now: u64, neighbours: Neighbours) -> Step {
        let waited = now - self.start;
        let should_move = !neighbours.allow_pausing() && now - neighbours.last_sleep > MOVE_PERIOD;
        let is_shy = (now < neighbours.shy_until || should_move) && self.may_sleep_early;
        self.steps = self.steps.saturating_add(1);
        let is_brief = self.only_paused && waited < SHORT_PAUSE && self.steps <= SHORT_PAUSE_STEPS;
        let step = if is_brief && neighbours.allow_pausing() {
            Step::Pause
        } else if waited >= self.budget || is_shy {
            Step::Sleep
        } else if !neighbours.are_few() || waited >= self.next_yield {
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

    const LEARNT: Limits = Limits { fixed: None, ceiling: u64::MAX };
    const ACTIVE: Limits = Limits { fixed: Some(u64::MAX), ..LEARNT };

    /// How long a wait that starts at `start` goes on before it first takes this step, up to a second.
    fn time_to(step: Step, start: u64, budget: Budget, limits: Limits, neighbours: Neighbours) -> Option<u64> {
        let mut spin = Spin::new(start, budget, limits);
        (0..1_000_000).map(|tick| 1000 * tick).find(|waited| spin.step(start + waited, neighbours) == step)
    }

    fn after_yields(durations: &[u64]) -> (Neighbours, u64) {
        let (mut neighbours, mut now) = (Neighbours::default(), 1 << 40);
        for took in durations {
            neighbours.yielded(now, now + took);
            now += took;
        }
        (neighbours, now)
    }

    #[test]
    fn the_budget_covers_short_gaps_and_gives_up_on_long_ones() {
        let (mut budget, alone) = (Budget::new(), Neighbours::default());
        budget.learn(600_000);
        assert_eq!(time_to(Step::Sleep, 0, budget, LEARNT, alone), Some(1_200_000));
        assert_eq!(time_to(Step::Sleep, 0, budget, Limits { ceiling: 40_000, ..LEARNT }, alone), Some(40_000));
        (0..10).for_each(|_| budget.learn(20_000_000));
        assert_eq!(time_to(Step::Sleep, 0, budget, LEARNT, alone), Some(SHORTEST_BUDGET));
    }

    #[test]
    fn passive_sleeps_after_a_short_pause_and_active_never_does() {
        let (beside_hog, now) = after_yields(&[3_000_000; 3]);
        let passive = Limits { fixed: Some(0), ..LEARNT };
        assert_eq!(time_to(Step::Sleep, 0, Budget::new(), passive, Neighbours::default()), Some(SHORT_PAUSE));
        assert_eq!(time_to(Step::Sleep, now, Budget::new(), ACTIVE, beside_hog), None);
    }

    #[test]
    fn a_slow_system_call_is_not_a_neighbour() {
        assert!(after_yields(&[1_700, 2_400, 3_000]).0.are_few());
        assert!(!after_yields(&[1_700, 6_000]).0.are_few());
        assert!(!after_yields(&[300, 1_500]).0.are_few());
        assert!(after_yields(&[300, 1_500, 300, 300, 300, 300]).0.are_few());
    }

    #[test]
    fn only_a_neighbour_that_stays_stops_the_yielding() {
        let (once, now) = after_yields(&[3_000_000]);
        assert_eq!(time_to(Step::Yield, now, Budget::new(), LEARNT, once), Some(SHORT_PAUSE));
        let (twice, now) = after_yields(&[3_000_000; 2]);
        assert_eq!(time_to(Step::Sleep, now, Budget::new(), LEARNT, twice), Some(SHORT_PAUSE));
    }

    #[test]
    fn pausing_on_a_shared_cpu_stops_when_it_fails_and_is_tried_again() {
        let (mut shared, now) = after_yields(&[6_000]);
        (0..PAUSE_TRIES).for_each(|_| shared.waited(false));
        assert_eq!(time_to(Step::Sleep, now, Budget::new(), LEARNT, shared), Some(0));
        shared.slept(now);
        assert_eq!(time_to(Step::Yield, now, Budget::new(), LEARNT, shared), Some(0));
        (0..PAUSE_HOLIDAY).for_each(|_| shared.waited(false));
        assert_eq!(time_to(Step::Yield, now, Budget::new(), LEARNT, shared), Some(SHORT_PAUSE));
    }
}
