//! The names that programs ask for a runtime by.

use crate::binary::image::{Object, Vendor};
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const VCOMP: &str = "vcomp140.dll";
/// Microsoft's, Intel's, LLVM's as clang and as Microsoft's compiler name it, and MinGW's.
pub const PEER_NAMES: [&str; 5] = [VCOMP, "libiomp5md.dll", "libomp.dll", "libomp140.x86_64.dll", "libgomp-1.dll"];

/// A DLL that monomp stands in for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Peer {
    /// In lower case.
    pub soname: String,
}

impl Peer {
    /// What the DLL at `path` must act as, given the runtime that was there.
    pub fn replacing(path: &Path, original: Option<&Object>) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let is_vcomp = original.and_then(|object| object.runtime).is_some_and(|it| it.vendor == Vendor::Microsoft);
        Self { soname: if is_vcomp { VCOMP.into() } else { name } }
    }
}
