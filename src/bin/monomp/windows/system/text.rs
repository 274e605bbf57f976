//! Names as bytes, which are UTF-8, and as the system's wide strings.

use std::ffi::{OsStr, OsString};
use std::os::windows::ffi;

pub trait OsStrExt {
    /// Ends where the bytes stop being UTF-8.
    fn from_bytes(bytes: &[u8]) -> &Self;
    fn as_bytes(&self) -> &[u8];
}

impl OsStrExt for OsStr {
    fn from_bytes(bytes: &[u8]) -> &Self {
        bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()).as_ref()
    }

    fn as_bytes(&self) -> &[u8] {
        self.as_encoded_bytes()
    }
}

pub trait OsStringExt {
    fn from_vec(bytes: Vec<u8>) -> Self;
    fn into_vec(self) -> Vec<u8>;
}

impl OsStringExt for OsString {
    fn from_vec(bytes: Vec<u8>) -> Self {
        String::from_utf8_lossy(&bytes).into_owned().into()
    }

    fn into_vec(self) -> Vec<u8> {
        self.into_encoded_bytes()
    }
}

/// With its terminator.
pub fn to_wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    ffi::OsStrExt::encode_wide(text.as_ref()).chain([0]).collect()
}

/// The text that `fill` stores in a buffer of the size that it is given. It returns the length, or 0 on failure.
pub fn from_wide(fill: impl FnOnce(*mut u16, u32) -> u32) -> Option<OsString> {
    const LONGEST_PATH: usize = 1 << 15;
    let mut buffer = vec![0; LONGEST_PATH];
    let length = fill(buffer.as_mut_ptr(), LONGEST_PATH as u32) as usize;
    buffer.get(..length).filter(|text| !text.is_empty()).map(ffi::OsStringExt::from_wide)
}
