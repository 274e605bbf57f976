//! Clears `.monomp` of what no link needs any more.

use super::directory::Directory;
use super::layout::{ORIGINALS, STATE};
use super::manifest::is_id;
use crate::binary::adopted::TWIN_PREFIX;
use crate::files;
use crate::runtime::link_library;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// Removes from `.monomp` the links and link libraries that are not `wanted`, and half-written files.
pub fn prune(directory: &Directory, wanted: &[PathBuf]) -> Result<()> {
    for path in directory.files_below(Path::new(STATE))? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_replaceable = !path.starts_with(ORIGINALS)
            && (is_id(&name) || name.starts_with(TWIN_PREFIX) || link_library::is_file_name(&name));
        if is_replaceable && !wanted.contains(&path) || path == files::draft_beside(&path) {
            files::remove(&directory.root.join(path))?;
        }
    }
    Ok(())
}
