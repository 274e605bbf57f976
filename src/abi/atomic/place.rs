//! Atomic access to a variable of any type.
//!
//! A scalar that fits an aligned word is changed by compare-and-swap, as inline code from any compiler changes it.
//! Everything else, complex numbers included, takes the lock that GCC's code takes through `GOMP_atomic_start`.

use super::number::Arithmetic;
use crate::lock::ATOMIC;
use crate::process::current_thread;
use core::mem::transmute_copy;
use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

pub struct Change<T> {
    pub before: T,
    pub after: T,
}

impl<T> Change<T> {
    pub fn captured(self, wants_new: i32) -> T {
        if wants_new != 0 { self.after } else { self.before }
    }
}

#[inline(never)]
pub fn acquire() {
    ATOMIC.acquire(current_thread);
}

#[inline(never)]
pub fn release() {
    ATOMIC.release();
}

pub fn locked<R>(work: impl FnOnce() -> R) -> R {
    acquire();
    let result = work();
    release();
    result
}

fn is_word<T>(at: *const T) -> bool {
    size_of::<T>() == align_of::<T>() && size_of::<T>() <= 8 && at.is_aligned()
}

/// Evaluates `$body` with `$word` as the atomic integer at `$at`, for which `is_word` holds.
macro_rules! with_word {
    ($at:ident: $type:ty, $word:ident => $body:expr) => {
        with_word!($at, $type, $word, $body, 1 AtomicU8 2 AtomicU16 4 AtomicU32 _ AtomicU64)
    };
    ($at:ident, $type:ty, $word:ident, $body:expr, $($size:tt $atomic:ident)+) => {
        match const { size_of::<$type>() } {
            $($size => {
                let $word = &*$at.cast::<$atomic>();
                $body
            })+
        }
    };
}

/// # Safety
/// `at` is readable, and any bit pattern is a `T`.
pub unsafe fn read<T: Copy>(at: *const T) -> T {
    // SAFETY: the caller's promise. The word has the size of a `T`, and is aligned.
    unsafe {
        match is_word(at) {
            true => with_word!(at: T, word => transmute_copy(&word.load(SeqCst))),
            false => locked(|| at.read_unaligned()),
        }
    }
}

/// Replaces the value at `at` with `compute` of it, which may be called more than once. It is `dyn` so that the
/// hundreds of entry points share one copy of this for each type.
///
/// # Safety
/// `at` is readable and writable, and any bit pattern is a `T`.
pub unsafe fn modify<T: Copy>(at: *mut T, compute: &dyn Fn(T) -> T) -> Change<T> {
    // SAFETY: the caller's promise. The word has the size of a `T`, and is aligned.
    unsafe {
        if !is_word(at) {
            return locked(|| {
                let before = at.read_unaligned();
                let after = compute(before);
                at.write_unaligned(after);
                Change { before, after }
            });
        }
        with_word!(at: T, word => {
            let mut seen = word.load(SeqCst);
            loop {
                let before = transmute_copy(&seen);
                let after = compute(before);
                let wanted = transmute_copy(&after);
                // Most calls of `min` and `max` change nothing, and so can leave the cache line shared.
                match if wanted == seen { Ok(seen) } else { word.compare_exchange_weak(seen, wanted, SeqCst, SeqCst) } {
                    Ok(_) => break Change { before, after },
                    Err(newer) => seen = newer,
                }
            }
        })
    }
}

/// Adds to an integer. Unlike compare-and-swap, this never has to try again under contention.
///
/// # Safety
/// As for `modify`.
pub unsafe fn add<T: Arithmetic>(at: *mut T, amount: T) -> Change<T> {
    // SAFETY: as in `modify`.
    unsafe {
        if !is_word(at) {
            return modify(at, &|value| value.add(amount));
        }
        let before: T = with_word!(at: T, word => transmute_copy(&word.fetch_add(transmute_copy(&amount), SeqCst)));
        Change { before, after: before.add(amount) }
    }
}
