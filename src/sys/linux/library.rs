//! Libraries that the runtime loads. None is ever unloaded.

use super::{elf::Module, errno::Errno};
use alloc::string::String;
use core::ffi::{CStr, c_int, c_void};

/// Without this, musl's message starts with the file's name as glibc's does.
const MUSLS_PREFACE: &str = "Error loading shared library ";

#[derive(Clone, Copy)]
pub struct Library(*mut c_void);

// SAFETY: the handle is never closed, and the loader takes it from any thread.
unsafe impl Send for Library {}
// SAFETY: as above.
unsafe impl Sync for Library {}

impl Library {
    /// Loads it privately. The error is in the loader's words.
    pub fn open(path: &CStr) -> Result<Self, String> {
        Self::open_with(path, libc::RTLD_LOCAL)
    }

    pub(super) fn open_with(path: &CStr, flags: c_int) -> Result<Self, String> {
        // SAFETY: the path is terminated, and so is the loader's message, which is this thread's own.
        Errno::preserved(|| unsafe {
            let handle = libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | flags);
            let cause = || libc::dlerror().as_ref().map_or(c"it is not loaded", |text| CStr::from_ptr(text));
            if handle.is_null() { Err(cause().to_string_lossy().replace(MUSLS_PREFACE, "")) } else { Ok(Self(handle)) }
        })
    }

    pub(super) fn module(self) -> &'static Module {
        // SAFETY: with glibc and with musl, a handle is the library's link map.
        unsafe { &*self.0.cast() }
    }

    /// The address of an export of the library, or of one that it needs.
    pub fn symbol(&self, name: &CStr) -> Option<usize> {
        // SAFETY: the handle is open, and the name is terminated.
        let address = unsafe { libc::dlsym(self.0, name.as_ptr()) };
        if address.is_null() {
            // SAFETY: this only takes the error, which the program would mistake for its own.
            unsafe { libc::dlerror() };
        }
        (!address.is_null()).then(|| address.expose_provenance())
    }
}
