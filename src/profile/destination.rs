//! Which file a process records in.

use super::store::{Chunk, Store};
use crate::sys::{errno::Errno, file};
use alloc::{ffi::CString, format, vec::Vec};
use core::ffi::CStr;

/// What the user asked for. A forked child inherits it.
pub struct Destination {
    /// Absolute, since the program may change directory.
    path: Vec<u8>,
    pub is_directory: bool,
    pub timeline: bool,
}

impl Destination {
    pub fn new(path: &CStr, timeline: bool) -> Result<Self, Errno> {
        // A device or a pipe cannot be mapped, and its neighbours are no place for our files.
        Ok(Self { is_directory: file::is_directory(path)?, path: file::absolute(path.to_bytes())?, timeline })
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
            let path = CString::new([&self.path, suffix.as_bytes()].concat()).map_err(|_| Errno::INVALID)?;
            match Store::create(path) {
                Err(Errno::EXISTS) => attempt += 1,
                outcome => return outcome,
            }
        }
    }
}
