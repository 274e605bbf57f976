//! Which runtimes to measure.

use super::abi::AbiName;
use super::search;
use crate::binary::image::{self, Format, Linkage, Vendor};
use crate::runtime;
use crate::system::{FileId, canonicalize};
use crate::terminal::{shown, unicode};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::{Serialize, Serializer};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

#[derive(Serialize)]
pub struct Runtime {
    /// The vendor's name for the runtime, numbered if that is taken.
    pub name: String,
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    pub abis: Vec<AbiName>,
}

fn as_text<S: Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&unicode(path))
}

#[derive(Default)]
struct Gathered {
    files: HashSet<FileId>,
    runtimes: Vec<(Vendor, PathBuf)>,
}

impl Gathered {
    /// Adds the file if it is a new peer and its vendor is `wanted`. Returns the vendor, if it is a runtime that can
    /// be loaded.
    fn add(&mut self, path: &Path, wanted: impl Fn(Vendor) -> bool) -> Result<Option<Vendor>> {
        let Some(object) = image::inspect(path)? else { return Ok(None) };
        let Some(runtime) = object.runtime.filter(|it| it.linkage != Linkage::Static) else { return Ok(None) };
        if wanted(runtime.vendor) && self.files.insert(object.id) {
            let path = canonicalize(path)?;
            if !self.runtimes.iter().any(|(_, known)| image::are_duplicates(known, &path)) {
                self.runtimes.push((runtime.vendor, path));
            }
        }
        Ok(Some(runtime.vendor))
    }

    fn add_named(&mut self, path: &Path) -> Result<()> {
        let files = if path.is_dir() { search::within(path)? } else { vec![path.to_owned()] };
        ensure!(!files.is_empty(), "it holds no OpenMP runtime");
        let mut has_peer = false;
        for file in files {
            // Another build of monomp is measured only if its file is named.
            let is_wanted = |vendor| vendor != Vendor::Monomp || file == path;
            let vendor = self.add(&file, is_wanted)?;
            has_peer |= is_wanted(vendor.context("it is not a shared library that exports an OpenMP runtime")?);
        }
        if !has_peer {
            eprintln!("monomp: {} has no runtime but monomp, which is not measured against itself", shown(path));
        }
        Ok(())
    }

    /// Adds the first runtime of each vendor that is not yet there. If none was named, the active environment stands
    /// in for the argument. Errors are dropped, since nobody asked for these files and most do not exist.
    fn search(&mut self, is_any_named: bool) {
        let active = search::in_active_environment();
        if !is_any_named {
            active.iter().for_each(|path| _ = self.add(path, |vendor| vendor != Vendor::Monomp));
        }
        for path in active.into_iter().chain(search::usual_places()) {
            let known: Vec<Vendor> = self.runtimes.iter().map(|(vendor, _)| *vendor).collect();
            _ = self.add(&path, |vendor| !known.contains(&vendor));
        }
    }
}

/// monomp, then the runtimes named, then those found.
pub fn gather(named: &[PathBuf], search: bool) -> Result<Vec<Runtime>> {
    let mut gathered = Gathered::default();
    gathered.runtimes.push((Vendor::Monomp, canonicalize(runtime::Unpacked::get()?.library())?));
    for path in named {
        gathered.add_named(path).with_context(|| format!("cannot measure {}", shown(path)))?;
    }
    if search {
        gathered.search(!named.is_empty());
    }
    let all = &gathered.runtimes;
    let describe = |(index, (vendor, path)): (usize, &(Vendor, PathBuf))| {
        let name = match vendor {
            Vendor::Monomp => "monomp",
            Vendor::Gnu => "libgomp",
            Vendor::Llvm => "libomp",
            Vendor::Intel => "libiomp5",
            Vendor::Microsoft => "vcomp",
            Vendor::Unknown => "other",
        };
        let name = match all[..index].iter().filter(|(earlier, _)| earlier == vendor).count() {
            0 => name.to_owned(),
            earlier => format!("{name}#{}", earlier + 1),
        };
        let serves = |abi: &AbiName| match (vendor, abi) {
            (Vendor::Gnu, _) => *abi == AbiName::Gnu,
            (Vendor::Microsoft, _) => *abi == AbiName::Vcomp,
            (Vendor::Monomp, _) | (_, AbiName::Llvm) => true,
            // libomp and libiomp5 have GCC's entry points only in their ELF builds.
            (_, AbiName::Gnu) => Format::NATIVE == Format::Elf,
            (_, AbiName::Vcomp) => *vendor == Vendor::Intel,
        };
        let abis = AbiName::value_variants().iter().copied().filter(serves).collect();
        Runtime { name, path: path.clone(), abis }
    };
    Ok(all.iter().enumerate().map(describe).collect())
}
