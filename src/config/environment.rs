//! The entries of an environment that concern an OpenMP runtime.

use crate::settings::{self, Entry};
use alloc::{ffi::CString, vec::Vec};
use core::ffi::{CStr, c_char};

unsafe extern "C" {
    static mut environ: *const *const c_char;
    fn secure_getenv(name: *const c_char) -> *const c_char;
}

/// This process's entries. Like the results of `getenv`, they last until the program changes them.
pub fn own() -> Vec<Entry<'static>> {
    // SAFETY: libc keeps `environ` null or a null-terminated list of C strings.
    let mut entries = unsafe { listed(environ) };
    entries.retain(|entry| !settings::names_file(entry.name) || is_trusted(entry.name));
    entries
}

fn is_trusted(name: &[u8]) -> bool {
    // SAFETY: the name is terminated.
    CString::new(name).is_ok_and(|name| !unsafe { secure_getenv(name.as_ptr()) }.is_null())
}

/// One pass over the list, which is cheaper than a `getenv` for each variable.
///
/// # Safety
/// `list` is null or a null-terminated list of C strings, which last for `'a`.
pub unsafe fn listed<'a>(mut list: *const *const c_char) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    // SAFETY: every pointer up to the null one is a C string, which has at least one byte.
    unsafe {
        while !list.is_null() && !(*list).is_null() {
            if matches!(*(*list).cast::<u8>(), b'O' | b'G' | b'K' | b'M') {
                let text = CStr::from_ptr(*list).to_bytes();
                entries.extend(Some(text).filter(|text| settings::is_ours(text)).and_then(Entry::split));
            }
            list = list.add(1);
        }
    }
    entries
}
