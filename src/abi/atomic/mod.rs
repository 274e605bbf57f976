//! What the ABIs' atomic operations share.

pub mod number;
pub mod place;
