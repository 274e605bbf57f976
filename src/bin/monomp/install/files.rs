//! Changes to single files that happen wholly or not at all, and never write through a link.

use anyhow::{Context, Result};
use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

/// What a path should hold.
pub enum Content {
    File { bytes: Vec<u8>, mode: u32 },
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
                file.set_permissions(Permissions::from_mode(*mode))?;
                file.sync_all()
            }
        })
    }
}

/// Has `create` make the new entry beside `path`, then renames it over `path`.
pub fn replace(path: &Path, create: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
    let draft = draft_beside(path);
    remove(&draft)?;
    let outcome = create(&draft).and_then(|()| fs::rename(&draft, path));
    // Also after success: a rename between two links to one file leaves both.
    let _ = fs::remove_file(&draft);
    outcome.with_context(|| format!("cannot write {path:?}"))?;
    sync_parent(path);
    Ok(())
}

/// The name is fixed, so that the run after a kill knows what to sweep up.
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
    match fs::create_dir(parent).and_then(|()| fs::set_permissions(parent, Permissions::from_mode(0o755))) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && parent.is_dir() => Ok(()),
        outcome => outcome.with_context(|| format!("cannot create {parent:?}")),
    }
}

/// The entry itself, not what it links to, or nothing if there is none.
pub fn entry(path: &Path) -> Result<Option<Metadata>> {
    match fs::symlink_metadata(path) {
        Ok(metadata) => Ok(Some(metadata)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot look at {path:?}")),
    }
}

/// Removes a file or link, if there is one.
pub fn remove(path: &Path) -> Result<()> {
    if entry(path)?.is_some() {
        fs::remove_file(path).with_context(|| format!("cannot remove {path:?}"))?;
    }
    Ok(())
}

/// Whether `path`, joined to a directory, names something below that directory.
pub fn descends(path: &Path) -> bool {
    path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// The way from the directory of `link` to `target`. Both descend from one directory.
pub fn relative_target(link: &Path, target: &Path) -> PathBuf {
    link.components().skip(1).map(|_| Path::new("..")).chain([target]).collect()
}
