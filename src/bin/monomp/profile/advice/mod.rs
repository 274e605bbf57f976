//! What to change, where the numbers show that it would be worth the trouble.

mod author;
mod imbalance;
mod paging;
mod pressure;
mod small;

use super::pool::Pool;
use super::recording::Recording;
use super::regions::Region;
use serde::Serialize;

/// Advice on a region must save this share of the run, and this many nanoseconds.
const LEAST_SAVING: (f64, f64) = (0.02, 1e6);
/// Fewer calls than this are mostly the cost of starting threads.
const LEAST_CALLS: f64 = 20.0;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    TooSmall,
    Imbalanced,
    TinyTasks,
    Competing,
    OtherPool,
    Oversubscribed,
    Throttled,
    Balance,
    PageFaults,
}

#[derive(Serialize)]
pub struct Finding {
    pub kind: Kind,
    /// The team size to use instead.
    pub threads: Option<u32>,
    /// An estimate. Those of one process can be added up.
    pub saving_ns: Option<u64>,
    pub text: String,
    /// `NAME=value` for each variable to set, if that is all it takes.
    pub variables: Vec<String>,
}

impl Finding {
    fn new(kind: Kind, text: String) -> Self {
        Self { kind, threads: None, saving_ns: None, text, variables: Vec::new() }
    }
}

/// One process, among all of those in the report.
pub struct Subject<'a> {
    pub pool: &'a Pool,
    pub recording: &'a Recording,
    pub regions: &'a [Region],
    pub all: &'a [Pool],
}

/// What a change to a region is worth to the run.
#[derive(Clone, Copy)]
struct Worth {
    /// Regions that are nested, or that several threads run at once, take less of the run than their times add up to.
    scale: f64,
    least: f64,
}

impl Worth {
    fn of(Subject { pool, regions, .. }: &Subject) -> Self {
        let summed: f64 = regions.iter().map(|region| region.times.total_ns as f64).sum();
        let least = (pool.elapsed_ns as f64 * LEAST_SAVING.0).max(LEAST_SAVING.1);
        Self { scale: (pool.parallel_ns() as f64 / summed).min(1.0), least }
    }

    /// What the run saves if a region's calls take so much less, unless that is too little to mention.
    fn saving(self, in_calls: f64) -> Option<f64> {
        Some(in_calls * self.scale).filter(|&saving| saving >= self.least)
    }
}

/// Each finding, with the index of its region if it has one.
pub fn on(subject: &Subject) -> Vec<(Option<usize>, Finding)> {
    let (pool, worth) = (subject.pool, Worth::of(subject));
    let mut all: Vec<_> = pressure::findings(subject).into_iter().map(|finding| (None, finding)).collect();
    for (index, region) in subject.regions.iter().enumerate() {
        let judge = |team| {
            small::tasks(region, team, worth)
                .or_else(|| small::region(subject, region, team, worth))
                .or_else(|| imbalance::finding(pool, region, team, worth))
        };
        all.extend(region.totals.iter().filter_map(judge).max_by_key(|it| it.saving_ns).map(|it| (Some(index), it)));
    }
    let promised: f64 = all.iter().filter_map(|(_, finding)| finding.saving_ns).map(|saving| saving as f64).sum();
    all.extend(paging::finding(subject, promised).map(|finding| (None, finding)));
    all
}
