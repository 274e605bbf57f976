//! The operating system and the processor.

pub mod atomic;
pub mod call;
pub mod clock;
pub mod cpus;
pub mod errno;
pub mod file;
pub mod float;
pub mod futex;
#[cfg(not(any(test, panic = "unwind")))]
mod lang;
pub mod thread;
pub mod tls;

/// Marks the branch that calls it as seldom taken, so that the usual one is the straight line.
#[cold]
#[inline]
pub fn rarely() {}
