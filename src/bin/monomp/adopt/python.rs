//! Where an environment keeps its packages, and what Python's hook loads.

use super::layout::{HOOK_SCRIPT, STATE};
use crate::binary::adopted::STUB_PREFIX;
use crate::files::Content;
use crate::names::FILE_NAME;
use crate::runtime::stub;
use crate::system::{OsStrExt, canonicalize};
use anyhow::Result;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// The names that the hook takes in every environment.
pub use crate::names::PEER_NAMES as USUAL_NAMES;

/// A stub for each name, and the script that loads them all.
pub fn support_files(names: &BTreeSet<OsString>) -> Result<Vec<(PathBuf, Content)>> {
    let mut support = Vec::new();
    for name in names {
        // threadpoolctl would count a file that is named like a runtime.
        let mut file_name = OsString::from(STUB_PREFIX);
        file_name.push(name);
        let bytes = stub::build(name.as_bytes(), "$ORIGIN")?;
        support.push((Path::new(STATE).join(file_name), Content::File { bytes, mode: 0o755 }));
    }
    let script = include_str!("hook.py").replace("@FILE_NAME@", FILE_NAME);
    support.push((HOOK_SCRIPT.into(), Content::text(script)));
    Ok(support)
}

/// Whether Python reads .pth and .start files in `directory`.
pub fn is_site_directory(directory: &Path) -> bool {
    let mut names = directory.iter().rev().map(|name| name.as_bytes());
    matches!(names.next(), Some(b"site-packages" | b"dist-packages"))
        && names.next().is_some_and(|name| name.starts_with(b"python") || name.starts_with(b"pypy"))
}

/// Where the packages of an environment at `root` may be.
pub fn usual_sites(root: &Path) -> impl Iterator<Item = PathBuf> {
    let versions = ["lib", "lib64"].into_iter().filter_map(|lib| fs::read_dir(root.join(lib)).ok()).flatten().flatten();
    versions.filter_map(|version| canonicalize(version.path().join("site-packages")).ok())
}

pub fn environment_of(site: &Path) -> Option<&Path> {
    site.ancestors().nth(3)
}
