//! The predefined allocators and memory spaces of both vendors, whose values do not collide.
#![forbid(unsafe_code)]

pub const NULL_ALLOCATOR: usize = 0;
pub const DEFAULT_ALLOCATOR: usize = 1;
pub const PINNED_ALLOCATOR: usize = 200;
/// No handle up to here is an address.
pub const LAST_RESERVED: usize = 1024;

/// GNU and older LLVM headers give this value to the default space.
pub const NULL_SPACE: usize = 0;
pub const DEFAULT_SPACE: usize = 99;

/// The predefined allocator that draws on a space.
pub fn allocator_of(space: usize) -> Option<usize> {
    match space {
        NULL_SPACE | DEFAULT_SPACE => Some(DEFAULT_ALLOCATOR),
        // Large capacity, constant, high bandwidth, low latency, contention group; GNU's managed memory.
        1..=5 | 200 => Some(space + 1),
        // LLVM's host, shared and device memory.
        100..=102 => Some(space),
        _ => None,
    }
}

pub fn is_space(space: usize) -> bool {
    allocator_of(space).is_some()
}

pub fn is_predefined_allocator(handle: usize) -> bool {
    matches!(handle, 1..=8 | 100..=102 | 200 | 201)
}
