//! The thread's last error. Those that callers of the runtime tell apart have C's numbers; any other is Windows' code
//! plus `OTHERS`.

use super::{crt, text};
use core::ffi::c_int;
use core::fmt;
use core::ptr::null;
use windows_sys::Win32::Foundation::*;
use windows_sys::Win32::System::Diagnostics::Debug::{
    FORMAT_MESSAGE_FROM_SYSTEM, FORMAT_MESSAGE_IGNORE_INSERTS, FormatMessageW,
};

const OTHERS: c_int = 1 << 16;
const IN_C: [(WIN32_ERROR, c_int); 9] = [
    (ERROR_BUSY, libc::EBUSY),
    (ERROR_FILE_EXISTS, libc::EEXIST),
    (ERROR_ALREADY_EXISTS, libc::EEXIST),
    (ERROR_INVALID_PARAMETER, libc::EINVAL),
    (ERROR_DISK_FULL, libc::ENOSPC),
    (ERROR_FILE_NOT_FOUND, libc::ENOENT),
    (ERROR_PATH_NOT_FOUND, libc::ENOENT),
    (ERROR_ACCESS_DENIED, libc::EACCES),
    (ERROR_NOT_ENOUGH_MEMORY, libc::ENOMEM),
];

pub use super::super::common::errno::Errno;

impl Errno {
    pub(super) fn of(code: WIN32_ERROR) -> Self {
        Self(IN_C.iter().find(|pair| pair.0 == code).map_or(OTHERS.wrapping_add(code as c_int), |pair| pair.1))
    }

    fn code(self) -> WIN32_ERROR {
        IN_C.iter().find(|pair| pair.1 == self.0).map_or(self.0.wrapping_sub(OTHERS) as u32, |pair| pair.0)
    }

    /// Takes the `BOOL` that a call returned.
    pub(super) fn check(succeeded: i32) -> Result<(), Self> {
        if succeeded != 0 { Ok(()) } else { Err(Self::last()) }
    }

    /// C's `errno` too.
    pub fn set(self) {
        crt::set_errno(self.0);
        // SAFETY: the call has no preconditions.
        unsafe { SetLastError(self.code()) };
    }

    pub fn last() -> Self {
        // SAFETY: the call has no preconditions.
        Self::of(unsafe { GetLastError() })
    }

    /// Runs `call` and leaves the last error as it was: the program does not expect a construct to change it.
    pub fn preserved<R>(call: impl FnOnce() -> R) -> R {
        // SAFETY: the call has no preconditions.
        let before = unsafe { GetLastError() };
        let result = call();
        // SAFETY: nor has this one.
        unsafe { SetLastError(before) };
        result
    }
}

impl fmt::Display for Errno {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
        // SAFETY: the buffer has the length given.
        match text::ask(|buffer, room| unsafe { FormatMessageW(flags, null(), self.code(), 0, buffer, room, null()) }) {
            Some(message) => out.write_str(message.trim_end().trim_end_matches('.')),
            None => write!(out, "error {}", self.code()),
        }
    }
}
