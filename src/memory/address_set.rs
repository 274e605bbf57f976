//! A set of addresses that needs no lock, so that `fork` cannot catch it half-changed.
//!
//! It is a chain of ever larger tables. An address lives in one of a few slots of the first table that had room.

use crate::sync::AtomicRef;
use alloc::boxed::Box;
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};

const FIRST_SIZE: usize = 256;
const PROBES: usize = 8;
const VACANT: usize = 0;

/// Its tables are never freed, so it belongs in a `static`.
pub struct AddressSet(AtomicRef<Table>);

struct Table {
    slots: Box<[AtomicUsize]>,
    larger: AddressSet,
}

impl Table {
    fn replace(&self, address: usize, old: usize, new: usize) -> bool {
        let hash = crate::hash::scatter(address as u64) as usize >> (usize::BITS - self.slots.len().ilog2());
        let mut slots = self.slots[hash / PROBES * PROBES..][..PROBES].iter();
        slots.any(|slot| slot.load(SeqCst) == old && slot.compare_exchange(old, new, SeqCst, SeqCst).is_ok())
    }
}

impl AddressSet {
    pub const fn new() -> Self {
        Self(AtomicRef::new())
    }

    fn replace(&self, address: usize, old: usize, new: usize) -> bool {
        let mut tables = core::iter::successors(self.0.get(), |table| table.larger.0.get());
        tables.any(|table| table.replace(address, old, new))
    }

    pub fn contains(&self, address: usize) -> bool {
        address != VACANT && self.replace(address, address, address)
    }

    /// Returns whether it was there.
    pub fn remove(&self, address: usize) -> bool {
        address != VACANT && self.replace(address, address, VACANT)
    }

    /// No other thread may be inserting or removing the same address.
    pub fn insert(&self, address: usize) {
        if address == VACANT || self.contains(address) {
            return;
        }
        let (mut link, mut size) = (self, FIRST_SIZE);
        loop {
            let table = link.0.get_or_make(|| Table {
                slots: (0..size).map(|_| AtomicUsize::new(VACANT)).collect(),
                larger: Self::new(),
            });
            if table.replace(address, VACANT, address) {
                return;
            }
            (link, size) = (&table.larger, size * 2);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::AddressSet;

    #[test]
    fn threads_find_exactly_what_they_inserted() {
        static SET: AddressSet = AddressSet::new();
        let work = |thread: usize| {
            let addresses = (1..20_000).map(move |index| (index * 4 + thread) * 16);
            addresses.clone().chain(addresses.clone()).for_each(|address| SET.insert(address));
            for address in addresses {
                assert!(SET.contains(address) && !SET.contains(address + 8));
                assert!(SET.remove(address) && !SET.remove(address));
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|thread| drop(scope.spawn(move || work(thread)))));
        assert!(!SET.contains(0) && !SET.remove(0));
    }
}
