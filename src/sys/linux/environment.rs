//! The process's environment. What is read here lasts until the program changes that variable.

use core::ffi::{CStr, c_char};

unsafe extern "C" {
    static mut environ: *const *const c_char;
    fn secure_getenv(name: *const c_char) -> *const c_char;
}

/// Null, or a null-terminated list of C strings.
pub fn list() -> *const *const c_char {
    // SAFETY: only the program's own `setenv` could race with this read, as it would with `getenv`.
    unsafe { environ }
}

pub fn get(name: &CStr) -> Option<&'static CStr> {
    // SAFETY: the name is terminated, and so is a value.
    unsafe { Some(libc::getenv(name.as_ptr())).filter(|value| !value.is_null()).map(|value| CStr::from_ptr(value)) }
}

/// Whether the variable is set, in a process that has no more privileges than its user.
pub fn is_trusted(name: &CStr) -> bool {
    // SAFETY: the name is terminated.
    !unsafe { secure_getenv(name.as_ptr()) }.is_null()
}

pub fn preloads(library: &str) -> bool {
    get(c"LD_PRELOAD").is_some_and(|list| list.to_string_lossy().contains(library))
}
