//! Memory that is the same at the start of every execution.
//!
//! The library never frees its threads and teams, so a model allocates from an arena that each execution starts
//! again. Nothing is reused within one, which shows a use after free. Statics get their first contents back.

use rustc_hash::FxHashMap;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};

const SIZE: usize = 64 << 20;
const GRAIN: usize = 16;
const POISON: u8 = 0xdd;

#[repr(align(4096))]
struct Arena([AtomicU8; SIZE]);

// Relaxed throughout: one OS thread runs the model.
static ARENA: Arena = Arena([const { AtomicU8::new(0) }; SIZE]);
static FREED: [AtomicU8; SIZE / GRAIN] = [const { AtomicU8::new(0) }; SIZE / GRAIN];
static USED: AtomicUsize = AtomicUsize::new(0);

fn offset_of(address: usize) -> Option<usize> {
    Some(address.wrapping_sub(ARENA.0.as_ptr().addr())).filter(|&offset| offset < SIZE)
}

fn mark(offset: usize, size: usize, freed: bool) {
    FREED[offset / GRAIN..][..size.div_ceil(GRAIN)].iter().for_each(|grain| grain.store(freed.into(), Relaxed));
}

pub fn is_freed(address: usize) -> bool {
    offset_of(address).is_some_and(|offset| FREED[offset / GRAIN].load(Relaxed) != 0)
}

/// Whether it is in the arena or a static, not on a stack.
pub fn is_tracked(address: usize) -> bool {
    unsafe extern "C" {
        static __executable_start: u8;
        static _end: u8;
    }
    ((&raw const __executable_start).addr()..(&raw const _end).addr()).contains(&address)
}

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: a block is either the system's, or a part of the arena that has not been given out in this execution.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !super::is_inside() {
            // SAFETY: the caller's contract.
            return unsafe { System.alloc(layout) };
        }
        let offset = USED.load(Relaxed).next_multiple_of(layout.align().max(GRAIN));
        if offset + layout.size() > SIZE {
            return std::ptr::null_mut();
        }
        USED.store(offset + layout.size(), Relaxed);
        mark(offset, layout.size(), false);
        ARENA.0.as_ptr().wrapping_add(offset).cast_mut().cast()
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract.
        unsafe {
            let Some(offset) = offset_of(block.addr()) else { return System.dealloc(block, layout) };
            block.write_bytes(POISON, layout.size());
            mark(offset, layout.size(), true);
        }
    }
}

/// The contents of the statics that this execution has changed.
#[derive(Default)]
pub struct Originals(FxHashMap<usize, Vec<u8>>);

impl Originals {
    /// Call before a write.
    pub fn keep(&mut self, address: usize, size: usize) {
        if is_tracked(address) && offset_of(address).is_none() {
            self.0.entry(address).or_insert_with(|| {
                let mut bytes = Vec::<u8>::with_capacity(size);
                // SAFETY: a static of that size is there. It may have padding, so the length stays 0.
                unsafe { bytes.as_mut_ptr().copy_from(address as *const u8, size) };
                bytes
            });
        }
    }

    /// Ends the execution, whose threads have all ended.
    pub fn restore(&mut self) {
        for (address, bytes) in self.0.drain() {
            // SAFETY: `keep` copied that many bytes from the static, which is a cell or an atomic.
            unsafe { (address as *mut u8).copy_from(bytes.as_ptr(), bytes.capacity()) };
        }
        USED.store(0, Relaxed);
    }
}
