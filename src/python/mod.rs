//! Safe points on Python's threads, and the lines that those threads are in.
//!
//! Only the interpreter knows when a thread is between native calls. It is asked to say so once for each thread, in a
//! way that leaves the program's own tracers and profilers as they are. A native call may call back into Python, so a
//! step of Python code counts only if no library that uses OpenMP is on the thread's stack.

mod api;
mod fork;
pub mod frames;
mod messenger;
mod monitoring;
mod script;
mod sizes;
mod tracing;

pub use fork::after_each_fork;
pub use messenger::{request_from_outside, reset_in_child};
pub use sizes::{Setter, TORCH_SETTER, identify_setter, openblas_limit, watch_openblas_limits};

use crate::sync::AtomicRef;
use crate::sys::{errno::Errno, modules, stack};
use api::Api;

/// Enough for Python's usual limit on recursion.
const DEEPEST_STACK: usize = 8192;

static AT_SAFE_POINT: AtomicRef<fn()> = AtomicRef::new();

/// Has each thread call `action` at the safe points that it is asked for.
pub fn on_safe_point(action: &'static fn()) {
    AT_SAFE_POINT.set(action);
}

/// The interpreter, if it is one that can report safe points.
fn interpreter() -> Option<&'static Api> {
    Api::get().filter(|api| api.minor_version() >= 9)
}

pub fn runs_this_thread() -> bool {
    interpreter().is_some_and(|api| !(api.PyGILState_GetThisThreadState)().is_null())
}

/// Whether `request` will work. It cannot wait for the interpreter's lock, since that could deadlock.
pub fn can_request() -> bool {
    interpreter().is_some_and(Api::holds_lock)
}

/// Has each other thread of the interpreter pass a safe point as soon as it can.
pub fn request() {
    if let Some(api) = interpreter().filter(|api| api.holds_lock()) {
        // SAFETY: the calling thread holds the lock.
        unsafe { if api.minor_version() < 12 { tracing::request(api) } else { monitoring::request(api) } }
    }
}

/// For a thread that is between two steps of Python code. False if that is no safe point, because it is a callback.
fn pass_safe_point() -> bool {
    Errno::preserved(|| {
        let calls = stack::return_addresses(DEEPEST_STACK);
        let open_call = modules::find(|module| {
            let is_open = calls.iter().any(|address| module.code().contains(address));
            (is_open && module.imports_any(&[b"omp_", b"GOMP_", b"__kmpc_", b"_vcomp_"])).then_some(())
        });
        AT_SAFE_POINT.get().filter(|_| open_call.is_none()).map(|action| action()).is_some()
    })
}
