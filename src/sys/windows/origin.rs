//! Which file holds an address. This is noted at first sight, since a DLL may be unloaded before the end.

use super::{fingerprint::Fingerprint, modules};
use alloc::vec::Vec;

#[derive(Default)]
pub struct Origin {
    /// From the module's base.
    pub offset: usize,
    /// The header's TimeDateStamp and SizeOfImage.
    pub build_id: Vec<u8>,
    /// Empty for code that is in no file.
    pub path: Vec<u8>,
    pub fingerprint: Option<Fingerprint>,
}

pub fn locate(address: usize) -> Origin {
    let found = modules::containing(address, |module| Origin {
        offset: address - module.base,
        build_id: module.stamp().map(u32::to_le_bytes).concat(),
        path: module.path().to_bytes().into(),
        fingerprint: Some(Fingerprint::of(module)),
    });
    found.unwrap_or(Origin { offset: address, ..Origin::default() })
}
