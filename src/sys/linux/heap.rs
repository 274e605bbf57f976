//! The C library's heap, which the program shares.

use core::alloc::{GlobalAlloc, Layout};
pub use libc::{calloc, free, malloc, memalign, realloc};

#[link(name = "c")]
unsafe extern "C" {}

pub struct Malloc;

const MALLOC_ALIGNMENT: usize = 16;

// SAFETY: libc returns null or memory of the size and alignment asked for.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: a layout's alignment is a power of two. Some allocators align a small block only to its size.
        let block = unsafe {
            match layout.align() {
                ..=MALLOC_ALIGNMENT => malloc(layout.pad_to_align().size()).cast(),
                alignment => memalign(alignment, layout.size()).cast(),
            }
        };
        super::sanitizer::mark_initialised(block, layout.size());
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the block came from `alloc`.
        unsafe { free(block.cast()) }
    }
}
