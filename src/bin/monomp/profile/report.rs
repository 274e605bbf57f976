//! The report, in the shape that `--json` saves. Fields may be added; none may change its meaning.

use super::advice::{self, Finding};
use super::callers::{Line, Sums};
use super::groups;
use super::named::NamedRecording;
use super::pool::Pool;
use super::regions::{self, Region};
use super::sources::Sources;
use serde::Serialize;

#[derive(Serialize)]
pub struct Report {
    version: u32,
    pub processes: Vec<Pool>,
    /// These three are in order of process, and then of total time.
    pub regions: Vec<Region>,
    lines: Vec<Total<Line>>,
    labels: Vec<Total<Label>>,
    pub advice: Vec<Advice>,
    pub dropped_events: u64,
}

#[derive(Serialize)]
struct Label {
    label: String,
}

#[derive(Serialize)]
struct Total<T> {
    process: usize,
    #[serde(flatten)]
    of: T,
    #[serde(flatten)]
    sums: Sums,
}

#[derive(Serialize)]
pub struct Advice {
    pub process: usize,
    /// An index into `regions`.
    pub region: Option<usize>,
    #[serde(flatten)]
    pub finding: Finding,
}

impl Report {
    pub fn new(recordings: &[NamedRecording], sources: &Sources) -> Self {
        let by_process: Vec<Vec<Region>> =
            recordings.iter().enumerate().map(|(process, named)| regions::of(process, &[named], sources)).collect();
        let mut processes: Vec<Pool> = Vec::new();
        for (named, regions) in recordings.iter().zip(&by_process) {
            let mut pool = Pool::of(&named.recording, regions::largest_team(regions));
            let is_alike = |&first: &usize| {
                processes[first].group == first
                    && groups::are_alike((&processes[first], &by_process[first]), (&pool, regions))
            };
            pool.group = (0..processes.len()).find(is_alike).unwrap_or(processes.len());
            processes.push(pool);
        }
        let dropped = processes.iter().flat_map(|pool| [pool.dropped_from_totals, pool.dropped_from_timeline]);
        let dropped_events = dropped.fold(0, u64::saturating_add);
        let (regions, lines, labels, advice) = Default::default();
        let mut report = Self { version: 1, processes, regions, lines, labels, advice, dropped_events };
        for (process, (named, regions)) in recordings.iter().zip(by_process).enumerate() {
            report.add(process, named, regions);
        }
        report
    }

    fn add(&mut self, process: usize, named: &NamedRecording, regions: Vec<Region>) {
        let subject = advice::Subject {
            pool: &self.processes[process],
            recording: &named.recording,
            regions: &regions,
            all: &self.processes,
        };
        for (region, finding) in advice::on(&subject) {
            self.advice.push(Advice { process, region: region.map(|index| self.regions.len() + index), finding });
        }
        for (line, sums) in regions::by_line(&regions) {
            self.lines.push(Total { process, of: line.clone(), sums });
        }
        for (label, sums) in regions::by_label(&regions) {
            self.labels.push(Total { process, of: Label { label: label.into() }, sums });
        }
        self.regions.extend(regions);
    }
}
