//! Reading and writing the user's files.

mod atomic;
mod output;
mod paths;
mod versioned;

pub use atomic::{Content, copy, draft_beside, make_parents, remove, replace, sync_parent};
pub use output::Output;
pub use paths::{descends, entry, real_place, relative_target};
pub use versioned::read_versioned;
