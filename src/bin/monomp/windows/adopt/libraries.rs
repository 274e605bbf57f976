//! The files that the links lead to.
//!
//! A DLL cannot name another by a path, so each folder with a forwarder has a copy of the library as its companion.
//! The one in `.monomp` is for Python's hook.

use super::layout;
use super::manifest::Link;
use super::target;
use crate::binary::image::LIBRARY_NAME;
use crate::files::Content;
use crate::runtime::LIBRARY;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// The library, and an empty file for each id, which tells an outer adopted directory that the link is not its own.
pub fn files(links: &[Link], _deepest: usize) -> Result<Vec<(PathBuf, Content)>> {
    let library = (layout::library(), Content::File { bytes: LIBRARY.to_vec(), mode: 0o555 });
    Ok([library].into_iter().chain(links.iter().map(|link| (target::path_of(&link.id), Content::text("")))).collect())
}

pub fn companion_of(path: &Path) -> Option<PathBuf> {
    (!is_companion(path)).then(|| path.with_file_name(LIBRARY_NAME))
}

pub fn is_companion(path: &Path) -> bool {
    path.ends_with(LIBRARY_NAME)
}
