//! What to change, where the numbers show that it would be worth the trouble.

use super::pool::{Pool, Pressure};
use super::symbols::Place;
use super::totals::Team;
use crate::terminal::{duration, percent, plural};
use serde::Serialize;

/// Advice on a region must save this share of the run, and this many nanoseconds.
const LEAST_SAVING: (f64, f64) = (0.02, 1e6);
/// A smaller team must promise to take at most this fraction of the time.
const SMALLER_TEAM_RATIO: f64 = 0.75;
/// Fewer calls than this are mostly the cost of starting threads.
const LEAST_CALLS: f64 = 20.0;
/// How often the profiler reads the clock on the way through a region.
const CLOCK_READINGS: f64 = 8.0;
/// A dynamic schedule costs a little, so it must have this many nanoseconds a call to win back.
const LEAST_IMBALANCE: f64 = 10_000.0;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    TooSmall,
    Imbalanced,
    Competing,
    Oversubscribed,
    Throttled,
}

#[derive(Serialize)]
pub struct Finding {
    pub kind: Kind,
    /// The team size to use instead.
    pub threads: Option<u32>,
    /// An estimate.
    pub saving_ns: Option<u64>,
    pub text: String,
}

pub fn on_pool(pool: &Pool, largest_team: u32) -> Option<Finding> {
    let waited = percent(pool.cpu_wait_share.unwrap_or(0.0));
    let (kind, threads, text) = match pool.pressure.filter(|_| largest_team > 1)? {
        Pressure::Throttled => {
            let quota = pool.quota_cpus?;
            let threads = Some((quota.ceil() as u32).max(1)).filter(|&threads| threads < largest_team)?;
            let text = format!(
                "Teams of {largest_team} use up the quota of {quota} CPUs, and the whole process is stopped until it \
                 is renewed. Ask for {}, or leave the size to monomp.",
                plural(threads.into(), "thread"),
            );
            (Kind::Throttled, threads, text)
        }
        Pressure::Oversubscribed => {
            let callers = pool.busy_threads.div_ceil(largest_team);
            let threads = (pool.cpus / callers).max(1);
            let text = format!(
                "{} busy threads share {}, and waited for one {waited} of the time. Use teams of {threads} \
                 (OMP_NUM_THREADS={threads}, or the program's own setting).",
                pool.busy_threads,
                plural(pool.cpus.into(), "CPU"),
            );
            (Kind::Oversubscribed, threads, text)
        }
        Pressure::Competing => {
            let threads = (f64::from(largest_team) * (1.0 - pool.cpu_wait_share?)).round() as u32;
            let threads = threads.clamp(1, largest_team - 1);
            let text = format!(
                "Other jobs or threads are competing for these CPUs: threads waited for one {waited} of the time. Set \
                 OMP_DYNAMIC=true or OMP_NUM_THREADS={threads}, or give each job CPUs of its own with taskset."
            );
            (Kind::Competing, threads, text)
        }
    };
    Some(Finding { kind, threads: Some(threads), saving_ns: None, text })
}

/// The finding on one region that saves most, if any is worth giving.
pub fn on_region(pool: &Pool, place: &Place, teams: &[Team]) -> Option<Finding> {
    let least = (pool.elapsed_ns as f64 * LEAST_SAVING.0).max(LEAST_SAVING.1) as u64;
    let worthwhile = |finding: &Finding| finding.saving_ns >= Some(least);
    let judge = |team| too_small(pool, place, team).filter(worthwhile).or_else(|| imbalanced(pool, place, team));
    teams.iter().filter(|team| team.size > 1).filter_map(judge).filter(worthwhile).max_by_key(|found| found.saving_ns)
}

/// The model: work divides by the team's size, and the rest of a call grows as the logarithm of the size.
fn too_small(pool: &Pool, place: &Place, team: &Team) -> Option<Finding> {
    let (calls, members) = (team.durations.count, team.typical_work());
    if calls < LEAST_CALLS || members.len() < team.size as usize {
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
    let saving = (mean - mean_estimate) * calls;
    let text = format!(
        "{} is too small for its team of {}: a call holds {} of work and takes {}. It would be faster on {}, by about \
         {} in all.",
        place.label(),
        team.size,
        duration(work),
        duration(typical),
        plural(threads.into(), "thread"),
        duration(saving),
    );
    Some(Finding { kind: Kind::TooSmall, threads: Some(threads), saving_ns: Some(saving as u64), text })
}

fn imbalanced(pool: &Pool, place: &Place, team: &Team) -> Option<Finding> {
    let (members, size) = (team.typical_work(), f64::from(team.size));
    let saving = (team.split().imbalance - team.turns) / size;
    let share = saving / team.durations.total;
    // How far the same member is behind, call after call. Being descheduled also makes threads late, but at random.
    let skew = members.iter().copied().fold(0.0, f64::max) * size / members.iter().sum::<f64>();
    let is_clear = match pool.pressure {
        None => (share >= 0.2 && skew >= 1.2) || (share >= 0.35 && team.durations.count >= LEAST_CALLS),
        Some(_) => share >= 0.2 && skew >= 1.4,
    };
    let is_static = team.dynamic_loops == 0.0 && team.tasks == 0.0;
    if !(is_clear && is_static && saving / team.durations.count >= LEAST_IMBALANCE) {
        return None;
    }
    let text = format!(
        "{} is imbalanced under a static schedule: its threads wait for the slowest {} of the time. With \
         schedule(dynamic), or OMP_SCHEDULE=dynamic for schedule(runtime), it could be faster by up to {} in all.",
        place.label(),
        percent(share),
        duration(saving),
    );
    Some(Finding { kind: Kind::Imbalanced, threads: None, saving_ns: Some(saving as u64), text })
}
