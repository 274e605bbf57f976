//! C strings without a heap.

use core::ffi::c_char;

const CAPACITY: usize = 4096;

/// A C string of at most a path's length.
pub struct Text {
    buffer: [u8; CAPACITY],
    length: usize,
}

impl Text {
    pub const fn new() -> Self {
        Self { buffer: [0; CAPACITY], length: 0 }
    }

    pub fn bytes(&self) -> &[u8] {
        self.buffer.get(..self.length).unwrap_or_default()
    }

    /// Joins the parts. If they do not fit, the text is left empty.
    pub fn set(&mut self, parts: &[&[u8]]) -> Option<*const c_char> {
        self.length = 0;
        let mut length = 0;
        for &byte in parts.iter().copied().flatten() {
            *self.buffer.get_mut(length)? = byte;
            length += 1;
        }
        *self.buffer.get_mut(length)? = 0;
        self.length = length;
        Some(self.buffer.as_ptr().cast())
    }
}

/// The entries of an argument or environment list.
///
/// # Safety
/// The list ends with a null pointer, and nothing else uses it while the result lives.
pub unsafe fn list<'a>(first: *mut *const c_char) -> &'a mut [*const c_char] {
    let mut length = 0;
    // SAFETY: the walk stops at the null pointer.
    unsafe {
        while !(*first.add(length)).is_null() {
            length += 1;
        }
        core::slice::from_raw_parts_mut(first, length)
    }
}
