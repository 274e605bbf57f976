//! Adds up the threads' records. Sums are floating-point, so that no damaged file can overflow them.

use super::format::{BUCKETS, Calls, Share, Word, bucket_start};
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
    /// For each member's number: calls, and the sum of its work's buckets.
    members: BTreeMap<u64, (f64, f64)>,
}

/// Where a team's time went.
pub struct Split {
    pub work: f64,
    pub imbalance: f64,
    pub runtime: f64,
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

    /// Each member's work in a typical call: close to its geometric mean.
    pub fn typical_work(&self) -> Vec<f64> {
        let typical = |&(calls, buckets): &(f64, f64)| bucket_start(((buckets / calls + 0.5) as usize).min(BUCKETS));
        self.members.values().map(|member| typical(member) as f64).collect()
    }
}

/// Each site's teams in ascending order of size, by the site's id.
pub fn teams(recording: &Recording) -> BTreeMap<u64, Vec<Team>> {
    let mut teams: BTreeMap<(u64, u64), Team> = BTreeMap::new();
    for calls in recording.all::<Calls>().filter(|calls| calls.count.get() > 0) {
        let team = teams.entry((calls.site.get(), calls.size.get())).or_default();
        team.size = calls.size.get() as u32;
        team.durations.add(&Durations::of(calls));
        team.inside += to_f64(&calls.inside);
    }
    for share in recording.all::<Share>() {
        let Some(team) = teams.get_mut(&(share.site.get(), share.size.get())) else { continue };
        team.work += to_f64(&share.work);
        team.overhead += to_f64(&share.overhead);
        team.turns += to_f64(&share.turns);
        team.tasks += to_f64(&share.tasks);
        team.dynamic_loops += to_f64(&share.dynamic_loops);
        let member = team.members.entry(share.number.get()).or_default();
        *member = (member.0 + to_f64(&share.count), member.1 + to_f64(&share.work_buckets));
    }
    let mut by_site: BTreeMap<u64, Vec<Team>> = BTreeMap::new();
    teams.into_iter().for_each(|((site, _), team)| by_site.entry(site).or_default().push(team));
    by_site
}
