//! Parallel regions and `teams`.

mod dynamic;
mod fork;
mod known_libraries;
pub mod size;
mod teams;
mod worker;

pub use dynamic::reset_in_child;
pub use fork::{Extras, begin, end, run};
pub use teams::{run_as_initial_thread, run_teams};
