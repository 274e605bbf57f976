//! OS threads.

use super::tls::{self, Destructor};
use super::{cpus, errno::Errno, handle::Owned, loader, modules, text};
use core::ffi::{CStr, c_void};
use core::mem::transmute;
use core::ptr::{null, null_mut};
use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};
use windows_sys::Win32::System::Threading::*;

const SMALLEST_STACK: usize = 128 << 10;
/// What libomp and libiomp5md give their workers.
const LLVM_STACK: usize = 4 << 20;

pub type Handle = usize;

pub fn yield_now() {
    // SAFETY: the call has no preconditions.
    unsafe { SwitchToThread() };
}

/// The system's id for the calling thread.
pub fn id() -> i32 {
    // SAFETY: the call has no preconditions.
    unsafe { GetCurrentThreadId() as i32 }
}

/// Its id, since every thread has the same handle for itself.
pub fn own_handle() -> Handle {
    id() as Handle
}

/// Has `at_end` called with `value` as the calling thread ends, in place of any other. It cannot fail here.
///
/// # Safety
/// `at_end` takes the value.
pub unsafe fn call_at_end(at_end: unsafe extern "C" fn(*mut c_void), value: *mut c_void) -> bool {
    tls::block().destructor.set(Destructor(Some(at_end), value));
    true
}

/// Runs under the loader's lock, after the thread-local destructors of the DLLs that import the runtime.
pub(super) fn end() {
    while let Destructor(Some(at_end), value) = tls::block().destructor.replace(Destructor(None, null_mut())) {
        // SAFETY: by the contract of `call_at_end`.
        unsafe { at_end(value) };
    }
}

/// The stacks that libomp's workers get when nothing is set, and vcomp's and libgomp's, which get what the program
/// was linked with. The larger is first.
pub fn default_stack_sizes() -> [usize; 2] {
    // SAFETY: null asks for the program's own module.
    let program = unsafe { GetModuleHandleA(null()) };
    let linked = modules::containing(program.addr(), modules::Module::stack_size).unwrap_or(LLVM_STACK);
    [linked.max(LLVM_STACK), linked.min(LLVM_STACK)]
}

/// Starts a thread, with that much stack for its own use. Someone must later `join` or `detach` it.
pub fn spawn(
    main: extern "C" fn(*mut c_void) -> *mut c_void,
    argument: *mut c_void,
    stack_size: usize,
) -> Result<Handle, Errno> {
    let (size, flags) = (stack_size.max(SMALLEST_STACK), STACK_SIZE_PARAM_IS_A_RESERVATION | CREATE_SUSPENDED);
    // SAFETY: `main` takes the argument, and the low half of its result is the thread's exit code.
    Errno::preserved(|| unsafe {
        let start = transmute::<extern "C" fn(*mut c_void) -> *mut c_void, LPTHREAD_START_ROUTINE>(main);
        let thread = CreateThread(null(), size, start, argument, flags, null_mut());
        if thread.is_null() {
            return Err(Errno::last());
        }
        cpus::give_group(thread);
        ResumeThread(thread);
        Ok(thread as Handle)
    })
}

/// Starts a detached thread of the runtime's own.
pub fn start_helper(main: extern "C" fn(*mut c_void) -> *mut c_void) -> Result<(), Errno> {
    const STACK: usize = 1 << 20;
    // SAFETY: the thread is new, and its handle goes no further.
    spawn(main, null_mut(), STACK).map(|thread| unsafe { detach(thread) })
}

/// What a new thread inherits from its creator: here, neither its priority nor its CPUs.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Scheduling {
    pub cpus: u64,
}

impl Scheduling {
    pub fn of(_thread: i32) -> Self {
        Self::default()
    }
}

/// No thread is more confined than another.
pub fn confinement() -> i32 {
    0
}

/// A thread needs the loader's lock in order to end, so a caller that holds it does not wait.
///
/// # Safety
/// The thread came from `spawn`, and has been neither joined nor detached.
pub unsafe fn join(thread: Handle) {
    let thread = Owned(thread as HANDLE);
    if !loader::is_locked_by_caller() {
        // SAFETY: by the contract above.
        unsafe { WaitForSingleObject(thread.0, INFINITE) };
    }
}

/// # Safety
/// As for `join`.
pub unsafe fn detach(thread: Handle) {
    drop(Owned(thread as HANDLE));
}

/// Windows Server 2016 has the function only in this DLL, for which there is no import library.
pub fn name_self(name: &CStr) {
    type Describe = unsafe extern "system" fn(HANDLE, *const u16) -> i32;
    // SAFETY: the names are terminated, and that is the function's type.
    unsafe {
        let library = GetModuleHandleA(c"kernelbase.dll".as_ptr().cast());
        if let Some(found) = GetProcAddress(library, c"SetThreadDescription".as_ptr().cast()) {
            let describe = transmute::<unsafe extern "system" fn() -> isize, Describe>(found);
            describe(GetCurrentThread(), text::wide(name.to_bytes()).as_ptr());
        }
    }
}
