//! Adds up the threads' records. Sums are floating-point, so that no damaged file can overflow them.

use super::format::{self, BUCKETS, Calls, Share, Word, bucket_start};
use super::recording::Recording;
use std::collections::BTreeMap;

pub fn to_f64(word: &Word) -> f64 {
    word.get() as f64
}

/// The durations of some calls, in nanoseconds.
#[derive(Clone)]
pub struct Durations {
    pub count: f64,
    pub total: f64,
    shortest: f64,
    longest: f64,
    histogram: Vec<f64>,
}

impl Default for Durations {
    fn default() -> Self {
        Self { count: 0.0, total: 0.0, shortest: f64::INFINITY, longest: 0.0, histogram: vec![0.0; BUCKETS] }
    }
}

impl Durations {
    fn of(calls: &Calls) -> Self {
        let [count, total, shortest, longest] =
            [&calls.count, &calls.total, &calls.shortest, &calls.longest].map(to_f64);
        Self { count, total, shortest, longest, histogram: calls.histogram.iter().map(to_f64).collect() }
    }

    pub fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.total += other.total;
        self.shortest = self.shortest.min(other.shortest);
        self.longest = self.longest.max(other.longest);
        self.histogram.iter_mut().zip(&other.histogram).for_each(|(own, other)| *own += other);
    }

    /// The time within which this fraction of the calls ended.
    pub fn quantile(&self, fraction: f64) -> f64 {
        let mut rank = fraction * self.histogram.iter().sum::<f64>();
        for (bucket, &count) in self.histogram.iter().enumerate() {
            if count > 0.0 && rank <= count {
                let [start, end] = [bucket, bucket + 1].map(|bucket| bucket_start(bucket) as f64);
                let end = if bucket + 1 == BUCKETS { self.longest } else { end.min(self.longest) };
                let start = start.max(self.shortest);
                return start + (end - start) * rank / count;
            }
            rank -= count;
        }
        self.longest
    }
}

/// The calls at one site on teams of one size. Times other than `durations` and `inside` are summed over threads.
#[derive(Default)]
pub struct Team {
    pub size: u32,
    pub durations: Durations,
    inside: f64,
    work: f64,
    overhead: f64,
    pub turns: f64,
    pub tasks: f64,
    pub dynamic_loops: f64,
    pub members: Members,
    /// By kind and site.
    pub constructs: BTreeMap<(u64, u64), Construct>,
}

#[derive(Clone, Copy, Default)]
pub struct Member {
    pub count: f64,
    pub work: f64,
    work_buckets: f64,
}

/// By number in the team.
#[derive(Default)]
pub struct Members(pub BTreeMap<u64, Member>);

impl Members {
    fn add(&mut self, number: &Word, [count, work, work_buckets]: [&Word; 3]) {
        let member = self.0.entry(number.get()).or_default();
        member.count += to_f64(count);
        member.work += to_f64(work);
        member.work_buckets += to_f64(work_buckets);
    }

    pub fn sum(&self, field: fn(&Member) -> f64) -> f64 {
        self.0.values().map(field).sum()
    }

    /// Each member's work in a typical call: close to its geometric mean.
    pub fn typical_work(&self) -> Vec<f64> {
        let typical =
            |member: &Member| bucket_start(((member.work_buckets / member.count + 0.5) as usize).min(BUCKETS));
        self.0.values().filter(|member| member.count > 0.0).map(|member| typical(member) as f64).collect()
    }
}

/// One construct in a team's regions. Times are summed over threads.
#[derive(Default)]
pub struct Construct {
    pub members: Members,
    pub waiting: f64,
    pub overhead: f64,
    pub schedule: u64,
    pub has_runtime_schedule: bool,
    /// Over all the calls of one member.
    pub iterations: f64,
    pub barrier: u64,
}

/// Where a team's time went.
#[derive(Clone, Copy, Default)]
pub struct Split {
    pub work: f64,
    pub imbalance: f64,
    pub runtime: f64,
}

impl Split {
    pub fn all(self) -> f64 {
        self.work + self.imbalance + self.runtime
    }

    /// No part goes below zero.
    pub fn less(self, other: Self) -> Self {
        let [work, imbalance, runtime] =
            [self.work - other.work, self.imbalance - other.imbalance, self.runtime - other.runtime]
                .map(|it| it.max(0.0));
        Self { work, imbalance, runtime }
    }

    pub fn add(&mut self, other: Self) {
        self.work += other.work;
        self.imbalance += other.imbalance;
        self.runtime += other.runtime;
    }
}

impl Team {
    pub fn split(&self) -> Split {
        let size = f64::from(self.size);
        let all = self.durations.total * size;
        // Members may have finished their part of a call that never ended.
        let work = self.work.min(all);
        let runtime = ((all - self.inside * size).max(0.0) + self.overhead).min(all - work);
        Split { work, imbalance: all - work - runtime, runtime }
    }
}

/// Each site's teams in ascending order of size, by the site's id.
pub fn teams(recordings: &[&Recording]) -> BTreeMap<u64, Vec<Team>> {
    let mut teams: BTreeMap<(u64, u64), Team> = BTreeMap::new();
    for calls in recordings.iter().flat_map(|it| it.all::<Calls>()).filter(|calls| calls.count.get() > 0) {
        let team = teams.entry((calls.site.get(), calls.size.get())).or_default();
        team.size = calls.size.get() as u32;
        team.durations.add(&Durations::of(calls));
        team.inside += to_f64(&calls.inside);
    }
    for share in recordings.iter().flat_map(|it| it.all::<Share>()) {
        let Some(team) = teams.get_mut(&(share.site.get(), share.size.get())) else { continue };
        team.work += to_f64(&share.work);
        team.overhead += to_f64(&share.overhead);
        team.turns += to_f64(&share.turns);
        team.tasks += to_f64(&share.tasks);
        team.dynamic_loops += to_f64(&share.dynamic_loops);
        team.members.add(&share.number, [&share.count, &share.work, &share.work_buckets]);
    }
    for row in recordings.iter().flat_map(|it| it.all::<format::Construct>()) {
        let Some(team) = teams.get_mut(&(row.region.get(), row.size.get())) else { continue };
        let construct = team.constructs.entry((row.kind.get(), row.site.get())).or_default();
        construct.members.add(&row.number, [&row.count, &row.work, &row.work_buckets]);
        construct.waiting += to_f64(&row.waiting);
        construct.overhead += to_f64(&row.overhead);
        construct.barrier = construct.barrier.max(row.barrier.get());
        construct.schedule = construct.schedule.max(row.schedule.get());
        construct.has_runtime_schedule |= row.has_runtime_schedule.get() != 0;
        construct.iterations += if row.number.get() == 0 { to_f64(&row.iterations) } else { 0.0 };
    }
    let mut by_site: BTreeMap<u64, Vec<Team>> = BTreeMap::new();
    teams.into_iter().for_each(|((site, _), team)| by_site.entry(site).or_default().push(team));
    by_site
}
