//! `kmp_malloc` and its kin. They promise a heap for each thread, which the C library's allocator already keeps.

use crate::sys::{errno::Errno, heap};
use core::ffi::c_void;
use core::ptr::null_mut;

export! {
    fn kmp_malloc | kmpc_malloc(size: usize) -> *mut c_void as fortran { heap::malloc(size) }
    fn kmp_calloc | kmpc_calloc(count: usize, size: usize) -> *mut c_void as fortran { heap::calloc(count, size) }
    fn kmp_free | kmpc_free(block: *mut c_void) as fortran { heap::free(block) }
    fn kmp_realloc | kmpc_realloc(block: *mut c_void, size: usize) -> *mut c_void as fortran {
        heap::realloc(block, size)
    }
    fn kmp_aligned_malloc | kmpc_aligned_malloc(size: usize, alignment: usize) -> *mut c_void as fortran {
        if alignment.is_power_of_two() {
            heap::memalign(alignment, size)
        } else {
            Errno::INVALID.set();
            null_mut()
        }
    }
}
