//! Loading. The first copy of the library in a process serves it; a later one forwards every call to the first.
//!
//! The copies may be of different releases, so all that they share is the word `monomp_first_copy`. It holds the
//! first copy's `Lookup`.

use crate::sys::exports::{first_copy, rows_from};
use core::ffi::{CStr, c_char, c_void};
use core::ptr::NonNull;
use core::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};

/// The code of the export with this name and version, or null.
type Lookup = unsafe extern "C" fn(name: *const c_char, version: *const c_char, version_length: usize) -> *mut c_void;

on_load!(load);

extern "C" fn load() {
    // SAFETY: the word holds null or a `Lookup` of a library that is never unloaded.
    unsafe {
        match first_copy().compare_exchange(core::ptr::null_mut(), lookup as Lookup as *mut c_void, SeqCst, SeqCst) {
            Ok(_) => serve(),
            // Another library's constructor has used this copy already, and what it set up must not be lost.
            Err(_) if crate::team::pool::known_threads() > 0 => serve(),
            Err(first) => forward_to(core::mem::transmute::<*mut c_void, Lookup>(first)),
        }
    }
}

fn serve() {
    crate::process::load();
    crate::abi::noting::load();
}

unsafe extern "C" fn lookup(name: *const c_char, version: *const c_char, version_length: usize) -> *mut c_void {
    /// A later copy asks in about the table's order, so the search starts where the last one ended.
    static LAST: AtomicUsize = AtomicUsize::new(0);
    // SAFETY: the caller passes a string, and a version with its length.
    let (name, version) =
        unsafe { (CStr::from_ptr(name), core::slice::from_raw_parts(version.cast::<u8>(), version_length)) };
    let mut rows = rows_from(LAST.load(SeqCst)).chain(rows_from(0));
    rows.find(|row| row.name == name && row.versions().any(|own| own == version)).map_or(core::ptr::null_mut(), |row| {
        LAST.store(row.offset, SeqCst);
        row.code
    })
}

/// The loader's lock keeps every caller away from the stubs meanwhile.
unsafe fn forward_to(first: Lookup) {
    // A stub that knew the offset would answer for itself.
    crate::sys::tls::STATIC_OFFSET.store(0, SeqCst);
    for row in rows_from(0) {
        // SAFETY: the arguments are what `Lookup` takes.
        let find =
            |version: &[u8]| NonNull::new(unsafe { first(row.name.as_ptr(), version.as_ptr().cast(), version.len()) });
        for (slot, version) in row.slots().iter().zip(row.versions()) {
            // A row's versions share a body, so any of them stands in for one that the first copy lacks.
            let code = find(version).or_else(|| row.versions().find_map(find));
            slot.store(code.map_or(too_new as *mut c_void, NonNull::as_ptr), SeqCst);
        }
    }
}

#[unsafe(naked)]
unsafe extern "C" fn too_new() {
    crate::sys::stub::receive_slot!(refuse_call)
}

extern "C" fn refuse_call(slot: *const AtomicPtr<c_void>) -> ! {
    let name = rows_from(0).find(|row| row.slots().as_ptr_range().contains(&slot)).map_or(c"a call", |row| row.name);
    fatal!("{} needs a newer monomp than the copy that was loaded first; replace that one", name.to_string_lossy());
}
