//! monomp's own routines, declared in monomp.h.

use super::export::strings::to_c;
use crate::region::{chosen_cap, share, size};
use crate::sys::errno::Errno;
use crate::{config, process, profile};
use core::ffi::{CStr, c_char, c_int};

fn status(action: impl FnOnce() -> Result<(), Errno>) -> c_int {
    Errno::preserved(action).map_or_else(|error| error.0, |()| 0)
}

export! {
    fn monomp_version() -> *const c_char { concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast() }
    fn monomp_describe(environment: *const *const c_char, buffer: *mut c_char, size: usize) -> usize {
        to_c(config::describe(environment, chosen_cap()).as_bytes(), buffer, size)
    }

    /// 0 or less lifts the cap.
    fn monomp_set_max_threads(cap: c_int) { size::set_cap(cap.max(0) as u32) }
    fn monomp_safe_point() { process::declare_safe_point() }
    fn monomp_get_max_threads() -> c_int { chosen_cap().unwrap_or_else(|| config::preview().max_threads) as c_int }

    fn monomp_balance() -> c_int { if process::start_balancing(false) { 0 } else { -1 } }
    /// The launcher has Python make this call, and Python takes any result but 0 for an exception.
    fn monomp_balance_if_set() -> c_int {
        process::start_balancing(true);
        0
    }
    fn monomp_get_share() -> c_int { share::of_this_thread().unwrap_or(0) as c_int }

    /// The paths mean what MONOMP_PROFILE and MONOMP_TRACE do, and either may be null. Returns 0 or an errno.
    fn monomp_profile_start(profile_path: *const c_char, trace_path: *const c_char) -> c_int {
        let [profile, trace] = [profile_path, trace_path].map(|path| (!path.is_null()).then(|| CStr::from_ptr(path)));
        status(|| profile::start(profile, trace))
    }
    /// Returns 0, or EINVAL if no profile is being taken.
    fn monomp_profile_stop() -> c_int { status(profile::stop) }

    /// Returns 0, or EINVAL for a null name.
    fn monomp_label_push(name: *const c_char) -> c_int {
        status(|| (!name.is_null()).then(|| profile::labels::push(CStr::from_ptr(name).to_bytes())).ok_or(Errno::INVALID))
    }
    /// Returns 0, or EINVAL if the thread has no label.
    fn monomp_label_pop() -> c_int { status(profile::labels::pop) }
}
