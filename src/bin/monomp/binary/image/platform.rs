//! The kinds of binary, and which can be loaded together.

use crate::names;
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
