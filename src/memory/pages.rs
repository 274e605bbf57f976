//! Blocks with pages of their own. Locking and NUMA placement work on whole pages, which the heap shares out.

use super::traits::{Partition, Traits};
use crate::sys::{errno::Errno, pages};
use core::ffi::c_void;
use core::ptr::NonNull;

/// Each part is a mapping of its own to the kernel, which allows a process only so many.
const MAX_PARTS: usize = 1024;

pub fn are_needed(traits: &Traits, size: usize) -> bool {
    traits.pinned || traits.partition != Partition::Environment && size >= pages::size()
}

/// Zeroed pages, to be freed with `sys::pages::unmap`.
pub fn map(size: usize, traits: &Traits) -> Option<NonNull<c_void>> {
    let base = pages::map(size)?.as_ptr();
    Errno::preserved(|| place(base, size, traits));
    if let Some(Err(cause)) = traits.pinned.then(|| pages::lock(base, size)) {
        warn_once!("cannot pin {size} bytes of memory: {cause}; see `ulimit -l`");
        // SAFETY: nothing else knows of the mapping.
        unsafe { pages::unmap(base, size) };
        return None;
    }
    NonNull::new(base)
}

/// Placement changes only speed, so a kernel or container that refuses it is left to its own policy.
fn place(base: *mut c_void, size: usize, traits: &Traits) {
    let nodes = match traits.partition {
        Partition::Environment => return,
        Partition::Nearest => return pages::place(base, size, pages::current_node().as_slice(), false),
        Partition::Blocked | Partition::Interleaved => pages::allowed_nodes(),
    };
    let part = match traits.part_size {
        _ if nodes.is_empty() => return,
        _ if traits.partition == Partition::Blocked => size.div_ceil(nodes.len()),
        Some(part) if part > pages::size() && size / part < MAX_PARTS => part.min(size),
        _ => return pages::place(base, size, &nodes, true),
    };
    let part = part.next_multiple_of(pages::size());
    for (start, &node) in (0..size).step_by(part).zip(nodes.iter().cycle()) {
        pages::place(base.wrapping_byte_add(start), part.min(size - start), &[node], false);
    }
}
