//! monomp's own routines, declared in monomp.h.

use core::ffi::c_char;

export! {
    fn monomp_version() -> *const c_char { concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast() }
}
