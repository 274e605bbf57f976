//! The calls that the calling thread is in.

use alloc::{vec, vec::Vec};

/// Up to `depth` return addresses, the innermost first. libc loads libgcc_s for this, and finds none without it.
pub fn return_addresses(depth: usize) -> Vec<usize> {
    let mut addresses = vec![0usize; depth];
    // SAFETY: the pointer and length come from one vector of words.
    let count = unsafe { libc::backtrace(addresses.as_mut_ptr().cast(), depth as libc::c_int) };
    addresses.truncate(count.max(0) as usize);
    addresses
}
