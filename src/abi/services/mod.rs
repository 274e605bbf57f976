//! The routines that need no team: allocators, and devices on a machine that has none.

mod allocators;
mod depobjs;
pub mod devices;
#[cfg(test)]
mod header_tests;
pub mod interop;
mod memspaces;
mod target_memory;
pub mod text;
