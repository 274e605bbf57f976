//! What a file asks of an OpenMP runtime.

use super::contents::Symbol;
use super::vendor::is_runtime_name;
use serde::Serialize;

/// How the names of a runtime's symbols begin, when no version says where a symbol is from.
const IMPORT_PREFIXES: [&str; 7] = ["_vcomp_", "omp_", "ompc_", "GOMP_", "GOACC_", "__kmpc_", "kmpc_"];
/// Other libraries use these prefixes too, so such a name counts only if monomp knows it.
const SHARED_PREFIXES: [&str; 4] = ["kmp_", "__kmp_", "acc_", "ompx_"];
const VERSION_PREFIXES: [&str; 4] = ["OMP_", "GOMP_", "OACC_", "GOACC_"];

#[derive(Debug)]
pub struct Import {
    pub name: String,
    pub version: Option<String>,
    /// False if the file loads without the symbol, or if the symbol may well come from a library that is no runtime.
    pub is_required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Offload {
    /// The file has target or OpenACC regions but no code for a device, so they run on the host on any runtime.
    HostOnly,
    /// The file carries code for a device, or drives one through libomptarget.
    Device,
}

pub fn list(symbols: &[Symbol]) -> Vec<Import> {
    let import = |symbol: &Symbol| {
        let is_certain = match symbol.version {
            _ if symbol.library.is_some_and(is_runtime_name) => true,
            Some(version) if starts_with_any(version, &VERSION_PREFIXES) => true,
            Some(version) if version != b"VERSION" => return None,
            // A DLL or a dylib names the library that has each import, and this one is not known as a runtime.
            None if symbol.library.is_some() && starts_with_any(symbol.name, &IMPORT_PREFIXES) => false,
            _ if starts_with_any(symbol.name, &IMPORT_PREFIXES) => true,
            _ if starts_with_any(symbol.name, &SHARED_PREFIXES) => false,
            _ => return None,
        };
        Some(Import {
            name: String::from_utf8_lossy(symbol.name).into(),
            version: symbol.version.map(|version| String::from_utf8_lossy(version).into()),
            is_required: is_certain && !symbol.is_weak,
        })
    };
    let mut imports: Vec<_> = symbols.iter().filter(|symbol| !symbol.is_defined).filter_map(import).collect();
    imports.sort_by(|left, right| left.name.cmp(&right.name));
    // Each part of a fat file has its own list.
    imports.dedup_by(|left, right| left.name == right.name && left.version == right.version);
    imports
}

pub fn offload(symbols: &[Symbol]) -> Option<Offload> {
    let imports = |prefixes: &[&str]| {
        symbols.iter().any(|symbol| !symbol.is_defined && !symbol.is_weak && starts_with_any(symbol.name, prefixes))
    };
    if imports(&["__tgt_register_lib", "__tgt_target", "GOMP_offload_register"]) {
        Some(Offload::Device)
    } else {
        imports(&["GOMP_target", "GOACC_parallel"]).then_some(Offload::HostOnly)
    }
}

fn starts_with_any(name: &[u8], prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
}
