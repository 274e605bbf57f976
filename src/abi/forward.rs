//! Loading. The first copy of the library in a process serves it; a later one forwards every call to the first.
//!
//! The copies may be of different releases, so all that they share is the symbol `monomp_first_copy`. The loader
//! keeps one instance of it per process, even under RTLD_LOCAL. It holds the first copy's `Lookup`.

use core::ffi::{CStr, c_char, c_void};
use core::ptr::NonNull;
use core::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};

/// The code of the export with this name and version, or null.
type Lookup = unsafe extern "C" fn(name: *const c_char, version: *const c_char, version_length: usize) -> *mut c_void;

core::arch::global_asm!(
    ".pushsection .bss.monomp_first_copy, \"aw\", %nobits",
    ".globl \"monomp_first_copy@@VERSION\"",
    ".type \"monomp_first_copy@@VERSION\", %gnu_unique_object",
    ".size \"monomp_first_copy@@VERSION\", 8",
    ".balign 8",
    "\"monomp_first_copy@@VERSION\": .zero 8",
    ".popsection",
);

unsafe extern "C" {
    static monomp_first_copy: AtomicPtr<c_void>;
    static __start_monomp_exports: u8;
    static __stop_monomp_exports: u8;
}

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = load;

extern "C" fn load() {
    // SAFETY: the symbol is an aligned word, which holds null or a `Lookup` of a library that is never unloaded.
    unsafe {
        match monomp_first_copy.compare_exchange(core::ptr::null_mut(), lookup as Lookup as *mut c_void, SeqCst, SeqCst)
        {
            Ok(_) => crate::process::load(),
            // Another library's constructor has used this copy already, and what it set up must not be lost.
            Err(_) if crate::team::pool::known_threads() > 0 => crate::process::load(),
            Err(first) => forward_to(core::mem::transmute::<*mut c_void, Lookup>(first)),
        }
    }
}

/// A row of the export table, as `export.rs` describes it.
struct Row {
    offset: usize,
    code: *mut c_void,
    /// One for each version; null for data.
    slots: *const AtomicPtr<c_void>,
    name: &'static CStr,
    versions: &'static [u8],
}

impl Row {
    fn versions(&self) -> impl Iterator<Item = &'static [u8]> {
        self.versions.split(|&byte| byte == b' ').filter(|version| !version.is_empty())
    }

    fn slots(&self) -> &'static [AtomicPtr<c_void>] {
        if self.slots.is_null() {
            &[]
        } else {
            // SAFETY: `export_symbol!` reserved that many zeroed words there.
            unsafe { core::slice::from_raw_parts(self.slots, self.versions().count()) }
        }
    }
}

fn rows_from(mut offset: usize) -> impl Iterator<Item = Row> {
    let (start, stop) = (&raw const __start_monomp_exports, &raw const __stop_monomp_exports);
    core::iter::from_fn(move || {
        let row = start.wrapping_add(offset);
        // SAFETY: the linker brackets the table with those two symbols, and the offset is that of a row.
        (row < stop).then(|| unsafe {
            let target = |field: *const u8| {
                Some(field.cast::<i32>().read_unaligned())
                    .filter(|&by| by != 0)
                    .map(|by| field.wrapping_offset(by as isize))
            };
            let after = |text: &CStr| CStr::from_ptr(text.as_ptr().add(text.count_bytes() + 1));
            let name = CStr::from_ptr(row.add(8).cast());
            let (versions, missing) = (after(name), after(after(name)));
            let next = missing.as_ptr().addr() + missing.count_bytes() + 1 - start.addr();
            Row {
                offset: core::mem::replace(&mut offset, next),
                code: target(row).unwrap_or_default().cast_mut().cast(),
                slots: target(row.add(4)).unwrap_or_default().cast(),
                name,
                versions: versions.to_bytes(),
            }
        })
    })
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
