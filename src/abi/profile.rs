//! Profiling part of a run. See docs/profiling.md.

use crate::profile;
use crate::sys::errno::Errno;
use core::ffi::{CStr, c_char, c_int};

fn status(action: impl FnOnce() -> Result<(), Errno>) -> c_int {
    Errno::preserved(action).map_or_else(|error| error.0, |()| 0)
}

export! {
    /// The paths mean what MONOMP_PROFILE and MONOMP_TRACE do, and either may be null. Returns 0 or an errno.
    fn monomp_profile_start(profile_path: *const c_char, trace_path: *const c_char) -> c_int {
        let [profile, trace] = [profile_path, trace_path].map(|path| (!path.is_null()).then(|| CStr::from_ptr(path)));
        status(|| profile::start(profile, trace))
    }

    /// Returns 0, or EINVAL if no profile is being taken.
    fn monomp_profile_stop() -> c_int {
        status(profile::stop)
    }
}
