//! The operating system and the processor.

pub mod clock;
pub mod cpus;
pub mod errno;
pub mod file;
#[cfg(not(any(test, panic = "unwind")))]
mod lang;
