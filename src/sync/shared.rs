//! Cells that several threads may read.

use core::cell::Cell;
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
        Self(AtomicPtr::new(core::ptr::null_mut()))
    }

    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: only `set` stores a pointer.
        unsafe { self.0.load(SeqCst).as_ref() }
    }

    pub fn set(&self, value: &'static T) {
        self.0.store(core::ptr::from_ref(value).cast_mut(), SeqCst);
    }
}
