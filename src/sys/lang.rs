//! What `std` would otherwise supply: the heap and the panic handler.

use core::alloc::{GlobalAlloc, Layout};

#[link(name = "c")]
unsafe extern "C" {}

struct Malloc;

const MALLOC_ALIGNMENT: usize = 16;

// SAFETY: libc returns null or memory of the size and alignment asked for.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: a layout's alignment is a power of two. Some allocators align a small block only to its size.
        let block = unsafe {
            match layout.align() {
                ..=MALLOC_ALIGNMENT => libc::malloc(layout.pad_to_align().size()).cast(),
                alignment => libc::memalign(alignment, layout.size()).cast(),
            }
        };
        super::sanitizer::mark_initialised(block, layout.size());
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the block came from `alloc`.
        unsafe { libc::free(block.cast()) }
    }
}

#[global_allocator]
static HEAP: Malloc = Malloc;

#[panic_handler]
fn panic(cause: &core::panic::PanicInfo) -> ! {
    match cause.location() {
        Some(place) => crate::report::say(format_args!("cannot continue: {} ({place})", cause.message())),
        None => crate::report::say(format_args!("cannot continue: {}", cause.message())),
    }
    // SAFETY: `abort` has no preconditions.
    unsafe { libc::abort() }
}

// The precompiled `core` and `alloc` name these two, but a panic aborts, so nothing reaches them.
core::arch::global_asm!(
    ".globl rust_eh_personality, _Unwind_Resume",
    ".hidden rust_eh_personality, _Unwind_Resume",
    ".set rust_eh_personality, {0}",
    ".set _Unwind_Resume, {0}",
    sym never_unwinds,
);

extern "C" fn never_unwinds() -> ! {
    panic!("an exception reached the runtime's own code")
}
