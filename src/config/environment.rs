//! The entries of an environment that concern an OpenMP runtime.

use crate::settings::{self, Entry};
use crate::sync::AtomicRef;
use crate::sys::environment;
use alloc::{ffi::CString, vec::Vec};
use core::ffi::{CStr, c_char};

/// The variables that libgomp would have read when the library was loaded, each ended by a zero byte.
static AT_LOAD: AtomicRef<Vec<u8>> = AtomicRef::new();
/// The variables at first use, in the same form.
static AT_FIRST_USE: AtomicRef<Vec<u8>> = AtomicRef::new();

/// Programs set a variable around the loading of a library, since libgomp reads it then, and take it away again.
/// That is not so when monomp was loaded ahead of the libraries that use it, which Python's hooks announce.
pub fn note_load() {
    if environment::get(c"_MONOMP_LOADED_AHEAD").is_some() || environment::preloads("libgomp-monomp") {
        return;
    }
    let mut read = present();
    read.retain(|entry| entry.name.starts_with(b"OMP_") || entry.name.starts_with(b"GOMP_"));
    if !read.is_empty() {
        keep(&AT_LOAD, &read);
    }
}

/// The entries that the settings come from. The first call fixes them.
pub fn read() -> Vec<Entry<'static>> {
    keep(&AT_FIRST_USE, &present());
    with_removed(at_first_use())
}

/// The entries that were present at first use.
pub fn at_first_use() -> Vec<Entry<'static>> {
    kept(&AT_FIRST_USE)
}

fn keep(place: &AtomicRef<Vec<u8>>, entries: &[Entry]) {
    let mut text = Vec::new();
    for entry in entries {
        [entry.name, b"=", entry.value, b"\0"].iter().for_each(|part| text.extend_from_slice(part));
    }
    place.get_or_make(|| text);
}

fn kept(place: &AtomicRef<Vec<u8>>) -> Vec<Entry<'static>> {
    place.get().map_or(&[][..], Vec::as_slice).split(|&byte| byte == 0).filter_map(Entry::split).collect()
}

/// This process's entries. Like the results of `getenv`, they last until the program changes them.
pub fn present() -> Vec<Entry<'static>> {
    // SAFETY: the list is as `listed` needs it.
    let mut entries = unsafe { listed(environment::list()) };
    let is_trusted = |name| CString::new(name).is_ok_and(|name| environment::is_trusted(&name));
    entries.retain(|entry| !settings::names_file(entry.name) || is_trusted(entry.name));
    entries
}

/// Adds the entries that the process had at load, and that these lack.
pub fn with_removed(mut entries: Vec<Entry<'static>>) -> Vec<Entry<'static>> {
    for old in kept(&AT_LOAD) {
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
