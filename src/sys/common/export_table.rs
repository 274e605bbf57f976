//! The table of the library's exports.
//!
//! Its packed records each hold two 32-bit offsets (from the field itself to the first stub, and to the slots, one for each
//! version, or 0 for data) and three C strings: the name, its versions with a space after each and the default first,
//! and the missing feature (empty if it works).

use core::ffi::{CStr, c_void};
use core::sync::atomic::AtomicPtr;

unsafe extern "C" {
    static __start_monomp_exports: u8;
    static __stop_monomp_exports: u8;
}

/// A row of the export table.
pub struct Row {
    pub offset: usize,
    pub code: *mut c_void,
    /// One for each version; null for data.
    slots: *const AtomicPtr<c_void>,
    pub name: &'static CStr,
    versions: &'static [u8],
}

impl Row {
    pub fn versions(&self) -> impl Iterator<Item = &'static [u8]> {
        self.versions.split(|&byte| byte == b' ').filter(|version| !version.is_empty())
    }

    pub fn slots(&self) -> &'static [AtomicPtr<c_void>] {
        // SAFETY: `export_symbol!` reserved that many zeroed words there.
        let slots = || unsafe { core::slice::from_raw_parts(self.slots, self.versions().count()) };
        if self.slots.is_null() { &[] } else { slots() }
    }
}

pub fn rows_from(mut offset: usize) -> impl Iterator<Item = Row> {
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
