//! OS threads.

use super::errno::Errno;
use core::ffi::{CStr, c_void};
use core::mem::MaybeUninit;

const SMALLEST_STACK: usize = 128 << 10;

pub type Handle = libc::pthread_t;

pub fn yield_now() {
    // SAFETY: `sched_yield` has no preconditions.
    unsafe { libc::sched_yield() };
}

/// Starts a thread that someone must later `join`, unless it detaches itself.
pub fn spawn(
    main: extern "C" fn(*mut c_void) -> *mut c_void,
    argument: *mut c_void,
    stack_size: usize,
) -> Result<Handle, Errno> {
    let (mut attributes, mut handle) = (MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are initialised before use, and destroyed once.
    let error = Errno::preserved(|| unsafe {
        libc::pthread_attr_init(attributes.as_mut_ptr());
        libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), stack_size.max(SMALLEST_STACK));
        let mut error = libc::pthread_create(&mut handle, attributes.as_ptr(), main, argument);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        if error == libc::EINVAL {
            // The program's thread-local data does not fit in so small a stack; libc's default allows for it.
            error = libc::pthread_create(&mut handle, core::ptr::null(), main, argument);
        }
        error
    });
    if error == 0 { Ok(handle) } else { Err(Errno(error)) }
}

/// # Safety
/// The thread came from `spawn`, and has been neither joined nor detached.
pub unsafe fn join(thread: Handle) {
    // SAFETY: by the contract above.
    unsafe { libc::pthread_join(thread, core::ptr::null_mut()) };
}

pub fn detach_self() {
    // SAFETY: a running thread's own handle is valid.
    unsafe { libc::pthread_detach(libc::pthread_self()) };
}

pub fn name_self(name: &CStr) {
    // SAFETY: the name is terminated, and the kernel cuts it to length.
    unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
}
