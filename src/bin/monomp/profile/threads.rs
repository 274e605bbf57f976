//! Each thread's time in regions.

use super::format::{Caller, Calls, Share};
use super::recording::Recording;
use super::totals::to_f64;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};

#[derive(Serialize)]
pub struct ThreadTimes {
    /// The kernel's.
    pub id: u32,
    pub work_ns: u64,
    /// The rest of the time that it was in a team: imbalance, and the runtime's part.
    pub waiting_ns: u64,
}

pub fn of(recording: &Recording) -> Vec<ThreadTimes> {
    let mut calls: HashMap<(u64, u64), (f64, f64)> = HashMap::new();
    // A nested region is also work in the region around it, and must count only once.
    let mut nested: HashMap<u32, f64> = HashMap::new();
    for (thread, record) in recording.by_thread::<Calls>() {
        let (count, total) = calls.entry((record.site.get(), record.size.get())).or_default();
        (*count, *total) = (*count + to_f64(&record.count), *total + to_f64(&record.total));
        *nested.entry(thread).or_default() += if recording.run().is_some() { to_f64(&record.total) } else { 0.0 };
    }
    for (thread, outermost) in recording.by_thread::<Caller>() {
        *nested.entry(thread).or_default() -= to_f64(&outermost.total);
    }
    let mut threads: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
    for (thread, share) in recording.by_thread::<Share>() {
        let Some((count, total)) = calls.get(&(share.site.get(), share.size.get())) else { continue };
        let (work, in_teams) = threads.entry(thread).or_default();
        *work += to_f64(&share.work);
        *in_teams += total * (to_f64(&share.count) / count).min(1.0);
    }
    let times = |(id, (work, in_teams)): (u32, (f64, f64))| ThreadTimes {
        id,
        work_ns: (work - nested.get(&id).unwrap_or(&0.0)) as u64,
        waiting_ns: (in_teams - work) as u64,
    };
    threads.into_iter().map(times).collect()
}
