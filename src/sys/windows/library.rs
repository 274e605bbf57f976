//! DLLs that the runtime loads. None is ever unloaded.

use super::{errno::Errno, text};
use alloc::{format, string::String};
use core::ffi::CStr;
use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::Win32::System::LibraryLoader::{GetProcAddress, LoadLibraryW};

#[derive(Clone, Copy)]
pub struct Library(usize);

impl Library {
    /// The error is in the loader's words.
    pub fn open(path: &CStr) -> Result<Self, String> {
        // SAFETY: the path is terminated.
        Errno::preserved(|| match unsafe { LoadLibraryW(text::wide(path.to_bytes()).as_ptr()) } as usize {
            0 => Err(format!("{}: {}", path.to_string_lossy(), Errno::last())),
            module => Ok(Self(module)),
        })
    }

    /// The address of an export.
    pub fn symbol(&self, name: &CStr) -> Option<usize> {
        // SAFETY: the module is loaded, and the name is terminated.
        Errno::preserved(|| unsafe { GetProcAddress(self.0 as HMODULE, name.as_ptr().cast()) }).map(|it| it as usize)
    }
}
