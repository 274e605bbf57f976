//! Memory for tasks: per-thread free lists by size, to which other threads give blocks back.

use crate::sync::{CachePadded, Mutex};
use alloc::alloc::{Layout, alloc, dealloc};
use core::cell::{Cell, UnsafeCell};
use core::ptr::{NonNull, null_mut};
use core::sync::atomic::{AtomicPtr, Ordering::*};

pub const LINE: usize = 64;
/// Class `c` holds `c + 1` lines, up to this many.
const SMALL_CLASSES: usize = 16;
/// Each of the others holds twice as many as the one before. Blocks of any other size are not cached.
const CLASSES: usize = SMALL_CLASSES + 3;

fn lines_of(class: usize) -> usize {
    if class < SMALL_CLASSES { class + 1 } else { SMALL_CLASSES << (class + 1 - SMALL_CLASSES) }
}

/// The smallest that has room for this many lines.
fn class_for(lines: usize) -> Option<usize> {
    if lines <= SMALL_CLASSES { Some(lines - 1) } else { (SMALL_CLASSES..CLASSES).find(|&c| lines_of(c) >= lines) }
}

/// Where a block goes when it is freed.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    /// `None` for a block from the reserve.
    owner: Option<&'static Returned>,
    lines: usize,
}

impl Origin {
    pub fn is_reserve(self) -> bool {
        self.owner.is_none()
    }

    pub fn size(self) -> usize {
        self.lines * LINE
    }
}

struct Free {
    next: *mut Free,
}

/// The lists that other threads may add to.
type Returned = [AtomicPtr<Free>; CLASSES];

#[derive(Default)]
pub struct Blocks {
    own: [Cell<*mut Free>; CLASSES],
    returned: CachePadded<Returned>,
}

fn layout(lines: usize) -> Option<Layout> {
    Layout::from_size_align(lines.checked_mul(LINE)?, LINE).ok()
}

impl Blocks {
    /// `size` is not 0.
    pub fn take(&'static self, size: usize) -> Option<(NonNull<u8>, Origin)> {
        let Some(class) = class_for(size.div_ceil(LINE)) else { return self.take_uncached(size) };
        if self.own[class].get().is_null() {
            // Acquire: pairs with the Release in `give_back`.
            self.own[class].set(self.returned[class].swap(null_mut(), Acquire));
        }
        self.pop(class).or_else(|| self.allocate(lines_of(class)))
    }

    /// A small block from the thread's own list, if that has one.
    #[inline(always)]
    pub fn take_at_hand(&'static self, size: usize) -> Option<(NonNull<u8>, Origin)> {
        self.pop(Some(size.div_ceil(LINE) - 1).filter(|&class| class < SMALL_CLASSES)?)
    }

    /// A block that goes back to the C library when it is freed.
    pub fn take_uncached(&'static self, size: usize) -> Option<(NonNull<u8>, Origin)> {
        self.allocate(size.div_ceil(LINE).max(SMALL_CLASSES) | 1)
    }

    #[inline(always)]
    fn pop(&'static self, class: usize) -> Option<(NonNull<u8>, Origin)> {
        let block = NonNull::new(self.own[class].get())?;
        // SAFETY: a block on a list starts with its link.
        self.own[class].set(unsafe { block.as_ref().next });
        Some((block.cast(), Origin { owner: Some(&self.returned), lines: lines_of(class) }))
    }

    fn allocate(&'static self, lines: usize) -> Option<(NonNull<u8>, Origin)> {
        // SAFETY: the size is not 0.
        Some((NonNull::new(unsafe { alloc(layout(lines)?) })?, Origin { owner: Some(&self.returned), lines }))
    }

    /// Starts to fetch the block that would follow one of this origin. A thief was probably the last to use it.
    #[inline(always)]
    pub fn prefetch_next(&self, origin: Origin) {
        if let Some(list) = self.own[..SMALL_CLASSES].get(origin.lines - 1) {
            (0..origin.lines)
                .for_each(|line| crate::sys::prefetch_for_write(list.get().wrapping_byte_add(line * LINE)));
        }
    }

    pub fn owns(&self, origin: Origin) -> bool {
        origin.owner.is_some_and(|owner| core::ptr::eq(owner, &*self.returned))
    }

    /// `own` is the calling thread's lists, if it has any.
    ///
    /// # Safety
    /// The block came with this origin, and nobody uses it again.
    pub unsafe fn free(own: Option<&Self>, block: *mut u8, origin: Origin) {
        // SAFETY: by the contract above.
        unsafe {
            match own.filter(|own| own.owns(origin)).and_then(|own| own.own[..SMALL_CLASSES].get(origin.lines - 1)) {
                Some(list) => block.cast::<Free>().write(Free { next: list.replace(block.cast()) }),
                None => Self::give_back(block.cast(), origin),
            }
        }
    }

    #[inline(never)]
    unsafe fn give_back(block: *mut Free, origin: Origin) {
        let Some(owner) = origin.owner else { return RESERVE.free(block.cast(), origin.lines) };
        // SAFETY: by the contract of `free`.
        unsafe {
            let Some(class) = class_for(origin.lines).filter(|&class| lines_of(class) == origin.lines) else {
                return dealloc(block.cast(), layout(origin.lines).unwrap_unchecked());
            };
            // Release: pairs with the Acquire in `take`. The owner takes the whole list, so there is no ABA.
            let _ = owner[class].fetch_update(Release, Relaxed, |next| {
                block.write(Free { next });
                Some(block)
            });
        }
    }

    pub fn trim(&self) {
        for (class, (own, returned)) in self.own.iter().zip(self.returned.iter()).enumerate() {
            for mut block in [own.replace(null_mut()), returned.swap(null_mut(), SeqCst)] {
                while !block.is_null() {
                    // SAFETY: the lists are ours now, and each block has its class's layout.
                    unsafe {
                        let next = (*block).next;
                        dealloc(block.cast(), layout(lines_of(class)).unwrap_unchecked());
                        block = next;
                    }
                }
            }
        }
    }
}

/// For when the heap has run out. Its tasks run at once, so a little goes a long way.
pub struct Reserve {
    used: Mutex<[bool; Self::UNITS]>,
    memory: CachePadded<UnsafeCell<[[u8; Self::UNIT]; Self::UNITS]>>,
}

// SAFETY: `used` gives each unit to one thread at a time.
unsafe impl Sync for Reserve {}

pub static RESERVE: Reserve = Reserve {
    used: Mutex::new([false; Reserve::UNITS]),
    memory: CachePadded::new(UnsafeCell::new([[0; Reserve::UNIT]; Reserve::UNITS])),
};

impl Reserve {
    const UNIT: usize = 8 * LINE;
    const UNITS: usize = 2048;

    pub fn take(&self, size: usize) -> Option<(NonNull<u8>, Origin)> {
        let units = size.div_ceil(Self::UNIT);
        let first = self.used.with(|used| {
            let first = used.windows(units).position(|run| !run.contains(&true))?;
            used[first..first + units].fill(true);
            Some(first)
        })?;
        let block = NonNull::new(self.memory.get().cast::<u8>().wrapping_add(first * Self::UNIT))?;
        Some((block, Origin { owner: None, lines: units * Self::UNIT / LINE }))
    }

    fn free(&self, block: *mut u8, lines: usize) {
        let first = (block.addr() - self.memory.get().addr()) / Self::UNIT;
        self.used.with(|used| used[first..][..lines * LINE / Self::UNIT].fill(false));
    }
}
