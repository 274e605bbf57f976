//! The .pth file that loads monomp when Python starts, for libraries that would take the system's runtime.

use super::directory::STATE;
use crate::install::files::{self, Content};
use crate::runtime::{FILE_NAME, stub};
use anyhow::Result;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Python reads .pth files in order of name, and another might import a library.
pub const PTH_NAME: &str = "00-monomp-adopt.pth";
const SCRIPT: &str = "hook.py";

/// It runs the script without importing it, which would leave a .pyc behind. It learns its own directory as
/// setuptools' .pth files do.
pub fn pth_file(path: &Path) -> Content {
    let script = files::relative_target(path, &Path::new(STATE).join(SCRIPT));
    Content::text(format!(
        "# Written by `monomp adopt`; `monomp restore` removes it.\n\
         import os, sys; exec(\"with open(__file__, 'rb') as source: exec(source.read())\", \
         {{'__file__': os.path.join(sys._getframe(1).f_locals['sitedir'], '{}')}})\n",
        script.display()
    ))
}

/// A stub for each name, and the script that loads them all.
pub fn support_files(names: &BTreeSet<OsString>) -> Result<Vec<(PathBuf, Content)>> {
    let mut support = Vec::new();
    for name in names {
        // threadpoolctl would count a file that is named like a runtime.
        let mut file_name = OsString::from("as-");
        file_name.push(name);
        let bytes = stub::build(name.as_bytes(), "$ORIGIN")?;
        support.push((Path::new(STATE).join(file_name), Content::File { bytes, mode: 0o755 }));
    }
    let script = include_str!("hook.py").replace("@FILE_NAME@", FILE_NAME);
    support.push((Path::new(STATE).join(SCRIPT), Content::text(script)));
    Ok(support)
}

/// Whether Python reads .pth files in `directory`.
pub fn is_site_directory(directory: &Path) -> bool {
    let mut names = directory.iter().rev().map(|name| name.as_bytes());
    matches!(names.next(), Some(b"site-packages" | b"dist-packages"))
        && names.next().is_some_and(|name| name.starts_with(b"python") || name.starts_with(b"pypy"))
}
