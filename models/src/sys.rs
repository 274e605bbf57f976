//! The library's `sys`, with the checker's threads, futexes and clock, on a made-up machine.
#![allow(dead_code, unused_imports)]

pub use crate::real_sys::*;

pub mod clock {
    pub use crate::real_sys::clock::*;
    pub use checker::model::kernel::{now, now as coarse_now, now as rough_now, now as thread_cpu_time};
}

pub mod cpus {
    pub use crate::real_sys::cpus::*;
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

    pub static COUNT: AtomicU32 = AtomicU32::new(0);

    pub fn allowed() -> Vec<u32> {
        (0..COUNT.load(SeqCst)).collect()
    }

    pub use allowed as allowed_to_process;
}

pub mod modules {
    pub use crate::real_sys::modules::*;

    pub fn containing<R>(_: usize, _: impl FnMut(&Module) -> R) -> Option<R> {
        None
    }
}

pub mod signals {
    pub use crate::real_sys::signals::*;

    pub fn current() -> Mask {
        Mask::MAX
    }

    pub use current as block_shared;

    pub fn set(_: Mask) {}
}

pub mod file {
    pub use crate::real_sys::file::*;

    pub fn read(_: &str) -> Option<String> {
        None
    }
}

pub mod futex {
    pub use crate::real_sys::futex::*;
    pub use checker::model::kernel::{wait, wake};
}

pub mod thread {
    use super::errno::Errno;
    pub use crate::real_sys::thread::*;
    pub use checker::model::kernel::yield_now;
    use checker::model::kernel::{self, Gate};
    use std::ffi::{CStr, c_void};

    pub fn spawn(
        main: extern "C" fn(*mut c_void) -> *mut c_void,
        argument: *mut c_void,
        _: usize,
    ) -> Result<Handle, Errno> {
        Ok(std::ptr::from_ref(kernel::spawn(move || _ = main(argument))) as Handle)
    }

    pub unsafe fn join(thread: Handle) {
        // SAFETY: the handle came from `spawn`.
        unsafe { &*(thread as *const Gate) }.pass();
    }

    pub unsafe fn detach(_: Handle) {}

    pub fn id() -> i32 {
        0
    }

    pub fn name_self(_: &CStr) {}
}

pub mod tls {
    pub use crate::real_sys::tls::*;

    pub fn thread_pointer() -> usize {
        checker::model::kernel::locals::<Locals>()
    }

    pub fn locals() -> &'static Locals {
        // SAFETY: the block is this thread's, and starts as zeros.
        unsafe { &*(thread_pointer() as *const Locals) }
    }

    pub fn static_locals() -> Option<&'static Locals> {
        Some(locals())
    }
}
