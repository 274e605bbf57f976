//! The operating system and the processor. No other module knows libc, Win32, /proc, /sys, ELF or PE.

mod arch;
mod common;
#[cfg(unix)]
#[macro_use]
mod linux;
pub mod pause;
#[cfg(windows)]
#[macro_use]
mod windows;

pub use arch::*;
#[cfg(unix)]
pub use linux::*;
#[cfg(windows)]
pub use windows::*;

/// Whether other threads can work for the calling one. Under the lock of Windows' loader a new thread cannot start,
/// and at exit the others have been ended.
pub fn can_lead_team() -> bool {
    #[cfg(windows)]
    return !loader::is_locked_by_caller();
    #[cfg(unix)]
    true
}
