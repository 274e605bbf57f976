//! Zeroed memory that every thread of a team holds for a construct. The last to let go frees it.

use crate::sys::heap;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// Directly before the memory.
struct Header {
    allocation: *mut core::ffi::c_void,
    holders: AtomicU32,
}

pub struct Scratch(NonNull<u8>);

impl Scratch {
    pub fn new(size: usize, alignment: usize, holders: u32) -> Self {
        let alignment = alignment.next_power_of_two().max(64);
        // SAFETY: `calloc` leaves large blocks untouched, and there is room to align after a header.
        unsafe {
            let allocation = heap::calloc(1, size.saturating_add(alignment + size_of::<Header>()));
            let Some(start) = NonNull::new(allocation.cast::<u8>()) else {
                fatal!("no memory for the {size} bytes that a construct's threads share");
            };
            let memory = start.add(size_of::<Header>());
            let memory = memory.add(memory.align_offset(alignment));
            memory.cast::<Header>().sub(1).write(Header { allocation, holders: AtomicU32::new(holders) });
            Self(memory)
        }
    }

    pub fn memory(&self) -> *mut u8 {
        self.0.as_ptr()
    }

    pub fn into_raw(self) -> *mut u8 {
        core::mem::ManuallyDrop::new(self).memory()
    }

    /// # Safety
    /// The address is null, or stands for a hold that nothing else will give up.
    pub unsafe fn from_raw(memory: *mut u8) -> Option<Self> {
        NonNull::new(memory).map(Self)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // SAFETY: this hold has kept the header alive.
        unsafe {
            let header = self.0.cast::<Header>().sub(1).as_ptr();
            if (*header).holders.fetch_sub(1, SeqCst) == 1 {
                heap::free((*header).allocation);
            }
        }
    }
}
