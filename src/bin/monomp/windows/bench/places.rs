//! Where Windows keeps its runtimes.

use crate::binary::adopted::STATE;
use crate::binary::loader::dlls;
use crate::runtime::soname::PEER_NAMES;
use std::env;
use std::path::PathBuf;

/// No link leads to adopt's folder, so it is named.
pub const IN_ENVIRONMENT: [&str; 3] = ["Lib", "Library", STATE];

/// Paths that may not exist: the environments', then System32, then PATH, where compilers put theirs.
pub fn usual(prefixes: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = prefixes
        .map(|prefix| prefix.join(r"Library\bin"))
        .chain(dlls::windows_folder().map(|windows| windows.join("System32")))
        .chain(env::split_paths(&path).filter(|entry| entry.is_absolute()));
    folders.flat_map(|folder| PEER_NAMES.map(|name| folder.join(name))).collect()
}
