//! Which file a process records in.

use super::store::{Chunk, Store};
use crate::sys::errno::Errno;
use alloc::{ffi::CString, format, vec::Vec};
use core::ffi::CStr;
use core::mem::MaybeUninit;

/// What the user asked for. A forked child inherits it.
pub struct Destination {
    /// Absolute, since the program may change directory.
    path: Vec<u8>,
    pub is_directory: bool,
    pub timeline: bool,
}

impl Destination {
    pub fn new(path: &CStr, timeline: bool) -> Result<Self, Errno> {
        let mut status = MaybeUninit::<libc::stat>::zeroed();
        // SAFETY: the path is terminated, and the status is plain data that stays zero if there is no such file.
        let kind = unsafe {
            libc::stat(path.as_ptr(), status.as_mut_ptr());
            status.assume_init().st_mode & libc::S_IFMT
        };
        if path.is_empty() || ![0, libc::S_IFREG, libc::S_IFDIR].contains(&kind) {
            // A device or a pipe cannot be mapped, and its neighbours are no place for our files.
            return Err(Errno(libc::EINVAL));
        }
        Ok(Self { path: absolute(path.to_bytes())?, is_directory: kind == libc::S_IFDIR, timeline })
    }

    /// Takes the first free name: PATH, PATH.PID, PATH.PID.2 and so on, or in a directory monomp.PID and so on.
    pub fn create(&self, pid: u32) -> Result<(Store, Chunk), Errno> {
        let stem = if self.is_directory { "/monomp" } else { "" };
        let mut attempt = u32::from(self.is_directory);
        loop {
            let suffix = match attempt {
                0 => stem.into(),
                1 => format!("{stem}.{pid}"),
                _ => format!("{stem}.{pid}.{attempt}"),
            };
            let path = CString::new([&self.path, suffix.as_bytes()].concat()).map_err(|_| Errno(libc::EINVAL))?;
            match Store::create(path) {
                Err(Errno(libc::EEXIST)) => attempt += 1,
                outcome => return outcome,
            }
        }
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
