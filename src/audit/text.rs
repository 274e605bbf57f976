//! C strings without a heap.
#![allow(dead_code, reason = "each library uses a part")]

use core::ffi::{CStr, c_char};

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

    pub fn as_c_str(&self) -> &CStr {
        CStr::from_bytes_until_nul(&self.buffer).unwrap_or_default()
    }

    /// Joins the parts. If they do not fit, the text is left empty.
    pub fn set(&mut self, parts: &[&[u8]]) -> Option<&CStr> {
        self.fill(|buffer| {
            parts.iter().copied().flatten().try_fold(0, |length, &byte| {
                *buffer.get_mut(length)? = byte;
                Some(length + 1)
            })
        })
    }

    /// Takes what `write` puts in the buffer, given its length. On failure the text is left empty.
    pub fn fill(&mut self, write: impl FnOnce(&mut [u8]) -> Option<usize>) -> Option<&CStr> {
        let length = write(&mut self.buffer).filter(|&length| length < CAPACITY);
        self.length = length.unwrap_or(0);
        *self.buffer.get_mut(self.length)? = 0;
        length.map(|_| self.as_c_str())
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
/// The list is null or ends with a null pointer, and its entries are C strings that last for `'a`.
pub unsafe fn entries<'a>(list: *const *const c_char) -> impl Iterator<Item = &'a CStr> + Clone {
    // SAFETY: the walk stops at the null pointer.
    (0..usize::MAX).map_while(move |index| unsafe {
        let entry = if list.is_null() { return None } else { *list.add(index) };
        (!entry.is_null()).then(|| CStr::from_ptr(entry))
    })
}
