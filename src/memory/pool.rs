//! The accounts that hold an allocator to its `pool_size`: one for each group of threads that its `access` names.

use super::traits::Access;
use crate::team::Thread;
use alloc::{boxed::Box, sync::Arc};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};

/// Fetches the calling thread, which most allocations do not need.
pub type Caller = fn() -> &'static Thread;

/// Each block holds a reference to its pool, so it can be freed after its allocator is gone.
pub struct Pool {
    available: AtomicUsize,
}

impl Pool {
    pub fn take(&self, bytes: usize) -> bool {
        self.available.fetch_update(SeqCst, SeqCst, |available| available.checked_sub(bytes)).is_ok()
    }

    pub fn give_back(&self, bytes: usize) {
        self.available.fetch_add(bytes, SeqCst);
    }
}

/// A list that only grows, so that it needs no lock for `fork` to catch.
#[derive(Default)]
pub struct Pools {
    first: AtomicPtr<Entry>,
}

struct Entry {
    group: usize,
    pool: Arc<Pool>,
    rest: Pools,
}

impl Pools {
    pub fn of_caller(&self, caller: Caller, access: Access, size: usize) -> &Arc<Pool> {
        let group = match access {
            Access::All => 0,
            Access::ContentionGroup => caller().contention_group_id(),
            Access::Team => caller().team_id(),
            Access::Thread => crate::sys::thread::own_handle() as usize,
        };
        let mut link = &self.first;
        loop {
            // SAFETY: an entry lives as long as the list.
            match unsafe { link.load(SeqCst).as_ref() } {
                Some(entry) if entry.group == group => return &entry.pool,
                Some(entry) => link = &entry.rest.first,
                None => {
                    let pool = Arc::new(Pool { available: AtomicUsize::new(size) });
                    let entry = Box::into_raw(Box::new(Entry { group, pool, rest: Self::default() }));
                    if link.compare_exchange(null_mut(), entry, SeqCst, SeqCst).is_err() {
                        // SAFETY: no other thread has seen it.
                        drop(unsafe { Box::from_raw(entry) });
                    }
                }
            }
        }
    }
}

impl Drop for Pools {
    fn drop(&mut self) {
        let mut next = *self.first.get_mut();
        while !next.is_null() {
            // SAFETY: the list owns its entries. Each is unlinked first, so that dropping it does not recurse.
            next = core::mem::take(unsafe { Box::from_raw(next) }.rest.first.get_mut());
        }
    }
}
