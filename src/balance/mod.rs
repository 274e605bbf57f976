//! Dividing the CPUs among the busy callers of every process that asks for it. docs/balance.md has the rules.
//!
//! A *caller* is an application thread that uses OpenMP, and a *job* is a process. Each job's monitor thread measures
//! its callers, tells the other jobs through the `registry`, and has the `planner` work out each caller's *share*. The
//! share takes effect only when the caller's `Timing` allows.

mod caller;
mod cpu_set;
mod damping;
mod foreign;
mod monitor;
pub mod openblas;
mod planner;
mod policy;
mod record;
mod registry;
#[cfg(test)]
mod tests;

pub use caller::{Caller, Timing};
pub use monitor::{is_on, join, leave, reset_in_child, start};
