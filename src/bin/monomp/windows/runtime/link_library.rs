//! Forwarding DLLs, which have no code: each export names the same one in monomp's library.
//!
//! A forwarder works under any file name. It imports the library too, so that the loader looks for that beside it. Once
//! a process has one copy of the library, every later forwarder is bound to that one by name.

use super::LIBRARY;
use super::soname::PEER_NAMES;
use crate::binary::image::{LIBRARY_NAME, Vendor, vendor_by_name};

static FORWARDER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/forwarder.dll"));
/// Its routines act as Microsoft's do.
static VCOMP_FORWARDER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/vcomp140.dll"));

/// What a DLL of this name holds: a forwarder, or the library itself.
pub fn bytes(name: &str) -> &'static [u8] {
    match vendor_by_name(name.as_bytes()) {
        Some(Vendor::Microsoft) => VCOMP_FORWARDER,
        None if name == LIBRARY_NAME => LIBRARY,
        _ => FORWARDER,
    }
}

/// The library, and then a forwarder for each usual name.
pub fn all() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    [LIBRARY_NAME].into_iter().chain(PEER_NAMES).map(|name| (name, bytes(name)))
}

/// A forwarder has no name of its own, since the loader knows a DLL by its file's.
pub fn is_file_name(_name: &str) -> bool {
    false
}
