//! Sleeping on a word. A wait may end early, so every caller looks again.

use super::{clock, errno::Errno};
use core::sync::atomic::AtomicU32;
use windows_sys::Win32::System::Threading::{INFINITE, WaitOnAddress, WakeByAddressAll, WakeByAddressSingle};

/// Sleeps while `word` holds `expected`, until a wake. True if the `timeout`, in nanoseconds, ended it instead.
pub fn wait(word: &AtomicU32, expected: u32, timeout: Option<u64>) -> bool {
    let timeout = timeout.map_or(INFINITE, clock::milliseconds);
    // SAFETY: both words have the size given.
    Errno::preserved(|| unsafe { WaitOnAddress(word.as_ptr().cast(), (&raw const expected).cast(), 4, timeout) }) == 0
}

/// The word is only an address here: it may have been freed, as a lock is by the thread that takes it next.
pub fn wake(word: *const AtomicU32, count: u32) {
    // SAFETY: neither call reads the word.
    unsafe { if count == 1 { WakeByAddressSingle(word.cast()) } else { WakeByAddressAll(word.cast()) } }
}
