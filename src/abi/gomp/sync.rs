//! Barriers, single, critical, atomic, cancellation and the error directive.

use super::CBool;
use crate::abi::export::strings::{from_c, from_fortran};
use crate::lock::{ATOMIC, Critical, UNNAMED_CRITICAL};
use crate::process::{current_member, current_thread, error_directive};
use crate::team::Construct;
use core::ffi::{c_char, c_int};

fn construct(which: c_int) -> Construct {
    match which {
        1 => Construct::Parallel,
        8 => Construct::Taskgroup,
        _ => Construct::Workshare,
    }
}

/// A length of -1 means that the text is terminated.
unsafe fn text(message: *const c_char, length: usize) -> &'static [u8] {
    // SAFETY: GCC passes null or a message, which outlasts the call that uses this.
    unsafe { if length == usize::MAX { from_c(message) } else { from_fortran(message, length) } }
}

export! {
    /// Only the second name's callers read the result.
    fn GOMP_barrier @"GOMP_1.0" | GOMP_barrier_cancel @"GOMP_4.0" () -> bool { current_member().barrier() }

    fn GOMP_single_start @"GOMP_1.0" () -> bool { current_member().wins_single() }
    fn GOMP_single_copy_start @"GOMP_1.0" () -> Option<core::ptr::NonNull<u8>> { current_member().begin_single_copy() }
    fn GOMP_single_copy_end @"GOMP_1.0" (data: *mut u8) { current_member().end_single_copy(data) }

    fn GOMP_critical_start @"GOMP_1.0" () { UNNAMED_CRITICAL.acquire(current_thread) }
    fn GOMP_critical_end @"GOMP_1.0" () { UNNAMED_CRITICAL.release() }
    fn GOMP_critical_name_start @"GOMP_1.0" (section: *const Critical) { (*section).acquire(current_thread) }
    fn GOMP_critical_name_end @"GOMP_1.0" (section: *const Critical) { (*section).release() }
    fn GOMP_atomic_start @"GOMP_1.0" () { ATOMIC.acquire(current_thread) }
    fn GOMP_atomic_end @"GOMP_1.0" () { ATOMIC.release() }

    fn GOMP_cancel @"GOMP_4.0" (which: c_int, condition: CBool) -> bool {
        let member = current_member();
        if condition.get() { member.cancel(construct(which)) } else { member.cancellation_point(construct(which)) }
    }
    fn GOMP_cancellation_point @"GOMP_4.0" (which: c_int) -> bool { current_member().cancellation_point(construct(which)) }

    fn GOMP_warning @"GOMP_5.1" (message: *const c_char, length: usize) { error_directive(text(message, length), false) }
    fn GOMP_error @"GOMP_5.1" (message: *const c_char, length: usize) { error_directive(text(message, length), true) }
}
