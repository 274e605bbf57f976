//! The rows inside a region. Together they account for all of its time.

use super::directives::Directives;
use super::format::{Kind, Schedule};
use super::named::{self, NamedRecording};
use super::sources::Sources;
use super::symbols::Place;
use super::totals::{self, Split, Team};
use serde::Serialize;
use std::collections::BTreeMap;

const KINDS: [(Kind, &str); 12] = [
    (Kind::Loop, "loop"),
    (Kind::Sections, "sections"),
    (Kind::Single, "single"),
    (Kind::Barrier, "barrier"),
    (Kind::Task, "task"),
    (Kind::Taskwait, "taskwait"),
    (Kind::Taskgroup, "taskgroup"),
    (Kind::Critical, "critical"),
    (Kind::Lock, "lock"),
    (Kind::Ordered, "ordered"),
    (Kind::Atomic, "atomic"),
    (Kind::Scope, "scope"),
];
const SCHEDULES: [(Schedule, &str); 3] =
    [(Schedule::Static, "static"), (Schedule::Dynamic, "dynamic"), (Schedule::Guided, "guided")];
/// The kind of the row that has what no construct took: the start, the join, and the work after the last barrier.
pub const REST: &str = "rest";

pub fn kind_name(code: u64) -> Option<&'static str> {
    KINDS.iter().find(|known| known.0 as u64 == code).map(|known| known.1)
}

#[derive(Serialize)]
pub struct Construct {
    pub kind: &'static str,
    #[serde(flatten)]
    pub place: Place,
    /// By the team, or for a task, a wait for tasks or a lock, by any thread.
    pub calls: u64,
    /// Its part of the region's `total_ns`: its threads' time, over the size of the team.
    pub total_ns: u64,
    /// These are summed over threads.
    pub work_ns: u64,
    pub waiting_ns: u64,
    pub runtime_ns: u64,
    pub schedule: Option<&'static str>,
    /// Over all calls.
    pub iterations: Option<u64>,
    /// Its kind and site in `Team::constructs`.
    #[serde(skip)]
    pub key: Option<(u64, u64)>,
    /// Whether it could be a loop that the runtime did not see, and there is no source to tell.
    #[serde(skip)]
    pub may_be_loop: bool,
}

impl Construct {
    pub fn is_lock(&self) -> bool {
        ["critical", "lock", "atomic"].contains(&self.kind)
    }

    /// Whether the whole team meets it.
    fn is_collective(&self) -> bool {
        ["loop", "sections", "single", "scope", "barrier"].contains(&self.kind)
    }

    /// As the region's own is made, so waiting for a lock is the runtime's part.
    pub fn split(&self) -> Split {
        let [work, waiting, runtime] = [self.work_ns, self.waiting_ns, self.runtime_ns].map(|time| time as f64);
        let imbalance = if self.is_lock() { 0.0 } else { waiting };
        Split { work, imbalance, runtime: runtime + waiting - imbalance }
    }

    fn new(kind: &'static str, place: Place, key: Option<(u64, u64)>) -> Self {
        let (schedule, iterations, may_be_loop) = (None, None, false);
        let (calls, total_ns, work_ns, waiting_ns, runtime_ns) = (0, 0, 0, 0, 0);
        Self { kind, place, calls, total_ns, work_ns, waiting_ns, runtime_ns, schedule, iterations, key, may_be_loop }
    }

    fn add(&mut self, size: u32, calls: f64, [work, waiting, runtime]: [f64; 3]) {
        let total = (work + waiting + runtime) / f64::from(size);
        let sums = [&mut self.calls, &mut self.total_ns, &mut self.work_ns, &mut self.waiting_ns, &mut self.runtime_ns];
        for (sum, part) in sums.into_iter().zip([calls, total, work, waiting, runtime]) {
            *sum = sum.saturating_add(part as u64);
        }
    }

    /// Returns what it took of the team's time.
    fn add_team(&mut self, size: u32, totals: &totals::Construct) -> Split {
        let counts = totals.members.0.values().map(|member| member.count);
        let calls = if self.is_collective() { counts.fold(0.0, f64::max) } else { counts.sum() };
        let before = self.split();
        self.add(size, calls, [totals.members.sum(|member| member.work), totals.waiting, totals.overhead]);
        if let Some(&(_, name)) = SCHEDULES.iter().find(|known| known.0 as u64 == totals.schedule) {
            self.schedule = Some(name);
            self.iterations = Some(self.iterations.unwrap_or(0).saturating_add(totals.iterations as u64));
        }
        self.split().less(before)
    }

    fn make_static_loop(&mut self, line: u32) {
        (self.kind, self.schedule, self.place.line) = ("loop", Some("static"), Some(line));
    }
}

/// Longest first.
pub fn of(region: &Place, teams: &[Team], all: &[&NamedRecording], sources: &Sources) -> Vec<Construct> {
    let place = |site| named::place(all, site);
    let mut rows: BTreeMap<(u64, u64), Construct> = BTreeMap::new();
    let mut rest = Construct::new(REST, region.clone(), None);
    for team in teams {
        let mut left = team.split();
        for (&key, totals) in &team.constructs {
            let Some(kind) = kind_name(key.0) else { continue };
            let row = rows.entry(key).or_insert_with(|| Construct::new(kind, place(key.1), Some(key)));
            left = left.less(row.add_team(team.size, totals));
        }
        rest.add(team.size, team.durations.count, [left.work, left.imbalance, left.runtime]);
    }
    let mut rows: Vec<Construct> = rows.into_values().collect();
    for row in &mut rows {
        let found = Directives::at(&row.place, sources).zip(row.place.line);
        row.place.line = found.and_then(|(directives, line)| directives.start_of(row.kind, line)).or(row.place.line);
    }
    let is_llvms = region.symbol.as_ref().is_some_and(|symbol| symbol.contains(".omp_outlined"));
    let has_every_loop = is_llvms && all.iter().all(|named| named.recording.run().is_some())
        || teams.iter().flat_map(|team| team.constructs.values()).any(is_reported_static_loop);
    if !has_every_loop {
        rows.iter_mut().for_each(|row| _ = pass_over_nowait_single(row, teams, place, sources));
        find_unseen_loops(&mut rows, &mut rest, sources);
    }
    rows.push(rest);
    rows.sort_by_key(|row| std::cmp::Reverse(row.total_ns));
    rows
}

/// A compiler that reports one such loop reports them all.
fn is_reported_static_loop(totals: &totals::Construct) -> bool {
    totals.schedule == Schedule::Static as u64 && !totals.has_runtime_schedule
}

/// The row of GCC's `single nowait` has all that came between it and the next barrier, and so is that barrier's.
fn pass_over_nowait_single(
    row: &mut Construct,
    teams: &[Team],
    place: impl Fn(u64) -> Place,
    sources: &Sources,
) -> Option<()> {
    let barrier = teams.iter().filter_map(|team| team.constructs.get(&row.key?)).map(|it| it.barrier).max()?;
    let is_nowait = barrier != 0 && Directives::at(&row.place, sources)?.is_nowait(row.place.line?);
    is_nowait.then(|| (row.kind, row.place) = ("barrier", place(barrier)))
}

fn find_unseen_loops(rows: &mut [Construct], rest: &mut Construct, sources: &Sources) {
    let in_same_file = rows.iter().filter(|row| row.is_collective() && row.place.file == rest.place.file);
    let last = in_same_file.filter_map(|row| Some((row.place.line?, row.kind == "barrier"))).max();
    match (Directives::at(&rest.place, sources), rest.place.line) {
        (Some(directives), Some(region)) => {
            // A barrier at a `nowait` loop's own line comes before the loop, for its firstprivate variables.
            let next = |(line, is_barrier): (u32, bool)| {
                line.saturating_add(u32::from(!(is_barrier && directives.is_nowait(line))))
            };
            let found = directives.loop_from(region, last.map_or(region, next).max(region));
            found.inspect(|&line| rest.make_static_loop(line));
        }
        _ => rest.may_be_loop = rows.iter().all(|row| row.kind != "loop"),
    }
    for row in rows.iter_mut().filter(|row| row.kind == "barrier") {
        match (Directives::at(&row.place, sources), row.place.line) {
            (Some(directives), Some(line)) => _ = directives.loop_ended_at(line).map(|line| row.make_static_loop(line)),
            _ => row.may_be_loop = true,
        }
    }
}
