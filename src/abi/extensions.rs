//! monomp's own routines, declared in monomp.h.

use crate::python;
use crate::region::size;
use core::ffi::{c_char, c_int};

export! {
    fn monomp_version() -> *const c_char { concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast() }

    /// 0 or less lifts the cap.
    fn monomp_set_max_threads(cap: c_int) {
        if size::set_cap(cap.max(0) as u32) {
            python::request_safe_points();
        }
    }
    fn monomp_safe_point() { size::safe_point() }
    fn monomp_get_max_threads() -> c_int { c_int::try_from(size::cap()).unwrap_or(0) }
}
