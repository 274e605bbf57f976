//! The environment variables, parsed.
#![forbid(unsafe_code)]

mod values;

pub use values::*;
