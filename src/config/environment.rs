//! The entries of an environment that concern an OpenMP runtime.

use crate::settings::{self, Entry};
use crate::sync::AtomicRef;
use crate::sys::environment;
use alloc::{ffi::CString, vec::Vec};
use core::ffi::{CStr, c_char};

/// The variables that libgomp would have read when the library was loaded, each ended by a zero byte.
static AT_LOAD: AtomicRef<Vec<u8>> = AtomicRef::new();

/// Programs set a variable around the loading of a library, since libgomp reads it then, and take it away again.
/// That is not so when monomp was loaded ahead of the libraries that use it, which Python's hooks announce.
pub fn note_load() {
    if environment::get(c"_MONOMP_LOADED_AHEAD").is_some() || environment::preloads("libgomp-monomp") {
        return;
    }
    let read = own().into_iter().filter(|entry| entry.name.starts_with(b"OMP_") || entry.name.starts_with(b"GOMP_"));
    let text: Vec<u8> = read.flat_map(|entry| [entry.name, b"=", entry.value, b"\0"]).flatten().copied().collect();
    if !text.is_empty() {
        AT_LOAD.get_or_make(|| text);
    }
}

/// This process's entries, and those that it had at load and has since removed. Like the results of `getenv`, they
/// last until the program changes them.
pub fn own() -> Vec<Entry<'static>> {
    // SAFETY: the list is as `listed` needs it.
    let (mut entries, at_load) = (unsafe { listed(environment::list()) }, AT_LOAD.get());
    let is_trusted = |name| CString::new(name).is_ok_and(|name| environment::is_trusted(&name));
    entries.retain(|entry| !settings::names_file(entry.name) || is_trusted(entry.name));
    for old in at_load.into_iter().flat_map(|text| text.split(|&byte| byte == 0)).filter_map(Entry::split) {
        if entries.iter().all(|entry| entry.name != old.name) {
            entries.push(old);
        }
    }
    entries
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
