//! One allocation. A header just before it says how to free it, so `omp_free` need not be told the allocator.

use super::pool::Pool;
use super::traits::Traits;
use super::{Contents, pages};
use crate::sys::heap;
use alloc::sync::Arc;
use core::ffi::c_void;
use core::ptr::NonNull;

#[repr(C, align(16))]
struct Header {
    size: usize,
    allocator: usize,
    pool: Option<Arc<Pool>>,
    /// From the start of the underlying memory to the block.
    offset: u32,
    alignment_log2: u8,
    /// Whether it has pages of its own, or lies in the C library's heap.
    is_mapped: bool,
}

const HEADER: usize = size_of::<Header>();
const HEAP_ALIGNMENT: usize = align_of::<Header>();

/// The bytes that a block takes from the system and from its pool.
fn footprint(size: usize, alignment: usize) -> Option<usize> {
    u32::try_from(alignment).ok()?;
    size.checked_add(HEADER + alignment - HEAP_ALIGNMENT).filter(|&total| total <= isize::MAX as usize)
}

pub struct Request<'a> {
    pub handle: usize,
    pub traits: &'a Traits,
    pub size: usize,
    pub alignment: usize,
    pub contents: Contents,
    pub pool: Option<&'a Arc<Pool>>,
}

/// Runs `obtain` if the pool has `bytes` to spare, and leaves them charged if it succeeds.
fn charged<T>(pool: Option<&Arc<Pool>>, bytes: usize, obtain: impl FnOnce() -> Option<T>) -> Option<T> {
    let Some(pool) = pool else { return obtain() };
    let obtained = pool.take(bytes).then(obtain)?;
    if obtained.is_none() {
        pool.give_back(bytes);
    }
    obtained
}

pub fn allocate(Request { handle, traits, size, alignment, contents, pool }: Request) -> Option<NonNull<c_void>> {
    let alignment = alignment.max(HEAP_ALIGNMENT);
    let total = footprint(size, alignment)?;
    let is_mapped = pages::are_needed(traits, size);
    // SAFETY: `calloc` and `malloc` take any size.
    let base = charged(pool, total, || unsafe {
        match contents {
            _ if is_mapped => pages::map(total, traits),
            Contents::Zeros => NonNull::new(heap::calloc(1, total)),
            Contents::Any => NonNull::new(heap::malloc(total)),
        }
    })?;
    let offset = (base.addr().get() + HEADER).next_multiple_of(alignment) - base.addr().get();
    let (pool, alignment_log2) = (pool.cloned(), alignment.ilog2() as u8);
    // SAFETY: the base is aligned for a header, so the footprint has room for the padding, the header and the block.
    unsafe {
        let block = base.byte_add(offset);
        let (allocator, offset) = (handle, offset as u32);
        header(block.as_ptr()).write(Header { size, allocator, pool, offset, alignment_log2, is_mapped });
        Some(block)
    }
}

fn header(block: *mut c_void) -> *mut Header {
    block.cast::<Header>().wrapping_sub(1)
}

impl Header {
    fn footprint(&self) -> usize {
        self.size + HEADER + (1 << self.alignment_log2) - HEAP_ALIGNMENT
    }
}

/// # Safety
/// `block` came from `allocate`.
pub unsafe fn size_and_allocator(block: *mut c_void) -> (usize, usize) {
    // SAFETY: the caller's promise.
    let header = unsafe { &*header(block) };
    (header.size, header.allocator)
}

/// Changes a block's size within its allocator. Its pool is charged only for the difference.
///
/// # Safety
/// `block` came from `allocate`, and is not used again if this succeeds.
pub unsafe fn resize(block: *mut c_void, size: usize) -> Option<NonNull<c_void>> {
    // SAFETY: the caller's promise.
    let old = unsafe { &*header(block) };
    if old.is_mapped {
        return None;
    }
    let (alignment, old_offset, kept) = (1 << old.alignment_log2, old.offset as usize, size.min(old.size));
    let (total, old_total, pool) = (footprint(size, alignment)?, old.footprint(), old.pool.clone());
    // SAFETY: `realloc` keeps the header and the bytes that both sizes cover, at the old offset. Either offset leaves
    // room for them, as in `allocate`.
    unsafe {
        let reallocate = || NonNull::new(heap::realloc(block.byte_sub(old_offset), total));
        let base = charged(pool.as_ref(), total.saturating_sub(old_total), reallocate)?;
        pool.iter().for_each(|pool| pool.give_back(old_total.saturating_sub(total)));
        let offset = (base.addr().get() + HEADER).next_multiple_of(alignment) - base.addr().get();
        if offset != old_offset {
            base.byte_add(offset - HEADER).copy_from(base.byte_add(old_offset - HEADER), HEADER + kept);
        }
        let block = base.byte_add(offset);
        let header = &mut *header(block.as_ptr());
        (header.size, header.offset) = (size, offset as u32);
        Some(block)
    }
}

/// # Safety
/// `block` came from `allocate`, and is not used again.
pub unsafe fn free(block: *mut c_void) {
    // SAFETY: the caller's promise. The header records how the memory was obtained.
    unsafe {
        let header = header(block).read();
        let base = block.byte_sub(header.offset as usize);
        if header.is_mapped {
            crate::sys::pages::unmap(base, header.footprint());
        } else {
            heap::free(base);
        }
        if let Some(pool) = &header.pool {
            pool.give_back(header.footprint());
        }
    }
}
