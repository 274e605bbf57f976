//! What a linker records of a runtime: its soname, and a version for each symbol.
//!
//! monomp has no soname of its own. Wherever a linker may find it, it goes by that of the runtime that it replaces, so
//! that the output also loads where there is no monomp.

use super::{LIBRARY, stub};
use crate::binary::image::{Object, Vendor, inspect};
use crate::binary::loader::system::System;
use anyhow::{Context, Result, ensure};
use object::read::elf::{ElfFile64, SectionHeader, Sym};
use object::{LittleEndian as Little, SymbolIndex, elf};
use serde::{Deserialize, Serialize};
use std::env;
use std::path::Path;

/// Whose symbol versions a linker gets by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Abi {
    /// libgomp's, which are the library's own defaults.
    Gnu,
    /// `VERSION` for every symbol, as in libomp and libiomp5.
    Llvm,
}

/// A runtime, as a linker sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Peer {
    pub soname: String,
    pub abi: Abi,
}

impl Peer {
    /// The runtime that usually lies behind a file of this name.
    pub fn named(name: &str) -> Self {
        let abi = if name.starts_with("libgomp") { Abi::Gnu } else { Abi::Llvm };
        let soname = if matches!(name, "libgomp.so" | "libgomp.so.1.0.0") { "libgomp.so.1" } else { name };
        Self { soname: soname.into(), abi }
    }

    /// What a linker must take the link at `path` for, given the runtime that was there.
    pub fn replacing(path: &Path, original: Option<&Object>) -> Self {
        let usual = Self::named(&path.file_name().unwrap_or_default().to_string_lossy());
        let soname = original.and_then(|object| object.soname.as_ref()?.to_str()).filter(|soname| !soname.is_empty());
        let by_name = soname.map_or(usual.abi, |soname| Self::named(soname).abi);
        let abi = match original.and_then(|object| object.runtime).map(|runtime| runtime.vendor) {
            Some(Vendor::Gnu) => Abi::Gnu,
            Some(Vendor::Llvm | Vendor::Intel) => Abi::Llvm,
            _ => by_name,
        };
        Self { soname: soname.map_or(usual.soname, String::from), abi }
    }

    /// A copy of the library that a linker takes for this runtime.
    pub fn library(&self) -> Result<Vec<u8>> {
        let soname = self.soname.as_bytes();
        ensure!(soname.len() <= stub::PLACEHOLDER_LENGTH, "the soname {:?} is too long", self.soname);
        let file = parse()?;
        let sections = file.elf_section_table();
        let offset_of = |name: &str| {
            let section = sections.section_by_name(Little, name.as_bytes());
            section.map(|(_, section)| section.sh_offset(Little) as usize).context(DAMAGED)
        };
        // build/soname.rs left a spare dynamic entry, and room behind the name of the base version.
        let (entries, _) = sections.dynamic(Little, LIBRARY)?.context(DAMAGED)?;
        let spare = entries.len() - 2;
        ensure!(entries[spare].d_tag.get(Little) == u64::from(elf::DT_NULL), DAMAGED);
        let (_, mut base) = sections.gnu_verdef(Little, LIBRARY)?.context(DAMAGED)?.0.next()?.context(DAMAGED)?;
        let name = base.next()?.context(DAMAGED)?.vda_name.get(Little);

        let entry = [u64::from(elf::DT_SONAME), name.into()].map(u64::to_le_bytes);
        let mut library = LIBRARY.to_vec();
        let mut put = |offset: usize, bytes: &[u8]| library[offset..][..bytes.len()].copy_from_slice(bytes);
        put(offset_of(".dynamic")? + spare * size_of_val(&entry), entry.as_flattened());
        put(offset_of(".dynstr")? + name as usize, &[soname, b"\0"].concat());
        let versions = offset_of(".gnu.version")?;
        for export in exports(self.abi)? {
            put(versions + export.index.0 * size_of::<u16>(), &export.version.to_le_bytes());
        }
        Ok(library)
    }
}

/// The soname of LLVM's runtime, which Debian changes. Every clang looks for it in a file named `libomp.so`.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Libomp {
    /// As on Debian and Ubuntu
    #[value(name = "libomp.so.5")]
    Debian,
    /// As in conda and everywhere else
    #[value(name = "libomp.so")]
    Upstream,
}

impl Libomp {
    /// The soname that the first clang on PATH links to, or else the system's.
    pub fn detect() -> Self {
        let debian = Self::Debian.soname().as_ref();
        let of_clang = || {
            let places = env::var_os("PATH")?;
            let clang = env::split_paths(&places).find_map(|directory| directory.join("clang").canonicalize().ok())?;
            let prefix = clang.ancestors().nth(2)?;
            ["lib/libomp.so", "lib64/libomp.so"]
                .iter()
                .find_map(|file| inspect(&prefix.join(file)).ok()??.soname.clone())
        };
        let is_debian = of_clang().map_or_else(|| System::read().cached(debian).is_some(), |soname| soname == debian);
        if is_debian { Self::Debian } else { Self::Upstream }
    }

    pub fn soname(self) -> &'static str {
        match self {
            Self::Debian => "libomp.so.5",
            Self::Upstream => "libomp.so",
        }
    }

    /// Each file name that a compiler's `-l` looks for, and the runtime that the file stands for.
    pub fn link_names(self) -> [(&'static str, Peer); 3] {
        [("libgomp.so", "libgomp.so.1"), ("libomp.so", self.soname()), ("libiomp5.so", "libiomp5.so")]
            .map(|(name, soname)| (name, Peer::named(soname)))
    }
}

/// One version of one of the library's exports.
pub struct Export {
    pub name: &'static [u8],
    pub symbol: &'static elf::Sym64<Little>,
    /// As in `.gnu.version`: the node's number, with `VERSYM_HIDDEN` unless it is the default.
    pub version: u16,
    index: SymbolIndex,
}

pub fn exports(abi: Abi) -> Result<Vec<Export>> {
    let file = parse()?;
    let (symbols, versions) = (file.elf_dynamic_symbol_table(), file.elf_section_table().versions(Little, LIBRARY)?);
    let versions = versions.context(DAMAGED)?;
    let mut exports = Vec::new();
    for (index, symbol) in symbols.enumerate() {
        let number = versions.version_index(Little, index);
        let is_export = !symbol.is_undefined(Little) && symbol.st_bind() == elf::STB_GLOBAL;
        let Some(node) = versions.version(number)?.filter(|_| is_export) else { continue };
        let is_hidden = if abi == Abi::Llvm { node.name() != b"VERSION" } else { number.is_hidden() };
        let version = number.index() | if is_hidden { elf::VERSYM_HIDDEN } else { 0 };
        exports.push(Export { name: symbol.name(Little, symbols.strings())?, symbol, version, index });
    }
    Ok(exports)
}

/// The library's version nodes after the base, in the order of their numbers.
pub fn version_nodes<'a>() -> impl Iterator<Item = &'a str> {
    env!("MONOMP_VERSION_NODES").split_whitespace()
}

pub fn parse() -> Result<ElfFile64<'static, Little>> {
    ElfFile64::parse(LIBRARY).context(DAMAGED)
}

const DAMAGED: &str = "the embedded library is damaged";
