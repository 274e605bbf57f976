//! Text to and from C and Fortran.

use core::ffi::{CStr, c_char};

/// A C string; null is empty.
///
/// # Safety
/// `text` is null or terminated, and lasts for `'a`.
pub unsafe fn from_c<'a>(text: *const c_char) -> &'a [u8] {
    // SAFETY: the caller vouches for the string.
    if text.is_null() { &[] } else { unsafe { CStr::from_ptr(text) }.to_bytes() }
}

/// A Fortran string, with its hidden length.
///
/// # Safety
/// `text` is null or has `length` bytes, which last for `'a`.
pub unsafe fn from_fortran<'a>(text: *const c_char, length: usize) -> &'a [u8] {
    // SAFETY: the caller vouches for the string.
    if text.is_null() { &[] } else { unsafe { core::slice::from_raw_parts(text.cast(), length) } }
}

/// Like `snprintf`: stores what fits and a terminator, and returns the whole length.
///
/// # Safety
/// `buffer` is null or has room for `size` bytes.
pub unsafe fn to_c(text: &[u8], buffer: *mut c_char, size: usize) -> usize {
    if !buffer.is_null() && size > 0 {
        let stored = text.len().min(size - 1);
        // SAFETY: `stored` is less than `size`.
        unsafe {
            buffer.copy_from(text.as_ptr().cast(), stored);
            buffer.add(stored).write(0);
        }
    }
    text.len()
}

/// Stores what fits, pads it with blanks, and returns the whole length.
///
/// # Safety
/// As for `to_c`.
pub unsafe fn to_fortran(text: &[u8], buffer: *mut c_char, size: usize) -> usize {
    if !buffer.is_null() {
        let stored = text.len().min(size);
        // SAFETY: the two parts add up to `size`.
        unsafe {
            buffer.copy_from(text.as_ptr().cast(), stored);
            buffer.add(stored).write_bytes(b' ', size - stored);
        }
    }
    text.len()
}

/// A C string that lasts, or null.
pub fn pointer_to(text: Option<&'static CStr>) -> *const c_char {
    text.map_or(core::ptr::null(), CStr::as_ptr)
}

/// Returns a character pointer as gfortran does, through two hidden arguments.
pub fn to_gfortran(text: Option<&'static CStr>, start: &mut *const c_char, length: &mut usize) {
    (*start, *length) = (pointer_to(text), text.map_or(0, CStr::count_bytes));
}

/// The start of the descriptor in which Intel's Fortran compiler takes a character pointer.
#[repr(C)]
pub struct IntelDescriptor {
    start: *const c_char,
    length: usize,
    offset: usize,
    flags: usize,
}

impl IntelDescriptor {
    pub fn point_at(&mut self, text: Option<&'static CStr>) {
        const ASSOCIATED_AND_CONTIGUOUS: usize = 0b101;
        to_gfortran(text, &mut self.start, &mut self.length);
        self.flags = if text.is_some() { ASSOCIATED_AND_CONTIGUOUS } else { 0 };
    }
}
