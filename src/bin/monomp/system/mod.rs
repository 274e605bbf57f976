//! What the shared code asks of Linux. `windows/system` has the same names.

mod files;
mod machine;
mod process;

pub use files::*;
pub use machine::*;
pub use process::*;
pub use std::os::unix::ffi::{OsStrExt, OsStringExt};
