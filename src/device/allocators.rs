//! LLVM's allocators of pinned, managed and device memory. libomptarget makes their blocks, on the default device.

use super::libomptarget;
use crate::memory::address_set::AddressSet;
use crate::team::Thread;
use core::ffi::c_void;

const FIRST_HANDLE: usize = 100;
const ROUTINES: [[&str; 2]; 3] = [
    ["llvm_omp_target_alloc_host", "llvm_omp_target_free_host"],
    ["llvm_omp_target_alloc_shared", "llvm_omp_target_free_shared"],
    ["llvm_omp_target_alloc_device", "llvm_omp_target_free_device"],
];

/// These have no header, since the host may not be able to read one.
static BLOCKS: AddressSet = AddressSet::new();

/// `None` unless the handle is one of those, and there is a device.
#[inline(always)]
pub fn allocate(thread: fn() -> &'static Thread, handle: usize, size: usize) -> Option<*mut c_void> {
    let [routine, _] = ROUTINES.get(handle.wrapping_sub(FIRST_HANDLE))?;
    let block = call(thread, routine, size)?;
    if block != 0 {
        BLOCKS.insert(block);
    }
    Some(block as *mut c_void)
}

/// False if the block is not theirs.
///
/// # Safety
/// The block is not used again.
#[inline(always)]
pub unsafe fn free(thread: fn() -> &'static Thread, handle: usize, block: *mut c_void) -> bool {
    let routines = ROUTINES.get(handle.wrapping_sub(FIRST_HANDLE)).filter(|_| BLOCKS.remove(block.addr()));
    routines.map(|[_, routine]| call(thread, routine, block as usize)).is_some()
}

#[cold]
fn call(thread: fn() -> &'static Thread, routine: &str, argument: usize) -> Option<usize> {
    // SAFETY: each takes a size or a block of its own, and a device.
    unsafe { libomptarget::devices()?.vendor.call(routine, &[argument, super::default(thread()) as usize]) }
}
