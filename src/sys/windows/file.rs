//! Small files.

use super::{errno::Errno, handle::Owned, text};
use alloc::{string::String, vec::Vec};
use core::ffi::CStr;
use core::ptr::{null, null_mut};
use windows_sys::Win32::Foundation::{GENERIC_READ, HANDLE};
use windows_sys::Win32::Storage::FileSystem::*;

/// Others may go on reading, writing, renaming and removing the file.
pub(super) fn open(path: &[u8], access: u32, disposition: FILE_CREATION_DISPOSITION) -> Result<Owned, Errno> {
    let sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    // SAFETY: the path is terminated.
    Owned::new(unsafe { CreateFileW(text::wide(path).as_ptr(), access, sharing, null(), disposition, 0, null_mut()) })
}

/// The whole of a text file.
pub fn read(path: &str) -> Option<String> {
    read_at_most(path.as_bytes(), usize::MAX)
}

/// `None` if the file is longer than `limit`.
pub(super) fn read_at_most(path: &[u8], limit: usize) -> Option<String> {
    let file = open(path, GENERIC_READ, OPEN_EXISTING).ok()?;
    let (mut bytes, mut block, mut count) = (Vec::new(), [0u8; 4096], 0);
    while bytes.len() <= limit {
        // SAFETY: the block has room for the count given.
        Errno::check(unsafe { ReadFile(file.0, block.as_mut_ptr(), block.len() as u32, &mut count, null_mut()) })
            .ok()?;
        if count == 0 {
            return Some(String::from_utf8_lossy(&bytes).into_owned());
        }
        bytes.extend_from_slice(&block[..count as usize]);
    }
    None
}

/// Whether all of it was written; if not, the last error says why.
pub(super) fn write_all(file: HANDLE, mut bytes: &[u8]) -> bool {
    while !bytes.is_empty() {
        let (length, mut count) = (bytes.len().min(1 << 30) as u32, 0);
        // SAFETY: the slice has at least that length, and the call checks the handle.
        if unsafe { WriteFile(file, bytes.as_ptr(), length, &mut count, null_mut()) } == 0 || count == 0 {
            return false;
        }
        bytes = &bytes[count as usize..];
    }
    true
}

/// Adds to the end of a file, which it makes if need be. If it says false, the last error says why.
pub fn append(path: &CStr, bytes: &[u8]) -> bool {
    open(path.to_bytes(), FILE_APPEND_DATA, OPEN_ALWAYS).is_ok_and(|file| write_all(file.0, bytes))
}

pub(super) fn remove(path: &[u8]) {
    // SAFETY: the path is terminated.
    unsafe { DeleteFileW(text::wide(path).as_ptr()) };
}

pub(super) fn attributes(path: &[u8]) -> Result<u32, Errno> {
    // SAFETY: the path is terminated.
    match unsafe { GetFileAttributesW(text::wide(path).as_ptr()) } {
        INVALID_FILE_ATTRIBUTES => Err(Errno::last()),
        attributes => Ok(attributes),
    }
}

/// Whether a path is a directory, rather than a regular file or nothing. A device or a pipe is an error.
pub fn is_directory(path: &CStr) -> Result<bool, Errno> {
    // The full path of `NUL` or `CON` starts so too.
    if path.is_empty() || absolute(path.to_bytes())?.starts_with(br"\\.\") {
        return Err(Errno::INVALID);
    }
    Ok(attributes(path.to_bytes()).is_ok_and(|attributes| attributes & FILE_ATTRIBUTE_DIRECTORY != 0))
}

/// The numbers that tell an open file from every other.
pub(super) fn identity(file: &Owned) -> Result<(u32, u64), Errno> {
    let mut about = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the call only fills the structure.
    Errno::check(unsafe { GetFileInformationByHandle(file.0, &mut about) })?;
    Ok((about.dwVolumeSerialNumber, u64::from(about.nFileIndexHigh) << 32 | u64::from(about.nFileIndexLow)))
}

/// The number that tells a file from the others of its volume, or 0.
pub fn inode(path: &str) -> u64 {
    open(path.as_bytes(), 0, OPEN_EXISTING).and_then(|file| identity(&file)).map_or(0, |(_, index)| index)
}

pub fn absolute(path: &[u8]) -> Result<Vec<u8>, Errno> {
    let path = text::wide(path);
    // SAFETY: the path is terminated, and the buffer has the length given.
    let full = text::ask(|buffer, room| unsafe { GetFullPathNameW(path.as_ptr(), room, buffer, null_mut()) });
    full.map(String::into_bytes).ok_or_else(Errno::last)
}
