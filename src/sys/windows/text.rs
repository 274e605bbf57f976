//! UTF-8 to and from the system's UTF-16.

use alloc::{string::String, vec, vec::Vec};

/// Terminated.
pub fn wide(text: impl AsRef<[u8]>) -> Vec<u16> {
    String::from_utf8_lossy(text.as_ref()).encode_utf16().chain([0]).collect()
}

/// As far as the first zero.
pub fn narrow(text: &[u16]) -> String {
    String::from_utf16_lossy(text.split(|&unit| unit == 0).next().unwrap_or_default())
}

/// # Safety
/// The text is terminated, and lasts for `'a`.
pub unsafe fn terminated<'a>(text: *const u16) -> &'a [u16] {
    // SAFETY: by the contract above.
    unsafe { core::slice::from_raw_parts(text, (0..).take_while(|&index| *text.add(index) != 0).count()) }
}

/// What `fill` writes in a buffer of the given length. It returns 0 if it fails, and at least that length if the
/// buffer is too short.
pub fn ask(mut fill: impl FnMut(*mut u16, u32) -> u32) -> Option<String> {
    const USUAL_AND_LONGEST: [u32; 2] = [512, 32_768];
    USUAL_AND_LONGEST.into_iter().find_map(|room| {
        let mut buffer = vec![0; room as usize];
        (1..room).contains(&fill(buffer.as_mut_ptr(), room)).then(|| narrow(&buffer))
    })
}
