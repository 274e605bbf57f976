//! C's allocation functions, on the process's heap. No C runtime here has a `free` that also takes aligned blocks.

use super::errno::Errno;
use core::alloc::{GlobalAlloc, Layout};
use core::ffi::c_void;
use core::ptr::null_mut;
use windows_sys::Win32::System::Memory::{GetProcessHeap, HEAP_ZERO_MEMORY, HeapAlloc, HeapFree};

/// It lies just before each block.
#[repr(C, align(16))]
struct Header {
    allocation: *mut c_void,
    size: usize,
}

fn allocate(flags: u32, alignment: usize, size: usize) -> *mut c_void {
    // The heap aligns as a header needs, so this much more leaves room for one before an aligned block.
    let alignment = alignment.max(size_of::<Header>());
    let Some(total) = size.checked_add(alignment) else { return null_mut() };
    // SAFETY: the header and the block lie inside the allocation.
    unsafe {
        let allocation = Errno::preserved(|| HeapAlloc(GetProcessHeap(), flags, total));
        if allocation.is_null() {
            return allocation;
        }
        let block = allocation.byte_add(alignment - allocation.addr() % alignment);
        block.cast::<Header>().sub(1).write(Header { allocation, size });
        block
    }
}

/// # Safety
/// None: it is `unsafe` because C's is.
pub unsafe fn malloc(size: usize) -> *mut c_void {
    allocate(0, 1, size)
}

/// # Safety
/// As for `malloc`.
pub unsafe fn calloc(count: usize, size: usize) -> *mut c_void {
    allocate(HEAP_ZERO_MEMORY, 1, count.saturating_mul(size))
}

/// # Safety
/// The alignment is a power of two.
pub unsafe fn memalign(alignment: usize, size: usize) -> *mut c_void {
    allocate(0, alignment, size)
}

/// # Safety
/// The block is null or came from here, and is not used again.
pub unsafe fn free(block: *mut c_void) {
    if !block.is_null() {
        // SAFETY: by the contract above.
        Errno::preserved(|| unsafe { HeapFree(GetProcessHeap(), 0, (*block.cast::<Header>().sub(1)).allocation) });
    }
}

/// # Safety
/// As for `free`, unless it fails.
pub unsafe fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: by the contract above, and no more is copied than either block holds.
    unsafe {
        let moved = if size == 0 && !block.is_null() { null_mut() } else { malloc(size) };
        if !block.is_null() && !moved.is_null() {
            moved.copy_from_nonoverlapping(block, size.min((*block.cast::<Header>().sub(1)).size));
        }
        if size == 0 || !moved.is_null() {
            free(block);
        }
        moved
    }
}

pub struct Malloc;

// SAFETY: `allocate` returns null or memory of the size and alignment asked for.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        allocate(0, layout.align(), layout.size()).cast()
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the block came from `alloc`.
        unsafe { free(block.cast()) }
    }
}

/// The thresholds are glibc's.
pub fn match_libomps_thresholds() {}
