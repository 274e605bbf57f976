//! How many of the pool's workers are awake, against the CPUs and the quota that they have to share.
//!
//! Relaxed throughout: these are estimates that guard no other data.

use super::CachePadded;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// Eight workers share a line of the count, so that a team's waking does not queue at one.
const PER_SHARD: u32 = 8;
static SHARDS: [CachePadded<AtomicU32>; 32] = [const { CachePadded::new(AtomicU32::new(0)) }; 32];
/// One past the highest id that a worker has had.
static IDS: AtomicU32 = AtomicU32::new(0);

static CPUS: AtomicU32 = AtomicU32::new(u32::MAX);
/// In thousandths of a CPU, or 0.
static QUOTA: AtomicU32 = AtomicU32::new(0);
static THROTTLED_UNTIL: AtomicU64 = AtomicU64::new(0);
/// Fifty of a cgroup's usual periods, of which finding out again costs one.
const THROTTLED_FOR: u64 = 5_000_000_000;

/// A worker's place in the count.
#[derive(Clone, Copy)]
pub struct Presence(&'static AtomicU32);

impl Presence {
    pub fn of_new_worker(id: u32) -> Self {
        let _ = IDS.fetch_update(Relaxed, Relaxed, |ids| (ids <= id).then_some(id + 1));
        Self(&SHARDS[(id / PER_SHARD) as usize % SHARDS.len()])
    }

    pub fn wake(self) {
        self.0.fetch_add(1, Relaxed);
    }

    pub fn sleep(self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

pub fn set_cpus(count: u32) {
    // A borrower of workers calls this in every region, and the line should stay in the others' caches.
    if CPUS.load(Relaxed) != count {
        CPUS.store(count, Relaxed);
    }
}

/// In thousandths of a CPU, or 0 for none.
pub fn set_quota(quota: u32) {
    QUOTA.store(quota, Relaxed);
}

/// The workers that are awake, and one for whoever leads them.
fn count() -> u32 {
    let shards = SHARDS.iter().take(IDS.load(Relaxed).div_ceil(PER_SHARD) as usize);
    shards.fold(1, |sum, shard| sum.wrapping_add(shard.load(Relaxed)))
}

pub fn outnumber_cpus() -> bool {
    IDS.load(Relaxed) > CPUS.load(Relaxed) && count() > CPUS.load(Relaxed)
}

/// The last that was set, in thousandths of a CPU.
pub fn quota() -> Option<u32> {
    Some(QUOTA.load(Relaxed)).filter(|&quota| quota != 0)
}

fn binding_quota() -> Option<u32> {
    quota().filter(|&quota| quota / 1000 < CPUS.load(Relaxed))
}

/// If spinning would use up time that the quota has no room for: the thousandths of the awake threads that it covers.
pub fn rationed_to(now: u64) -> Option<u64> {
    let covered = u64::from(binding_quota()? / count().max(1));
    (covered < 1000 || now < THROTTLED_UNTIL.load(Relaxed)).then_some(covered.min(1000))
}

/// A spinning thread has been stopped for a long time. Under a quota, that shows that others in the cgroup need it.
pub fn note_stall(now: u64) {
    if binding_quota().is_some() {
        THROTTLED_UNTIL.store(now + THROTTLED_FOR, Relaxed);
    }
}

/// The child has no workers.
pub fn reset_in_child() {
    SHARDS.iter().take(IDS.swap(0, Relaxed).div_ceil(PER_SHARD) as usize).for_each(|shard| shard.store(0, Relaxed));
}
