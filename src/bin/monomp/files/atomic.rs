//! Changes to single files that happen wholly or not at all, and never write through a link.

use super::paths::entry;
use crate::system::{self, symlink};
use anyhow::{Context, Result};
use std::fs::{self, File, FileTimes, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// What a path should hold.
pub enum Content {
    File {
        bytes: Vec<u8>,
        mode: u32,
    },
    #[cfg_attr(windows, allow(dead_code, reason = "few users may make symbolic links there"))]
    Link(PathBuf),
}

impl Content {
    pub fn text(text: impl Into<String>) -> Self {
        Content::File { bytes: text.into().into_bytes(), mode: 0o644 }
    }

    pub fn is_at(&self, path: &Path) -> bool {
        match self {
            Content::Link(target) => fs::read_link(path).is_ok_and(|found| found == *target),
            Content::File { bytes, .. } => {
                fs::symlink_metadata(path).is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64)
                    && fs::read(path).is_ok_and(|found| found == *bytes)
            }
        }
    }

    /// Takes the place of whatever `path` holds. A process that has the old file mapped is not disturbed.
    pub fn put(&self, path: &Path) -> Result<()> {
        if self.is_at(path) {
            return Ok(());
        }
        replace(path, |draft| match self {
            Content::Link(target) => symlink(target, draft),
            Content::File { bytes, mode } => {
                let mut file = OpenOptions::new().write(true).create_new(true).open(draft)?;
                file.write_all(bytes)?;
                system::set_mode(draft, *mode)?;
                file.sync_all()
            }
        })
    }
}

/// Has `create` make the new entry beside `path`, then renames it over `path`.
pub fn replace(path: &Path, create: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let draft = draft_beside(path);
    remove(&draft)?;
    let outcome = create(&draft).and_then(|()| system::rename(&draft, path));
    // Also after success: a rename between two links to one file leaves both.
    let _ = fs::remove_file(&draft);
    outcome.with_context(|| format!("cannot write {path:?}"))?;
    sync_parent(path);
    Ok(())
}

/// The temporary file that is renamed to `path`. Its name is fixed, so that the run after a kill can delete it.
pub fn draft_beside(path: &Path) -> PathBuf {
    path.with_file_name(".monomp-draft")
}

/// Keeps changes in order across a power failure, on the file systems that let a directory be synced.
pub fn sync_parent(path: &Path) {
    if let Some(Ok(directory)) = path.parent().map(File::open) {
        let _ = directory.sync_all();
    }
}

/// New directories are readable by all, whatever the umask, like those that install(1) makes.
pub fn make_parents(path: &Path) -> Result<()> {
    let Some(parent) = path.parent().filter(|parent| *parent != Path::new("") && !parent.is_dir()) else {
        return Ok(());
    };
    make_parents(parent)?;
    match fs::create_dir(parent).and_then(|()| system::set_mode(parent, 0o755)) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && parent.is_dir() => Ok(()),
        outcome => outcome.with_context(|| format!("cannot create {parent:?}")),
    }
}

/// Removes a file or link, if there is one.
pub fn remove(path: &Path) -> Result<()> {
    if entry(path)?.is_some() {
        fs::remove_file(path).with_context(|| format!("cannot remove {path:?}"))?;
    }
    Ok(())
}

/// Copies a file or a symlink with its owner, mode and time, for where no hard link or rename can reach.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(from)?;
    if metadata.is_symlink() {
        return symlink(fs::read_link(from)?, to);
    }
    let mut file = File::create_new(to)?;
    io::copy(&mut File::open(from)?, &mut file)?;
    system::copy_owner(&metadata, &file);
    file.set_permissions(metadata.permissions())?;
    file.set_times(FileTimes::new().set_modified(metadata.modified()?))?;
    file.sync_all()
}
