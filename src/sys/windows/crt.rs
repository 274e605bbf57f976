//! The C runtimes that the process has loaded. Each has streams and exit handlers of its own, and any may be the
//! program's.

use core::ffi::{CStr, c_int, c_void};
use core::mem::transmute;
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};

const NAMES: [&CStr; 3] = [c"ucrtbase.dll", c"ucrtbased.dll", c"msvcrt.dll"];

type Function = unsafe extern "system" fn() -> isize;

/// Each runtime's function of the first of these names that it has.
fn functions(names: &[&CStr]) -> impl Iterator<Item = Function> {
    // SAFETY: the names are terminated, and a C runtime that is in use is not unloaded.
    NAMES.into_iter().filter_map(move |library| unsafe {
        let module = Some(GetModuleHandleA(library.as_ptr().cast())).filter(|module| !module.is_null())?;
        names.iter().find_map(|name| GetProcAddress(module, name.as_ptr().cast()))
    })
}

pub fn flush_streams() {
    for flush in functions(&[c"fflush"]) {
        // SAFETY: this is its type, and a null stream means every stream.
        unsafe { transmute::<Function, unsafe extern "C" fn(*mut c_void) -> c_int>(flush)(core::ptr::null_mut()) };
    }
}

pub fn set_errno(number: c_int) {
    for locate in functions(&[c"_errno"]) {
        // SAFETY: this is its type, and it gives the calling thread's own variable.
        unsafe { *transmute::<Function, unsafe extern "C" fn() -> *mut c_int>(locate)() = number };
    }
}

/// The handler is called once by each runtime: by the program's in `exit`, and by the others as they are unloaded.
pub fn at_exit(handler: extern "C" fn()) {
    for register in functions(&[c"_crt_atexit", c"_onexit"]) {
        // SAFETY: both take a function without arguments, whose result they ignore. The library is never unloaded.
        unsafe { transmute::<Function, unsafe extern "C" fn(extern "C" fn())>(register)(handler) };
    }
}
