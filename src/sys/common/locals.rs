//! The runtime's thread-local variables.

use core::cell::Cell;

/// All zeros on a new thread.
#[repr(C)]
pub struct Locals {
    /// The thread's state, once it has really used the runtime.
    pub thread: Cell<*const ()>,
    /// Copies from the innermost region, because compilers call for both in every static loop.
    pub number: Cell<u32>,
    pub team_mates: Cell<u32>,
    /// The thread's state from when it is given an id, which is not yet a use.
    pub identified: Cell<*const ()>,
    /// Set once the thread's destructors have begun.
    pub ending: Cell<bool>,
    /// The innermost label that the program has pushed for the profile.
    pub label: Cell<*mut ()>,
}
