//! Safe points on Python's threads.
//!
//! Only the interpreter knows when a thread is between native calls. It is asked to say so once for each thread, in a
//! way that leaves the program's own tracers and profilers as they are. A native call may call back into Python, so
//! only the frame that a thread is in when it is asked, or one further out, counts.

mod api;
mod monitoring;
mod tracing;

use crate::region::size;
use api::Api;

/// Sets the cap, and has each other thread of the interpreter pass a safe point as soon as it can. They are asked only
/// if the calling thread holds the interpreter's lock: waiting for that here could deadlock.
pub fn set_cap(cap: u32) {
    static IS_PYTHONS: fn() -> bool = || Api::get().is_some_and(|api| !(api.PyGILState_GetThisThreadState)().is_null());
    static NEVER: fn() -> bool = || false;
    let Some(api) = Api::get().filter(|api| api.holds_lock() && api.minor_version() >= 9) else {
        return size::set_cap(cap, &NEVER);
    };
    size::set_cap(cap, &IS_PYTHONS);
    // SAFETY: the calling thread holds the lock.
    unsafe { if api.minor_version() < 12 { tracing::request(api) } else { monitoring::request(api) } }
}
