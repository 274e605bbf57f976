//! The standard routines, in C and Fortran.

mod allocators;
mod depobjs;
pub mod devices;
mod format;
#[cfg(test)]
mod header_tests;
pub mod interop;
mod locks;
mod memspaces;
mod places;
mod schedule;
mod target_memory;
mod threads;
mod tools;

use crate::settings::ProcBind;

/// A `proc_bind` clause, which both ABIs number as `omp_proc_bind_t` does.
pub fn proc_bind(clause: u32) -> ProcBind {
    match clause {
        2 => ProcBind::Primary,
        3 => ProcBind::Close,
        4 => ProcBind::Spread,
        _ => ProcBind::False,
    }
}
