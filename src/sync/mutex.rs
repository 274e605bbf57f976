//! A value behind a lock that a forked child can reset.

use super::RawLock;
use core::cell::UnsafeCell;

#[derive(Default)]
pub struct Mutex<T> {
    lock: RawLock,
    value: UnsafeCell<T>,
}

// SAFETY: the lock gives one thread at a time the value.
unsafe impl<T: Send> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self { lock: RawLock::new(), value: UnsafeCell::new(value) }
    }

    #[inline(always)]
    pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        self.lock.acquire();
        self.act_and_release(action)
    }

    pub fn try_with<R>(&self, action: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.lock.try_acquire().then(|| self.act_and_release(action))
    }

    #[inline(always)]
    fn act_and_release<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        // SAFETY: both callers have taken the lock.
        let result = action(unsafe { &mut *self.value.get() });
        self.lock.release();
        result
    }

    /// Frees the lock and starts again from `value`. The old one may be half-written, so it is abandoned.
    ///
    /// # Safety
    /// No other thread exists, as in a forked child.
    pub unsafe fn reset(&self, value: T) {
        // SAFETY: by the contract above.
        unsafe { self.value.get().write(value) };
        self.lock.release();
    }

    /// Keeps everyone out until `release_hold`, so that a fork copies a whole value.
    pub fn hold(&self) {
        self.lock.acquire();
    }

    /// # Safety
    /// The calling thread called `hold`.
    pub unsafe fn release_hold(&self) {
        self.lock.release();
    }
}
