//! Whether a thread that takes turns with a team-mate on one CPU would do better on another, busy, CPU.
//!
//! Together, two threads pay for context switches. Apart, each idles while the other works alone. So threads with short
//! turns gain by parting only if they work about equally long in each. Long turns are worth parting for anyway: a library
//! with a barrier of its own, such as oneDNN, spins through a whole time slice when the thread that it waits for is on its
//! CPU. Pure: the caller brings the clocks, in nanoseconds.
#![forbid(unsafe_code)]

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

const WINDOW: u64 = 10_000_000;
/// Turns are short, or long, at these multiples of the cost of a switch.
const SHORT: u64 = 12;
const LONG: u64 = 60;
/// Parting also costs cache misses and stalls, so the switches saved must be worth this many times the idling.
const EVENNESS: u64 = 3;
/// Each window forgets one part in this many of those before, so that a pace takes in serial stretches too.
const MEMORY: u64 = 8;
/// After each move that does not last, the next one waits twice as long, within these bounds. Long turns do not wait.
const PATIENCE: (u64, u64) = (WINDOW, 64 * WINDOW);

/// Where a thread last took turns, and the CPU time that it used in each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    pub cpu: u32,
    pub turn: u32,
}

impl Pace {
    pub const UNKNOWN: Self = Self { cpu: u32::MAX, turn: u32::MAX };

    pub fn is_long(self, switch_cost: u64) -> bool {
        self.turn != Self::UNKNOWN.turn && u64::from(self.turn) > LONG * switch_cost
    }

    pub fn gains_by_leaving(self, mate: Self, switch_cost: u64) -> bool {
        let is_short = u64::from(self.turn) < SHORT * switch_cost;
        let is_even = EVENNESS * u64::from(self.turn.abs_diff(mate.turn)) < switch_cost;
        self.cpu == mate.cpu && (is_short && is_even || self.is_long(switch_cost))
    }
}

/// A thread's pace, where its team-mates can read it, inverted so that 0 is unknown. Relaxed: it is only a hint.
#[derive(Default)]
pub struct SharedPace(AtomicU64);

impl SharedPace {
    pub fn get(&self) -> Pace {
        let word = !self.0.load(Relaxed);
        Pace { cpu: (word >> 32) as u32, turn: word as u32 }
    }

    pub fn set(&self, pace: Pace) {
        self.0.store(!(u64::from(pace.cpu) << 32 | u64::from(pace.turn)), Relaxed);
    }
}

#[derive(Clone, Copy, Default)]
pub struct Turns {
    count: u64,
    used: u64,
    window_end: u64,
    cpu_time_before: u64,
    patience: u64,
    stays_until: u64,
}

impl Turns {
    /// Counts a wait on a shared CPU. At the end of a window, returns the CPU time of an average turn.
    pub fn took_one(&mut self, now: u64, cpu_time: impl FnOnce() -> u64) -> Option<u32> {
        self.count += 1;
        if now < self.window_end {
            return None;
        }
        // After a stretch with no turns, what came before says nothing about those to come.
        let (is_first, cpu_time) = (now - self.window_end > MEMORY * WINDOW, cpu_time());
        self.used += cpu_time.saturating_sub(core::mem::replace(&mut self.cpu_time_before, cpu_time));
        self.window_end = now + WINDOW;
        let (count, used) = (self.count, self.used);
        (self.count, self.used) = if is_first { (0, 0) } else { (count - count / MEMORY, used - used / MEMORY) };
        (!is_first).then(|| u32::try_from(used / count).unwrap_or(u32::MAX))
    }

    pub fn may_move(&self, now: u64) -> bool {
        now >= self.stays_until
    }

    pub fn moved(&mut self, now: u64) {
        let last_one_lasted = now.saturating_sub(self.stays_until) > 4 * self.patience;
        self.patience = if last_one_lasted { PATIENCE.0 } else { (2 * self.patience).min(PATIENCE.1) };
        self.stays_until = now + self.patience;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::vec::Vec;

    #[test]
    fn only_long_turns_or_short_and_even_ones_on_one_cpu_gain() {
        let gains = |own, cpu, turn| Pace { cpu: 3, turn: own }.gains_by_leaving(Pace { cpu, turn }, 6_000);
        assert!(gains(20_000, 3, 21_000));
        assert!(!gains(20_000, 2, 21_000), "already apart");
        assert!(!gains(20_000, 3, 37_000), "the mate has serial work");
        assert!(!gains(200_000, 3, 200_000), "the switches are a small share");
        assert!(gains(500_000, 3, 900_000));
        assert!(!Pace::UNKNOWN.gains_by_leaving(SharedPace::default().get(), 6_000));
    }

    #[test]
    fn a_turn_is_measured_in_cpu_time_once_a_window() {
        let mut turns = Turns::default();
        let times = (1_000_000_000..1_000_000_001 + 3 * WINDOW).step_by(40_000);
        let lengths = times.filter_map(|now| turns.took_one(now, || now / 4));
        assert_eq!(lengths.map(|length| (length + 50) / 100).collect::<Vec<_>>(), [100; 3]);
    }

    #[test]
    fn moves_that_do_not_last_become_rare() {
        let mut turns = Turns::default();
        let mut moves = 0;
        for now in (1..=1000).map(|window| window * WINDOW) {
            if turns.may_move(now) {
                turns.moved(now);
                moves += 1;
            }
        }
        assert_eq!(moves, 21);
        turns.moved(10_000 * WINDOW);
        assert!(turns.may_move(10_001 * WINDOW));
    }
}
