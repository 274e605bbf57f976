//! The files that load monomp when Python starts, for libraries that would take the system's runtime.

use super::layout::HOOK_SCRIPT;
use crate::files::{self, Content};
use crate::system::OsStrExt;
use anyhow::Result;
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// Python reads each kind of file in order of name, and another might import a library.
const PTH_NAME: &str = "00-monomp-adopt.pth";
const START_NAME: &str = "00-monomp-adopt.start";
/// A .start file can only name a function to import.
const MODULE: &str = "_monomp_adopt";
const MODULE_NAME: &str = "_monomp_adopt.py";
const NOTICE: &str = "# Written by `monomp adopt`; `monomp restore` removes it.";
/// PEP 829 brings .start files, and retires the `import` lines of .pth files: 3.18 ignores them, and 3.20 warns.
const FIRST_WITH_START_FILES: (u32, u32) = (3, 15);

pub fn is_hook(path: &Path) -> bool {
    [PTH_NAME, START_NAME, MODULE_NAME].iter().any(|name| path.ends_with(name))
}

/// What the Python that owns `site` needs, in an order in which to write it. If the path does not give the version,
/// that is both kinds: a Python that reads the .start file skips the .pth file of the same name.
pub fn files(site: &Path) -> Vec<(PathBuf, Content)> {
    let script = files::relative_target(&site.join(PTH_NAME), Path::new(HOOK_SCRIPT));
    let (script, version) = (script.to_string_lossy().replace(MAIN_SEPARATOR, "/"), python_version(site));
    let mut wanted = Vec::new();
    if version.is_none_or(|version| version >= FIRST_WITH_START_FILES) {
        wanted.push((MODULE_NAME, include_str!("start.py").replace("@SCRIPT@", &script)));
        wanted.push((START_NAME, format!("{NOTICE}\n{MODULE}:run_hook\n")));
    }
    if version.is_none_or(|version| version < FIRST_WITH_START_FILES) {
        // The line runs the script without an import, which would leave a .pyc behind. It finds its directory as
        // setuptools' .pth files do.
        let line = format!(
            "import os, sys; exec(\"with open(__file__, 'rb') as source: exec(source.read())\", \
             {{'__file__': os.path.join(sys._getframe(1).f_locals['sitedir'], '{script}')}})"
        );
        wanted.push((PTH_NAME, format!("{NOTICE}\n{line}\n")));
    }
    wanted.into_iter().map(|(name, text)| (site.join(name), Content::text(text))).collect()
}

/// From a path such as `python3.13t/site-packages`.
fn python_version(site: &Path) -> Option<(u32, u32)> {
    let (major, minor) = site.parent()?.file_name()?.to_str()?.trim_matches(char::is_alphabetic).split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

/// Removes one of the hook's files, and what Python has compiled from it.
pub fn remove(place: &Path) -> Result<()> {
    if place.ends_with(MODULE_NAME) {
        let (cache, prefix) = (place.with_file_name("__pycache__"), format!("{MODULE}."));
        let entries = fs::read_dir(&cache).into_iter().flatten().flatten();
        let mut compiled = entries.filter(|entry| entry.file_name().as_bytes().starts_with(prefix.as_bytes()));
        compiled.try_for_each(|entry| files::remove(&entry.path()))?;
        // The directory stays if it holds anything else.
        let _ = fs::remove_dir(cache);
    }
    files::remove(place)
}
