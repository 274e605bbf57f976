//! The operating system and the processor. No other module knows libc, /proc, /sys or ELF.

mod arch;
#[macro_use]
mod linux;

pub use arch::*;
pub use linux::*;

/// Whether other threads can work for the calling one. Linux's loader keeps none from starting or running.
pub fn can_lead_team() -> bool {
    true
}
