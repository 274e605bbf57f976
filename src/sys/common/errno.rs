//! An error's number. Each back end reads, sets and words it.

use core::ffi::c_int;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Errno(pub c_int);

impl Errno {
    pub const BUSY: Self = Self(libc::EBUSY);
    pub const EXISTS: Self = Self(libc::EEXIST);
    pub const INVALID: Self = Self(libc::EINVAL);
    pub const NO_SPACE: Self = Self(libc::ENOSPC);
    pub const NOT_FOUND: Self = Self(libc::ENOENT);
}
