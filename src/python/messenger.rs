//! A thread that asks for safe points on behalf of one that must not wait for the interpreter's lock.
//!
//! It holds nothing else while it waits. To Python it is a daemon thread, which it ends or parks at exit.

use super::interpreter;
use crate::sync::AtomicRef;
use crate::sys::{self, futex};
use core::ffi::c_void;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};

/// Bits of `ORDER`.
const LOOK: u32 = 1;
const ASK: u32 = 2;

static ORDER: AtomicU32 = AtomicU32::new(0);
static HAS_REASON: AtomicRef<fn() -> bool> = AtomicRef::new();
static HAS_STARTED: AtomicBool = AtomicBool::new(false);
/// Another interpreter may follow, in which the thread's state would mean nothing.
static HAS_FINALISED: AtomicBool = AtomicBool::new(false);

/// Soon has every Python thread pass a safe point, if that `is_due` or if `has_reason` says so. That is called with the
/// interpreter's lock, which keeps Python from forking meanwhile.
pub fn request_from_outside(is_due: bool, has_reason: &'static fn() -> bool) {
    HAS_REASON.set(has_reason);
    ORDER.fetch_or(if is_due { ASK } else { LOOK }, SeqCst);
    if HAS_STARTED.swap(true, SeqCst) {
        futex::wake(&ORDER, 1);
    } else if let Err(cause) = sys::thread::start_helper(main) {
        warn_once!("cannot create a thread: {cause}; Python's threads keep their shares until one can be");
        HAS_STARTED.store(false, SeqCst);
    }
}

pub fn reset_in_child() {
    HAS_STARTED.store(false, SeqCst);
}

extern "C" fn note_finalised() {
    HAS_FINALISED.store(true, SeqCst);
}

/// Python may end the thread inside any call that takes its lock, so nothing here has a destructor.
extern "C" fn main(_: *mut c_void) -> *mut c_void {
    sys::thread::name_self(c"monomp-python");
    let mut state = None;
    while let Some(api) = interpreter().filter(|api| (api.Py_IsInitialized)() != 0 && !HAS_FINALISED.load(SeqCst)) {
        // SAFETY: the interpreter is running. The lock is taken and given back in turn, with this thread's own state,
        // which is made once: making one is not safe beside a fork.
        unsafe {
            match state {
                Some(state) => (api.PyEval_RestoreThread)(state),
                None => {
                    (api.PyGILState_Ensure)();
                    (api.Py_AtExit)(note_finalised);
                }
            }
            let is_due = ORDER.swap(0, SeqCst) & ASK != 0;
            if HAS_REASON.get().is_some_and(|has_reason| has_reason()) || is_due {
                super::request();
            }
            state = Some((api.PyEval_SaveThread)());
        }
        while ORDER.load(SeqCst) == 0 {
            futex::wait(&ORDER, 0, None);
        }
    }
    core::ptr::null_mut()
}
