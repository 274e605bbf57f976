//! This machine's C library, whose version decides what its loader can do.

/// The major and minor version.
#[cfg(not(target_env = "musl"))]
pub fn version() -> (u32, u32) {
    // SAFETY: the function returns a constant C string.
    let version = unsafe { std::ffi::CStr::from_ptr(libc::gnu_get_libc_version()) }.to_string_lossy();
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}

/// musl's loader has none of what glibc's has gained.
#[cfg(target_env = "musl")]
pub fn version() -> (u32, u32) {
    (0, 0)
}
