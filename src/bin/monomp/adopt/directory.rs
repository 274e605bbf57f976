//! An adopted directory: its layout, its lock, and the guard that keeps every write inside it.

use super::manifest::Manifest;
use super::{hook, survey};
use crate::install::files::{self, Content};
use crate::runtime::FILE_NAME;
use anyhow::{Context, Result, bail, ensure};
use std::ffi::CString;
use std::fs::{self, File, TryLockError};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub const STATE: &str = ".monomp";
pub const MANIFEST: &str = ".monomp/manifest.json";
pub const ORIGINALS: &str = ".monomp/originals";

/// What is at a path that the manifest lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occupant {
    /// What adopt put there.
    Ours,
    /// The original, or whatever an upgrade put there.
    Other,
    Nothing,
}

/// Every `path` here is relative to the root.
pub struct Directory {
    pub root: PathBuf,
    _lock: File,
}

impl Directory {
    pub fn lock(given: &Path) -> Result<Self> {
        let root = fs::canonicalize(given).with_context(|| format!("cannot open {given:?}"))?;
        ensure!(root.is_dir(), "{given:?} is not a directory");
        let lock = File::open(&root).with_context(|| format!("cannot open {given:?}"))?;
        // Any other failure is a file system that cannot lock a directory, such as NFS.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            eprintln!("monomp: waiting for another process to unlock {root:?}");
            lock.lock().with_context(|| format!("cannot lock {root:?}"))?;
        }
        Ok(Directory { root, _lock: lock })
    }

    /// Reads the manifest, once it is sure that going on can destroy nothing of the user's.
    pub fn manifest(&self) -> Result<Option<Manifest>> {
        let state = self.root.join(STATE);
        match files::entry(&state)? {
            None => return self.refuse_if_part_of_another().map(|()| None),
            Some(found) => ensure!(found.is_dir(), "{state:?} is in the way: it is not a directory that adopt made"),
        }
        let manifest = Manifest::read(&self.root)?;
        if manifest.is_none() {
            // The manifest is the first file written and the last removed.
            let draft = files::draft_beside(&self.root.join(MANIFEST));
            let mut entries = fs::read_dir(&state).with_context(|| format!("cannot list {state:?}"))?.flatten();
            ensure!(
                entries.all(|entry| entry.path() == draft),
                "{state:?} has no manifest.json, so nothing was changed. \
                 Any originals are in {ORIGINALS}, each under its old path: move them back, then remove {STATE}"
            );
        }
        let library = self.root.join(library());
        ensure!(
            files::entry(&library)?.is_none() || survey::is_monomp(&library),
            "{library:?} is no longer monomp: something was copied onto one of the links to it. \
             Move it to the path that it was meant for, or delete it, and run this command again"
        );
        Ok(manifest)
    }

    fn refuse_if_part_of_another(&self) -> Result<()> {
        for outer in self.root.ancestors().skip(1) {
            if let Ok(Some(manifest)) = Manifest::read(outer)
                && manifest.paths().any(|path| outer.join(path).starts_with(&self.root))
            {
                bail!("{:?} was adopted as part of {outer:?}: give that directory instead", self.root);
            }
        }
        Ok(())
    }

    /// The full path, provided that no directory on the way to it is a symbolic link.
    pub fn writable(&self, path: &Path) -> Result<PathBuf> {
        if let Some(link) = self.link_above(path) {
            bail!("will not change {path:?}, because {:?} is a symbolic link", self.root.join(link));
        }
        Ok(self.root.join(path))
    }

    pub fn link_above<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().skip(1).find(|above| files::descends(above) && self.root.join(above).is_symlink())
    }

    /// Lets a run stop before its first change, not half-way.
    pub fn check_permission(&self, path: &Path) -> Result<()> {
        let place = self.writable(path)?;
        let parent = place.ancestors().skip(1).find(|above| above.exists()).unwrap_or(&self.root);
        let name = CString::new(parent.as_os_str().as_bytes())?;
        // SAFETY: `name` is a C string that outlives the call.
        if unsafe { libc::access(name.as_ptr(), libc::W_OK | libc::X_OK) } != 0 {
            bail!("cannot write in {parent:?}: {}; nothing was changed", std::io::Error::last_os_error());
        }
        Ok(())
    }

    pub fn put(&self, path: &Path, content: &Content) -> Result<()> {
        let place = self.writable(path)?;
        files::make_parents(&place)?;
        content.put(&place)
    }

    pub fn occupant(&self, path: &Path) -> Result<Occupant> {
        let place = self.root.join(path);
        let Some(found) = files::entry(&place)? else { return Ok(Occupant::Nothing) };
        // A copy of the tree that followed links has the library itself where a link was.
        let ours = links_to_library(&place)
            || found.is_file() && (path.ends_with(hook::PTH_NAME) || survey::is_monomp(&place));
        Ok(if ours { Occupant::Ours } else { Occupant::Other })
    }

    /// Removes what a killed run left beside the paths that it was changing.
    pub fn sweep_drafts(&self, manifest: &Manifest) -> Result<()> {
        let mut reachable = manifest.paths().filter(|path| self.link_above(path).is_none());
        reachable.try_for_each(|path| files::remove(&files::draft_beside(&self.root.join(path))))
    }
}

pub fn library() -> PathBuf {
    Path::new(STATE).join(FILE_NAME)
}

pub fn original_of(path: &Path) -> PathBuf {
    Path::new(ORIGINALS).join(path)
}

pub fn links_to_library(place: &Path) -> bool {
    fs::read_link(place).is_ok_and(|target| target.ends_with(library()))
}

/// What adopt puts at `path`. Both kinds find the library by a relative path, so the directory can be moved.
pub fn stand_in(path: &Path) -> Content {
    if path.ends_with(hook::PTH_NAME) {
        hook::pth_file(path)
    } else {
        Content::Link(files::relative_target(path, &library()))
    }
}
