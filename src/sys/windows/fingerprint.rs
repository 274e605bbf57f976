//! Tells whether a DLL is still the one at its address, or has been unloaded and another put there.

use super::modules::{self, Module};

#[derive(Clone, PartialEq)]
pub struct Fingerprint {
    base: usize,
    stamp: [u32; 2],
}

impl Fingerprint {
    pub(super) fn of(module: &Module) -> Self {
        Self { base: module.base, stamp: module.stamp() }
    }

    /// Whether this is the DLL that holds `code`, which the calling thread is about to run.
    pub fn matches(&self, code: usize) -> bool {
        modules::containing(code, Self::of).as_ref() == Some(self)
    }
}
