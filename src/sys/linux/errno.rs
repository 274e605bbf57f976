//! The C library's error number.

use core::ffi::CStr;
use core::fmt;

pub use super::super::common::errno::Errno;

impl Errno {
    pub fn set(self) {
        // SAFETY: libc gives each thread a valid errno.
        unsafe { *libc::__errno_location() = self.0 };
    }

    pub fn last() -> Self {
        // SAFETY: libc gives each thread a valid errno.
        Self(unsafe { *libc::__errno_location() })
    }

    /// Runs `call` and leaves errno as it was: the program does not expect a construct to change it.
    /// Every slow path that calls libc comes through here, so this also keeps MemorySanitizer quiet.
    pub fn preserved<R>(call: impl FnOnce() -> R) -> R {
        let before = Self::last();
        let result = super::sanitizer::unchecked(call);
        before.set();
        result
    }
}

impl fmt::Display for Errno {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // SAFETY: `strerror` returns a terminated string for any number.
        let text = unsafe { CStr::from_ptr(libc::strerror(self.0)) };
        out.write_str(text.to_str().unwrap_or("unknown error"))
    }
}
