//! The process's environment, as the system has it. Each C runtime has a copy, and passes its changes on to this one.

use super::text;
use alloc::{boxed::Box, ffi::CString, string::String, vec::Vec};
use core::ffi::{CStr, c_char};
use core::ptr::{null, null_mut};
use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use windows_sys::Win32::System::Environment::{FreeEnvironmentStringsW, GetEnvironmentStringsW};

/// The variables in UTF-8. It is never freed, so another is made only when they have changed.
struct Snapshot {
    entries: Vec<CString>,
    list: Vec<*const c_char>,
}

/// Names are alike in any case, so they are given in capitals.
fn read() -> Vec<CString> {
    let mut entries = Vec::new();
    // SAFETY: the block is null or a run of terminated strings, the last of them empty. It is ours to free.
    unsafe {
        let block = GetEnvironmentStringsW();
        let mut next = block;
        while !next.is_null() && *next != 0 {
            let units = text::terminated(next);
            let mut entry = String::from_utf16_lossy(units).into_bytes();
            entry.iter_mut().take_while(|byte| **byte != b'=').for_each(u8::make_ascii_uppercase);
            entries.extend(CString::new(entry));
            next = next.add(units.len() + 1);
        }
        if !block.is_null() {
            FreeEnvironmentStringsW(block);
        }
    }
    entries
}

fn snapshot() -> &'static Snapshot {
    static LATEST: AtomicPtr<Snapshot> = AtomicPtr::new(null_mut());
    let entries = read();
    // SAFETY: only snapshots are stored there.
    unsafe { LATEST.load(SeqCst).as_ref() }.filter(|latest| latest.entries == entries).unwrap_or_else(|| {
        let list = entries.iter().map(|entry| entry.as_ptr()).chain([null()]).collect();
        let new = Box::leak(Box::new(Snapshot { entries, list }));
        LATEST.store(new, SeqCst);
        new
    })
}

/// A null-terminated list of C strings.
pub fn list() -> *const *const c_char {
    snapshot().list.as_ptr()
}

/// The name is in capitals.
pub fn get(name: &CStr) -> Option<&'static CStr> {
    let value = |entry: &'static CString| entry.as_bytes_with_nul().strip_prefix(name.to_bytes())?.strip_prefix(b"=");
    CStr::from_bytes_with_nul(snapshot().entries.iter().find_map(value)?).ok()
}

/// Whether the variable is set. No process has more privileges than the one that gave it its environment.
pub fn is_trusted(name: &CStr) -> bool {
    get(name).is_some()
}

/// Windows preloads nothing.
pub fn preloads(_library: &str) -> bool {
    false
}
