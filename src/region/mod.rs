//! Parallel regions, and the constructs that start a new initial thread: `teams` and `target`.

mod dynamic;
mod fork;
mod known_libraries;
mod teams;
pub mod size;
mod worker;

pub use fork::{Extras, begin, end, run};
pub use teams::{Teams, note_device_code, run_initial, run_teams};
pub use worker::worker_main;

use crate::settings::ProcBind;

/// Clauses that the LLVM ABI sends ahead of the construct that they belong to.
#[derive(Clone, Copy, Default)]
pub struct Clauses {
    /// 0 when there is none.
    pub num_threads: u32,
    pub bind: ProcBind,
    /// Whether `Thread::rare_clauses` holds anything.
    pub rare: bool,
}

#[derive(Clone, Copy, Default)]
pub struct RareClauses {
    /// The rest of a `num_threads` list, which outlasts the region.
    pub nested_sizes: &'static [u32],
    pub strict: Option<Strict>,
    pub teams: Teams,
}

/// What to do if the team cannot have the size asked for.
#[derive(Clone, Copy)]
pub struct Strict {
    pub fatal: bool,
    pub message: Option<&'static core::ffi::CStr>,
}

/// In a forked child.
///
/// # Safety
/// No other thread exists.
pub unsafe fn reset_in_child() {
    // SAFETY: by the contract above.
    unsafe { dynamic::reset_in_child() };
}
