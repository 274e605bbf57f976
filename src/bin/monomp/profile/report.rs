//! The report, in the shape that `--json` saves. Fields may be added; none may change its meaning.

use super::advice::{self, Finding};
use super::pool::Pool;
use super::recording::{Origin, Recording};
use super::symbols::{self, Place};
use super::totals::{self, Durations, Split, Team};
use serde::Serialize;
use std::collections::HashMap;

#[derive(Serialize)]
pub struct Report {
    version: u32,
    pub processes: Vec<Pool>,
    /// By process, and then by total time.
    pub regions: Vec<Region>,
    pub advice: Vec<Advice>,
    pub dropped_events: u64,
}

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

#[derive(Serialize)]
pub struct Advice {
    pub process: usize,
    /// An index into `regions`.
    region: Option<usize>,
    #[serde(flatten)]
    pub finding: Finding,
}

/// A recording, and the names of its sites.
pub struct NamedRecording {
    pub recording: Recording,
    places: HashMap<u64, Place>,
}

impl NamedRecording {
    /// Names the sites of all the recordings, and sorts the recordings by when their processes started.
    pub fn all(mut recordings: Vec<Recording>) -> Vec<Self> {
        recordings.sort_by_key(|recording| recording.process().started.get());
        let known = symbols::resolve(recordings.iter().flat_map(|recording| recording.origins().into_values()));
        let name = |recording: Recording| {
            let places = recording.origins().iter().map(|(&site, origin)| (site, known[origin].clone())).collect();
            Self { recording, places }
        };
        recordings.into_iter().map(name).collect()
    }

    pub fn place(&self, site: u64) -> Place {
        self.places.get(&site).cloned().unwrap_or_else(|| Place::unnamed(&Origin { offset: site, ..Origin::default() }))
    }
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

impl Region {
    fn new(process: usize, pid: u32, place: Place, teams: &[Team]) -> Self {
        let mut durations = Durations::default();
        teams.iter().for_each(|team| durations.add(&team.durations));
        let sum = |part: fn(Split) -> f64| teams.iter().map(|team| part(team.split())).sum::<f64>();
        let all = sum(|split| split.work + split.imbalance + split.runtime).max(1.0);
        Self {
            process,
            pid,
            place,
            times: Times::of(&durations),
            team_sizes: teams.iter().map(|team| team.size).collect(),
            work_share: sum(|split| split.work) / all,
            imbalance_share: sum(|split| split.imbalance) / all,
            runtime_share: sum(|split| split.runtime) / all,
            tasks: teams.iter().map(|team| team.tasks).sum::<f64>() as u64,
            teams: teams
                .iter()
                .map(|team| TeamTimes { threads: team.size, times: Times::of(&team.durations) })
                .collect(),
        }
    }
}

impl Report {
    pub fn new(recordings: &[NamedRecording]) -> Self {
        let mut report =
            Self { version: 1, processes: Vec::new(), regions: Vec::new(), advice: Vec::new(), dropped_events: 0 };
        recordings.iter().for_each(|named| report.add(named));
        report
    }

    fn add(&mut self, named: &NamedRecording) {
        let mut sites: Vec<(u64, Vec<Team>)> = totals::teams(&named.recording).into_iter().collect();
        let total = |teams: &[Team]| teams.iter().map(|team| team.durations.total).sum::<f64>();
        sites.sort_by(|one, other| total(&other.1).total_cmp(&total(&one.1)));

        // A team that hardly ran did not cause a shortage of CPUs.
        let mut by_size: HashMap<u32, f64> = HashMap::new();
        for team in sites.iter().flat_map(|(_, teams)| teams) {
            *by_size.entry(team.size).or_default() += team.durations.total;
        }
        let least = by_size.values().sum::<f64>() / 20.0;
        let largest_team = by_size.iter().filter(|(_, total)| **total >= least).map(|(&size, _)| size).max();
        let largest_team = largest_team.unwrap_or(1);

        let (process, pool) = (self.processes.len(), Pool::of(&named.recording, largest_team));
        let finding = advice::on_pool(&pool, largest_team);
        self.advice.extend(finding.map(|finding| Advice { process, region: None, finding }));

        for (site, teams) in sites {
            let (place, region) = (named.place(site), Some(self.regions.len()));
            let finding = advice::on_region(&pool, &place, &teams);
            self.advice.extend(finding.map(|finding| Advice { process, region, finding }));
            self.regions.push(Region::new(process, pool.pid, place, &teams));
        }
        let dropped = pool.dropped_from_totals.saturating_add(pool.dropped_from_timeline);
        self.dropped_events = self.dropped_events.saturating_add(dropped);
        self.processes.push(pool);
    }
}
