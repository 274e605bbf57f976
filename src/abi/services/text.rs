//! Strings, as C and the Fortran compilers pass them.

use core::ffi::{CStr, c_char};
use core::ptr::null;

pub fn to_c(text: Option<&'static CStr>) -> *const c_char {
    text.map_or(null(), CStr::as_ptr)
}

/// Returns a character pointer as gfortran does, through two hidden arguments.
pub fn to_gfortran(text: Option<&'static CStr>, start: &mut *const c_char, length: &mut usize) {
    (*start, *length) = (to_c(text), text.map_or(0, CStr::count_bytes));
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
