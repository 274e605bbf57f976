//! An event count with keys, for `ordered`, doacross and `copyprivate`, where the signaller does not know which
//! thread waits.

use super::wait::Waiter;
use crate::events::WaitKind;
use crate::sys::futex;
use alloc::boxed::Box;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst, fence};

/// Each thread waits for one key at most, so with this many buckets for each, a notification seldom wakes a second
/// thread.
const BUCKETS_PER_THREAD: usize = 4;
/// A bucket's `awaited` holds one of these, or the one key that its sleepers wait for.
const EMPTY: u64 = 0;
const SEVERAL: u64 = u64::MAX;

#[derive(Default)]
struct Bucket {
    awaited: AtomicU64,
    epoch: AtomicU32,
}

impl Bucket {
    fn wake(&self) {
        // Whoever this erases has already read `epoch`, so is woken or does not sleep.
        self.awaited.swap(EMPTY, SeqCst);
        self.epoch.fetch_add(1, SeqCst);
        futex::wake(&self.epoch, u32::MAX);
    }
}

/// Sleepers give a key, such as an iteration number. Notifying a key that nobody awaits is only a load.
pub struct EventCount(Box<[Bucket]>);

impl EventCount {
    pub fn new(threads: u32) -> Self {
        Self((0..(BUCKETS_PER_THREAD * threads as usize).next_power_of_two()).map(|_| Bucket::default()).collect())
    }

    /// The key's bucket, and what stands for it there. Two keys may share both, which costs only a wake-up.
    fn locate(&self, key: u64) -> (&Bucket, u64) {
        let index = crate::hash::scatter(key) >> (u64::BITS - self.0.len().trailing_zeros());
        (&self.0[index as usize], key.saturating_add(1))
    }

    pub fn until(&self, waiter: &Waiter, key: u64, ready: impl Fn() -> bool) {
        waiter.until(WaitKind::Turn, &ready, || {
            let (bucket, mark) = self.locate(key);
            let epoch = bucket.epoch.load(SeqCst);
            let joined = |others| Some(if others == EMPTY || others == mark { mark } else { SEVERAL });
            let _ = bucket.awaited.fetch_update(SeqCst, SeqCst, joined);
            fence(SeqCst);
            let over = ready();
            if !over {
                futex::wait(&bucket.epoch, epoch, None);
            }
            over
        });
    }

    /// Call after publishing.
    pub fn notify(&self, key: u64) {
        let (bucket, mark) = self.locate(key);
        fence(SeqCst);
        let awaited = bucket.awaited.load(SeqCst);
        if awaited == mark || awaited == SEVERAL {
            bucket.wake();
        }
    }

    /// Call after publishing something that ends every wait.
    pub fn notify_all(&self) {
        fence(SeqCst);
        self.0.iter().filter(|bucket| bucket.awaited.load(SeqCst) != EMPTY).for_each(Bucket::wake);
    }
}
