//! Sleeping until something happens whose doer does not know who waits for it.

use super::wait::Waiter;
use crate::events::WaitKind;
use crate::sys::atomic::{AtomicU32, Ordering::SeqCst, fence};
use crate::sys::futex;

/// Sleepers give a key, such as an iteration number, and a ring wakes about one in 32 of the others.
#[derive(Default)]
pub struct Bell {
    rings: AtomicU32,
    sleepers: AtomicU32,
}

fn mask(key: u64) -> u32 {
    1 << (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59)
}

impl Bell {
    /// Waits until `ready`. With no key, every ring wakes the thread.
    #[inline(always)]
    pub fn until(&self, waiter: &Waiter, key: Option<u64>, ready: impl Fn() -> bool) {
        waiter.until(WaitKind::Turn, &ready, || {
            let rings = self.rings.load(SeqCst);
            self.sleepers.fetch_add(1, SeqCst);
            fence(SeqCst);
            let over = ready();
            if !over {
                futex::wait(&self.rings, rings, key.map_or(futex::ANYONE, mask), None);
            }
            self.sleepers.fetch_sub(1, SeqCst);
            over
        });
    }

    /// Call after publishing. With no key, wakes everyone.
    #[inline(always)]
    pub fn ring(&self, key: Option<u64>) {
        fence(SeqCst);
        if self.sleepers.load(SeqCst) != 0 {
            self.rings.fetch_add(1, SeqCst);
            futex::wake(&self.rings, u32::MAX, key.map_or(futex::ANYONE, mask));
        }
    }
}
