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

/// glibc gives the top of the heap back whenever 128 KB of it is free, until the program frees a larger mapped block,
/// and from then on at twice that size. libomp frees 1 MB as it starts. Its users' programs would fault their
/// temporaries in again at every step without that, so the same is done here, once. No setting of malloc's changes.
pub fn match_libomps_thresholds() {
    use core::sync::atomic::{AtomicBool, Ordering::SeqCst};
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if !IS_DONE.load(SeqCst) && !IS_DONE.swap(true, SeqCst) {
        // SAFETY: the block is freed at once, and null is fine.
        super::errno::Errno::preserved(|| unsafe { free(core::hint::black_box(malloc(1 << 20))) });
    }
}
