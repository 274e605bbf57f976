//! The kernel's notation for a set of CPUs: `0-3,8`.

use crate::dialect::Dialect;
use crate::settings::MAX_CPUS;
use alloc::{format, string::String, vec::Vec};

/// The CPUs, ascending. The kernel writes them in that order, so any other is an error.
pub fn parse(text: &str) -> Option<Vec<u32>> {
    let mut cpus = Vec::new();
    for range in text.trim().split(',').filter(|range| !range.is_empty()) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
        if first > last || last >= MAX_CPUS || cpus.last().is_some_and(|&previous| previous >= first) {
            return None;
        }
        cpus.extend(first..=last);
    }
    Some(cpus)
}

pub fn show(cpus: &[u32], dialect: Dialect) -> String {
    let runs = cpus.chunk_by(|low, high| low + 1 == *high).map(|run| match run {
        [cpu] => format!("{cpu}"),
        [low, high] if !dialect.shows_two_cpus_as_range() => format!("{low},{high}"),
        _ => format!("{}-{}", run[0], run[run.len() - 1]),
    });
    runs.collect::<Vec<_>>().join(",")
}
