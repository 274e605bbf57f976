//! Stands in for `core` when the library's sources are compiled into the models.
//!
//! Atomics, fences, cells and the spin hint report to the running model. They have the layout of the real ones and
//! hold their own values, so constants, statics and zeroed memory work unchanged. The rest is `core` itself.

pub use core::*;

mod atomics;
mod cells;
pub mod model;

pub mod cell {
    pub use crate::cells::{Cell, UnsafeCell};
    pub use core::cell::*;
}

pub mod hint {
    pub use crate::model::spin_loop;
    pub use core::hint::*;
}

pub mod sync {
    pub mod atomic {
        pub use crate::atomics::*;
        pub use core::sync::atomic::{Ordering, compiler_fence};
    }
}
