//! Which runtimes to measure.

use super::abi::AbiName;
use crate::binary::elf::{self, FileId, Linkage, Vendor};
use crate::binary::loader::system::System;
use crate::binary::scan::{self, Outside};
use crate::runtime;
use crate::terminal::{shown, unicode};
use anyhow::{Context, Result, ensure};
use serde::{Serialize, Serializer};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The sonames to search for. Debian's libomp comes first, because its `libomp.so` is only for linkers.
const SONAMES: [&str; 4] = ["libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"];
const ONEAPI_LIBRARIES: &str = "/opt/intel/oneapi/compiler/latest/lib";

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
    /// Adds the file if it is new and its vendor is `wanted`. Returns whether it is a runtime that can be loaded.
    fn add(&mut self, path: &Path, wanted: impl Fn(Vendor) -> bool) -> Result<bool> {
        let Some(object) = elf::inspect(path)? else { return Ok(false) };
        let Some(runtime) = object.runtime.filter(|it| it.linkage != Linkage::Static) else { return Ok(false) };
        if wanted(runtime.vendor) && self.files.insert(object.id) {
            self.runtimes.push((runtime.vendor, fs::canonicalize(path)?));
        }
        Ok(true)
    }

    fn add_named(&mut self, path: &Path) -> Result<()> {
        if !path.is_dir() {
            ensure!(self.add(path, |_| true)?, "it is not a shared library that exports an OpenMP runtime");
            return Ok(());
        }
        let found = scan::scan(path, Outside::Follow)?.found;
        let shared = found.iter().filter(|it| it.object.is_shared_runtime());
        let mut runtimes = shared.filter(|it| !it.object.is_link_library());
        ensure!(runtimes.clone().next().is_some(), "it holds no OpenMP runtime");
        runtimes.try_for_each(|runtime| self.add(&runtime.path, |_| true).map(drop))
    }

    /// Adds the first runtime of each vendor that is not yet there.
    fn search(&mut self) {
        for path in candidates() {
            let known: Vec<Vendor> = self.runtimes.iter().map(|(vendor, _)| *vendor).collect();
            // Most candidates do not exist, and nobody asked for them.
            _ = self.add(&path, |vendor| !known.contains(&vendor));
        }
    }
}

/// The active environment's files, then the loader's, then those of compilers that keep theirs to themselves.
fn candidates() -> Vec<PathBuf> {
    let within = |directory: PathBuf| SONAMES.map(|name| directory.join(name));
    let prefixes = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(env::var_os);
    let mut directories: Vec<PathBuf> = prefixes.map(|prefix| Path::new(&prefix).join("lib")).collect();
    directories.extend(env::split_paths(&env::var_os("LD_LIBRARY_PATH").unwrap_or_default()));
    let mut files: Vec<PathBuf> = directories.into_iter().filter(|it| it.is_absolute()).flat_map(within).collect();

    let system = System::read();
    files.extend(SONAMES.iter().filter_map(|name| system.cached(name.as_ref())).map(Path::to_owned));
    let prefixes = fs::read_dir("/usr/lib").into_iter().flatten().flatten().map(|entry| entry.path());
    let mut llvm: Vec<PathBuf> = prefixes.filter(|it| it.to_string_lossy().starts_with("/usr/lib/llvm")).collect();
    llvm.sort();
    let private = llvm.iter().rev().map(|prefix| prefix.join("lib")).chain([ONEAPI_LIBRARIES.into()]);
    files.extend(system.directories.into_iter().chain(private).flat_map(within));
    files
}

/// monomp, then the runtimes named, then those found.
pub fn gather(named: &[PathBuf], search: bool) -> Result<Vec<Runtime>> {
    let mut gathered = Gathered::default();
    let own = runtime::Unpacked::get()?.library();
    gathered.files.insert(FileId::from(&fs::metadata(&own)?));
    gathered.runtimes.push((Vendor::Monomp, own));
    for path in named {
        gathered.add_named(path).with_context(|| format!("cannot measure {}", shown(path)))?;
    }
    if search {
        gathered.search();
    }
    let all = &gathered.runtimes;
    let describe = |(index, (vendor, path)): (usize, &(Vendor, PathBuf))| {
        let name = match vendor {
            Vendor::Monomp => "monomp",
            Vendor::Gnu => "libgomp",
            Vendor::Llvm => "libomp",
            Vendor::Intel => "libiomp5",
            Vendor::Unknown => "other",
        };
        let name = match all[..index].iter().filter(|(earlier, _)| earlier == vendor).count() {
            0 => name.to_owned(),
            earlier => format!("{name}#{}", earlier + 1),
        };
        let abis = if *vendor == Vendor::Gnu { vec![AbiName::Gnu] } else { vec![AbiName::Gnu, AbiName::Llvm] };
        Runtime { name, path: path.clone(), abis }
    };
    Ok(all.iter().enumerate().map(describe).collect())
}
