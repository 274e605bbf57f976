//! Zeroed memory that every thread of a team holds for a construct. The last to let go frees it.

use crate::sys::heap;
use crate::team::{Member, Team};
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

impl Member {
    /// Every thread of the team calls this, before it begins the loop that the memory is for.
    pub fn share_memory(self, size: usize, alignment: usize) -> Scratch {
        // Counted, so that the end of the region looks for holds that a cancellation left.
        self.frame.work.slots.update(|count| count.wrapping_add(1).max(1));
        let Some(team) = self.frame.team.get() else { return Scratch::new(size, alignment, 1) };
        let slot = self.next_slot(team);
        if slot.counter(0).fetch_add(1, SeqCst) == 0 {
            slot.common().owed.store(self.size(), SeqCst);
            Self::publish(team, slot, Scratch::new(size, alignment, self.size()).into_raw());
        }
        let memory = self.receive(team, slot);
        slot.common().owed.fetch_sub(1, SeqCst);
        Scratch(memory)
    }

    /// Like `share_memory`, but held until the construct ends.
    pub fn share_for_construct(self, size: usize) -> *mut u8 {
        let scratch = self.share_memory(size, 1);
        let memory = scratch.memory();
        self.frame.work.scratch.set(Some(scratch));
        memory
    }
}

impl Team {
    /// Starts the constructs afresh after a region whose threads did not all meet the same ones.
    #[cold]
    pub fn reset_constructs(&self) {
        // SAFETY: each hold that is owed belongs to a thread that ended the region without taking it.
        self.ring.reset(|memory, owed| (0..owed).for_each(|_| drop(unsafe { Scratch::from_raw(memory) })));
        self.singles.store(0, SeqCst);
    }
}
