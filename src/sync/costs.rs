//! What a wake-up and a yield cost one thread, as it has measured them. The rules for waiting count in these, so they
//! scale from bare metal to a sandbox. Pure, in nanoseconds.
#![forbid(unsafe_code)]

/// Each cost is kept within these. Beyond them it was not the call that was measured, and a wake-up also leaves a cold
/// cache that its lateness does not show.
const WAKE: [u64; 2] = [20_000, 100_000];
const YIELD: [u64; 2] = [330, 1_500];
/// A quicker yield does not make a context switch any quicker.
const USUAL_YIELD: u64 = 600;

/// 0 stands for a cost that has not been measured.
#[derive(Clone, Copy, Default)]
pub struct Costs {
    wake: u32,
    quickest_yield: u32,
}

impl Costs {
    /// The cost falls at once and rises slowly, since a slow wake-up has mostly waited for a CPU.
    pub fn woke(&mut self, lateness: u64) {
        self.wake = lateness.min(self.wake() + self.wake() / 8).clamp(WAKE[0], WAKE[1]) as u32;
    }

    pub fn yielded(&mut self, took: u64) {
        if self.quickest_yield == 0 || took < self.quickest_yield.into() {
            self.quickest_yield = took.clamp(YIELD[0], YIELD[1]) as u32;
        }
    }

    fn wake(self) -> u64 {
        if self.wake == 0 { WAKE[0] } else { self.wake.into() }
    }

    /// To the sleeper and its waker together. Spinning this long at most doubles the price of a wait.
    pub fn sleep(self) -> u64 {
        2 * self.wake()
    }

    /// One that finds nobody else to run.
    pub fn idle_yield(self) -> u64 {
        if self.quickest_yield == 0 { USUAL_YIELD } else { self.quickest_yield.into() }
    }

    /// Giving the CPU away and getting it back.
    pub fn switch(self) -> u64 {
        4 * self.idle_yield().max(USUAL_YIELD)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_slow_wake_up_hardly_counts_but_a_slow_machine_does() {
        let mut costs = Costs::default();
        costs.woke(3_000_000);
        assert_eq!(costs.sleep(), 45_000);
        (0..20).for_each(|_| costs.woke(70_000));
        assert_eq!(costs.sleep(), 140_000);
        costs.woke(15_000);
        assert_eq!(costs.sleep(), 40_000);
    }
}
