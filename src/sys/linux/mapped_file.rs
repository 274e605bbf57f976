//! A growing file that is mapped and shared, so that what is stored there outlasts the process.

use super::errno::Errno;
use alloc::ffi::CString;
use core::ffi::{CStr, c_int, c_void};

const PAGE: usize = 4096;
const MOST_PAGES_AT_ONCE: usize = 16;
const ACCESS: c_int = libc::PROT_READ | libc::PROT_WRITE;

struct Descriptor(c_int);

impl Descriptor {
    fn open(path: &CStr, flags: c_int) -> Result<Self, Errno> {
        // SAFETY: the path is terminated.
        match unsafe { libc::open(path.as_ptr(), flags | libc::O_RDWR | libc::O_CLOEXEC, 0o666) } {
            -1 => Err(Errno::last()),
            file => Ok(Self(file)),
        }
    }

    fn identity(&self) -> Result<(libc::dev_t, libc::ino_t), Errno> {
        // SAFETY: the status is plain data, which `fstat` fills in.
        unsafe {
            let mut status: libc::stat = core::mem::zeroed();
            (libc::fstat(self.0, &mut status) == 0).then_some((status.st_dev, status.st_ino)).ok_or_else(Errno::last)
        }
    }

    /// Claims disk space now: running out of it at a store to the mapping would raise SIGBUS.
    fn write_zeros(&self, offset: usize, size: usize) -> Result<(), Errno> {
        static ZEROS: [u8; PAGE] = [0; PAGE];
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: `getrlimit` only writes the limit.
        unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
        if (offset + size) as libc::rlim_t > limit.rlim_cur {
            // The write would raise SIGXFSZ.
            return Err(Errno(libc::EFBIG));
        }
        let parts = [libc::iovec { iov_base: ZEROS.as_ptr().cast_mut().cast(), iov_len: PAGE }; MOST_PAGES_AT_ONCE];
        let parts = &parts[..size / PAGE];
        // SAFETY: each part is readable for its length.
        match unsafe { libc::pwritev(self.0, parts.as_ptr(), parts.len() as c_int, offset as _) } {
            -1 => Err(Errno::last()),
            written if written as usize == size => Ok(()),
            _ => Err(Errno::NO_SPACE),
        }
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: the descriptor is ours.
        unsafe { libc::close(self.0) };
    }
}

/// The mapping is never unmapped. No descriptor is kept, since the program might close it and reuse its number.
pub struct MappedFile {
    pub path: CString,
    pub start: *mut c_void,
    capacity: usize,
    identity: (libc::dev_t, libc::ino_t),
}

// SAFETY: the methods only pass the mapping's address to the kernel.
unsafe impl Sync for MappedFile {}

impl MappedFile {
    /// Makes a new file of `size` zeros, never over an old one, and maps room for `capacity` bytes.
    pub fn create(path: CString, size: usize, capacity: usize) -> Result<Self, Errno> {
        let file = Descriptor::open(&path, libc::O_CREAT | libc::O_EXCL)?;
        let map = || {
            file.write_zeros(0, size)?;
            let identity = file.identity()?;
            // SAFETY: a new mapping touches no memory in use.
            match unsafe { libc::mmap(core::ptr::null_mut(), capacity, ACCESS, libc::MAP_SHARED, file.0, 0) } {
                libc::MAP_FAILED => Err(Errno::last()),
                start => Ok((identity, start)),
            }
        };
        // SAFETY: the path is terminated.
        let (identity, start) = map().inspect_err(|_| _ = unsafe { libc::unlink(path.as_ptr()) })?;
        Ok(Self { path, start, capacity, identity })
    }

    /// Makes up to 16 whole pages usable, and returns their address. `NOT_FOUND` if the file has been removed or
    /// replaced.
    pub fn extend(&self, offset: usize, size: usize) -> Result<*mut c_void, Errno> {
        let file = Descriptor::open(&self.path, 0)?;
        if file.identity()? != self.identity {
            return Err(Errno::NOT_FOUND);
        }
        file.write_zeros(offset, size).map(|()| self.start.wrapping_byte_add(offset))
    }

    /// Puts private zeros in place of the file.
    pub fn detach(&self) {
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: this replaces exactly our own mapping, whose contents another process could change anyway.
        unsafe { libc::mmap(self.start, self.capacity, ACCESS, flags, -1, 0) };
    }

    /// Faults a part of the mapping in, in one call, or lets its pages go. An old kernel refuses the first.
    pub fn set_resident<T>(&self, part: &[T], is_resident: bool) {
        debug_assert!(part.as_ptr().addr().wrapping_sub(self.start.addr()) + size_of_val(part) <= self.capacity);
        let advice = if is_resident { libc::MADV_POPULATE_WRITE } else { libc::MADV_DONTNEED };
        // SAFETY: the part lies in the mapping, whose contents are the file's.
        unsafe { libc::madvise(part.as_ptr().cast_mut().cast(), size_of_val(part), advice) };
    }
}
