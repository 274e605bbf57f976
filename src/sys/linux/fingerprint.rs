//! Tells whether a library is still the one at its address, or has been unloaded and another put there.
//!
//! It takes none of the loader's locks. A thread that holds one may be waiting for this thread, as Python's
//! `dl_iterate_phdr` callbacks wait for the interpreter, and a fork would leave it locked for good.

use super::{elf::Module, errno::Errno, weak::weak};
use alloc::vec::Vec;
use core::ffi::{c_int, c_void};

/// The least that any library maps at its start.
pub const FIRST_PAGE: usize = 4096;

/// `struct dl_find_object`.
#[repr(C)]
struct Object {
    flags: u64,
    start: usize,
    end: usize,
    link_map: *const Module,
    rest: [usize; 12],
}

type FindObject = unsafe extern "C" fn(*const c_void, *mut Object) -> c_int;

/// A library's name, and constant bytes from its first page.
#[derive(Clone)]
pub struct Fingerprint {
    pub name: Vec<u8>,
    pub address: usize,
    pub bytes: Vec<u8>,
}

impl Fingerprint {
    /// Whether this is the library that holds `code`, which the calling thread is about to run.
    pub fn matches(&self, code: usize) -> bool {
        // SAFETY: the address is that of the function, or 0 before glibc 2.35.
        let may_match = match unsafe { core::mem::transmute::<usize, Option<FindObject>>(weak!(_dl_find_object)) } {
            // SAFETY: an `Object` is plain data with room for the answer. The library that holds `code` is in use, so
            // it and its link map stay.
            Some(find) => unsafe {
                let mut object: Object = core::mem::zeroed();
                find(code as *const c_void, &mut object) == 0
                    && self.address.wrapping_sub(object.start) <= FIRST_PAGE - self.bytes.len()
                    && (*object.link_map).path().to_bytes() == self.name
            },
            None => is_readable(self.address),
        };
        // SAFETY: the bytes lie within one page, which has just been found to be mapped.
        may_match && unsafe { core::slice::from_raw_parts(self.address as *const u8, self.bytes.len()) } == self.bytes
    }
}

/// The kernel reads the signal set before it rejects the request.
fn is_readable(address: usize) -> bool {
    const NO_SUCH_REQUEST: c_int = -1;
    let word = address & !(size_of::<u64>() - 1);
    // SAFETY: the call changes nothing, and reports an address that it cannot read.
    unsafe { libc::syscall(libc::SYS_rt_sigprocmask, NO_SUCH_REQUEST, word, 0usize, size_of::<u64>()) };
    Errno::last().0 == libc::EINVAL
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_probe_for_an_old_glibc_tells_mapped_from_unmapped() {
        assert!(super::is_readable(c"text".as_ptr().addr()) && !super::is_readable(super::FIRST_PAGE));
    }
}
