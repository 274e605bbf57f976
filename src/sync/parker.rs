//! Where one thread sleeps until its team needs it.

use crate::sys::atomic::{AtomicU32, Ordering::*, fence};
use crate::sys::futex;

/// Which tasks are worth waking a sleeper for.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Sleep {
    AnyTask = 1,
    /// Only descendants of the task that waits.
    OwnTasks = 2,
}

const AWAKE: u32 = 0;

/// It is written only around a sleep, so looking for a sleeper is normally a cache hit.
#[derive(Default)]
pub struct Parker(AtomicU32);

impl Parker {
    /// Announces the sleep, calls `last_look`, and sleeps unless that says true. Returns what it said.
    pub fn park(&self, sleep: Sleep, deadline: Option<u64>, last_look: impl FnOnce() -> bool) -> bool {
        // Relaxed, both stores: the fence orders the first, and a waker that misses the second wakes nobody.
        self.0.store(sleep as u32, Relaxed);
        fence(SeqCst);
        let over = last_look();
        if !over {
            futex::wait(&self.0, sleep as u32, futex::ANYONE, deadline);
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
        self.0.load(SeqCst) == sleep as u32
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
