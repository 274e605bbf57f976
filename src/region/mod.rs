//! Parallel regions and `teams`.

mod cap;
mod dynamic;
mod fork;
mod known_libraries;
pub mod share;
pub mod size;
mod teams;
mod worker;

pub use cap::chosen_cap;
pub use fork::{Extras, begin, end, run};
pub use teams::{run_as_initial_thread, run_teams};

/// # Safety
/// No other thread exists.
pub unsafe fn reset_in_child() {
    // SAFETY: by the contract above.
    unsafe {
        dynamic::reset_in_child();
        share::reset_in_child();
    }
}
