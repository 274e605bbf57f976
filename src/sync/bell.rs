//! Sleeping until something happens whose doer does not know who waits for it.

use super::wait::Waiter;
use crate::events::WaitKind;
use crate::sys::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst, fence};
use crate::sys::futex;

const BUCKETS: usize = 16;
/// A bucket holds one of these, or the one key that its sleepers wait for.
const EMPTY: u64 = 0;
const SEVERAL: u64 = u64::MAX;

/// Sleepers give a key, such as an iteration number. A ring for a key that nobody awaits is only a load.
#[derive(Default)]
pub struct Bell {
    awaited: [AtomicU64; BUCKETS],
    rings: AtomicU32,
}

/// The key's bucket, and what stands for it there. Two keys may share both, which costs only a wake-up.
#[inline(always)]
fn locate(key: u64) -> (usize, u64) {
    ((crate::hash::scatter(key) >> (u64::BITS - BUCKETS.ilog2())) as usize, key.saturating_add(1))
}

impl Bell {
    #[inline(always)]
    pub fn until(&self, waiter: &Waiter, key: u64, ready: impl Fn() -> bool) {
        waiter.until(WaitKind::Turn, &ready, || {
            let (rings, (bucket, mark)) = (self.rings.load(SeqCst), locate(key));
            let joined = |others| Some(if others == EMPTY || others == mark { mark } else { SEVERAL });
            let _ = self.awaited[bucket].fetch_update(SeqCst, SeqCst, joined);
            fence(SeqCst);
            let over = ready();
            if !over {
                futex::wait(&self.rings, rings, 1 << bucket, None);
            }
            over
        });
    }

    /// Call after publishing.
    #[inline(always)]
    pub fn ring(&self, key: u64) {
        let (bucket, mark) = locate(key);
        fence(SeqCst);
        let awaited = self.awaited[bucket].load(SeqCst);
        if awaited == mark || awaited == SEVERAL {
            // Whoever this erases has already read `rings`, so is woken or does not sleep.
            self.awaited[bucket].swap(EMPTY, SeqCst);
            self.wake(1 << bucket);
        }
    }

    /// Call after publishing something that ends every wait.
    pub fn ring_all(&self) {
        self.wake(futex::ANYONE);
    }

    fn wake(&self, buckets: u32) {
        self.rings.fetch_add(1, SeqCst);
        futex::wake(&self.rings, u32::MAX, buckets);
    }
}
