//! The routines that report the settings.

use super::strings::to_c;
use crate::config;
use core::ffi::{c_char, c_int};

export! {
    fn omp_display_env @"OMP_5.1" (verbose: c_int) as fortran, fortran8 {
        config::display_env(config::get(), verbose != 0)
    }

    fn monomp_describe(environment: *const *const c_char, buffer: *mut c_char, size: usize) -> usize {
        to_c(config::describe(environment).as_bytes(), buffer, size)
    }
}
