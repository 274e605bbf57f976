//! Small files and file descriptors.

use super::errno::Errno;
use alloc::{ffi::CString, string::String, vec::Vec};
use core::ffi::c_int;

/// The whole of a text file, such as one in /proc or /sys. None is opened once the program has confined itself.
pub fn read(path: &str) -> Option<String> {
    if super::sandbox::has_appeared() {
        return None;
    }
    let path = CString::new(path).ok()?;
    // SAFETY: the path is terminated.
    let file = unsafe { libc::open(path.as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC) };
    if file < 0 {
        return None;
    }
    let (mut bytes, mut block) = (Vec::new(), [0u8; 4096]);
    let complete = loop {
        // SAFETY: the block has room for the count given.
        match unsafe { libc::read(file, block.as_mut_ptr().cast(), block.len()) } {
            0 => break true,
            count @ 1.. => bytes.extend_from_slice(&block[..count as usize]),
            _ if Errno::last().0 == libc::EINTR => {}
            _ => break false,
        }
    };
    // SAFETY: the descriptor is ours.
    unsafe { libc::close(file) };
    complete.then(|| String::from_utf8_lossy(&bytes).into_owned())
}

/// Whether all of it was written; if not, errno says why.
pub fn write_all(file: c_int, mut bytes: &[u8]) -> bool {
    while !bytes.is_empty() {
        // SAFETY: the pointer and length come from one slice.
        match unsafe { libc::write(file, bytes.as_ptr().cast(), bytes.len()) } {
            count @ 1.. => bytes = &bytes[count as usize..],
            -1 if Errno::last().0 == libc::EINTR => {}
            _ => return false,
        }
    }
    true
}
