//! The lock routines. Fortran passes a lock by reference as C does, so both spellings share a body.

use crate::lock::{Holder, OmpLock, OmpNestLock};
use crate::process::current_thread;
use core::ffi::c_int;
use core::mem::MaybeUninit;

export! {
    /// Only a tool takes notice of a hint. Fortran's modules differ in how they pass one, so theirs is left unread.
    fn omp_init_lock @"OMP_3.0" @"OMP_1.0" | omp_init_lock_ @"OMP_3.0" @"OMP_1.0" | omp_init_lock_with_hint_
        (lock: &mut MaybeUninit<OmpLock>) { OmpLock::init(lock, 0) }
    fn omp_init_lock_with_hint(lock: &mut MaybeUninit<OmpLock>, hint: u32) { OmpLock::init(lock, hint) }
    fn omp_test_lock @"OMP_3.0" @"OMP_1.0" | omp_test_lock_ @"OMP_3.0" @"OMP_1.0" (lock: *const OmpLock) -> c_int {
        (*lock).test().into()
    }

    fn omp_init_nest_lock @"OMP_3.0" @"OMP_1.0" | omp_init_nest_lock_ @"OMP_3.0" @"OMP_1.0" | omp_init_nest_lock_with_hint_
        (lock: &mut MaybeUninit<OmpNestLock>) { OmpNestLock::init(lock, 0) }
    fn omp_init_nest_lock_with_hint(lock: &mut MaybeUninit<OmpNestLock>, hint: u32) { OmpNestLock::init(lock, hint) }
    fn omp_unset_nest_lock @"OMP_3.0" @"OMP_1.0" | omp_unset_nest_lock_ @"OMP_3.0" @"OMP_1.0" (lock: *const OmpNestLock) {
        (*lock).unset()
    }

    fn omp_destroy_lock @"OMP_3.0" @"OMP_1.0" | omp_destroy_lock_ @"OMP_3.0" @"OMP_1.0" (lock: *const OmpLock) {
        OmpLock::destroy(lock)
    }
    fn omp_destroy_nest_lock @"OMP_3.0" @"OMP_1.0" | omp_destroy_nest_lock_ @"OMP_3.0" @"OMP_1.0" (lock: *const OmpNestLock) {
        OmpNestLock::destroy(lock)
    }
}

/// A routine whose stub deals with a lock that nobody else wants.
macro_rules! hot_routine {
    ($name:literal, $shortcut:ident($($operands:tt)*), |$lock:ident| $body:expr) => {
        export_code!(
            [($name, ["OMP_3.0" "OMP_1.0" "VERSION"]), (concat!($name, "_"), ["OMP_3.0" "OMP_1.0" "VERSION"])],
            default "@@", missing "",
            shortcut($crate::sys::stub::$shortcut!(), held = const OmpLock::STAMP, $($operands)*),
            entry,
            extern "C" fn entry($lock: &OmpLock) { $body }
        );
    };
}

hot_routine!("omp_set_lock", return_if_acquired(), |lock| lock.set(current_thread));
hot_routine!("omp_unset_lock", return_released(wake = sym crate::sync::RawLock::wake_one,), |lock| lock.unset());

/// The two routines that must know who holds a nestable lock, which only their symbol version says.
macro_rules! by_holder {
    ($versions:tt, $default:literal, $holder:expr) => {
        export_function!([("omp_set_nest_lock", $versions), ("omp_set_nest_lock_", $versions)], default $default, missing "",
            fn(lock: *const OmpNestLock) { (*lock).set($holder, current_thread()) }
        );
        export_function!([("omp_test_nest_lock", $versions), ("omp_test_nest_lock_", $versions)], default $default, missing "",
            fn(lock: *const OmpNestLock) -> c_int { (*lock).test($holder, current_thread()) as c_int }
        );
    };
}

by_holder!(["OMP_3.0" "VERSION"], "@@", Holder::Task);
by_holder!(["OMP_1.0"], "@", Holder::Thread);
