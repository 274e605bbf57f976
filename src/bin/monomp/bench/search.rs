//! Where the runtimes to measure may be.

use crate::binary::adopted;
use crate::binary::image::Vendor;
use crate::binary::loader::system::System;
use crate::binary::scan::{self, Found, Outside};
use crate::system::canonicalize;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The sonames to search for. Debian's libomp comes first, because its `libomp.so` is only for linkers.
const SONAMES: [&str; 4] = ["libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"];
const ONEAPI_LIBRARIES: &str = "/opt/intel/oneapi/compiler/latest/lib";
/// A virtualenv comes first: if both are set, it is the one that was activated inside the other.
const ENVIRONMENT_VARIABLES: [&str; 2] = ["VIRTUAL_ENV", "CONDA_PREFIX"];

/// The runtimes under a directory, monomp's copies included, and then the originals that adopt has set aside for them.
pub fn within(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut found = shared_runtimes(directory)?;
    let copies = found.iter().filter(|it| it.object.runtime.is_some_and(|runtime| runtime.vendor == Vendor::Monomp));
    let originals_of = |copy: &Found| Some(adopted::root_of(&canonicalize(&copy.path).ok()?)?.join(adopted::ORIGINALS));
    for originals in copies.filter_map(originals_of).collect::<BTreeSet<_>>() {
        // There is no such directory if adopt had nothing to replace.
        found.extend(shared_runtimes(&originals).unwrap_or_default());
    }
    Ok(found.into_iter().map(|it| it.path).collect())
}

fn shared_runtimes(directory: &Path) -> Result<Vec<Found>> {
    let mut found = scan::scan(directory, Outside::Follow)?.found;
    found.retain(|it| it.object.is_shared_runtime());
    Ok(found)
}

fn prefixes() -> impl Iterator<Item = PathBuf> {
    ENVIRONMENT_VARIABLES.into_iter().filter_map(env::var_os).map(PathBuf::from).filter(|prefix| prefix.is_absolute())
}

/// The runtimes of the active virtualenv or conda environment.
pub fn in_active_environment() -> Vec<PathBuf> {
    // Not the whole prefix: conda's base environment also holds the package cache and the other environments.
    let directories = prefixes().take(1).flat_map(|prefix| ["lib", "lib64"].map(|name| prefix.join(name)));
    let distinct: BTreeSet<_> = directories.filter_map(|directory| canonicalize(directory).ok()).collect();
    distinct.iter().flat_map(|directory| within(directory).unwrap_or_default()).collect()
}

/// Paths that may not exist: the environments', then the loader's, then those of compilers that keep theirs to
/// themselves.
pub fn usual_places() -> Vec<PathBuf> {
    let named = |directory: PathBuf| SONAMES.map(|name| directory.join(name));
    let mut directories: Vec<PathBuf> = prefixes().map(|prefix| prefix.join("lib")).collect();
    directories.extend(env::split_paths(&env::var_os("LD_LIBRARY_PATH").unwrap_or_default()));
    let mut files: Vec<PathBuf> = directories.into_iter().filter(|it| it.is_absolute()).flat_map(named).collect();

    let system = System::read();
    files.extend(SONAMES.iter().filter_map(|name| system.cached(name.as_ref())).map(Path::to_owned));
    let prefixes = fs::read_dir("/usr/lib").into_iter().flatten().flatten().map(|entry| entry.path());
    let mut llvm: Vec<PathBuf> = prefixes.filter(|it| it.to_string_lossy().starts_with("/usr/lib/llvm")).collect();
    llvm.sort();
    let private = llvm.iter().rev().map(|prefix| prefix.join("lib")).chain([ONEAPI_LIBRARIES.into()]);
    files.extend(system.directories.into_iter().chain(private).flat_map(named));
    files
}
