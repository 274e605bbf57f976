//! What GCC emits.

mod depend;
mod doacross;
mod loops;
mod parallel;
mod reductions;
mod sync;
mod target;
mod tasks;

pub use depend::decode_depobjs;
pub use tasks::start_after;

/// A construct's body, which takes its shared data.
type Outlined = unsafe extern "C" fn(*mut u8);
