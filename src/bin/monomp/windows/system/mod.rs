//! What the shared code asks of Windows. `system` has the same names for Linux, and says what each means.

mod files;
mod machine;
mod process;
mod text;

pub use files::*;
pub use machine::*;
pub use process::*;
pub use text::*;
