//! The names that a program gives to parts of its run. Each thread has a stack of them, profiled or not.

use crate::hash::scatter;
use crate::sys::{errno::Errno, tls};
use alloc::{boxed::Box, vec::Vec};

/// In bytes. It bounds the memory of a recursion that pushes a label at each level.
const LONGEST_PATH: usize = 1024;

pub struct Label {
    /// A hash of the path, and never 0.
    pub id: u64,
    /// This label and those around it, with zero bytes between them.
    pub path: Vec<u8>,
    outer: *mut (),
}

pub fn push(name: &[u8]) {
    let mut path = with_current(|outer| outer.map_or(Vec::new(), |outer| [&outer.path[..], b"\0"].concat()));
    path.extend(name.iter().take(LONGEST_PATH));
    path.truncate(LONGEST_PATH);
    let id = path.iter().fold(1, |id: u64, &byte| scatter(id.rotate_left(23) ^ u64::from(byte))).max(1);
    let current = &tls::locals().label;
    current.set(Box::into_raw(Box::new(Label { id, path, outer: current.get() })).cast());
}

pub fn pop() -> Result<(), Errno> {
    let current = &tls::locals().label;
    let label = core::ptr::NonNull::new(current.get().cast::<Label>()).ok_or(Errno::INVALID)?;
    // SAFETY: `push` made it on this thread, and no reference outlives `with_current`.
    current.set(unsafe { Box::from_raw(label.as_ptr()) }.outer);
    Ok(())
}

/// `read` must not pop.
pub(super) fn with_current<R>(read: impl FnOnce(Option<&Label>) -> R) -> R {
    // SAFETY: the word is null or what `push` put there, and only this thread frees that.
    read(unsafe { tls::locals().label.get().cast::<Label>().as_ref() })
}
