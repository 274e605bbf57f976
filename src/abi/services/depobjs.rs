//! Lists of depend objects, as the `omp_target_*_async` routines get them.
//!
//! GCC's object is an address and a kind; LLVM's is a pointer to an array of records. The symbol's version cannot tell
//! which a list holds, since a program from either compiler may have been linked against any runtime. But LLVM's arrays
//! always come from `__kmpc_alloc`, so blocks that could be one are remembered.

use crate::abi::{gomp, kmpc};
use crate::memory::{address_set::AddressSet, handles::NULL_ALLOCATOR};
use core::ffi::{c_int, c_void};

/// The size of a record. The first holds the count, and the object points at the second.
const RECORD: usize = 24;

static LLVM_OBJECTS: AddressSet = AddressSet::new();

pub fn note_allocation(block: *mut c_void, size: usize, allocator: usize) {
    if allocator == NULL_ALLOCATOR && size.is_multiple_of(RECORD) && !block.is_null() {
        LLVM_OBJECTS.insert(block.addr() + RECORD);
    }
}

pub fn note_release(block: *mut c_void) {
    LLVM_OBJECTS.remove(block.addr() + RECORD);
}

/// Waits for the tasks that the objects name.
///
/// # Safety
/// `list` is null or holds `count` depend objects.
pub unsafe fn wait_for(count: c_int, list: *mut usize) {
    if count <= 0 || list.is_null() {
        return;
    }
    // SAFETY: the caller's promise. An object of either kind is at least a word.
    unsafe {
        match LLVM_OBJECTS.contains(*list) {
            true => kmpc::wait_for_depobjs(count, list.cast()),
            false => gomp::wait_for_depobjs(count, list.cast()),
        }
    }
}
