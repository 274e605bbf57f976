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

    pub fn as_ptr(&self) -> *const c_char {
        self.buffer.as_ptr().cast()
    }

    /// Joins the parts. If they do not fit, the text is left empty.
    pub fn set(&mut self, parts: &[&[u8]]) -> Option<*const c_char> {
        self.fill(|buffer| {
            parts.iter().copied().flatten().try_fold(0, |length, &byte| {
                *buffer.get_mut(length)? = byte;
                Some(length + 1)
            })
        })
    }

    /// Takes what `write` puts in the buffer, given its length. On failure the text is left empty.
    pub fn fill(&mut self, write: impl FnOnce(&mut [u8]) -> Option<usize>) -> Option<*const c_char> {
        let length = write(&mut self.buffer).filter(|&length| length < CAPACITY);
        self.length = length.unwrap_or(0);
        *self.buffer.get_mut(self.length)? = 0;
        length.map(|_| self.as_ptr())
    }
}

pub fn hexadecimal(value: usize) -> [u8; 16] {
    core::array::from_fn(|index| match (value >> (60 - 4 * index) & 0xf) as u8 {
        digit @ ..10 => b'0' + digit,
        digit => b'a' + digit - 10,
    })
}

/// A decimal number, or a hexadecimal one after `0x`.
pub fn number(text: &[u8]) -> Option<usize> {
    let (digits, radix) = text.strip_prefix(b"0x").map_or((text, 10), |digits| (digits, 16));
    digits.iter().try_fold(0_usize, |value, &digit| {
        let digit = char::from(digit).to_digit(16).filter(|&digit| digit < radix)?;
        value.checked_mul(radix as usize)?.checked_add(digit as usize)
    })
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
