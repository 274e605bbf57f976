//! Executables and shared libraries: what each holds, and what the loader would make of it. Nothing here runs one.

pub mod adopted;
pub mod glibc;
pub mod image;
pub mod loader;
pub mod program;
pub mod scan;
