//! Threads, the teams that they form, and the pool that they come from.
//!
//! Threads' states, frames and teams are recycled but never freed. So a thread that is late to look at one,
//! or to wake one, does no harm, and nobody has to wait for it.

mod barrier;
mod crew;
mod frame;
mod heritage;
mod message;
pub mod pool;
mod thread;

pub use barrier::Construct;
pub use crew::{Brief, Team};
pub use frame::{Frame, League, Member, Nest};
pub use message::Message;
pub use thread::{Bounds, Thread};
