//! The shared-memory operations of the protocols. The models put checked ones in their place.

pub use core::hint::spin_loop;
pub use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering, fence};
