//! Whole pages: mapping them, locking them, and placing them on memory nodes.

use super::errno::Errno;
use alloc::vec::Vec;
use core::ffi::c_void;
use core::ptr::{NonNull, null_mut};

const MAX_NODES: usize = 1024;
type NodeSet = [u64; MAX_NODES / 64];
const MPOL_F_MEMS_ALLOWED: usize = 4;

pub fn size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Zeroed pages.
pub fn map(size: usize) -> Option<NonNull<c_void>> {
    let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new mapping touches no memory in use.
    NonNull::new(unsafe { libc::mmap(null_mut(), size, protection, flags, -1, 0) })
        .filter(|start| start.as_ptr() != libc::MAP_FAILED)
}

/// # Safety
/// The pages came from `map`, and are not used again.
pub unsafe fn unmap(start: *mut c_void, size: usize) {
    // SAFETY: by the contract above.
    unsafe { libc::munmap(start, size) };
}

pub fn lock(start: *mut c_void, size: usize) -> Result<(), Errno> {
    // SAFETY: the kernel checks the range, and changes nothing in it.
    if unsafe { libc::mlock(start, size) } == 0 { Ok(()) } else { Err(Errno::last()) }
}

/// Asks for the pages to come from the first of the nodes, or from each in turn. A refusal goes unreported.
pub fn place(start: *mut c_void, size: usize, nodes: &[usize], in_turn: bool) {
    let (mut set, policy) = (NodeSet::default(), if in_turn { libc::MPOL_INTERLEAVE } else { libc::MPOL_PREFERRED });
    nodes.iter().for_each(|node| set[node / 64] |= 1 << (node % 64));
    // SAFETY: the kernel checks the range and changes nothing in it, and the set holds as many nodes as is said.
    unsafe { libc::syscall(libc::SYS_mbind, start, size, policy, &set, MAX_NODES + 1, 0) };
}

pub fn current_node() -> Option<usize> {
    let mut node = 0u32;
    // SAFETY: the kernel writes one word, and skips null pointers.
    let status = unsafe { libc::syscall(libc::SYS_getcpu, 0usize, &mut node, 0usize) };
    Some(node as usize).filter(|&node| status == 0 && node < MAX_NODES)
}

pub fn allowed_nodes() -> Vec<usize> {
    let mut set = NodeSet::default();
    // SAFETY: the set has room for the count given. On failure it stays empty.
    unsafe { libc::syscall(libc::SYS_get_mempolicy, 0usize, &mut set, MAX_NODES, 0usize, MPOL_F_MEMS_ALLOWED) };
    (0..MAX_NODES).filter(|node| set[node / 64] >> (node % 64) & 1 == 1).collect()
}
