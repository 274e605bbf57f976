//! Sleeping on a word. A wait may end early, by a signal for one, so every caller looks again.

use super::{clock, kernel};
use core::sync::atomic::AtomicU32;

/// Sleeps while `word` holds `expected`, until a wake. True if the `timeout`, in nanoseconds, ended it instead.
/// A timeout is relative, so that it also works for a program whose clocks are faked.
pub fn wait(word: &AtomicU32, expected: u32, timeout: Option<u64>) -> bool {
    let timeout = timeout.map(clock::timespec);
    let time = timeout.as_ref().map_or(0, |time| (&raw const *time).expose_provenance());
    call(word, libc::FUTEX_WAIT, expected, time) == Err(libc::ETIMEDOUT)
}

/// The word is only an address here: it may have been freed, as a lock is by the thread that takes it next.
pub fn wake(word: *const AtomicU32, count: u32) {
    let _ = call(word, libc::FUTEX_WAKE, count.min(i32::MAX as u32), 0);
}

#[inline(never)]
fn call(word: *const AtomicU32, operation: i32, value: u32, time: usize) -> Result<usize, i32> {
    let operation = (operation | libc::FUTEX_PRIVATE_FLAG) as usize;
    // SAFETY: the kernel checks both pointers, and writes through neither.
    unsafe { kernel::call(libc::SYS_futex as usize, [word.expose_provenance(), operation, value as usize, time, 0, 0]) }
}
