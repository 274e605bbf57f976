//! The load of programs that make no claim: what the CPUs did, less what the jobs did within their shares.
//!
//! Loads are in thousandths of a CPU. They are signed, so that the kernel's rounding errors cancel.
#![forbid(unsafe_code)]

use super::cpu_set::CpuSet;
use super::damping::whole_cpus;
use alloc::{collections::VecDeque, vec, vec::Vec};

/// The periods over which loads are averaged. The kernel counts idle time in hundredths of a second.
const WINDOW: usize = 4;
/// A program that shares a CPU with one of our threads gets half of it, and must count.
const RISE: i64 = 450;
const FALL: i64 = 800;
/// For each CPU: the kernel's own work, which takes no CPU from a lone job.
const BACKGROUND: i64 = 10;
/// Favours the CPUs that were chosen last time, among those that are about as busy.
const INERTIA: i64 = 300;

/// The kernel's accounts at one moment, in nanoseconds.
#[derive(Clone, Default)]
pub struct Accounts {
    pub time: u64,
    /// By CPU: the time spent on no program, and in all.
    pub cpus: Vec<[u64; 2]>,
    /// By process id.
    pub jobs: Vec<(u32, u64)>,
    /// Of the cgroup that sets this job's quota.
    pub cgroup: Option<u64>,
}

impl Accounts {
    fn of_job(&self, process: u32) -> Option<(u64, u64)> {
        self.jobs.iter().find(|job| job.0 == process).map(|job| (self.time, job.1))
    }
}

/// A job that is running, or was within the window.
#[derive(Clone)]
pub struct Job {
    pub process: u32,
    pub cpus: CpuSet,
    /// The threads that it may use. What it uses beyond them is foreign.
    pub granted: u32,
    pub shares_quota: bool,
}

pub fn rate((start, before): (u64, u64), (end, after): (u64, u64)) -> i64 {
    (after.saturating_sub(before).saturating_mul(1000) / end.saturating_sub(start).max(1)).min(1 << 24) as i64
}

pub struct Foreign {
    /// The oldest first.
    history: VecDeque<Accounts>,
    /// Jobs as they were last seen. One that has ended still explains the load that it caused.
    jobs: Vec<Job>,
    count: u32,
    /// The CPUs that foreign programs keep busy.
    pub taken: CpuSet,
    /// The CPUs' worth of this job's quota that they use.
    pub taken_of_quota: u32,
}

impl Foreign {
    pub fn new() -> Self {
        Self { history: VecDeque::new(), jobs: Vec::new(), count: 0, taken: CpuSet::default(), taken_of_quota: 0 }
    }

    /// A job's load over the last `periods`, or as many of them as it has been seen for.
    pub fn load(&self, process: u32, periods: usize) -> Option<i64> {
        let mut seen = self.history.iter().rev().take(periods + 1).filter_map(|accounts| accounts.of_job(process));
        let last = seen.next()?;
        Some(rate(seen.next_back()?, last))
    }

    /// The part of a job's load that is not foreign. Work that it has since stopped is not.
    fn explained(&self, job: &Job, periods: usize) -> i64 {
        let granted = 1000 * i64::from(job.granted);
        let is_running = self.history.back().is_some_and(|now| now.of_job(job.process).is_some());
        let Some(lately) = self.load(job.process, periods) else {
            return if is_running { granted.min(1000 * i64::from(job.cpus.count())) } else { 0 };
        };
        let now = self.load(job.process, 1).filter(|_| is_running).unwrap_or(0);
        lately - (lately.min(now) - granted).max(0)
    }

    pub fn observe(&mut self, accounts: Accounts, mut jobs: Vec<Job>) {
        if self.history.len() > WINDOW {
            self.history.pop_front();
        }
        self.history.push_back(accounts);
        let mut all = CpuSet::default();
        jobs.iter().for_each(|job| all.insert_all(&job.cpus));
        for old in core::mem::take(&mut self.jobs) {
            if jobs.iter().all(|job| job.process != old.process) && self.load(old.process, WINDOW).is_some() {
                jobs.push(old);
            }
        }
        self.jobs = jobs;
        if self.history.len() > WINDOW / 2 {
            self.estimate(&all);
        }
    }

    /// The foreign load on each CPU, and in this job's cgroup, over the last `periods`.
    fn loads(&self, periods: usize) -> (Vec<i64>, i64) {
        let newest = self.history.len() - 1;
        let (first, last) = (&self.history[newest.saturating_sub(periods)], &self.history[newest]);
        let mut loads = vec![0; self.jobs.iter().map(|job| job.cpus.bound()).max().unwrap_or(0)];
        for (load, (before, after)) in loads.iter_mut().zip(first.cpus.iter().zip(&last.cpus)) {
            // The accounts stand still for a CPU that is offline, and in some sandboxes.
            if after[1] > before[1] {
                *load = 1000 - rate((first.time, before[0]), (last.time, after[0]));
            }
        }
        let cgroup = first.cgroup.zip(last.cgroup);
        let mut of_quota = cgroup.map_or(0, |(before, after)| rate((first.time, before), (last.time, after)));
        // Where a job ran is not known. Those with the fewest CPUs leave the least doubt, so they come first.
        for index in ranked(self.jobs.iter().map(|job| job.cpus.count().into())) {
            let job = &self.jobs[index];
            let mut own = self.explained(job, periods);
            of_quota -= if job.shares_quota { own } else { 0 };
            let mut weights: i64 = job.cpus.iter().map(|cpu| loads[cpu].max(1)).sum();
            for cpu in job.cpus.iter() {
                let weight = loads[cpu].max(1);
                let part = own * weight / weights;
                (loads[cpu], own, weights) = (loads[cpu] - part, own - part, weights - weight);
            }
        }
        (loads, of_quota)
    }

    /// A load counts once it has lasted, and stops counting as soon as it ends.
    fn estimate(&mut self, all: &CpuSet) {
        let ((loads, of_quota), (latest, latest_of_quota)) = (self.loads(WINDOW), self.loads(1));
        self.taken_of_quota = whole_cpus(self.taken_of_quota, of_quota.min(latest_of_quota), RISE, FALL);
        let sum = |loads: &[i64]| all.iter().map(|cpu| loads[cpu]).sum::<i64>();
        let total = Some(sum(&loads).min(sum(&latest))).filter(|&total| total > BACKGROUND * i64::from(all.count()));
        self.count = whole_cpus(self.count, total.unwrap_or(0), RISE, FALL);
        // A program that takes all that it is left would otherwise squeeze the jobs down to one thread each.
        let count = self.count.min(all.count() * 3 / 4) as usize;
        let merit = |cpu| loads[cpu] + if self.taken.contains(cpu) { INERTIA } else { 0 };
        let busiest = ranked((0..loads.len()).map(|cpu| 2000 - merit(cpu))).filter(|&cpu| all.contains(cpu));
        let mut taken = CpuSet::default();
        busiest.take(count).for_each(|cpu| taken.insert(cpu));
        self.taken = taken;
    }
}

/// The positions of up to 65,536 small numbers, from the least number's to the greatest's.
pub fn ranked(numbers: impl Iterator<Item = i64>) -> impl Iterator<Item = usize> {
    let mut keys = Vec::new();
    (0..1 << 16).zip(numbers).for_each(|(index, number)| keys.push((number.clamp(0, 0xffff) as u32) << 16 | index));
    keys.sort_unstable();
    keys.into_iter().map(|key| (key & 0xffff) as usize)
}
