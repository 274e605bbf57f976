//! MemorySanitizer sees none of the runtime's writes, so it takes what the runtime wrote for uninitialised.

use super::weak::weak;
use core::mem::transmute;

/// Runs `calls`, which run none of the program's code, with no checks on what they hand to libc.
#[inline]
pub fn unchecked<R>(calls: impl FnOnce() -> R) -> R {
    // SAFETY: each address is 0, or that of a function without arguments.
    let call = |address| unsafe { transmute::<usize, Option<extern "C" fn()>>(address) }.map(|function| function());
    call(weak!(__msan_scoped_disable_interceptor_checks));
    let result = calls();
    call(weak!(__msan_scoped_enable_interceptor_checks));
    result
}

/// For memory that the runtime fills and the program reads, such as a task's.
#[inline]
pub fn mark_initialised(start: *mut u8, size: usize) {
    // SAFETY: the address is 0, or that of a function with these arguments.
    let mark = unsafe { transmute::<usize, Option<extern "C" fn(*mut u8, usize)>>(weak!(__msan_unpoison)) };
    if let Some(mark) = mark.filter(|_| !start.is_null()) {
        mark(start, size);
    }
}
