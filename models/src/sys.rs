//! The library's `sys`, with the checker's threads, futexes and clock, on a made-up machine.
#![allow(dead_code, unused_imports)]

pub use crate::real_sys::*;

pub fn prefetch<T>(_: *const T) {}
pub use prefetch as prefetch_for_write;

pub mod pause {
    pub fn calibrate() {}
    pub use calibrate as for_a_transfer;
}

pub mod float {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Controls;

    impl Controls {
        pub fn current() -> Self {
            Self
        }

        pub fn impose(self) {}
    }
}

/// From the checker's heap, which notices a use after free. Only `Scratch` asks for it.
pub mod heap {
    pub use crate::real_sys::heap::*;
    use std::alloc::{Layout, alloc_zeroed, dealloc};
    use std::ffi::c_void;

    pub fn match_libomps_thresholds() {}

    const BLOCK: Layout = Layout::new::<[u128; 16]>();

    pub unsafe fn calloc(count: usize, size: usize) -> *mut c_void {
        assert!(count * size <= BLOCK.size());
        // SAFETY: the layout's size is not 0.
        unsafe { alloc_zeroed(BLOCK).cast() }
    }

    pub unsafe fn free(block: *mut c_void) {
        // SAFETY: the block came from `calloc`.
        unsafe { dealloc(block.cast(), BLOCK) };
    }
}

pub mod process {
    pub use crate::real_sys::process::*;

    pub unsafe fn at_fork(_: [unsafe extern "C" fn(); 3]) {}
    pub fn at_exit(_: extern "C" fn()) {}

    pub fn has_address_limit() -> bool {
        false
    }
}

pub mod sandbox {
    pub use has_appeared as is_present;

    pub fn note_load() {}

    pub fn has_appeared() -> bool {
        false
    }
}

pub mod clock {
    pub use crate::real_sys::clock::*;
    pub use checker::model::kernel::{now, now as coarse_now, now as thread_cpu_time, ticks};
    pub use core::convert::identity as nanoseconds_in;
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

    pub use id as confinement;

    pub fn name_self(_: &CStr) {}

    pub fn default_stack_sizes() -> [usize; 2] {
        [0; 2]
    }

    #[derive(Clone, Copy, PartialEq)]
    pub struct Scheduling {
        pub cpus: u64,
    }

    impl Scheduling {
        pub fn of(_: i32) -> Self {
            Self { cpus: 0 }
        }
    }

    pub unsafe fn call_at_end(at_end: unsafe extern "C" fn(*mut c_void), value: *mut c_void) -> bool {
        super::tls::block().1.set(Some((at_end, value)));
        true
    }

    /// Ends an application thread as libc would, in rounds until no destructor has asked for another.
    pub fn run_destructors() {
        while let Some((at_end, value)) = super::tls::block().1.take() {
            // SAFETY: by the contract of `call_at_end`.
            unsafe { at_end(value) };
        }
    }
}

pub mod tls {
    pub use crate::real_sys::tls::*;

    use std::{cell::Cell, ffi::c_void};

    /// The library's bytes, and the thread's destructor with its value.
    type Block = (Locals, Cell<Option<(unsafe extern "C" fn(*mut c_void), *mut c_void)>>);

    pub fn thread_pointer() -> usize {
        checker::model::kernel::locals::<Block>()
    }

    pub fn block() -> &'static Block {
        // SAFETY: the block is this thread's, and starts as zeros.
        unsafe { &*(thread_pointer() as *const Block) }
    }

    pub fn locals() -> &'static Locals {
        &block().0
    }

    pub fn static_locals() -> Option<&'static Locals> {
        Some(locals())
    }
}
