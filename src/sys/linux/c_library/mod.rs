//! What differs between the two C libraries. Each file has the same names.

#[cfg(not(target_env = "musl"))]
mod glibc;
#[cfg(target_env = "musl")]
mod musl;

#[cfg(not(target_env = "musl"))]
pub use glibc::*;
#[cfg(target_env = "musl")]
pub use musl::*;
