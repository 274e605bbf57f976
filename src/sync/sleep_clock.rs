//! How long a thread has slept in the runtime's waits, where another thread can read it.

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

const ASLEEP: u64 = 1;

/// The total in nanoseconds, less the time at which the current sleep began, over a bit for whether there is one.
/// Relaxed: it is an estimate that guards no other data.
#[derive(Default)]
pub struct SleepClock(AtomicU64);

impl SleepClock {
    pub(super) fn fall_asleep(&self, now: u64) {
        self.0.store(self.0.load(Relaxed).wrapping_sub(now << 1) | ASLEEP, Relaxed);
    }

    pub(super) fn wake(&self, now: u64) {
        self.0.store(self.0.load(Relaxed).wrapping_add(now << 1) & !ASLEEP, Relaxed);
    }

    pub fn total(&self, now: u64) -> u64 {
        let word = self.0.load(Relaxed);
        (word.wrapping_add(if word & ASLEEP != 0 { now << 1 } else { 0 }).cast_signed() >> 1).max(0) as u64
    }
}
