//! The regions of one process, or of several that are merged.

use super::callers::{self, Caller, Label, Line, Sums};
use super::constructs::{self, Construct};
use super::named::{self, NamedRecording};
use super::sources::Sources;
use super::symbols::Place;
use super::totals::{self, Durations, Split, Team};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Region {
    /// An index into `processes`: a process that calls `exec` keeps its pid.
    pub process: usize,
    pid: u32,
    #[serde(flatten)]
    pub place: Place,
    #[serde(flatten)]
    pub times: Times,
    pub team_sizes: Vec<u32>,
    pub work_share: f64,
    pub imbalance_share: f64,
    pub runtime_share: f64,
    tasks: u64,
    teams: Vec<TeamTimes>,
    /// In the order of the threads' numbers.
    pub work_by_thread_ns: Vec<u64>,
    pub constructs: Vec<Construct>,
    pub callers: Vec<Caller>,
    #[serde(skip)]
    pub site: u64,
    #[serde(skip)]
    pub totals: Vec<Team>,
}

#[derive(Serialize)]
pub struct Times {
    pub calls: u64,
    pub total_ns: u64,
    pub median_ns: u64,
}

#[derive(Serialize)]
struct TeamTimes {
    threads: u32,
    #[serde(flatten)]
    times: Times,
}

impl Times {
    fn of(durations: &Durations) -> Self {
        Self {
            calls: durations.count as u64,
            total_ns: durations.total as u64,
            median_ns: durations.quantile(0.5) as u64,
        }
    }
}

/// Longest first. `process` is the index of the first recording.
pub fn of(process: usize, all: &[&NamedRecording], sources: &Sources) -> Vec<Region> {
    let recordings: Vec<_> = all.iter().map(|named| &named.recording).collect();
    let mut callers = callers::of(&recordings, sources);
    let region = |(site, teams): (u64, Vec<Team>)| {
        let (mut durations, mut split, mut work) = (Durations::default(), Split::default(), BTreeMap::new());
        for team in &teams {
            durations.add(&team.durations);
            split.add(team.split());
            team.members.0.iter().for_each(|(number, member)| *work.entry(number).or_insert(0.0) += member.work);
        }
        let (place, whole) = (named::place(all, site), split.all().max(1.0));
        let times = |team: &Team| TeamTimes { threads: team.size, times: Times::of(&team.durations) };
        Region {
            process,
            pid: recordings[0].process().pid.get() as u32,
            times: Times::of(&durations),
            team_sizes: teams.iter().map(|team| team.size).collect(),
            work_share: split.work / whole,
            imbalance_share: split.imbalance / whole,
            runtime_share: split.runtime / whole,
            tasks: teams.iter().map(|team| team.tasks).sum::<f64>() as u64,
            teams: teams.iter().map(times).collect(),
            work_by_thread_ns: work.into_values().map(|work| work as u64).collect(),
            constructs: constructs::of(&place, &teams, all, sources),
            callers: callers.remove(&site).unwrap_or_default(),
            place,
            site,
            totals: teams,
        }
    };
    let mut regions: Vec<Region> = totals::teams(&recordings).into_iter().map(region).collect();
    regions.sort_by_key(|region| Reverse(region.times.total_ns));
    regions
}

/// Each caller of these regions, with its region.
pub fn callers(regions: &[Region]) -> impl Iterator<Item = (&Region, &Caller)> {
    regions.iter().flat_map(|region| region.callers.iter().map(move |caller| (region, caller)))
}

pub fn by_line(regions: &[Region]) -> Vec<(&Line, Sums)> {
    callers::tally(callers(regions).filter_map(|(_, caller)| Some((caller.context.python.as_ref()?, caller.sums))))
}

/// A label includes those inside it.
pub fn by_label(regions: &[Region]) -> Vec<(Label, Sums)> {
    let labelled = callers(regions).filter_map(|(_, caller)| Some((caller.context.label.as_ref()?, caller.sums)));
    callers::tally(labelled.flat_map(|(path, sums)| path.with_outer_ones().map(move |label| (label, sums))))
}

/// A team that hardly ran did not cause a shortage of CPUs, so it does not count.
pub fn largest_team(regions: &[Region]) -> u32 {
    let mut by_size: BTreeMap<u32, f64> = BTreeMap::new();
    for team in regions.iter().flat_map(|region| &region.totals) {
        *by_size.entry(team.size).or_default() += team.durations.total;
    }
    let least = by_size.values().sum::<f64>() / 20.0;
    by_size.iter().rfind(|(_, total)| **total >= least).map_or(1, |(&size, _)| size)
}
