//! Whole pages: mapping them, locking them, and placing them on memory nodes.

use super::{errno::Errno, topology};
use alloc::vec::Vec;
use core::ffi::c_void;
use core::ptr::{NonNull, null};
use windows_sys::Win32::System::Memory::*;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessWorkingSetSize, SetProcessWorkingSetSize};

pub fn size() -> usize {
    4096
}

/// Zeroed pages.
pub fn map(size: usize) -> Option<NonNull<c_void>> {
    // SAFETY: a new allocation touches no memory in use.
    NonNull::new(unsafe { VirtualAlloc(null(), size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE) })
}

/// # Safety
/// The pages came from `map`, and are not used again.
pub unsafe fn unmap(start: *mut c_void, _size: usize) {
    // SAFETY: by the contract above.
    unsafe { VirtualFree(start, 0, MEM_RELEASE) };
}

/// A process can lock no more than its least working set, which starts at 200 KB, so that is raised if need be.
pub fn lock(start: *mut c_void, size: usize) -> Result<(), Errno> {
    let (mut least, mut most) = (0, 0);
    // SAFETY: the system checks the range and changes nothing in it, and otherwise writes only the two sizes.
    unsafe {
        Errno::check(VirtualLock(start, size)).or_else(|_| {
            Errno::check(GetProcessWorkingSetSize(GetCurrentProcess(), &mut least, &mut most))?;
            Errno::check(SetProcessWorkingSetSize(GetCurrentProcess(), least + size, most + size))?;
            Errno::check(VirtualLock(start, size))
        })
    }
}

/// Asks for untouched pages to come from the first of the nodes, or from each in turn. A refusal goes unreported.
pub fn place(start: *mut c_void, size: usize, nodes: &[usize], in_turn: bool) {
    const TURN: usize = 64 << 10;
    let turn = if in_turn { TURN } else { size.max(1) };
    for (offset, &node) in (0..size).step_by(turn).zip(nodes.iter().cycle()) {
        let (part, length) = (start.wrapping_byte_add(offset), turn.min(size - offset));
        // SAFETY: committing pages again leaves their contents alone.
        unsafe { VirtualAllocExNuma(GetCurrentProcess(), part, length, MEM_COMMIT, PAGE_READWRITE, node as u32) };
    }
}

pub fn current_node() -> Option<usize> {
    let cpu = super::cpus::current();
    topology::nodes().into_iter().find(|(_, cpus)| cpus.contains(&cpu)).map(|(node, _)| node as usize)
}

pub fn allowed_nodes() -> Vec<usize> {
    topology::nodes().into_iter().map(|(node, _)| node as usize).collect()
}
