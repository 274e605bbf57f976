//! Which processes are workers of one kind, or ranks of one job, and so share a table.

use super::pool::Pool;
use super::regions::Region;

/// A region tells what a process is for if it has this share of the process's time in regions.
const TELLING_SHARE: f64 = 0.1;

/// A worker's command from multiprocessing or loky holds its own number and descriptors.
fn command(pool: &Pool) -> Vec<String> {
    let is_worker = pool.command.iter().any(|word| word == "--multiprocessing-fork" || word.contains("popen_loky"));
    pool.command.iter().map(|word| word.replace(|letter: char| is_worker && letter.is_ascii_digit(), "")).collect()
}

/// Whether `other` ran each region that matters in `one`.
fn covers(one: &[Region], other: &[Region]) -> bool {
    let least = TELLING_SHARE * one.iter().map(|region| region.times.total_ns as f64).sum::<f64>();
    let mut telling = one.iter().filter(|region| region.times.total_ns as f64 >= least);
    one.is_empty() == other.is_empty() && telling.all(|region| other.iter().any(|it| it.site == region.site))
}

pub fn are_alike((one, ones): (&Pool, &[Region]), (other, others): (&Pool, &[Region])) -> bool {
    let are_ranks = one.rank.is_some() && other.rank.is_some() && one.rank != other.rank;
    let are_siblings = (one.parent_pid, &one.host) == (other.parent_pid, &other.host) && one.pid != other.pid;
    (are_ranks || are_siblings) && command(one) == command(other) && covers(ones, others) && covers(others, ones)
}
