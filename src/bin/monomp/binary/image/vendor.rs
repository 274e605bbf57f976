//! The makers of runtimes, and the names that their files go by.

use crate::names::{self, PEER_STEMS, split_path};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Vendor {
    #[serde(rename = "GNU")]
    Gnu,
    #[serde(rename = "LLVM")]
    Llvm,
    Intel,
    Microsoft,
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
            Self::Microsoft => "Microsoft vcomp",
            Self::Monomp => "monomp",
            Self::Unknown => "an unknown runtime",
        })
    }
}

/// Whether the last part of `path` is a name that an OpenMP runtime goes by on any system.
pub fn is_runtime_name(path: &[u8]) -> bool {
    names::is_runtime_name(path) || vendor_by_name(path).is_some()
}

/// Whose runtime usually has this name on Windows or macOS. delvewheel and delocate may have added a hash to it.
pub fn vendor_by_name(path: &[u8]) -> Option<Vendor> {
    let name = str::from_utf8(split_path(path).1).ok()?.to_ascii_lowercase();
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let stem = match name.rsplit_once('.')? {
        (stem, "dll") => without_hash(stem),
        (stem, "dylib") => without_hash(stem.split('.').next()?),
        _ => return None,
    };
    // Microsoft's debugging builds end in a `d`.
    let has_release =
        |stem: &str, start| stem.strip_prefix(start).is_some_and(|it| is_number(it.trim_end_matches('d')));
    match stem {
        "libgomp" | "libgomp-1" | "libgomp_64-1" => Some(Vendor::Gnu),
        "libiomp5" | "libiomp5md" => Some(Vendor::Intel),
        _ if has_release(stem, "vcomp") => Some(Vendor::Microsoft),
        _ if PEER_STEMS.contains(&stem) || has_release(stem.split('.').next()?, "libomp") => Some(Vendor::Llvm),
        _ => None,
    }
}

/// A name's stem, less the hash of the contents that a bundler has added.
pub fn without_hash(stem: &str) -> &str {
    let is_hash = |part: &str| part.len() >= 6 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    stem.rsplit_once('-').filter(|(_, last)| is_hash(last)).map_or(stem, |(rest, _)| rest)
}

#[cfg(test)]
mod tests {
    use super::{Vendor, vendor_by_name};

    #[test]
    fn runtimes_are_known_by_name_in_any_case_and_with_any_hash() {
        for (name, vendor) in [
            ("VCOMP140.DLL", Some(Vendor::Microsoft)),
            ("vcomp140d.dll", Some(Vendor::Microsoft)),
            ("vcomp140-f96f3a14d88d8846f31f3ab38a490304.dll", Some(Vendor::Microsoft)),
            ("libomp140.x86_64-21fc660893d7a7f0fe6576335ea0a73b.dll", Some(Vendor::Llvm)),
            ("libiomp5md.dll", Some(Vendor::Intel)),
            ("libgomp-1.dll", Some(Vendor::Gnu)),
            ("@rpath/libomp.dylib", Some(Vendor::Llvm)),
            ("/opt/lib/libgomp.1.dylib", Some(Vendor::Gnu)),
            ("libgomp-monomp-0.dll", None),
            ("libiomp5md_db.dll", None),
            ("libiompstubs5md.dll", None),
            ("libomptarget.dll", None),
            ("vcompiler.dll", None),
            ("libomp.lib", None),
        ] {
            assert_eq!(vendor_by_name(name.as_bytes()), vendor, "{name}");
        }
    }
}
