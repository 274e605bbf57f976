//! Knows an OpenMP runtime by what it exports, or by its messages where a static link has hidden the exports.

use super::elf::{Image, Symbol};
use crate::names::{is_runtime_name, suits_a_runtime};
use serde::Serialize;
use std::ffi::OsStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Vendor {
    #[serde(rename = "GNU")]
    Gnu,
    #[serde(rename = "LLVM")]
    Llvm,
    Intel,
    #[serde(rename = "monomp")]
    Monomp,
    /// The file has the entry points of a runtime, but is none of the above.
    #[serde(rename = "unknown")]
    Unknown,
}

impl std::fmt::Display for Vendor {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::Gnu => "GNU libgomp",
            Self::Llvm => "LLVM libomp",
            Self::Intel => "Intel libiomp5",
            Self::Monomp => "monomp",
            Self::Unknown => "an unknown runtime",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Linkage {
    /// The file is a runtime and nothing else, so another can take its place.
    Shared,
    /// The runtime is linked into a library that exports it, so a preloaded runtime may take its calls.
    StaticExported,
    /// The runtime is linked into a file whose calls to it cannot be diverted.
    Static,
}

#[derive(Clone, Copy, Debug)]
pub struct Runtime {
    pub vendor: Vendor,
    pub linkage: Linkage,
}

pub fn runtime(image: &Image, symbols: &[Symbol], soname: Option<&OsStr>) -> Option<Runtime> {
    let has = |name: &str, is_defined| {
        symbols.iter().any(|symbol| symbol.name == name.as_bytes() && symbol.is_defined == is_defined)
    };
    let exports = |name| has(name, true);
    // Tracing tools wrap the fork, and serial stubs offer the queries. Only a runtime has both.
    let forks = ["GOMP_parallel", "GOMP_parallel_start", "__kmpc_fork_call"].into_iter().any(exports);
    let vendor = if exports("monomp_version") {
        Vendor::Monomp
    } else if !(forks && exports("omp_get_thread_num")) {
        let starts_threads = has("pthread_create", false) || (image.is_executable() && image.interpreter().is_none());
        let vendor = starts_threads.then(|| vendor_by_messages(image))??;
        return Some(Runtime { vendor, linkage: Linkage::Static });
    } else if exports("__kmpc_fork_call") {
        vendor_by_messages(image).unwrap_or(if exports("__kmp_fork_call") { Vendor::Llvm } else { Vendor::Unknown })
    } else {
        Vendor::Gnu
    };
    let linkage = if image.is_executable() {
        Linkage::Static
    } else if vendor == Vendor::Monomp
        || soname.is_some_and(|name| is_runtime_name(name.as_encoded_bytes()))
        || symbols.iter().all(|symbol| !symbol.is_defined || suits_a_runtime(symbol.name.iter().copied()))
    {
        Linkage::Shared
    } else {
        Linkage::StaticExported
    };
    Some(Runtime { vendor, linkage })
}

fn vendor_by_messages(image: &Image) -> Option<Vendor> {
    let constants = image.constants();
    let says = |text: &str| constants.iter().any(|bytes| contains(bytes, text.as_bytes()));
    // Most files fail the first search, and are read only once. The monomp program itself holds all these texts.
    if !says("OMP_STACKSIZE\0") || says("monomp_exports") {
        None
    } else if says("KMP_DUPLICATE_LIB_OK") && says("@(#) Intel(R) OMP") {
        Some(Vendor::Intel)
    } else if says("KMP_DUPLICATE_LIB_OK") && says("@(#) LLVM OMP") {
        Some(Vendor::Llvm)
    } else {
        (says("GOMP_SPINCOUNT") && says("libgomp: ")).then_some(Vendor::Gnu)
    }
}

fn contains(haystack: &[u8], needle: &[u8]) -> bool {
    // SAFETY: both pointers come with their slices' lengths.
    !unsafe { libc::memmem(haystack.as_ptr().cast(), haystack.len(), needle.as_ptr().cast(), needle.len()) }.is_null()
}
