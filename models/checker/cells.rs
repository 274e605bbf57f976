//! Cells whose reads and writes go to the model, which finds the races among them and counts their lines.

use crate::model::{self, Plain};
use core::panic::Location;

#[derive(Default)]
#[repr(transparent)]
pub struct Cell<T>(core::cell::Cell<T>);

impl<T> Cell<T> {
    pub const fn new(value: T) -> Self {
        Self(core::cell::Cell::new(value))
    }

    #[track_caller]
    fn used(&self, how: Plain) -> &core::cell::Cell<T> {
        model::touch(self.0.as_ptr().expose_provenance(), size_of::<T>(), how, Location::caller());
        &self.0
    }

    #[track_caller]
    pub fn get(&self) -> T
    where
        T: Copy,
    {
        self.used(Plain::Read).get()
    }

    #[track_caller]
    pub fn set(&self, value: T) {
        self.used(Plain::Write).set(value);
    }

    #[track_caller]
    pub fn replace(&self, value: T) -> T {
        self.used(Plain::Write).replace(value)
    }

    #[track_caller]
    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.replace(T::default())
    }

    #[track_caller]
    pub fn update(&self, change: impl FnOnce(T) -> T)
    where
        T: Copy,
    {
        self.set(change(self.get()));
    }
}

/// The rarer methods go unchecked.
impl<T> core::ops::Deref for Cell<T> {
    type Target = core::cell::Cell<T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> From<T> for Cell<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

#[derive(Default)]
#[repr(transparent)]
pub struct UnsafeCell<T>(core::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub const fn new(value: T) -> Self {
        Self(core::cell::UnsafeCell::new(value))
    }

    #[track_caller]
    pub fn get(&self) -> *mut T {
        model::touch(self.0.get().expose_provenance(), size_of::<T>(), Plain::Borrow, Location::caller());
        self.0.get()
    }
}
