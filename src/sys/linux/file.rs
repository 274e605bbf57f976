//! Small files and file descriptors.

use super::errno::Errno;
use alloc::{ffi::CString, string::String, vec::Vec};
use core::ffi::{CStr, c_int};

/// The whole of a text file, such as one in /proc or /sys. None is opened once the program has confined itself.
pub fn read(path: &str) -> Option<String> {
    read_bytes(&CString::new(path).ok()?).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn read_bytes(path: &CStr) -> Option<Vec<u8>> {
    if super::sandbox::has_appeared() {
        return None;
    }
    // SAFETY: the path is terminated.
    read_bytes_and_close(unsafe { libc::open(path.as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC) }, usize::MAX)
}

/// Takes what `open` returned. `None` if the file is longer than `limit`.
pub(super) fn read_and_close(file: c_int, limit: usize) -> Option<String> {
    read_bytes_and_close(file, limit).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

fn read_bytes_and_close(file: c_int, limit: usize) -> Option<Vec<u8>> {
    if file < 0 {
        return None;
    }
    let (mut bytes, mut block) = (Vec::new(), [0u8; 4096]);
    let complete = loop {
        // SAFETY: the block has room for the count given.
        match unsafe { libc::read(file, block.as_mut_ptr().cast(), block.len()) } {
            _ if bytes.len() > limit => break false,
            0 => break true,
            count @ 1.. => bytes.extend_from_slice(&block[..count as usize]),
            _ if Errno::last().0 == libc::EINTR => {}
            _ => break false,
        }
    };
    // SAFETY: the descriptor is ours.
    unsafe { libc::close(file) };
    complete.then_some(bytes)
}

/// Whether all of it was written; if not, errno says why.
pub(super) fn write_all(file: c_int, mut bytes: &[u8]) -> bool {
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

/// Adds to the end of a file, which it makes if need be. If it says false, errno says why.
pub fn append(path: &CStr, bytes: &[u8]) -> bool {
    // SAFETY: the path is terminated, and the descriptor is closed only if it was opened here.
    unsafe {
        let file = libc::open(path.as_ptr(), libc::O_WRONLY | libc::O_CREAT | libc::O_APPEND | libc::O_CLOEXEC, 0o666);
        file >= 0 && write_all(file, bytes) & (libc::close(file) == 0)
    }
}

/// Whether a path is a directory, rather than a regular file or nothing. A device or a pipe is an error.
pub fn is_directory(path: &CStr) -> Result<bool, Errno> {
    // SAFETY: the path is terminated, and the status is plain data that stays zero if there is no such file.
    let kind = unsafe {
        let mut status: libc::stat = core::mem::zeroed();
        libc::stat(path.as_ptr(), &mut status);
        status.st_mode & libc::S_IFMT
    };
    let is_usable = !path.is_empty() && [0, libc::S_IFREG, libc::S_IFDIR].contains(&kind);
    is_usable.then_some(kind == libc::S_IFDIR).ok_or(Errno::INVALID)
}

/// The number that tells a file from the others of its file system, or 0.
pub fn inode(path: &str) -> u64 {
    // SAFETY: the path is terminated, and the status is plain data that stays zero if there is no such file.
    unsafe {
        let mut status: libc::stat = core::mem::zeroed();
        libc::stat(CString::new(path).unwrap_or_default().as_ptr(), &mut status);
        status.st_ino
    }
}

pub fn absolute(path: &[u8]) -> Result<Vec<u8>, Errno> {
    if path.starts_with(b"/") {
        return Ok(path.into());
    }
    let mut buffer = alloc::vec![0u8; libc::PATH_MAX as usize];
    // SAFETY: the buffer has the length given.
    if unsafe { libc::getcwd(buffer.as_mut_ptr().cast(), buffer.len()) }.is_null() {
        return Err(Errno::last());
    }
    let directory = CStr::from_bytes_until_nul(&buffer).map_err(|_| Errno(libc::ERANGE))?;
    Ok([directory.to_bytes(), b"/", path].concat())
}

pub(super) fn exists(path: &CStr) -> bool {
    // SAFETY: the path is terminated.
    unsafe { libc::access(path.as_ptr(), libc::F_OK) == 0 }
}

pub(super) fn read_link(link: &CStr) -> Option<Vec<u8>> {
    let mut path = alloc::vec![0u8; libc::PATH_MAX as usize];
    // SAFETY: the link's name is terminated, and the buffer has the length given.
    let length = unsafe { libc::readlink(link.as_ptr(), path.as_mut_ptr().cast(), path.len()) };
    path.truncate(length.try_into().ok()?);
    Some(path)
}

/// The same file's path, with no link and no `..` in it.
pub(super) fn real_path(path: &CStr) -> Option<Vec<u8>> {
    let mut real = alloc::vec![0u8; libc::PATH_MAX as usize];
    // SAFETY: the path is terminated, and the buffer has the length that the call needs.
    unsafe { libc::realpath(path.as_ptr(), real.as_mut_ptr().cast()).as_ref() }?;
    Some(CStr::from_bytes_until_nul(&real).ok()?.to_bytes().into())
}
