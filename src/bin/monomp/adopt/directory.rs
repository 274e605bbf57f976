//! An adopted directory: its lock, its manifest, and the guard that keeps every write inside it.

use super::layout::{MANIFEST, ORIGINALS, STATE};
use super::libraries;
use super::manifest::{Link, Manifest};
use crate::binary::image::{self, Format, LIBRARY_NAME};
use crate::files::{self, Content};

use crate::runtime::link_library;
use crate::system::{self, DirectoryLock, canonicalize};
use crate::terminal::shown;
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::path::{Path, PathBuf};

/// Every `path` here is relative to the root.
pub struct Directory {
    pub root: PathBuf,
    _lock: DirectoryLock,
}

impl Directory {
    pub fn lock(given: &Path) -> Result<Self> {
        let root = canonicalize(given).with_context(|| format!("cannot open {given:?}"))?;
        ensure!(root.is_dir(), "{given:?} is not a directory");
        let lock = DirectoryLock::open(&root).with_context(|| format!("cannot open {given:?}"))?;
        if !lock.try_take() {
            eprintln!("monomp: waiting for another process to unlock {}", shown(&root));
            lock.take().with_context(|| format!("cannot lock {root:?}"))?;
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
        let (other, system) = if cfg!(windows) { (Format::Elf, "Linux") } else { (Format::Pe, "Windows") };
        ensure!(
            !state.join(other.library_name()).exists(),
            "{} was adopted on {system}, so nothing was changed: run this command there",
            shown(&self.root)
        );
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
        for library in self.libraries() {
            ensure!(
                image::is_monomp(&library),
                "{library:?} is no longer monomp: something was copied onto one of the links to it. \
                 Move it to the path that it was meant for, or delete it, and run this command again"
            );
        }
        Ok(manifest)
    }

    pub fn write_manifest(&self, manifest: &Manifest) -> Result<()> {
        self.put(Path::new(MANIFEST), &Content::text(serde_json::to_string_pretty(manifest)? + "\n"))
    }

    /// The full paths of the library and the link libraries.
    pub fn libraries(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.root.join(STATE)).into_iter().flatten().flatten();
        let is_library = |name: &str| name == LIBRARY_NAME || link_library::is_file_name(name);
        entries.filter(|entry| entry.file_name().to_str().is_some_and(is_library)).map(|entry| entry.path()).collect()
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

    fn link_above<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().skip(1).find(|above| files::descends(above) && self.root.join(above).is_symlink())
    }

    /// The symbolic link by which `path` leads out of the directory, if it does.
    pub fn link_out_above<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        self.link_above(path).filter(|_| !files::real_place(&self.root.join(path)).starts_with(&self.root))
    }

    /// Lets a run stop before its first change, not half-way.
    pub fn check_permission(&self, path: &Path) -> Result<()> {
        let place = self.writable(path)?;
        let parent = place.ancestors().skip(1).find(|above| above.exists()).unwrap_or(&self.root);
        if let Err(error) = system::check_writable(parent) {
            bail!("cannot write in {parent:?}: {error}; nothing was changed");
        }
        self.check_unused(path)
    }

    pub fn check_unused(&self, path: &Path) -> Result<()> {
        let place = self.root.join(path);
        ensure!(
            !system::is_in_use(&place),
            "nothing was changed, because {} is in use. End the programs that have loaded it, such as Python, a \
             notebook or an editor, and run this command again",
            shown(&place)
        );
        Ok(())
    }

    pub fn put(&self, path: &Path, content: &Content) -> Result<()> {
        let place = self.writable(path)?;
        files::make_parents(&place)?;
        content.put(&place)
    }

    /// A companion takes with it the folders that only it has kept from being removed with their package.
    pub fn remove(&self, path: &Path) -> Result<()> {
        files::remove(&self.writable(path)?)?;
        let mut folders =
            path.ancestors().skip(1).filter(|above| libraries::is_companion(path) && files::descends(above));
        let _ = folders.try_for_each(|folder| fs::remove_dir(self.root.join(folder)));
        Ok(())
    }

    pub fn has_original(&self, link: &Link) -> Result<bool> {
        link.kept().map_or(Ok(false), |kept| Ok(files::entry(&self.root.join(kept))?.is_some()))
    }

    /// Everything below `top` but directories, in order.
    pub fn files_below(&self, top: &Path) -> Result<Vec<PathBuf>> {
        let (mut found, mut pending) = (Vec::new(), vec![top.to_owned()]);
        while let Some(path) = pending.pop() {
            let place = self.root.join(&path);
            match files::entry(&place)? {
                Some(entry) if entry.is_dir() => {
                    for entry in fs::read_dir(&place).with_context(|| format!("cannot list {place:?}"))? {
                        pending.push(path.join(entry?.file_name()));
                    }
                }
                Some(_) if path != top => found.push(path),
                _ => {}
            }
        }
        found.sort();
        Ok(found)
    }
}
