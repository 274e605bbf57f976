//! Safe points from Python 3.12 on, where a trace function would slow every thread. `monitoring.py` does the work.

use super::api::{Api, Method, Object};
use crate::region::size;
use core::ffi::c_int;
use core::ptr::{null, null_mut};
use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};

const SOURCE: &str = concat!(include_str!("monitoring.py"), "\0");
const FILE_INPUT: c_int = 257;
const NO_ARGUMENTS: c_int = 4;

static SAFE_POINT: Method =
    Method { name: c"safe_point".as_ptr(), function: safe_point, flags: NO_ARGUMENTS, documentation: null() };
/// The source's globals, once it has run.
static GLOBALS: AtomicPtr<core::ffi::c_void> = AtomicPtr::new(null_mut());

unsafe extern "C" fn safe_point(_: Object, _: Object) -> Object {
    size::safe_point();
    // SAFETY: the interpreter calls this with its lock held. An empty format gives None.
    Api::get().map_or(null_mut(), |api| unsafe { (api.Py_BuildValue)(c"".as_ptr()) })
}

/// # Safety
/// The caller holds the lock of Python 3.12 or later.
pub unsafe fn request(api: &Api) {
    // SAFETY: by the contract above. Each result is checked before it is used.
    unsafe {
        let succeeded = |result: Object| {
            if result.is_null() {
                (api.PyErr_WriteUnraisable)(null_mut())
            } else {
                (api.Py_DecRef)(result)
            }
            !result.is_null()
        };
        if GLOBALS.load(SeqCst).is_null() {
            let function = (api.PyCFunction_NewEx)(&SAFE_POINT, null_mut(), null_mut());
            let globals = (api.Py_BuildValue)(c"{sN}".as_ptr(), SAFE_POINT.name, function);
            let run = || (api.PyRun_StringFlags)(SOURCE.as_ptr().cast(), FILE_INPUT, globals, globals, null_mut());
            if !succeeded(if globals.is_null() { globals } else { run() }) {
                return;
            }
            let _ = GLOBALS.compare_exchange(null_mut(), globals, SeqCst, SeqCst);
        }
        succeeded((api.PyObject_CallNoArgs)((api.PyDict_GetItemString)(GLOBALS.load(SeqCst), c"request".as_ptr())));
    }
}
