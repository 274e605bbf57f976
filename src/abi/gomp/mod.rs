//! What GCC emits.

mod doacross;
mod loops;
mod openacc;
mod parallel;
mod reductions;
mod sync;
mod target;
mod tasks;

/// A construct's body, which takes its shared data.
type Outlined = unsafe extern "C" fn(*mut u8);
