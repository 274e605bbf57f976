//! The calls that the calling thread is in.

use alloc::{vec, vec::Vec};
use windows_sys::Win32::System::Diagnostics::Debug::RtlCaptureStackBackTrace;

/// Up to `depth` return addresses, the innermost first.
pub fn return_addresses(depth: usize) -> Vec<usize> {
    let mut addresses = vec![0usize; depth.min(u16::MAX.into())];
    let (room, start) = (addresses.len() as u32, addresses.as_mut_ptr());
    // SAFETY: the pointer and length come from one vector of words.
    addresses.truncate(unsafe { RtlCaptureStackBackTrace(0, room, start.cast(), core::ptr::null_mut()) }.into());
    addresses
}
