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

/// A `bool` argument. GCC sets only its low byte, and Rust would take the rest of the register to be zero.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct CBool(u32);

impl CBool {
    fn get(self) -> bool {
        self.0 as u8 != 0
    }
}
