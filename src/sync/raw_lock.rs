//! A lock in one 32-bit word. It barges: a fair queue would convoy behind a waiter that has lost its CPU.

use super::wait::Waiter;
use crate::events::WaitKind;
use crate::sys::futex;
use core::hint::spin_loop;
use core::sync::atomic::{AtomicU32, Ordering::*};

const FREE: u32 = 0;
const SLEEPERS: u32 = 1;
/// A held word holds a stamp: an even number other than 0.
const PLAIN_STAMP: u32 = 2;
const LONGEST_BACKOFF: u32 = 16;

/// Zeroed memory is a free lock. Each Acquire here pairs with the Release in `release`.
#[derive(Default)]
#[repr(transparent)]
pub struct RawLock(AtomicU32);

impl RawLock {
    pub const fn new() -> Self {
        Self(AtomicU32::new(FREE))
    }

    pub fn try_acquire(&self) -> bool {
        self.try_acquire_as(PLAIN_STAMP)
    }

    pub fn try_acquire_as(&self, stamp: u32) -> bool {
        // Relaxed on failure: nothing is read under a lock that was not taken.
        self.0.compare_exchange(FREE, stamp, Acquire, Relaxed).is_ok()
    }

    pub fn acquire(&self) {
        if !self.try_acquire() {
            self.contend_anonymously();
        }
    }

    #[cold]
    #[inline(never)]
    fn contend_anonymously(&self) {
        self.contend(&Waiter::unheard(), PLAIN_STAMP);
    }

    /// Waits for the lock and takes it. Whoever holds it under another stamp is taken to be gone.
    pub fn contend(&self, waiter: &Waiter, stamp: u32) {
        self.take_when(waiter, stamp, |holder| holder != stamp);
    }

    /// Waits for a lock whose holders each have a stamp of their own, and takes it.
    pub fn contend_among(&self, waiter: &Waiter, stamp: u32) {
        self.take_when(waiter, stamp, |holder| holder == FREE);
    }

    fn take_when(&self, waiter: &Waiter, stamp: u32, is_free: impl Fn(u32) -> bool) {
        // A thread that has slept cannot tell whether others still do, so it keeps the flag up for them.
        let flag = core::cell::Cell::new(0);
        // Relaxed, but for taking the lock: the loads are guesses that an exchange or the kernel checks.
        let take = |seen| self.0.compare_exchange(seen, stamp | flag.get(), Acquire, Relaxed).is_ok();
        let mut backoff = 1;
        let take_or_back_off = || {
            let seen = self.0.load(Relaxed);
            let taken = is_free(seen & !SLEEPERS) && take(seen);
            if !taken {
                // Each look takes the line from the holder, who would otherwise run on at full speed.
                (0..backoff).for_each(|_| spin_loop());
                backoff = LONGEST_BACKOFF.min(2 * backoff);
            }
            taken
        };
        waiter.until(WaitKind::Lock, take_or_back_off, || {
            let seen = self.0.load(Relaxed);
            if is_free(seen & !SLEEPERS) {
                return take(seen);
            }
            if self.0.compare_exchange(seen, seen | SLEEPERS, Relaxed, Relaxed).is_ok() {
                flag.set(SLEEPERS);
                futex::wait(&self.0, seen | SLEEPERS, None);
            }
            false
        });
    }

    pub fn release(&self) {
        if self.0.swap(FREE, Release) & SLEEPERS != 0 {
            Self::wake_one(self);
        }
    }

    /// For a lock that has just been released, and so may be gone.
    pub extern "C" fn wake_one(lock: *const Self) {
        futex::wake(lock.cast(), 1);
    }

    /// The holder's stamp, or 0.
    pub fn stamp(&self) -> u32 {
        // Relaxed: callers compare it with a stamp of their own, which only they store.
        self.0.load(Relaxed) & !SLEEPERS
    }
}
