//! Task reductions whose private copies the runtime makes and combines.

use crate::sys::heap;
use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};

/// One reduced variable. Each function takes the copy that it writes first.
#[derive(Clone, Copy)]
pub struct Item {
    /// Where the result goes, and the name by which tasks ask for their copy.
    pub shared: *mut u8,
    /// What `initialise` takes second.
    pub original: *mut u8,
    pub size: usize,
    pub initialise: Option<unsafe extern "C" fn(*mut u8, *mut u8)>,
    pub combine: unsafe extern "C" fn(*mut u8, *mut u8),
    pub destroy: Option<unsafe extern "C" fn(*mut u8)>,
}

/// The items of one group, with a copy of each for every thread that has asked for one.
pub struct Privatised {
    items: Vec<Item>,
    threads: usize,
    copies: Box<[AtomicPtr<u8>]>,
}

#[cold]
pub fn no_such_reduction(address: usize) -> ! {
    fatal!("an in_reduction clause names the variable at {address:#x}, which no enclosing task reduction has")
}

/// Keeps two threads' copies off one cache line.
const ALIGNMENT: usize = 128;

impl Privatised {
    pub fn new(items: Vec<Item>, threads: u32) -> Self {
        let copies = (0..items.len() * threads as usize).map(|_| AtomicPtr::default()).collect();
        Self { items, threads: threads as usize, copies }
    }

    fn rows(&self) -> impl Iterator<Item = (&Item, &[AtomicPtr<u8>])> {
        self.items.iter().zip(self.copies.chunks(self.threads))
    }

    /// Thread `number`'s copy of the item that `address` names: the variable, or any copy of it.
    ///
    /// # Safety
    /// The caller is that thread, and the items' functions and addresses are valid.
    pub unsafe fn copy_of(&self, address: *mut u8, number: u32) -> Option<*mut u8> {
        let named = self.rows().find(|(item, _)| item.shared == address || item.original == address);
        let (item, copies) =
            named.or_else(|| self.rows().find(|(_, row)| row.iter().any(|c| c.load(SeqCst) == address)))?;
        let own = copies.get(number as usize)?;
        if own.load(SeqCst).is_null() {
            // SAFETY: the copy has the item's size, and the rest is the contract above.
            unsafe {
                let copy = heap::memalign(ALIGNMENT, item.size.max(1).next_multiple_of(ALIGNMENT)).cast::<u8>();
                if copy.is_null() {
                    fatal!("no memory for a {}-byte copy of a task reduction's variable", item.size);
                }
                copy.write_bytes(0, item.size);
                if let Some(initialise) = item.initialise {
                    initialise(copy, item.original);
                }
                own.store(copy, SeqCst);
            }
        }
        Some(own.load(SeqCst))
    }

    /// Folds every copy into its shared variable.
    ///
    /// # Safety
    /// No task uses the copies any more, and the items' functions and addresses are valid.
    pub unsafe fn combine(self) {
        for (item, copies) in self.rows() {
            for copy in copies.iter().map(|copy| copy.load(SeqCst)).filter(|copy| !copy.is_null()) {
                // SAFETY: by the contract above.
                unsafe {
                    (item.combine)(item.shared, copy);
                    if let Some(destroy) = item.destroy {
                        destroy(copy);
                    }
                    heap::free(copy.cast());
                }
            }
        }
    }
}
