//! What a thread asks of memory.

use core::sync::atomic::Ordering;

/// The memory of an atomic. It always holds the newest value.
#[derive(Clone, Copy)]
pub struct Word {
    pub address: usize,
    pub size: usize,
}

impl Word {
    pub fn read(self) -> u64 {
        let address = self.address;
        // SAFETY: the word is that of a live atomic of this size.
        unsafe {
            match self.size {
                1 => (*(address as *const u8)).into(),
                2 => (*(address as *const u16)).into(),
                4 => (*(address as *const u32)).into(),
                _ => *(address as *const u64),
            }
        }
    }

    pub fn write(self, value: u64) {
        // SAFETY: as in `read`; both targets are little-endian.
        unsafe { (self.address as *mut u8).copy_from(value.to_le_bytes().as_ptr(), self.size) };
    }
}

#[derive(Clone, Copy)]
pub enum Change<'a> {
    Load,
    /// Reads the newest value and orders nothing, as the kernel does for a futex.
    Peek,
    Store(u64),
    Swap(u64),
    Exchange {
        old: u64,
        new: u64,
    },
    Modify(&'a dyn Fn(u64) -> u64),
}

impl Change<'_> {
    /// What it writes, having read `seen`.
    pub fn result(self, seen: u64) -> Option<u64> {
        match self {
            Self::Load | Self::Peek => None,
            Self::Store(new) | Self::Swap(new) => Some(new),
            Self::Exchange { old, new } => (seen == old).then_some(new),
            Self::Modify(change) => Some(change(seen)),
        }
    }

    pub fn only_reads(self) -> bool {
        matches!(self, Self::Load | Self::Peek)
    }
}

#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub word: Word,
    pub change: Change<'a>,
    pub order: Ordering,
    /// The ordering if it writes nothing.
    pub failure: Ordering,
}

/// A use of memory that is not atomic.
#[derive(Clone, Copy, PartialEq)]
pub enum Plain {
    Read,
    Write,
    /// Of an `UnsafeCell`, which the library always uses from one thread at a time.
    Borrow,
}
