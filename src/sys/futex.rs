//! Sleeping on a word. A wait may end early, by a signal for one, so every caller looks again.

use super::atomic::AtomicU32;
use super::{clock, errno::Errno};
use core::ptr::null;

/// The mask that matches every sleeper.
pub const ANYONE: u32 = u32::MAX;

/// Sleeps while `word` holds `expected`, until a wake that shares a bit with `mask` or the `deadline`.
pub fn wait(word: &AtomicU32, expected: u32, mask: u32, deadline: Option<u64>) {
    let deadline = deadline.map(clock::timespec);
    call(word, libc::FUTEX_WAIT_BITSET, expected, deadline.as_ref().map_or(null(), |time| time), mask);
}

/// The word is only an address here: it may have been freed, as a lock is by the thread that takes it next.
pub fn wake(word: *const AtomicU32, count: u32, mask: u32) {
    call(word, libc::FUTEX_WAKE_BITSET, count.min(i32::MAX as u32), null(), mask);
}

#[inline(never)]
fn call(word: *const AtomicU32, operation: i32, value: u32, time: *const libc::timespec, mask: u32) {
    let operation = operation | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the kernel checks both pointers, and writes through neither.
    Errno::preserved(|| unsafe { libc::syscall(libc::SYS_futex, word, operation, value, time, 0usize, mask) });
}
