//! One message at a time to one thread, on the same cache line as the flag that says it has come.

use super::CachePadded;
use core::cell::UnsafeCell;
use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicU32, Ordering::*};

#[repr(C)]
pub struct Mailbox<T> {
    /// The reader reads every message, so a wrap cannot hide one.
    posted: AtomicU32,
    message: UnsafeCell<MaybeUninit<T>>,
    /// The sender's copy of `posted`. Loading that would stall it, and let the reader take the line back before the stores.
    sent: CachePadded<UnsafeCell<u32>>,
}

// SAFETY: the contracts of `post` and `read` give the message to one thread at a time.
unsafe impl<T: Send> Sync for Mailbox<T> {}

impl<T: Copy> Mailbox<T> {
    pub fn new() -> Self {
        const { assert!(size_of::<AtomicU32>() + size_of::<T>() <= 64) };
        let sent = UnsafeCell::new(0).into();
        Self { posted: AtomicU32::new(0), message: UnsafeCell::new(MaybeUninit::uninit()), sent }
    }

    /// # Safety
    /// The last `post`, and the `read` of its message, happen before this call.
    pub unsafe fn post(&self, message: T) {
        // SAFETY: by the contract above.
        let (sent, room) = unsafe { (&mut *self.sent.get(), &mut *self.message.get()) };
        *sent = sent.wrapping_add(1);
        let count = *sent;
        room.write(message);
        // Release: pairs with `count`.
        self.posted.store(count, Release);
    }

    /// Changes with each message.
    pub fn count(&self) -> u32 {
        // Acquire: pairs with `post`.
        self.posted.load(Acquire)
    }

    /// # Safety
    /// `count` has changed since the last `read`.
    pub unsafe fn read(&self) -> T {
        // SAFETY: the message was written before the count, and `post` waits for this read.
        unsafe { (*self.message.get()).assume_init() }
    }
}
