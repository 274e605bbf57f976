//! The operating system and the processor. No other module knows libc, /proc, /sys or ELF.

mod arch;
#[macro_use]
mod linux;

pub use arch::*;
pub use linux::*;
