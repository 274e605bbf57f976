//! Regions that are too small for their teams, and tasks that are too small for the runtime.

use super::author::Author;
use super::{Finding, Kind, LEAST_CALLS, Subject, Worth};
use crate::profile::callers::Caller;
use crate::profile::format;
use crate::profile::regions::{self, Region};
use crate::profile::totals::{Construct, Team};
use crate::terminal::{duration, percent, plural, shown};
use std::collections::BTreeSet;

/// A smaller team must promise to take at most this fraction of the time.
const SMALLER_TEAM_RATIO: f64 = 0.75;
/// How often the profiler reads the clock on the way through a region.
const CLOCK_READINGS: f64 = 8.0;
/// Tasks are tiny if a typical one holds fewer nanoseconds of work than this, and the runtime has this share of their region.
const TINY_TASK: (f64, f64) = (150.0, 0.25);
/// Nor may a few large ones bring the mean up to this, as the leaves of a tree that has a cutoff do.
const LARGEST_MEAN_TASK: f64 = 1000.0;
/// With fewer tasks for each thread in a call, larger ones might leave a thread with none.
const LEAST_TASKS: f64 = 64.0;

/// The model: work divides by the team's size, and the rest of a call grows as the logarithm of the size.
pub fn region(Subject { pool, regions, .. }: &Subject, region: &Region, team: &Team, worth: Worth) -> Option<Finding> {
    let (calls, members) = (team.durations.count, team.members.typical_work());
    if calls < LEAST_CALLS || members.len() < team.size as usize || team.tasks > calls * f64::from(team.size) {
        return None;
    }
    // When CPUs are short, only the quickest calls show what the region itself costs.
    let fraction = if pool.pressure.is_some() { 0.1 } else { 0.5 };
    let profiling = CLOCK_READINGS * pool.clock_cost_ns;
    let typical = team.durations.quantile(fraction) - profiling;
    let (work, slowest) = (members.iter().sum::<f64>(), members.iter().copied().fold(0.0, f64::max));
    let overhead = |threads: u32| (typical - slowest).max(0.0) * f64::from(threads).log(team.size.into());
    let estimate =
        |work: f64, threads: u32| (work / f64::from(threads.min(pool.cpus))).max(slowest) + overhead(threads);
    let threads = (1..team.size).min_by(|&one, &other| estimate(work, one).total_cmp(&estimate(work, other)))?;

    // A few large calls may outweigh many small ones, so the mean must gain as well as the typical call.
    let (mean, mean_estimate) =
        (team.durations.total / calls - profiling, estimate(team.split().work / calls, threads));
    if estimate(work, threads) > SMALLER_TEAM_RATIO * typical || mean_estimate > SMALLER_TEAM_RATIO * mean {
        return None;
    }
    let saving = worth.saving((mean - mean_estimate) * calls - loss_to_others(regions, region, threads))?;
    let text = format!(
        "{} is too small for its team of {}: a call holds {} of work and takes {}. It would be faster on {}, by about \
         {} in all. {}",
        region.place.label(),
        team.size,
        duration(work),
        duration(typical),
        plural(threads.into(), "thread"),
        duration(saving),
        how_to_limit(region, threads),
    );
    Some(Finding { threads: Some(threads), saving_ns: Some(saving as u64), ..Finding::new(Kind::TooSmall, text) })
}

/// A library's region can be limited only from outside, which also limits the others that the same calls open.
fn loss_to_others(all: &[Region], region: &Region, threads: u32) -> f64 {
    if !matches!(Author::of(&region.place), Author::PyTorch | Author::Installed) {
        return 0.0;
    }
    let lines: BTreeSet<_> = region.callers.iter().map(|caller| &caller.context.python).collect();
    let loss = |(other, caller): (&Region, &Caller)| {
        let is_in_same_calls = match &caller.context.python {
            None => other.place.library == region.place.library,
            line => lines.contains(line),
        };
        let size = f64::from(other.team_sizes.last().copied().unwrap_or(1));
        let slowing = (other.work_share * size / f64::from(threads) - 1.0).max(0.0);
        if is_in_same_calls && other.site != region.site { caller.sums.total_ns as f64 * slowing } else { 0.0 }
    };
    regions::callers(all).map(loss).sum()
}

fn how_to_limit(region: &Region, threads: u32) -> String {
    let line = region.callers.iter().find_map(|caller| caller.context.python.as_ref());
    let calls = line.map_or("its calls".into(), |line| format!("its calls, such as {}", shown(line.location())));
    match Author::of(&region.place) {
        Author::C | Author::Fortran => format!("Add num_threads({threads}) to its directive."),
        Author::Cython => format!("Pass num_threads={threads} to its prange."),
        Author::Numba => format!("Use numba.set_num_threads({threads}) for {calls}."),
        Author::PyTorch if line.is_some() => format!("Use torch.set_num_threads({threads}) for {calls}."),
        Author::Installed if line.is_some() => {
            format!("Put `with threadpoolctl.threadpool_limits({threads})` around the loop that makes {calls}.")
        }
        Author::PyTorch | Author::Installed => format!("Use omp_set_num_threads({threads}) for {calls}."),
    }
}

/// It promises no figure, because recording is itself most of what a tiny task costs.
pub fn tasks(region: &Region, team: &Team, worth: Worth) -> Option<Finding> {
    let is_task = |(key, _): &(&(u64, u64), &Construct)| key.0 == format::Kind::Task as u64;
    let (split, count) = (team.split(), |totals: &Construct| totals.members.sum(|member| member.count));
    let (&key, totals) = team.constructs.iter().filter(is_task).max_by_key(|(_, it)| count(it) as u64)?;
    let (each, share) = (totals.members.typical_work().into_iter().fold(0.0, f64::max), split.runtime / split.all());
    let are_many = count(totals) >= LEAST_TASKS * f64::from(team.size) * team.durations.count;
    let is_own = matches!(Author::of(&region.place), Author::C | Author::Fortran);
    let are_tiny = each < TINY_TASK.0 && split.work / team.tasks < LARGEST_MEAN_TASK;
    if !(are_many && is_own && are_tiny && share >= TINY_TASK.1) {
        return None;
    }
    worth.saving(split.runtime / f64::from(team.size))?;
    let commonest = region.constructs.iter().find(|row| row.key == Some(key))?;
    let text = format!(
        "The tasks of {} are too small: a typical one holds {} of work, and the runtime takes {} of the region's time, \
         recording included. Give each a few microseconds: stop making tasks below some depth or size, or let one task \
         take many items.",
        commonest.place.label(),
        duration(each),
        percent(share),
    );
    Some(Finding::new(Kind::TinyTasks, text))
}
