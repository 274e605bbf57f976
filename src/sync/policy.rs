//! What a waiting thread does next. Pure: the caller brings the clock. Times are in nanoseconds.
#![forbid(unsafe_code)]

/// About what a sleep and its wake-up cost, so spinning this long at most doubles the price of a wait.
const SHORTEST_BUDGET: u64 = 40_000;
/// After a wait this long, a wake-up is a small share of the time.
const LONGEST_BUDGET: u64 = 2_000_000;
/// A thread that has a CPU to itself only checks now and then that this is still so.
const FIRST_YIELD: u64 = 3_000;
const LONGEST_YIELD_GAP: u64 = 50_000;
/// A yield that took this long ran another thread.
const SHARED_YIELD: u64 = 2_000;
/// Yields in a row that must find nobody before the CPU counts as ours again.
const DOUBT: u8 = 8;
/// A yield that took this long gave a whole time slice to a neighbour that never yields.
const LOST_SLICE: u64 = 700_000;
const SHORTEST_SHYNESS: u64 = 4_000_000;
const LONGEST_SHYNESS: u64 = 500_000_000;
/// How long a thread that does not yield pauses before it sleeps.
const SHY_PAUSE: u64 = 3_000;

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
    /// Until then the thread sleeps rather than yields.
    shy_until: u64,
    shyness: u64,
}

impl Neighbours {
    pub fn want_the_cpu(self) -> bool {
        self.doubt > 0
    }

    /// Learns from one yield. Returns whether another thread ran.
    pub fn yielded(&mut self, before: u64, after: u64) -> bool {
        let took = after - before;
        let shared = took > SHARED_YIELD;
        self.doubt = if shared { DOUBT } else { self.doubt.saturating_sub(1) };
        if took > LOST_SLICE {
            let again = before < self.shy_until + LONGEST_SHYNESS.min(4 * self.shyness);
            self.shyness = if again { (4 * self.shyness).min(LONGEST_SHYNESS) } else { SHORTEST_SHYNESS };
            self.shy_until = after + self.shyness;
        }
        shared
    }
}

/// How long one kind of wait is worth spinning through.
#[derive(Clone, Copy)]
pub struct Budget(u64);

impl Budget {
    pub const fn new() -> Self {
        Self(SHORTEST_BUDGET)
    }

    /// A wait that spinning could have covered raises the budget; a longer one lowers it.
    pub fn learn(&mut self, waited: u64) {
        self.0 = if waited <= LONGEST_BUDGET {
            self.0.max((2 * waited).min(LONGEST_BUDGET))
        } else {
            (self.0 / 2).max(SHORTEST_BUDGET)
        };
    }
}

/// One wait in progress.
pub struct Spin {
    start: u64,
    budget: u64,
    may_sleep_early: bool,
    next_yield: u64,
}

impl Spin {
    pub fn new(start: u64, budget: Budget, limits: Limits) -> Self {
        Self {
            start,
            budget: limits.fixed.unwrap_or(budget.0.min(limits.ceiling)),
            may_sleep_early: limits.fixed != Some(u64::MAX),
            next_yield: FIRST_YIELD,
        }
    }

    /// After a wake-up that did not end the wait. More are likely to follow, and cost less if the thread is awake.
    pub fn restart(&mut self, now: u64) {
        (self.start, self.budget, self.next_yield) = (now, self.budget.min(SHORTEST_BUDGET), FIRST_YIELD);
    }

    pub fn step(&mut self, now: u64, neighbours: Neighbours) -> Step {
        let waited = now - self.start;
        if waited >= self.budget {
            Step::Sleep
        } else if now < neighbours.shy_until && self.may_sleep_early {
            if waited < SHY_PAUSE { Step::Pause } else { Step::Sleep }
        } else if neighbours.want_the_cpu() || waited >= self.next_yield {
            self.next_yield = waited + (2 * waited).clamp(FIRST_YIELD, LONGEST_YIELD_GAP);
            Step::Yield
        } else {
            Step::Pause
        }
    }
}
