//! What one process's threads did, and whether they had the CPUs to do it on.

use super::format::{Run, Thread, Word};
use super::mpi;
use super::recording::Recording;
use super::threads::{self, ThreadTimes};
use super::totals::to_f64;
use serde::Serialize;

/// Threads are short of CPUs when they wait for one for this share of the time that they want one,
/// for this share of the time that they are watched, and for this many nanoseconds in all.
const SHORTAGE: (f64, f64, f64) = (0.25, 0.1, 50e6);
/// The process's other threads are the main cause when they ran for this share of the time that its teams waited.
const MAIN_CAUSE: f64 = 0.5;
/// The quota holds a process back when it runs out in this share of the periods, and in this many.
const THROTTLING: (f64, f64) = (0.1, 3.0);

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Pressure {
    /// The cgroup's quota ran out.
    Throttled,
    /// The process has more busy OpenMP threads than CPUs.
    Oversubscribed,
    /// Other processes, or threads that are not OpenMP's, take the CPUs.
    Competing,
}

#[derive(Serialize)]
pub struct Pool {
    pub pid: u32,
    pub parent_pid: u32,
    pub command: Vec<String>,
    /// From the start of the recording to the end of the last region.
    pub elapsed_ns: u64,
    pub cpus: u32,
    pub quota_cpus: Option<f64>,
    pub threads_created: u64,
    pub busy_threads: u32,
    pub resizes: u64,
    pub sleeps: u64,
    pub spinning_ns: u64,
    pub contentions: u64,
    /// The share of their runnable time that threads waited for a CPU. `None` if the run was too short or the kernel
    /// does not say.
    pub cpu_wait_share: Option<f64>,
    /// The share of the cgroup's periods in which the quota ran out.
    pub throttled_share: Option<f64>,
    pub pressure: Option<Pressure>,
    pub dropped_from_totals: u64,
    pub dropped_from_timeline: u64,
    pub rank: Option<u32>,
    pub host: Option<String>,
    /// The index of the first process that the table merges this one with, or its own.
    pub group: usize,
    /// `elapsed_ns`, and what is known of the time before and after it.
    pub run_ns: u64,
    pub serial: Option<Serial>,
    pub page_faults: Option<u64>,
    /// The CPU time of threads that ran no region.
    pub other_threads_ns: Option<u64>,
    pub threads: Vec<ThreadTimes>,
    /// The largest that ran for long.
    #[serde(skip)]
    pub largest_team: u32,
    /// `other_threads_ns` over the time that OpenMP's threads waited for a CPU.
    #[serde(skip)]
    pub own_share_of_wait: f64,
    #[serde(skip)]
    pub started: u64,
    #[serde(skip)]
    pub clock_cost_ns: f64,
}

/// Time in which no region was open.
#[derive(Clone, Copy, Serialize)]
pub struct Serial {
    pub total_ns: u64,
    /// The first use of OpenMP.
    pub before_ns: u64,
    pub between_ns: u64,
    /// The last region.
    pub after_ns: u64,
}

impl Serial {
    fn of(run: &Run) -> Self {
        let [before_ns, between_ns, after_ns] = [&run.before, &run.between, &run.after].map(Word::get);
        Self {
            total_ns: before_ns.saturating_add(between_ns).saturating_add(after_ns),
            before_ns,
            between_ns,
            after_ns,
        }
    }
}

fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

impl Pool {
    pub fn competes_with_itself(&self) -> bool {
        self.pressure == Some(Pressure::Competing) && self.own_share_of_wait >= MAIN_CAUSE
    }

    /// The time in which some region was open. A recording of the first release gives only a bound.
    pub fn parallel_ns(&self) -> u64 {
        self.elapsed_ns.saturating_sub(self.serial.map_or(0, |serial| serial.between_ns))
    }

    pub fn of(recording: &Recording, largest_team: u32) -> Self {
        let process = recording.process();
        let threads: Vec<&Thread> = recording.all().collect();
        let sum = |field: fn(&Thread) -> &Word| threads.iter().map(|thread| to_f64(field(thread))).sum::<f64>();
        let demand = |thread: &&Thread| to_f64(&thread.running) + to_f64(&thread.queued);
        // A thread that spins while it waits for a CPU uses none.
        let spun =
            |thread: &&Thread| to_f64(&thread.spinning) * share(to_f64(&thread.running), demand(thread)).unwrap_or(1.0);
        let greatest_demand = threads.iter().map(demand).fold(0.0, f64::max);
        let busy_threads = threads.iter().filter(|thread| demand(thread) > greatest_demand / 10.0).count() as u32;
        // Members of a crowded team may each have run too little to be measured.
        let busy_threads = busy_threads.max(largest_team);
        let last_seen = threads.iter().map(|thread| thread.last_seen.get()).max().unwrap_or(0);

        let (cpus, queued, throttled) =
            (process.cpus.get() as u32, sum(|it| &it.queued), to_f64(&process.throttled_periods));
        let cpu_wait_share = share(queued, queued + sum(|it| &it.running));
        let throttled_share = share(throttled, to_f64(&process.periods));
        let is_short =
            cpu_wait_share >= Some(SHORTAGE.0) && queued >= SHORTAGE.2.max(SHORTAGE.1 * sum(|it| &it.observed));
        let pressure = match () {
            () if throttled_share >= Some(THROTTLING.0) && throttled >= THROTTLING.1 => Some(Pressure::Throttled),
            () if is_short && busy_threads > cpus => Some(Pressure::Oversubscribed),
            () => is_short.then_some(Pressure::Competing),
        };
        let (run, host) = recording.run().unzip();
        let (elapsed_ns, serial) = (last_seen.saturating_sub(process.started.get()), run.map(Serial::of));
        let other_threads = run.map(|run| (to_f64(&run.cpu_time) - sum(|it| &it.running)).max(0.0));
        Self {
            rank: mpi::rank(|name| recording.variable(name)),
            host,
            group: 0,
            run_ns: serial.map_or(0, |serial| serial.total_ns - serial.between_ns).saturating_add(elapsed_ns),
            serial,
            page_faults: run.map(|run| run.page_faults.get()),
            other_threads_ns: other_threads.map(|time| time as u64),
            threads: threads::of(recording),
            largest_team,
            own_share_of_wait: other_threads.and_then(|time| share(time, queued)).unwrap_or(0.0),
            started: process.started.get(),
            pid: process.pid.get() as u32,
            parent_pid: process.parent.get() as u32,
            command: recording.command(),
            elapsed_ns,
            cpus,
            quota_cpus: Some(to_f64(&process.quota) / 1000.0).filter(|&quota| quota > 0.0),
            threads_created: sum(|it| &it.threads_created) as u64,
            busy_threads,
            resizes: sum(|it| &it.resizes) as u64,
            sleeps: sum(|it| &it.sleeps) as u64,
            spinning_ns: threads.iter().map(spun).sum::<f64>() as u64,
            contentions: sum(|it| &it.contentions) as u64,
            cpu_wait_share,
            throttled_share,
            pressure,
            dropped_from_totals: (to_f64(&process.dropped) + sum(|it| &it.dropped_totals)) as u64,
            dropped_from_timeline: sum(|it| &it.dropped_spans) as u64,
            clock_cost_ns: to_f64(&process.clock_cost),
        }
    }
}
