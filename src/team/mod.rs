//! Threads, the teams that they form, and the pool that they come from.
//!
//! Threads' states, frames and teams are recycled but never freed. So a thread that is late to look at one,
//! or to wake one, does no harm, and nobody has to wait for it.

mod barrier;
mod primary;
mod frame;
mod heritage;
mod region_start;
pub mod pool;
mod thread;

pub use barrier::Construct;
pub use primary::{RegionSetup, Team};
pub use frame::{Frame, ContentionGroup, Member, Nesting};
pub use region_start::RegionStart;
pub use thread::{Bounds, Thread};
