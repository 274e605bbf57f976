//! `omp_control_tool`.

use crate::process::current_thread;
use core::ffi::{c_int, c_void};

export! {
    fn omp_control_tool(command: c_int, modifier: c_int, argument: *mut c_void) -> c_int {
        crate::ompt::control(current_thread(), command, modifier, argument)
    }
    /// The Fortran module passes by value, and has no third argument.
    fn omp_control_tool_(command: c_int, modifier: c_int) -> c_int {
        crate::ompt::control(current_thread(), command, modifier, core::ptr::null_mut())
    }
}
