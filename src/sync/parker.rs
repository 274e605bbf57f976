//! Where one thread sleeps until its team needs it.

use super::signals::IdleSignals;
use crate::sys::{clock, futex};
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::*, fence};

/// What a sleeper is worth waking for, in the terms of those who would wake it.
pub type Sleep = core::num::NonZeroU32;

const AWAKE: u32 = 0;

/// It is written only around a sleep, so looking for a sleeper is normally a cache hit.
#[derive(Default)]
pub struct Parker {
    state: AtomicU32,
    /// When it was last woken, or 0. Relaxed: a hint that guards no other data.
    woken_at: AtomicU64,
    pub signals: IdleSignals,
}

impl Parker {
    /// Announces the sleep, calls `last_look`, and sleeps unless that says true. True if it did say so, or if the
    /// sleep lasted the whole `timeout`.
    pub fn park(&self, sleep: Sleep, timeout: Option<u64>, last_look: impl FnOnce() -> bool) -> bool {
        // Relaxed, both stores: the fence orders the first, and a waker that misses the second wakes nobody.
        self.state.store(sleep.get(), Relaxed);
        fence(SeqCst);
        let over = last_look() || futex::wait(&self.state, sleep.get(), timeout);
        self.state.store(AWAKE, Relaxed);
        over
    }

    /// How long the thread took to get back on a CPU, if another has just woken it.
    pub fn lateness(&self) -> u64 {
        match self.woken_at.swap(0, Relaxed) {
            0 => 0,
            time => clock::now().saturating_sub(time),
        }
    }

    /// The caller has published what the sleeper waits for, and then made a SeqCst fence or SeqCst write.
    pub fn wake(&self) -> bool {
        self.state.load(SeqCst) != AWAKE && self.wake_sleeper()
    }

    pub fn is_in(&self, sleep: Sleep) -> bool {
        self.state.load(SeqCst) == sleep.get()
    }

    #[cold]
    fn wake_sleeper(&self) -> bool {
        let slept = self.state.swap(AWAKE, SeqCst) != AWAKE;
        if slept {
            self.woken_at.store(clock::now(), Relaxed);
            futex::wake(&self.state, 1);
        }
        slept
    }
}
