//! Where this system keeps its runtimes.

use crate::binary::loader::system::System;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The directories of an environment that hold its libraries.
pub const IN_ENVIRONMENT: [&str; 2] = ["lib", "lib64"];
/// The sonames to search for. Debian's libomp comes first, because its `libomp.so` is only for linkers.
const SONAMES: [&str; 4] = ["libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"];
const ONEAPI_LIBRARIES: &str = "/opt/intel/oneapi/compiler/latest/lib";

/// Paths that may not exist: the environments', then the loader's, then those of compilers that keep theirs to
/// themselves.
pub fn usual(prefixes: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let named = |directory: PathBuf| SONAMES.map(|name| directory.join(name));
    let mut directories: Vec<PathBuf> = prefixes.map(|prefix| prefix.join("lib")).collect();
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
