//! A growing file that is mapped and shared, so that what is stored there outlasts the process.
//!
//! Windows maps nothing beyond a file's end, so each new part has a view of its own.

use super::{errno::Errno, file, handle::Owned};
use alloc::{ffi::CString, vec};
use core::ffi::c_void;
use core::ptr::{null, null_mut};
use windows_sys::Win32::Foundation::{GENERIC_READ, GENERIC_WRITE};
use windows_sys::Win32::Storage::FileSystem::{CREATE_NEW, FILE_BEGIN, OPEN_EXISTING, SetFilePointerEx};
use windows_sys::Win32::System::Memory::*;

/// A view starts at a multiple of this.
const GRANULE: usize = 64 << 10;
const ACCESS: u32 = GENERIC_READ | GENERIC_WRITE;

/// Claims disk space now, since running out of it at a store to a view would raise an exception, and maps the part.
fn map_zeros(file: &Owned, offset: usize, size: usize) -> Result<*mut c_void, Errno> {
    let before = offset % GRANULE;
    // SAFETY: the handles are open, and a new view touches no memory in use. It keeps the mapping object alive.
    unsafe {
        Errno::check(SetFilePointerEx(file.0, offset as i64, null_mut(), FILE_BEGIN))?;
        Errno::check(file::write_all(file.0, &vec![0; size]).into())?;
        let mapping = Owned::new(CreateFileMappingW(file.0, null(), PAGE_READWRITE, 0, 0, null()))?;
        let view = MapViewOfFile(mapping.0, FILE_MAP_WRITE, 0, (offset - before) as u32, before + size).Value;
        if view.is_null() { Err(Errno::last()) } else { Ok(view.byte_add(before)) }
    }
}

/// No view is ever unmapped.
pub struct MappedFile {
    pub path: CString,
    /// The first part.
    pub start: *mut c_void,
    identity: (u32, u64),
}

// SAFETY: the methods only pass the views' addresses to the system.
unsafe impl Sync for MappedFile {}

impl MappedFile {
    /// Makes a new file of `size` zeros, never over an old one. It will grow to no more than `capacity` bytes.
    pub fn create(path: CString, size: usize, capacity: usize) -> Result<Self, Errno> {
        debug_assert!(capacity <= u32::MAX as usize);
        let opened = file::open(path.as_bytes(), ACCESS, CREATE_NEW)?;
        let mapped = file::identity(&opened).and_then(|identity| Ok((identity, map_zeros(&opened, 0, size)?)));
        let (identity, start) = mapped.inspect_err(|_| file::remove(path.as_bytes()))?;
        Ok(Self { path, start, identity })
    }

    /// Makes whole pages usable, and returns their address. `NOT_FOUND` if the file has been removed or replaced.
    pub fn extend(&self, offset: usize, size: usize) -> Result<*mut c_void, Errno> {
        let opened = file::open(self.path.as_bytes(), ACCESS, OPEN_EXISTING)?;
        if file::identity(&opened)? == self.identity { map_zeros(&opened, offset, size) } else { Err(Errno::NOT_FOUND) }
    }

    /// The views stay, because Windows cannot put other memory in their place while a thread may be writing to them.
    pub fn detach(&self) {}

    /// Lets the pages of a part go. They come in as they are touched.
    pub fn set_resident<T>(&self, part: &[T], is_resident: bool) {
        if !is_resident {
            // SAFETY: unlocking pages that are not locked only takes them out of the working set.
            unsafe { VirtualUnlock(part.as_ptr().cast(), size_of_val(part)) };
        }
    }
}
