//! A kernel object's handle.

use super::errno::Errno;
use windows_sys::Win32::Foundation::{CloseHandle, HANDLE, INVALID_HANDLE_VALUE};

/// Closes it when dropped.
pub struct Owned(pub HANDLE);

impl Owned {
    /// Takes what a call returned, which either of two values marks as a failure.
    pub fn new(handle: HANDLE) -> Result<Self, Errno> {
        if handle.is_null() || handle == INVALID_HANDLE_VALUE { Err(Errno::last()) } else { Ok(Self(handle)) }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the handle is ours.
        Errno::preserved(|| unsafe { CloseHandle(self.0) });
    }
}
