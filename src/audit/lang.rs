//! What compiled code expects of `std` and libc. Volatile accesses keep these loops from becoming calls to themselves.

use core::ffi::c_int;

/// Nothing in this crate can panic. If that changes, this missing function makes the link fail.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn this_library_must_not_panic() -> !;
    }
    this_library_must_not_panic()
}

unsafe extern "C" fn strlen(text: *const u8) -> usize {
    // SAFETY: the caller passes a C string, and the walk stops at its end.
    (0..usize::MAX).take_while(|&index| unsafe { text.add(index).read_volatile() } != 0).count()
}

unsafe extern "C" fn bcmp(left: *const u8, right: *const u8, length: usize) -> c_int {
    // SAFETY: the caller passes `length` readable bytes on each side.
    (0..length).any(|index| unsafe { left.add(index).read_volatile() != right.add(index).read_volatile() }).into()
}

unsafe extern "C" fn memset(target: *mut u8, value: c_int, length: usize) -> *mut u8 {
    // SAFETY: the caller passes `length` writable bytes.
    (0..length).for_each(|index| unsafe { target.add(index).write_volatile(value as u8) });
    target
}

unsafe extern "C" fn memcpy(target: *mut u8, source: *const u8, length: usize) -> *mut u8 {
    // SAFETY: the caller passes `length` bytes on each side.
    (0..length).for_each(|index| unsafe { target.add(index).write_volatile(source.add(index).read_volatile()) });
    target
}

// Hidden, or the preloaded library would put these in the place of libc's.
core::arch::global_asm!(
    ".globl strlen, bcmp, memset, memcpy",
    ".hidden strlen, bcmp, memset, memcpy",
    ".set strlen, {}",
    ".set bcmp, {}",
    ".set memset, {}",
    ".set memcpy, {}",
    sym strlen,
    sym bcmp,
    sym memset,
    sym memcpy,
);
