//! Threads, the teams that they form, and the pool that they come from.
//!
//! Threads' states, frames and teams are recycled but never freed. So a thread that is late to look at one,
//! or to wake one, does no harm, and nobody has to wait for it.

mod barrier;
mod clauses;
mod frame;
mod heritage;
pub mod pool;
mod primary;
mod region_start;
mod report;
mod shared;
mod thread;
mod tree_start;

pub use crate::events::Construct;
pub use clauses::{Clauses, PushedClauses, RareClauses, Strict, Teams};
pub use frame::{ContentionGroup, Frame, LeaguePosition, Member, Nesting};
pub use primary::PrimaryState;
pub use region_start::RegionStart;
pub use shared::{RegionSetup, Remote, Team};
pub use thread::{Bounds, Thread};

/// What crosses threads is checked here to be fit for it.
const _: () = {
    const fn is_sync<T: Sync>() {}
    is_sync::<(Team, ContentionGroup)>()
};
