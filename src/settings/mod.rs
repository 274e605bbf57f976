//! The environment variables, parsed. One table drives the parsing, the displays and docs/settings.md.
#![forbid(unsafe_code)]

mod allocator;
mod binding;
mod describe;
mod display;
mod kmp_affinity;
mod place_list;
mod reading;
mod scalars;
mod subset;
mod table;
#[cfg(test)]
pub mod tests;
mod text;
mod values;

pub use binding::*;
pub use describe::{Summary, describe};
pub use display::{display_env, kmp_settings};
pub use reading::{Entry, Reading, is_ours, names_file};
pub use scalars::checked_stack_size;
pub use values::*;
