//! The cgroup's CPU quota as it is now. A container's can be changed while it runs.

use crate::sync::awake;
use crate::sys::cgroup::{self, Quota};
use crate::sys::{clock, errno::Errno, file, sandbox};
use core::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// Threads that are new to the runtime come in bursts, and share one reading for this long.
const FRESH_FOR_NS: u64 = 1_000_000_000;

static READ_AT: AtomicU64 = AtomicU64::new(0);

/// Reads the quota. Where the files may no longer be opened, the last reading stands.
pub fn read() -> Option<Quota> {
    READ_AT.store(clock::coarse_now(), SeqCst);
    let quota = cgroup::quota(&file::read);
    if quota.is_some() || !sandbox::has_appeared() {
        awake::set_quota(quota.as_ref().map_or(0, |quota| quota.thousandths));
    }
    quota
}

/// The last reading, in thousandths of a CPU.
pub fn latest() -> Option<u32> {
    awake::quota()
}

/// Like `latest`, after a new reading if that one is stale.
pub fn recent() -> Option<u32> {
    if clock::coarse_now().abs_diff(READ_AT.load(SeqCst)) > FRESH_FOR_NS {
        Errno::preserved(read);
    }
    latest()
}
