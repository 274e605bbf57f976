//! What GCC emits.

mod depend;
mod doacross;
mod loops;
mod parallel;
mod reductions;
mod sync;
mod target;
mod tasks;

pub use depend::wait_for_depobjs;

/// A construct's body, which takes its shared data.
type Outlined = unsafe extern "C" fn(*mut u8);
