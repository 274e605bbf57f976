//! The calls that the calling thread is in.

use alloc::{vec, vec::Vec};

/// Up to `depth` return addresses, the innermost first. There are none without libgcc_s.
pub fn return_addresses(depth: usize) -> Vec<usize> {
    let mut addresses = vec![0usize; depth];
    let count = super::c_library::backtrace(&mut addresses);
    addresses.truncate(count);
    addresses
}
