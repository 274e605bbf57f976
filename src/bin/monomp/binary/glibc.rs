//! This machine's C library, whose version decides what its loader can do.

use std::ffi::CStr;

/// The major and minor version.
pub fn version() -> (u32, u32) {
    // SAFETY: the function returns a constant C string.
    let version = unsafe { CStr::from_ptr(libc::gnu_get_libc_version()) }.to_string_lossy();
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}
