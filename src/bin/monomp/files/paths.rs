//! Questions about paths. Nothing here changes a file.

use crate::system::canonicalize;
use anyhow::{Context, Result};
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

/// The entry itself, not what it links to, or nothing if there is none.
pub fn entry(path: &Path) -> Result<Option<Metadata>> {
    match fs::symlink_metadata(path) {
        Ok(metadata) => Ok(Some(metadata)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot look at {path:?}")),
    }
}

/// The path with its directory resolved. The last part keeps its name, even if it is a symlink.
pub fn real_place(path: &Path) -> PathBuf {
    let real = || Some(canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    real().unwrap_or_else(|| path.to_owned())
}

/// Whether `path`, joined to a directory, names something below that directory.
pub fn descends(path: &Path) -> bool {
    path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// The way from the directory of `link` to `target`. Both descend from one directory.
pub fn relative_target(link: &Path, target: &Path) -> PathBuf {
    link.components().skip(1).map(|_| Path::new("..")).chain([target]).collect()
}
