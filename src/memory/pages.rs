//! Blocks with pages of their own. Locking and NUMA placement work on whole pages, which the heap shares out.

use super::traits::{Partition, Traits};
use crate::sys::errno::Errno;
use alloc::vec::Vec;
use core::ffi::{c_int, c_void};
use core::ptr::{NonNull, null_mut};

const MAX_NODES: usize = 1024;
type NodeSet = [u64; MAX_NODES / 64];
/// Each part is a mapping of its own to the kernel, which allows a process only so many.
const MAX_PARTS: usize = 1024;
const MPOL_F_MEMS_ALLOWED: usize = 4;

fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub fn are_needed(traits: &Traits, size: usize) -> bool {
    traits.pinned || traits.partition != Partition::Environment && size >= page_size()
}

/// Zeroed pages, to be freed with `munmap`.
pub fn map(size: usize, traits: &Traits) -> Option<NonNull<c_void>> {
    let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the mapping is new, and nothing else knows of it.
    unsafe {
        let base = libc::mmap(null_mut(), size, protection, flags, -1, 0);
        if base == libc::MAP_FAILED {
            return None;
        }
        Errno::preserved(|| place(base, size, traits));
        if traits.pinned && libc::mlock(base, size) != 0 {
            warn_once!("cannot pin {size} bytes of memory: {}; see `ulimit -l`", Errno::last());
            libc::munmap(base, size);
            return None;
        }
        NonNull::new(base)
    }
}

/// Placement changes only speed, so a kernel or container that refuses it is left to its own policy.
fn place(base: *mut c_void, size: usize, traits: &Traits) {
    let bind = |start: usize, length: usize, policy: c_int, nodes: &[usize]| {
        let mut set = NodeSet::default();
        nodes.iter().for_each(|node| set[node / 64] |= 1 << (node % 64));
        // SAFETY: the range lies in the new mapping, and the set holds as many nodes as is said.
        unsafe { libc::syscall(libc::SYS_mbind, base.byte_add(start), length, policy, &set, MAX_NODES + 1, 0) };
    };
    let nodes = match traits.partition {
        Partition::Environment => return,
        Partition::Nearest => return bind(0, size, libc::MPOL_PREFERRED, current_node().as_slice()),
        Partition::Blocked | Partition::Interleaved => allowed_nodes(),
    };
    let part = match traits.part_size {
        _ if nodes.is_empty() => return,
        _ if traits.partition == Partition::Blocked => size.div_ceil(nodes.len()),
        Some(part) if part > page_size() && size / part < MAX_PARTS => part.min(size),
        _ => return bind(0, size, libc::MPOL_INTERLEAVE, &nodes),
    };
    let part = part.next_multiple_of(page_size());
    for (start, &node) in (0..size).step_by(part).zip(nodes.iter().cycle()) {
        bind(start, part.min(size - start), libc::MPOL_PREFERRED, &[node]);
    }
}

fn current_node() -> Option<usize> {
    let mut node = 0u32;
    // SAFETY: the kernel writes one word, and skips null pointers.
    let status = unsafe { libc::syscall(libc::SYS_getcpu, 0usize, &mut node, 0usize) };
    Some(node as usize).filter(|&node| status == 0 && node < MAX_NODES)
}

fn allowed_nodes() -> Vec<usize> {
    let mut set = NodeSet::default();
    // SAFETY: the set has room for the count given. On failure it stays empty.
    unsafe { libc::syscall(libc::SYS_get_mempolicy, 0usize, &mut set, MAX_NODES, 0usize, MPOL_F_MEMS_ALLOWED) };
    (0..MAX_NODES).filter(|node| set[node / 64] >> (node % 64) & 1 == 1).collect()
}
