//! The part of CPython's C interface that is used here, found in whichever interpreter the process has.

use crate::sync::AtomicRef;
use crate::sys::modules;
use core::ffi::{CStr, c_char, c_int, c_void};

pub type Object = *mut c_void;
pub type ThreadState = *mut c_void;

/// Of an object that is only compared with others.
#[repr(transparent)]
pub struct Address(pub usize);

/// `PyMethodDef`.
#[repr(C)]
pub struct Method {
    pub name: *const c_char,
    function: unsafe extern "C" fn(Object, Object) -> Object,
    flags: c_int,
    documentation: *const c_char,
}

impl Method {
    pub const fn without_arguments(
        name: &'static CStr,
        function: unsafe extern "C" fn(Object, Object) -> Object,
    ) -> Self {
        const METH_NOARGS: c_int = 4;
        Self { name: name.as_ptr(), function, flags: METH_NOARGS, documentation: core::ptr::null() }
    }

    pub const fn with_one_argument(
        name: &'static CStr,
        function: unsafe extern "C" fn(Object, Object) -> Object,
    ) -> Self {
        const METH_O: c_int = 8;
        Self { flags: METH_O, ..Self::without_arguments(name, function) }
    }
}

// SAFETY: the pointers are to constants.
unsafe impl Sync for Method {}

macro_rules! api {
    ($($name:ident: $type:ty,)*) => {
        #[allow(non_snake_case, reason = "these are Python's names")]
        pub struct Api {
            $(pub $name: $type,)*
        }

        impl Api {
            fn find() -> Option<Self> {
                modules::find(|module| {
                    // SAFETY: each symbol has had this type in every CPython since 3.9.
                    Some(Self { $($name: unsafe {
                        core::mem::transmute::<usize, $type>(module.address_of(stringify!($name).as_bytes())?)
                    },)* })
                })
            }
        }
    };
}

api! {
    Py_IsInitialized: extern "C" fn() -> c_int,
    Py_GetVersion: extern "C" fn() -> *const c_char,
    PyGILState_GetThisThreadState: extern "C" fn() -> ThreadState,
    PyInterpreterState_Get: unsafe extern "C" fn() -> *mut c_void,
    PyInterpreterState_ThreadHead: unsafe extern "C" fn(*mut c_void) -> ThreadState,
    PyThreadState_Next: unsafe extern "C" fn(ThreadState) -> ThreadState,
    PyThreadState_Get: unsafe extern "C" fn() -> ThreadState,
    PyErr_Clear: unsafe extern "C" fn(),
    PyEval_SetTrace: unsafe extern "C" fn(usize, Object),
    PyRun_StringFlags: unsafe extern "C" fn(*const c_char, c_int, Object, Object, *mut c_void) -> Object,
    PyCFunction_NewEx: unsafe extern "C" fn(*const Method, Object, Object) -> Object,
    Py_BuildValue: unsafe extern "C" fn(*const c_char, ...) -> Object,
    PyDict_GetItemString: unsafe extern "C" fn(Object, *const c_char) -> Object,
    PyObject_CallFunction: unsafe extern "C" fn(Object, *const c_char, ...) -> Object,
    PyLong_AsLongLong: unsafe extern "C" fn(Object) -> i64,
    PyGILState_Ensure: unsafe extern "C" fn() -> c_int,
    PyGILState_Release: unsafe extern "C" fn(c_int),
    PyEval_SaveThread: unsafe extern "C" fn() -> ThreadState,
    PyEval_RestoreThread: unsafe extern "C" fn(ThreadState),
    Py_AtExit: unsafe extern "C" fn(extern "C" fn()) -> c_int,
    PyErr_WriteUnraisable: unsafe extern "C" fn(Object),
    Py_DecRef: unsafe extern "C" fn(Object),
    Py_AddPendingCall: unsafe extern "C" fn(unsafe extern "C" fn(*mut c_void) -> c_int, *mut c_void) -> c_int,
    PyCode_Addr2Line: unsafe extern "C" fn(Object, c_int) -> c_int,
    PyCode_Type: Address,
}

impl Api {
    pub fn get() -> Option<&'static Self> {
        static FOUND: AtomicRef<Api> = AtomicRef::new();
        FOUND.get().or_else(|| Self::find().map(|api| FOUND.get_or_make(|| api)))
    }

    /// A result for a `Method`.
    ///
    /// # Safety
    /// The caller holds the interpreter's lock.
    pub unsafe fn integer(value: c_int) -> Object {
        // SAFETY: by the contract above.
        Self::get().map_or(core::ptr::null_mut(), |api| unsafe { (api.Py_BuildValue)(c"i".as_ptr(), value) })
    }

    /// `PyGILState_Check` would not do: it always says yes once there has been a second interpreter.
    pub fn holds_lock(&self) -> bool {
        let current =
            ["_PyThreadState_UncheckedGet", "PyThreadState_GetUnchecked"].into_iter().find_map(modules::symbol);
        // SAFETY: that is the type of the function, under its old name and its new one.
        let current =
            current.map(|address| unsafe { core::mem::transmute::<usize, extern "C" fn() -> ThreadState>(address) });
        let own = ((self.Py_IsInitialized)() != 0).then(|| (self.PyGILState_GetThisThreadState)());
        own.is_some_and(|own| !own.is_null() && current.is_some_and(|current| current() == own))
    }

    /// The N of Python 3.N, or 0.
    pub fn minor_version(&self) -> u32 {
        // SAFETY: the version is a constant C string.
        let version = unsafe { CStr::from_ptr((self.Py_GetVersion)()) }.to_str().unwrap_or_default();
        version.strip_prefix("3.").and_then(|rest| rest.split('.').next()?.parse().ok()).unwrap_or(0)
    }
}
