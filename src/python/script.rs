//! Python source that the library carries, and runs in the process's interpreter.

use super::api::{Api, Method, Object};
use core::ffi::{CStr, c_int, c_void};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};

const FILE_INPUT: c_int = 257;

pub struct Script {
    /// Ends with a zero byte.
    source: &'static str,
    /// A function that the source finds among its globals.
    supplied: Option<&'static Method>,
    /// Null until the source has run.
    globals: AtomicPtr<c_void>,
}

impl Script {
    pub const fn new(source: &'static str, supplied: Option<&'static Method>) -> Self {
        Self { source, supplied, globals: AtomicPtr::new(null_mut()) }
    }

    /// Calls one of its functions, which takes and returns an `int`. An exception is reported, and gives `None`.
    ///
    /// # Safety
    /// The caller holds the interpreter's lock.
    pub unsafe fn call(&self, api: &Api, name: &CStr, argument: c_int) -> Option<i64> {
        // SAFETY: by the contract above. Each result is checked before it is used.
        unsafe {
            let checked = |result: Object| {
                if result.is_null() {
                    (api.PyErr_WriteUnraisable)(null_mut());
                }
                (!result.is_null()).then_some(result)
            };
            if self.globals.load(SeqCst).is_null() {
                let globals = checked(match self.supplied {
                    Some(method) => {
                        let function = (api.PyCFunction_NewEx)(method, null_mut(), null_mut());
                        (api.Py_BuildValue)(c"{sN}".as_ptr(), method.name, function)
                    }
                    None => (api.Py_BuildValue)(c"{}".as_ptr()),
                })?;
                let source = self.source.as_ptr().cast();
                (api.Py_DecRef)(checked((api.PyRun_StringFlags)(source, FILE_INPUT, globals, globals, null_mut()))?);
                let _ = self.globals.compare_exchange(null_mut(), globals, SeqCst, SeqCst);
            }
            let function = (api.PyDict_GetItemString)(self.globals.load(SeqCst), name.as_ptr());
            let result = checked((api.PyObject_CallFunction)(function, c"i".as_ptr(), argument))?;
            let number = (api.PyLong_AsLongLong)(result);
            (api.Py_DecRef)(result);
            Some(number)
        }
    }
}
