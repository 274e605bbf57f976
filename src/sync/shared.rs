//! Cells that several threads may read.

use alloc::boxed::Box;
use core::cell::Cell;
use core::ptr::{from_ref, null_mut};
use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};

/// A value that one thread writes while the others keep away, and that they read after it has signalled them.
#[derive(Default)]
pub struct Published<T>(Cell<T>);

// SAFETY: readers only take copies, and the contract of `set` keeps each write apart from every other use.
unsafe impl<T: Send> Sync for Published<T> {}

impl<T: Copy> Published<T> {
    pub fn new(value: T) -> Self {
        Self(Cell::new(value))
    }

    #[cfg_attr(debug_assertions, track_caller)]
    pub fn get(&self) -> T {
        self.0.get()
    }

    /// # Safety
    /// Every use by another thread happens before this call, or after it.
    #[cfg_attr(debug_assertions, track_caller)]
    pub unsafe fn set(&self, value: T) {
        self.0.set(value);
    }
}

/// An `Option<&'static T>` that any thread may change.
pub struct AtomicRef<T: Sync>(AtomicPtr<T>);

impl<T: Sync> AtomicRef<T> {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(null_mut()))
    }

    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: only static references are stored.
        unsafe { self.0.load(SeqCst).as_ref() }
    }

    pub fn set(&self, value: &'static T) {
        self.0.store(from_ref(value).cast_mut(), SeqCst);
    }

    /// The value, which `make` gives if there is none. Threads that race each make one, and the first wins, so there is
    /// no lock for a fork to catch.
    pub fn get_or_make(&self, make: impl FnOnce() -> T) -> &'static T {
        self.get().unwrap_or_else(|| self.replace(None, make()).unwrap_or_else(|first| first.expect("it was set")))
    }

    /// Puts `new` in place of `old`, for good. The error is what another thread put there first.
    pub fn replace(&self, old: Option<&'static T>, new: T) -> Result<&'static T, Option<&'static T>> {
        let (old, new) = (old.map_or(null_mut(), |old| from_ref(old).cast_mut()), Box::into_raw(Box::new(new)));
        // SAFETY: `new` is either leaked, or freed before any other thread has seen it.
        unsafe {
            let outcome = self.0.compare_exchange(old, new, SeqCst, SeqCst).inspect_err(|_| drop(Box::from_raw(new)));
            outcome.map(|_| &*new).map_err(|first| first.as_ref())
        }
    }

    pub fn take(&self) -> Option<&'static T> {
        // SAFETY: only static references are stored.
        unsafe { self.0.swap(null_mut(), SeqCst).as_ref() }
    }
}
