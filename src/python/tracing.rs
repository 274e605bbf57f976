//! Safe points in Python 3.9 to 3.11: a trace function that removes itself.
//!
//! A thread's own trace function is called in its place meanwhile, and `sys.gettrace` does not change.

use super::api::{Api, Object, ThreadState};
use crate::sys::{self, modules};
use alloc::vec::Vec;
use core::ffi::c_int;
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};

type Trace = unsafe extern "C" fn(Object, Object, c_int, Object) -> c_int;

const CALL: c_int = 0;
const RETURN: c_int = 3;
/// Tracing slows a thread, so one that stays in a callback is let go after this many events. It may be asked again.
const MOST_EVENTS: u32 = 1_000_000;

struct Request {
    thread: ThreadState,
    replaced: Option<Trace>,
    /// Set when the thread is found in a callback: the frames that it has to leave before it is worth another look.
    depth: Option<u32>,
    events: u32,
}

/// The interpreter's lock guards this.
static mut REQUESTS: Vec<Request> = Vec::new();

/// # Safety
/// The caller holds the interpreter's lock, and runs no Python code while it has the result.
unsafe fn requests() -> &'static mut Vec<Request> {
    let requests = &raw mut REQUESTS;
    // SAFETY: by the contract above.
    unsafe { &mut *requests }
}

/// `c_tracefunc`, whose place in a thread's state is fixed for each of these releases.
fn slot(api: &Api, thread: ThreadState) -> *mut Option<Trace> {
    thread.wrapping_byte_add(if api.minor_version() == 11 { 72 } else { 64 }).cast()
}

/// The head of the interpreter's list of threads. A native thread that calls into Python 3.11 puts its state there
/// first and fills it in afterwards, all without the interpreter's lock, so this waits until it has.
///
/// # Safety
/// The caller holds the lock of a Python from 3.9 to 3.11.
unsafe fn newest_thread(api: &Api) -> ThreadState {
    /// The place of `cframe`, which is set after the other fields that matter here.
    const C_FRAME: usize = 56;
    // SAFETY: by the contract above. The list holds the caller's own state at least, and loses none meanwhile.
    unsafe {
        let thread = (api.PyInterpreterState_ThreadHead)((api.PyInterpreterState_Get)());
        while api.minor_version() == 11 && (*thread.byte_add(C_FRAME).cast::<AtomicUsize>()).load(SeqCst) == 0 {
            sys::thread::yield_now();
        }
        thread
    }
}

/// # Safety
/// The caller holds the lock of a Python from 3.9 to 3.11.
pub unsafe fn request(api: &Api) {
    let Some(set_trace) = modules::symbol("_PyEval_SetTrace") else { return };
    // SAFETY: by the contract above. No state is removed from the list while the lock is held, and the audit hooks
    // that `_PyEval_SetTrace` runs may let go of it, so the list is walked anew for each thread.
    unsafe {
        let set_trace =
            core::mem::transmute::<usize, unsafe extern "C" fn(ThreadState, Trace, Object) -> c_int>(set_trace);
        let threads = || {
            let some = |thread: ThreadState| (!thread.is_null()).then_some(thread);
            core::iter::successors(Some(newest_thread(api)), move |&thread| some((api.PyThreadState_Next)(thread)))
        };
        let is_asked = |thread| (*slot(api, thread)).is_some_and(|found| core::ptr::fn_addr_eq(found, trace as Trace));
        let mut all: Vec<ThreadState> = threads().collect();
        all.sort_unstable();
        requests().retain(|request| all.binary_search(&request.thread).is_ok() && is_asked(request.thread));
        requests().iter_mut().for_each(|request| request.depth = None);
        for thread in all.into_iter().filter(|&thread| thread != (api.PyGILState_GetThisThreadState)()) {
            if threads().any(|live| live == thread) && !is_asked(thread) {
                let replaced = *slot(api, thread);
                requests().push(Request { thread, replaced, depth: None, events: 0 });
                match replaced {
                    Some(_) => *slot(api, thread) = Some(trace),
                    None if set_trace(thread, trace, core::ptr::null_mut()) < 0 => (api.PyErr_Clear)(),
                    None => {}
                }
            }
        }
    }
}

unsafe extern "C" fn trace(object: Object, frame: Object, event: c_int, argument: Object) -> c_int {
    let Some(api) = Api::get() else { return 0 };
    // SAFETY: the interpreter calls this with its lock held, on the thread whose slot holds it.
    unsafe {
        let thread = (api.PyThreadState_Get)();
        let Some(position) = requests().iter().rposition(|request| request.thread == thread) else { return 0 };
        let Request { replaced, depth, events, .. } = &mut requests()[position];
        let replaced = *replaced;
        *events += 1;
        let is_far_enough_out = depth.is_none_or(|depth| depth == 0 && event != CALL);
        let frames = depth.unwrap_or(0);
        *depth = Some(match event {
            CALL => frames + 1,
            RETURN => frames.saturating_sub(1),
            _ => frames.max(1),
        });
        if is_far_enough_out && super::pass_safe_point() || *events > MOST_EVENTS {
            requests().swap_remove(position);
            match replaced {
                Some(_) => *slot(api, thread) = replaced,
                None => (api.PyEval_SetTrace)(0, core::ptr::null_mut()),
            }
        }
        replaced.map_or(0, |replaced| replaced(object, frame, event, argument))
    }
}
