//! Where an environment keeps its packages, and what Python's hook loads.

use super::layout::{HOOK_SCRIPT, STATE};
use crate::binary::image::LIBRARY_NAME;
use crate::files::Content;
use crate::runtime::link_library;
use crate::runtime::soname::VCOMP;
use crate::system::canonicalize;
use anyhow::Result;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The names that the hook takes in every environment. threadpoolctl lists each, so this is only System32's runtime.
pub const USUAL_NAMES: [&str; 1] = [VCOMP];

/// A forwarder for each name, and the script that loads them all.
pub fn support_files(names: &BTreeSet<OsString>) -> Result<Vec<(PathBuf, Content)>> {
    let names: BTreeSet<_> = names.iter().map(|name| name.to_string_lossy().to_ascii_lowercase()).collect();
    let forwarder = |name: &String| {
        (Path::new(STATE).join(name), Content::File { bytes: link_library::bytes(name).to_vec(), mode: 0o555 })
    };
    let script = Content::text(include_str!("load_forwarders.py").replace("@FILE_NAME@", LIBRARY_NAME));
    Ok(names.iter().map(forwarder).chain([(HOOK_SCRIPT.into(), script)]).collect())
}

/// `Lib\site-packages` in an environment, and `Python313\site-packages` for `pip install --user`.
pub fn is_site_directory(directory: &Path) -> bool {
    let mut names = directory.iter().rev().map(|name| name.to_string_lossy().to_ascii_lowercase());
    names.next().is_some_and(|name| name == "site-packages")
        && names.next().is_some_and(|name| name == "lib" || name.starts_with("python"))
}

pub fn usual_sites(root: &Path) -> impl Iterator<Item = PathBuf> {
    canonicalize(root.join(r"Lib\site-packages")).into_iter()
}

pub fn environment_of(site: &Path) -> Option<&Path> {
    site.ancestors().nth(2)
}
