//! The atomic types. Each operation goes to the model, with the place in the source that made it.

use crate::model::{self, Change, Operation, Word};
use core::cell::UnsafeCell;
use core::panic::Location;
use core::sync::atomic::Ordering::{self, Relaxed};

/// A value that fits an atomic word.
pub trait Bits: Copy {
    fn to_bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
}

#[derive(Default)]
#[repr(transparent)]
pub struct Atomic<T>(UnsafeCell<T>);

// SAFETY: all of a model's threads are coroutines on one OS thread.
unsafe impl<T> Sync for Atomic<T> {}
// SAFETY: as above.
unsafe impl<T> Send for Atomic<T> {}

pub type AtomicBool = Atomic<bool>;
pub type AtomicPtr<T> = Atomic<*mut T>;

#[track_caller]
pub fn fence(order: Ordering) {
    model::fence(order, Location::caller());
}

impl<T: Bits> Atomic<T> {
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    pub const fn as_ptr(&self) -> *mut T {
        self.0.get()
    }

    #[track_caller]
    fn apply(&self, change: Change, order: Ordering, failure: Ordering) -> T {
        let word = Word { address: self.as_ptr().expose_provenance(), size: size_of::<T>() };
        T::from_bits(model::access(Operation { word, change, order, failure }, Location::caller()))
    }

    #[track_caller]
    fn modify(&self, order: Ordering, change: impl Fn(T) -> T) -> T {
        self.apply(Change::Modify(&|old| change(T::from_bits(old)).to_bits()), order, Relaxed)
    }

    #[track_caller]
    pub fn load(&self, order: Ordering) -> T {
        self.apply(Change::Load, order, order)
    }

    #[track_caller]
    pub fn store(&self, value: T, order: Ordering) {
        self.apply(Change::Store(value.to_bits()), order, Relaxed);
    }

    #[track_caller]
    pub fn swap(&self, value: T, order: Ordering) -> T {
        self.apply(Change::Swap(value.to_bits()), order, Relaxed)
    }

    #[track_caller]
    pub fn compare_exchange(&self, old: T, new: T, order: Ordering, failure: Ordering) -> Result<T, T> {
        let seen = self.apply(Change::Exchange { old: old.to_bits(), new: new.to_bits() }, order, failure);
        if seen.to_bits() == old.to_bits() { Ok(seen) } else { Err(seen) }
    }

    #[track_caller]
    pub fn compare_exchange_weak(&self, old: T, new: T, order: Ordering, failure: Ordering) -> Result<T, T> {
        self.compare_exchange(old, new, order, failure)
    }

    #[track_caller]
    pub fn fetch_update(
        &self,
        order: Ordering,
        failure: Ordering,
        mut change: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        let mut seen = self.load(failure);
        loop {
            match self.compare_exchange(seen, change(seen).ok_or(seen)?, order, failure) {
                Err(now) => seen = now,
                done => return done,
            }
        }
    }
}

impl Bits for bool {
    fn to_bits(self) -> u64 {
        self.into()
    }

    fn from_bits(bits: u64) -> Self {
        bits != 0
    }
}

impl<T> Bits for *mut T {
    fn to_bits(self) -> u64 {
        self.expose_provenance() as u64
    }

    fn from_bits(bits: u64) -> Self {
        core::ptr::with_exposed_provenance_mut(bits as usize)
    }
}

macro_rules! arithmetic {
    ($integer:ty: $($name:ident $function:path),*) => {
        impl Atomic<$integer> {$(
            #[track_caller]
            pub fn $name(&self, operand: $integer, order: Ordering) -> $integer {
                self.modify(order, |old| $function(old, operand))
            }
        )*}
    };
}

macro_rules! integers {
    ($($name:ident $integer:ident),*) => {$(
        pub type $name = Atomic<$integer>;

        impl Bits for $integer {
            fn to_bits(self) -> u64 {
                self as u64 & u64::MAX >> (64 - Self::BITS)
            }

            fn from_bits(bits: u64) -> Self {
                bits as Self
            }
        }

        arithmetic!($integer:
            fetch_add $integer::wrapping_add, fetch_sub $integer::wrapping_sub, fetch_max Ord::max, fetch_min Ord::min,
            fetch_or core::ops::BitOr::bitor, fetch_and core::ops::BitAnd::bitand, fetch_xor core::ops::BitXor::bitxor
        );
    )*};
}

integers!(AtomicU8 u8, AtomicU16 u16, AtomicU32 u32, AtomicU64 u64, AtomicUsize usize, AtomicI32 i32, AtomicI64 i64);
