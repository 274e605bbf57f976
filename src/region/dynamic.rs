//! With OMP_DYNAMIC, how many CPUs a default team can really have: those that this process used lately, plus
//! those that were idle, divided among the callers that were in regions at once.

use crate::config;
use crate::sync::Mutex;
use crate::sys::{clock, errno::Errno, usage};
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// The kernel counts in hundredths of a second, so a shorter window would be mostly rounding.
const WINDOW_NS: u64 = 100_000_000;
/// On a large machine the counts are slow to read; the window then grows to keep that cost this small a share.
const WINDOW_PER_READ: u64 = 300;
/// In thousandths of a CPU. The gap between the two keeps a size from flapping.
const SHORT_BY: u64 = 400;
const NEARLY_FREE: u64 = 750;

/// Follows the free CPUs, but only once two windows in a row agree.
#[derive(Clone, Copy)]
struct Governor {
    cpus: u32,
    pending: Option<u32>,
}

impl Governor {
    /// `free` is in thousandths of a CPU.
    fn observe(&mut self, free: u64) {
        let held = 1000 * u64::from(self.cpus);
        let proposal = if free + SHORT_BY < held {
            Some(((free + SHORT_BY) / 1000).max(1) as u32)
        } else {
            (free >= held + NEARLY_FREE).then_some(((free + 1000 - NEARLY_FREE) / 1000) as u32)
        };
        match (core::mem::replace(&mut self.pending, proposal), proposal) {
            (Some(first), Some(second)) if first.max(second) < self.cpus => self.cpus = first.max(second),
            (Some(first), Some(second)) if first.min(second) > self.cpus => self.cpus = first.min(second),
            _ => {}
        }
    }
}

/// All in nanoseconds.
#[derive(Clone, Copy)]
struct Sample {
    time: u64,
    own: u64,
    unused: u64,
    accounted: u64,
}

struct State {
    governor: Option<Governor>,
    last: Option<Sample>,
    last_peak: u32,
}

impl State {
    const FRESH: Self = Self { governor: None, last: None, last_peak: 1 };

    fn sample(&mut self) {
        let (cpus, time) = (&config::get().cpus, clock::now());
        let (unused, accounted) = usage::of_cpus(cpus);
        let now = Sample { time, own: clock::process_cpu_time(), unused, accounted };
        let governor = self.governor.get_or_insert(Governor { cpus: cpus.len() as u32, pending: None });
        // Some sandboxes have no such file, or one that stands still. Then nothing is known to be taken.
        if let Some(last) = self.last.replace(now).filter(|last| now.accounted > last.accounted && now.time > last.time)
        {
            let free = now.own.saturating_sub(last.own) + now.unused.saturating_sub(last.unused);
            governor.observe((free / ((now.time - last.time) / 1000).max(1)).min(1000 * cpus.len() as u64));
        }
        let peak = PEAK_CALLERS.swap(0, Relaxed).max(1);
        let callers = core::mem::replace(&mut self.last_peak, peak).max(peak);
        SHARE.store(
            (crate::places::default_team(governor.cpus as usize, config::quota::recent()) / callers).max(1),
            Relaxed,
        );
        NEXT_SAMPLE.store(time + WINDOW_NS.max(WINDOW_PER_READ * (clock::now() - time)).min(20 * WINDOW_NS), Relaxed);
    }
}

static STATE: Mutex<State> = Mutex::new(State::FRESH);
// Relaxed throughout: estimates that guard no other data.
static SHARE: AtomicU32 = AtomicU32::new(u32::MAX);
static NEXT_SAMPLE: AtomicU64 = AtomicU64::new(0);
static CALLERS: AtomicU32 = AtomicU32::new(0);
static PEAK_CALLERS: AtomicU32 = AtomicU32::new(0);

/// Counts the caller in until `leave_callers`, and returns its share of the CPUs.
#[inline(never)]
pub(super) fn join_callers() -> u32 {
    let callers = CALLERS.fetch_add(1, Relaxed) + 1;
    if callers > PEAK_CALLERS.load(Relaxed) {
        PEAK_CALLERS.store(callers, Relaxed);
    }
    if clock::coarse_now() >= NEXT_SAMPLE.load(Relaxed) {
        Errno::preserved(|| STATE.try_with(State::sample));
    }
    SHARE.load(Relaxed)
}

pub(super) fn leave_callers() {
    CALLERS.fetch_sub(1, Relaxed);
}

/// # Safety
/// No other thread exists.
pub unsafe fn reset_in_child() {
    // SAFETY: the caller is the only thread.
    unsafe { STATE.reset(State::FRESH) };
    for count in [&CALLERS, &PEAK_CALLERS] {
        count.store(0, Relaxed);
    }
    NEXT_SAMPLE.store(0, Relaxed);
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::vec::Vec;

    fn sizes(cpus: u32, free: &[u64]) -> Vec<u32> {
        let mut governor = Governor { cpus, pending: None };
        free.iter().map(|&free| (governor.observe(free), governor.cpus).1).collect()
    }

    #[test]
    fn follows_a_neighbour_that_comes_and_goes() {
        assert_eq!(sizes(8, &[7900, 4100, 3900, 4000, 7900, 8000, 8000]), [8, 8, 4, 4, 4, 8, 8]);
    }

    #[test]
    fn ignores_a_blip_and_a_half_free_cpu() {
        assert_eq!(sizes(2, &[1000, 2000, 1100, 1900, 1650, 1700]), [2; 6]);
        assert_eq!(sizes(1, &[1500, 1700, 1900, 1400, 1600, 100, 0]), [1; 7]);
    }
}
