//! Iteration arithmetic. Every loop, whatever its type and direction, becomes iterations `0..trips`.
#![forbid(unsafe_code)]

pub mod loop_nest;
mod plan;
mod space;
mod split;
#[cfg(test)]
mod tests;

pub use plan::{Method, Plan};
pub use space::{Index, Space};
pub use split::{Grain, Parts, block, guided_chunk};
