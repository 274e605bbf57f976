//! Static loops whose threads get unequal work.

use super::author::Author;
use super::{Finding, Kind, LEAST_CALLS, Worth};
use crate::profile::constructs::Construct;
use crate::profile::pool::Pool;
use crate::profile::regions::Region;
use crate::profile::totals::Team;
use crate::terminal::{duration, percent, shown};

/// A dynamic schedule costs its draws, and the cache that a static one keeps warm from loop to loop. So it must have
/// this many nanoseconds a call to win back, or this many if the slowest thread varies, which noise can also cause.
const LEAST_IMBALANCE: (f64, f64) = (20e3, 1e6);
/// The share of a loop's time that goes in waiting: if one thread is always the slowest, if it also could be short of a
/// CPU, and if the slowest varies.
const LEAST_SHARE: (f64, f64, f64) = (0.2, 0.28, 0.35);
/// Chunks for each thread: enough to even out the work, and few enough to cost nothing.
const CHUNKS: u32 = 16;

/// What the team loses in one loop.
struct Loss<'a> {
    row: &'a Construct,
    /// Of the region's time.
    time: f64,
    share: f64,
    iterations: Option<f64>,
    has_runtime_schedule: bool,
}

fn loss<'a>(pool: &Pool, team: &Team, row: &'a Construct) -> Option<Loss<'a>> {
    let (size, totals) = (f64::from(team.size), row.key.map(|key| team.constructs.get(&key)));
    let (calls, work, members) = match totals {
        Some(totals) => {
            let members = &totals?.members;
            (members.sum(|it| it.count) / size, members.sum(|it| it.work), members.typical_work())
        }
        None if team.constructs.is_empty() => (team.durations.count, team.split().work, team.members.typical_work()),
        None => {
            let taken = |number| team.constructs.values().filter_map(move |it| it.members.0.get(number));
            let left = team.members.0.iter().map(|(number, it)| it.work - taken(number).map(|it| it.work).sum::<f64>());
            let members: Vec<f64> = left.map(|work| work.max(0.0) / team.durations.count).collect();
            (team.durations.count, members.iter().sum::<f64>() * team.durations.count, members)
        }
    };
    // A loop that has no barrier of its own leaves its waiting to what follows.
    let in_region = (team.split().imbalance - team.turns) / size;
    let others = team.constructs.values().map(|it| it.waiting / size);
    let own = totals.flatten().map_or(0.0, |it| it.waiting / size);
    let waited = if own > 0.0 { own.min(in_region) } else { (in_region - others.sum::<f64>()).max(0.0) };

    // How far the same member is behind, call after call. Being descheduled also makes threads late, but at random.
    let (slowest, mean) = (members.iter().copied().fold(0.0, f64::max), members.iter().sum::<f64>() / size);
    let steady = ((slowest - mean) * calls).min(in_region);
    let share = |time: f64| time / (time + work / size);
    let is_steady = share(steady) >= if pool.pressure.is_none() { LEAST_SHARE.0 } else { LEAST_SHARE.1 };
    let varies = pool.pressure.is_none() && calls >= LEAST_CALLS && share(waited) >= LEAST_SHARE.2;
    let is_alone = own > 0.0 || team.constructs.len() <= usize::from(row.key.is_some());
    let time = match () {
        () if is_steady && steady / calls >= LEAST_IMBALANCE.0 => steady,
        () if varies && is_alone && waited / calls >= LEAST_IMBALANCE.1 => waited,
        () => return None,
    };
    let iterations = totals.flatten().filter(|it| it.schedule != 0).map(|it| it.iterations / calls);
    let has_runtime_schedule = totals.flatten().is_some_and(|it| it.has_runtime_schedule);
    // No schedule can split an iteration.
    let loss = Loss { row, time, share: share(time), iterations, has_runtime_schedule };
    iterations.is_none_or(|iterations| iterations >= 2.0 * size).then_some(loss)
}

pub fn finding(pool: &Pool, region: &Region, team: &Team, worth: Worth) -> Option<Finding> {
    let is_static = |row: &&Construct| row.schedule == Some("static") || row.may_be_loop;
    // A recording that has no constructs still says whether there was a dynamic loop.
    if team.size < 2 || team.tasks > 0.0 || team.constructs.is_empty() && team.dynamic_loops > 0.0 {
        return None;
    }
    let losses = region.constructs.iter().filter(is_static).filter_map(|row| loss(pool, team, row));
    let loss = losses.max_by(|one, other| one.time.total_cmp(&other.time))?;
    let saving = worth.saving(loss.time)?;

    let parts = CHUNKS.saturating_mul(team.size);
    let known_chunk = loss.iterations.map(|iterations| ((iterations / f64::from(parts)) as u64).max(1));
    let chunk = known_chunk.map_or(format!("1 + n / {parts}"), |chunk| chunk.to_string());
    let for_n = if known_chunk.is_some() { "" } else { ", for n iterations" };
    let variable = loss.has_runtime_schedule.then(|| format!("OMP_SCHEDULE=dynamic,{chunk}"));
    let remedy = match (&variable, Author::of(&region.place)) {
        (Some(variable), _) => format!("set {variable}"),
        (_, Author::C | Author::Fortran) => format!("give it schedule(dynamic, {chunk}){for_n}"),
        (_, Author::Cython) => {
            format!("pass schedule=\"dynamic\", chunksize={} to its prange{for_n}", chunk.replace('/', "//"))
        }
        (_, Author::Numba) => "mix the long iterations with the short, as by taking their indices from a random \
                               permutation (numba gives each thread one block of a prange)"
            .into(),
        // Nothing that the user can set reaches the schedule.
        (_, Author::PyTorch | Author::Installed) => return None,
    };
    let line = region.callers.iter().find_map(|caller| caller.context.python.as_ref());
    let subject = match line.filter(|_| Author::of(&region.place) == Author::Numba) {
        Some(line) => format!("The function called at {}", shown(line.location())),
        None => loss.row.place.label(),
    };
    let is_sure = !loss.row.may_be_loop || matches!(Author::of(&region.place), Author::Numba | Author::Cython);
    let (cause, opening) =
        if is_sure { (" under a static schedule", "To even that out,") } else { ("", "If its work is a static loop,") };
    let text = format!(
        "{subject} is imbalanced{cause}: its threads wait for the slowest {} of the time. {opening} {remedy}. It could \
         be faster by up to {} in all.",
        percent(loss.share),
        duration(saving),
    );
    let variables = variable.into_iter().collect();
    Some(Finding { saving_ns: Some(saving as u64), variables, ..Finding::new(Kind::Imbalanced, text) })
}
