//! Executables and shared libraries: what each holds, and what the loader would make of it. Nothing here runs one.

pub mod adopted;
pub mod elf;
pub mod glibc;
pub mod loader;
pub mod program;
pub mod scan;
