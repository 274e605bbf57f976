//! What the kernel knows of competition for CPUs: each thread's time in the run queue, and the cgroup's throttling.

use super::format::{Process, Thread};
use super::run::Run;
use crate::config;
use crate::sys::{cgroup, clock, file, thread, usage};
use core::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// Nanoseconds of regions between two readings, which take some tens of microseconds each.
const INTERVAL: u64 = 20_000_000;
/// What a region counts for at least, so that tiny ones also lead to readings.
const LEAST_STEP: u64 = 4_000;

/// The process's share of the readings.
pub struct Throttling {
    process: &'static Process,
    /// The cgroup's periods and throttled periods at the first reading.
    baseline: [AtomicU64; 2],
    /// 0 before the first reading.
    last_read: AtomicU64,
}

impl Throttling {
    pub fn new(process: &'static Process) -> Self {
        Self { process, baseline: [0.into(), 0.into()], last_read: 0.into() }
    }

    fn read(&self, time: u64) -> Option<()> {
        let last = self.last_read.fetch_update(SeqCst, SeqCst, |last| (time > last + INTERVAL).then_some(time)).ok()?;
        // Not before a region has run: the program may still be setting the variables that `get` reads once.
        let config = config::get();
        self.process.cpus.set(config.cpus.len() as u64);
        self.process.quota.set(config.quota.unwrap_or(0).into());

        let values = cgroup::periods(&file::read, config.quota_directory.as_ref()?)?;
        let counters = [&self.process.periods, &self.process.throttled_periods];
        for ((value, counter), baseline) in values.into_iter().zip(counters).zip(&self.baseline) {
            match last {
                0 => baseline.store(value, SeqCst),
                _ => counter.set(value.saturating_sub(baseline.load(SeqCst))),
            }
        }
        Some(())
    }
}

#[derive(Clone, Copy)]
struct Reading {
    /// A thread's state passes to another thread when the first one ends.
    thread: i32,
    time: u64,
    running: u64,
    queued: u64,
}

impl Reading {
    fn take() -> Option<Self> {
        let (running, queued) = usage::of_thread(0)?;
        Some(Self { thread: thread::id(), time: clock::now(), running, queued })
    }
}

/// One thread's share of the readings.
pub struct Gauge {
    throttling: &'static Throttling,
    run: &'static Run,
    last: Option<Reading>,
    since_last: u64,
}

impl Gauge {
    pub fn new(throttling: &'static Throttling, run: &'static Run) -> Self {
        throttling.read(clock::now());
        Self { throttling, run, last: Reading::take(), since_last: 0 }
    }

    /// Notes that the thread has spent `spent` in a region, ending at `time`.
    #[inline]
    pub fn advance(&mut self, thread: &Thread, spent: u64, time: u64, is_primary: bool) {
        thread.last_seen.set(time);
        self.since_last += spent.max(LEAST_STEP);
        if self.since_last >= INTERVAL {
            self.read(thread, time);
            // Only now is the process's CPU time in step with that of the thread which runs its serial code.
            if is_primary {
                self.run.read_usage();
            }
        }
    }

    #[cold]
    fn read(&mut self, thread: &Thread, time: u64) {
        let new = Reading::take();
        if let Some((old, new)) = self.last.zip(new).filter(|(old, new)| old.thread == new.thread) {
            thread.observed.add(new.time - old.time);
            thread.running.add(new.running.saturating_sub(old.running));
            thread.queued.add(new.queued.saturating_sub(old.queued));
        }
        (self.last, self.since_last) = (new, 0);
        self.throttling.read(time);
    }
}
