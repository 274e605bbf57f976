//! Knows an OpenMP runtime by what it exports, or by its messages where a static link has hidden the exports.

use super::contents::{Contents, FORKS};
use super::platform::Format;
use super::vendor::{Vendor, is_runtime_name};
use crate::names::suits_a_runtime;
use serde::Serialize;
use std::ffi::OsStr;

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

pub fn runtime(contents: &Contents, file_name: &OsStr) -> Option<Runtime> {
    let (exports, linking) = (|name| contents.exports(name), &contents.linking);
    // Tracing tools wrap the fork, and serial stubs offer the queries. Only a runtime has both.
    let vendor = if exports("monomp_version") {
        Vendor::Monomp
    } else if !(FORKS.into_iter().any(exports) && exports("omp_get_thread_num")) {
        let starts_threads = contents.imports_threads() || (linking.is_executable && linking.interpreter.is_none());
        let vendor = starts_threads.then(|| vendor_by_messages(&contents.constants))??;
        return Some(Runtime { vendor, linkage: Linkage::Static });
    } else if exports("__kmpc_fork_call") {
        let by_exports = if exports("__kmp_fork_call") { Vendor::Llvm } else { Vendor::Unknown };
        vendor_by_messages(&contents.constants).unwrap_or(by_exports)
    } else if exports("_vcomp_fork") {
        Vendor::Microsoft
    } else {
        Vendor::Gnu
    };
    let own_name = if contents.platform.format == Format::Pe { Some(file_name) } else { linking.soname.as_deref() };
    let suits = |name: &[u8]| {
        suits_a_runtime(name.iter().copied()) || name.starts_with(b"_vcomp_") || name.starts_with(b"C2Vect")
    };
    let linkage = if linking.is_executable {
        Linkage::Static
    } else if vendor == Vendor::Monomp
        || own_name.is_some_and(|name| is_runtime_name(name.as_encoded_bytes()))
        || contents.symbols.iter().all(|symbol| !symbol.is_defined || suits(symbol.name))
    {
        Linkage::Shared
    } else {
        Linkage::StaticExported
    };
    Some(Runtime { vendor, linkage })
}

fn vendor_by_messages(constants: &[&[u8]]) -> Option<Vendor> {
    let says = |text: &str| constants.iter().any(|bytes| memchr::memmem::find(bytes, text.as_bytes()).is_some());
    // Most files fail the first search, and are read only once. The monomp program itself holds all these texts.
    if !says("OMP_STACKSIZE\0") || says("monomp_exports") || says("monomp_first_copy") {
        None
    } else if says("KMP_DUPLICATE_LIB_OK") && says("@(#) Intel(R) OMP") {
        Some(Vendor::Intel)
    } else if says("KMP_DUPLICATE_LIB_OK") && says("@(#) LLVM OMP") {
        Some(Vendor::Llvm)
    } else {
        (says("GOMP_SPINCOUNT") && says("libgomp: ")).then_some(Vendor::Gnu)
    }
}
