//! OpenMP's allocators. Every memory space is the host's memory, so allocators differ only in their traits.

pub mod address_set;
mod block;
pub mod handles;
mod pages;
mod pool;
pub mod traits;

use crate::config;
use crate::team::Thread;
use alloc::boxed::Box;
use alloc::vec::Vec;
use block::Request;
use core::ffi::c_void;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use handles::{DEFAULT_ALLOCATOR, LAST_RESERVED, NULL_ALLOCATOR, PINNED_ALLOCATOR};
use pool::{Caller, Pools};
use traits::{Fallback, Trait, Traits};

/// The handle of an allocator that a program made is the address of one of these.
struct Allocator {
    traits: Traits,
    pools: Pools,
}

/// A new allocator's handle, or the null one if it cannot be made as asked.
pub fn create(space: usize, list: &[Trait]) -> usize {
    if !handles::is_space(space) {
        warn!("cannot make an allocator: {space} is not a memory space");
        return NULL_ALLOCATOR;
    }
    match Traits::from_list(list) {
        Ok(traits) => Box::into_raw(Box::new(Allocator { traits, pools: Pools::default() })).expose_provenance(),
        Err(cause) => {
            warn!("cannot make an allocator: {cause}");
            NULL_ALLOCATOR
        }
    }
}

/// Blocks that the allocator handed out can still be freed afterwards.
///
/// # Safety
/// `handle` is predefined, or came from `create` and is not used again.
pub unsafe fn destroy(handle: usize) {
    if handle > LAST_RESERVED && handle != FROM_ENVIRONMENT.load(SeqCst) {
        // SAFETY: the caller's promise.
        drop(unsafe { Box::from_raw(handle as *mut Allocator) });
    }
}

/// The allocator that `OMP_ALLOCATOR` names or describes, once something has asked for it.
static FROM_ENVIRONMENT: AtomicUsize = AtomicUsize::new(NULL_ALLOCATOR);

#[cold]
fn make_from_environment() -> usize {
    let settings = &config::get().settings;
    let made = settings.allocator_traits.as_ref().map_or(settings.allocator, |(space, list)| {
        create(*space, &list.iter().map(|&(key, value)| Trait { key, value }).collect::<Vec<_>>())
    });
    let made = if made == NULL_ALLOCATOR { DEFAULT_ALLOCATOR } else { made };
    FROM_ENVIRONMENT.compare_exchange(NULL_ALLOCATOR, made, SeqCst, SeqCst).map_or_else(
        |winner| {
            // SAFETY: no other thread has seen this one.
            unsafe { destroy(made) };
            winner
        },
        |_| made,
    )
}

pub fn default_allocator(thread: &Thread) -> usize {
    match (thread.icvs().allocator, FROM_ENVIRONMENT.load(SeqCst)) {
        (NULL_ALLOCATOR, NULL_ALLOCATOR) => make_from_environment(),
        (NULL_ALLOCATOR, handle) | (handle, _) => handle,
    }
}

pub fn set_default_allocator(thread: &Thread, handle: usize) {
    let handle = if handle == NULL_ALLOCATOR { DEFAULT_ALLOCATOR } else { handle };
    thread.change_icvs(|icvs| icvs.allocator = handle);
}

#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Any,
    Zeros,
}

/// Tries the allocator and then its fallbacks, each with the strictest alignment met so far.
///
/// # Safety
/// `handle` is null, predefined or live, and so are its fallbacks.
pub unsafe fn allocate(
    caller: Caller,
    mut handle: usize,
    size: usize,
    mut alignment: usize,
    contents: Contents,
) -> *mut c_void {
    if size == 0 {
        return null_mut();
    }
    if !alignment.is_power_of_two() {
        warn_once!("cannot allocate memory with an alignment of {alignment}, which is not a power of two");
        return null_mut();
    }
    if handle == NULL_ALLOCATOR {
        handle = default_allocator(caller());
    }
    loop {
        // SAFETY: the caller's promise.
        let custom = (handle > LAST_RESERVED).then(|| unsafe { &*(handle as *const Allocator) });
        let traits = match (custom, handle) {
            (Some(custom), _) => &custom.traits,
            (None, DEFAULT_ALLOCATOR) => &Traits { fallback: Fallback::Null, ..Traits::DEFAULT },
            (None, PINNED_ALLOCATOR) => &Traits { pinned: true, ..Traits::DEFAULT },
            (None, _) => &Traits::DEFAULT,
        };
        alignment = alignment.max(traits.alignment);
        let pool =
            custom.zip(traits.pool_size).map(|(custom, limit)| custom.pools.of_caller(caller, traits.access, limit));
        if let Some(block) = block::allocate(Request { handle, traits, size, alignment, contents, pool }) {
            return block.as_ptr();
        }
        handle = match traits.fallback {
            Fallback::Null => return null_mut(),
            Fallback::Abort => fatal!("an allocator with fallback=abort_fb cannot allocate {size} bytes"),
            Fallback::Allocator(next) => next,
        };
    }
}

/// Moves a block to `handle`, or within its own allocator if that is null. On failure the block is left as it was.
///
/// # Safety
/// As for `allocate` and `free`.
pub unsafe fn reallocate(caller: Caller, old: *mut c_void, size: usize, handle: usize) -> *mut c_void {
    // SAFETY: the caller's promise. Both blocks hold at least the bytes that are copied.
    unsafe {
        if old.is_null() {
            return allocate(caller, handle, size, 1, Contents::Any);
        }
        if size == 0 {
            free(old);
            return null_mut();
        }
        let (old_size, owner) = block::size_and_allocator(old);
        let handle = if handle == NULL_ALLOCATOR { owner } else { handle };
        if handle == owner
            && let Some(resized) = block::resize(old, size)
        {
            return resized.as_ptr();
        }
        let new = allocate(caller, handle, size, 1, Contents::Any);
        if !new.is_null() {
            new.copy_from_nonoverlapping(old, size.min(old_size));
            free(old);
        }
        new
    }
}

/// # Safety
/// `block` is null, or came from `allocate` and is not used again.
pub unsafe fn free(block: *mut c_void) {
    if !block.is_null() {
        // SAFETY: the caller's promise.
        unsafe { block::free(block) }
    }
}
