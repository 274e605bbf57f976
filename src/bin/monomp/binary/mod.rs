//! Executables and shared libraries: what each holds, and what the loader would make of it. Nothing here runs one.

pub mod adopted;
#[cfg_attr(unix, path = "glibc.rs")]
#[cfg_attr(windows, path = "../windows/binary/glibc.rs")]
pub mod glibc;
pub mod image;
pub mod loader;
#[cfg_attr(unix, path = "program.rs")]
#[cfg_attr(windows, path = "../windows/binary/program.rs")]
pub mod program;
pub mod scan;
