//! What Clang, flang and Intel's compilers emit, and the `kmp_*` routines.
//!
//! Nearly every call starts with a source location and the caller's id. The id is ignored: the thread's state is
//! found through TLS, which stays right when an untied task moves or two runtimes' code mixes.

mod atomics;
mod collapse;
mod dispatch;
mod heap;
mod internals;
mod masks;
mod offload;
mod parallel;
mod reductions;
mod static_loops;
mod sync;
mod target_tasks;
mod tasks;
mod threadprivate;
mod tuning;
mod variables;

/// `ident_t`.
#[repr(C)]
pub struct Location {
    _reserved: i32,
    flags: i32,
    _more: [i32; 2],
    _source: *const core::ffi::c_char,
}

type LocationPtr = *const Location;
type Id = i32;

/// # Safety
/// The location is null or the compiler's.
unsafe fn flags_of(at: LocationPtr) -> i32 {
    // SAFETY: by the contract above.
    unsafe { at.as_ref() }.map_or(0, |at| at.flags)
}

/// The `severity` of an `error` directive or a strict `num_threads` that does not end the program.
const SEVERITY_WARNING: core::ffi::c_int = 1;
