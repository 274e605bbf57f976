//! How `monomp bench` and its worker processes talk.
//!
//! A worker gets a [`Job`] as its argument. It prints `ready`, waits for a line on its input so that copies overlap,
//! and prints its figure. A copy then keeps up the load until its input closes.

use super::abi::AbiName;
use super::case::Case;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Sets the worker's lines apart from anything that a runtime prints.
pub const PREFIX: &str = "monomp-bench: ";
/// What a worker prints in place of a figure when no amount of work makes the team faster than one thread.
pub const NEVER: &str = "never";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Job {
    pub abi: AbiName,
    pub case: Case,
    pub threads: u32,
    pub allowed: Duration,
}
