//! Safe points on Python's threads.
//!
//! Only the interpreter knows when a thread is between native calls. It is asked to say so once for each thread, in a
//! way that leaves the program's own tracers and profilers as they are. A native call may call back into Python, so
//! only the frame that a thread is in when it is asked, or one further out, counts.

mod api;
mod monitoring;
mod tracing;

use api::Api;

/// Has each other thread of the interpreter pass a safe point as soon as it can. It does nothing unless the calling
/// thread holds the interpreter's lock: waiting for that here could deadlock.
pub fn request_safe_points() {
    let Some(api) = Api::get().filter(|api| api.holds_lock()) else { return };
    // SAFETY: the calling thread holds the lock.
    unsafe {
        match api.minor_version() {
            ..9 => {}
            9..12 => tracing::request(api),
            12.. => monitoring::request(api),
        }
    }
}
