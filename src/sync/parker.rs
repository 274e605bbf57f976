//! Where one thread sleeps until its team needs it.

use crate::sys::atomic::{AtomicU32, Ordering::*, fence};
use crate::sys::futex;

/// What a sleeper is worth waking for, in the terms of those who would wake it.
pub type Sleep = core::num::NonZeroU32;

const AWAKE: u32 = 0;

/// It is written only around a sleep, so looking for a sleeper is normally a cache hit.
#[derive(Default)]
pub struct Parker(AtomicU32);

impl Parker {
    /// Announces the sleep, calls `last_look`, and sleeps unless that says true. Returns what it said.
    pub fn park(&self, sleep: Sleep, deadline: Option<u64>, last_look: impl FnOnce() -> bool) -> bool {
        // Relaxed, both stores: the fence orders the first, and a waker that misses the second wakes nobody.
        self.0.store(sleep.get(), Relaxed);
        fence(SeqCst);
        let over = last_look();
        if !over {
            futex::wait(&self.0, sleep.get(), futex::ANYONE, deadline);
        }
        self.0.store(AWAKE, Relaxed);
        over
    }

    /// The caller has published what the sleeper waits for, and then made a SeqCst fence or SeqCst write.
    #[inline(always)]
    pub fn wake(&self) -> bool {
        self.0.load(SeqCst) != AWAKE && self.rouse()
    }

    pub fn is_in(&self, sleep: Sleep) -> bool {
        self.0.load(SeqCst) == sleep.get()
    }

    #[cold]
    fn rouse(&self) -> bool {
        let slept = self.0.swap(AWAKE, SeqCst) != AWAKE;
        if slept {
            futex::wake(&self.0, 1, futex::ANYONE);
        }
        slept
    }
}
