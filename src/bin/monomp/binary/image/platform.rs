//! The kinds of binary, and the names that runtimes go by in each.

use super::identify::Vendor;
use crate::names::{self, PEER_STEMS, split_path};
use object::Architecture;
use serde::Serialize;
use std::ffi::OsStr;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Format {
    #[serde(rename = "ELF")]
    Elf,
    #[serde(rename = "PE")]
    Pe,
    #[serde(rename = "Mach-O")]
    MachO,
}

impl Format {
    /// What this system loads.
    pub const NATIVE: Self = if cfg!(windows) { Self::Pe } else { Self::Elf };

    /// The format of a library with this name.
    pub fn of_name(name: &OsStr) -> Self {
        match Path::new(name).extension() {
            Some(extension) if extension.eq_ignore_ascii_case("dll") => Self::Pe,
            Some(extension) if extension == "dylib" => Self::MachO,
            _ => Self::Elf,
        }
    }

    /// The file name of monomp's library. Its other names lead to this one.
    pub const fn library_name(self) -> &'static str {
        if matches!(self, Self::Pe) { "libgomp-monomp-0.dll" } else { names::FILE_NAME }
    }
}

/// Where a file can be loaded.
#[derive(Clone, Copy, Debug)]
pub struct Platform {
    pub format: Format,
    /// A bit for each kind of processor. A fat Mach-O file has several.
    machines: u8,
}

impl Platform {
    pub const THIS_MACHINE: Architecture =
        if cfg!(target_arch = "aarch64") { Architecture::Aarch64 } else { Architecture::X86_64 };

    pub fn new(format: Format, machine: Architecture) -> Self {
        let known = [Architecture::X86_64, Architecture::Aarch64, Architecture::I386];
        Self { format, machines: 1 << known.iter().position(|&it| it == machine).unwrap_or(known.len()) }
    }

    pub fn any_machine(format: Format) -> Self {
        Self { format, machines: u8::MAX }
    }

    pub fn add(&mut self, other: Self) {
        self.machines |= other.machines;
    }

    /// Whether one process could load a file for each.
    pub fn overlaps(self, other: Self) -> bool {
        self.format == other.format && self.machines & other.machines != 0
    }

    pub fn is_native(self) -> bool {
        self.overlaps(Self::new(Format::NATIVE, Self::THIS_MACHINE))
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
