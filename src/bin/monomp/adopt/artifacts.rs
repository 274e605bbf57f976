//! Walks a directory for what adopt put in it, wherever that is now.

use super::directory::Directory;
use super::hook;
use super::layout::{MANIFEST, STATE};
use super::manifest::Manifest;
use super::target::{self, Target};
use crate::binary::image::{self, LIBRARY_NAME};
use crate::files;

use crate::runtime::link_library;
use crate::system::canonicalize;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

/// A link or a file that has taken a runtime's place.
pub struct Replacement {
    pub path: PathBuf,
    pub kind: Kind,
}

pub enum Kind {
    /// A link with this id.
    Named(String),
    /// A link straight to the library, with the depth at which it was made.
    Plain(Option<usize>),
    /// A file that a copy which followed links has left in a link's place.
    File,
}

/// Paths are relative to the directory.
#[derive(Default)]
pub struct Artifacts {
    pub replacements: Vec<Replacement>,
    pub hooks: Vec<PathBuf>,
    /// Half-written files that a killed run left.
    pub drafts: Vec<PathBuf>,
    pub unreadable: Vec<PathBuf>,
}

pub fn find(directory: &Directory, manifest: &Manifest) -> Artifacts {
    let libraries = directory.libraries().into_iter().filter_map(|path| fs::read(path).ok()).collect();
    let mut walk = Walk { root: &directory.root, manifest, libraries, artifacts: Artifacts::default() };
    // Each directory comes with the adopted directory that it is part of, if that is not the root.
    let mut pending = vec![(PathBuf::new(), None)];
    while let Some((below, inner)) = pending.pop() {
        let entries = fs::read_dir(walk.root.join(&below)).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let Ok(entries) = entries else {
            walk.artifacts.unreadable.push(below);
            continue;
        };
        for entry in entries.iter().filter(|entry| entry.file_name() != STATE) {
            let path = below.join(entry.file_name());
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let is_adopted = entry.path().join(MANIFEST).exists();
                pending.push((path, is_adopted.then(|| entry.path()).or(inner.clone())));
            } else {
                walk.visit(entry, path, inner.as_deref());
            }
        }
    }
    walk.artifacts.replacements.sort_by(|one, other| one.path.cmp(&other.path));
    walk.artifacts.hooks.sort();
    walk.artifacts
}

struct Walk<'a> {
    root: &'a Path,
    manifest: &'a Manifest,
    /// The contents of the files that the links lead to.
    libraries: Vec<Vec<u8>>,
    artifacts: Artifacts,
}

impl Walk<'_> {
    fn visit(&mut self, entry: &DirEntry, path: PathBuf, inner: Option<&Path>) {
        let Ok(file_type) = entry.file_type() else { return };
        if path == files::draft_beside(&path) {
            self.artifacts.drafts.extend(inner.is_none().then_some(path));
        } else if target::may_be_link(entry) {
            match self.link(&entry.path(), inner) {
                Ok(kind) => self.artifacts.replacements.extend(kind.map(|kind| Replacement { path, kind })),
                Err(_) => self.artifacts.unreadable.push(path),
            }
        } else if file_type.is_file() && inner.is_none() {
            if hook::is_hook(&path) {
                self.artifacts.hooks.push(path);
            } else if self.is_copy(entry, &path) {
                self.artifacts.replacements.push(Replacement { path, kind: Kind::File });
            }
        }
    }

    /// `None` for a link that is not adopt's, or is another adopted directory's.
    fn link(&self, place: &Path, inner: Option<&Path>) -> std::io::Result<Option<Kind>> {
        fs::symlink_metadata(place)?;
        let Some(target) = Target::of(place) else { return Ok(None) };
        let leads_here = canonicalize(place.with_file_name("").join(&target.root)).is_ok_and(|top| top == self.root);
        let is_known = self.manifest.links.iter().any(|link| Some(&link.id) == target.id.as_ref());
        let is_ours = match (&target.id, inner) {
            _ if leads_here => true,
            _ if target.depth().is_none() => false,
            (Some(id), Some(inner)) => is_known && !inner.join(target::path_of(id)).exists(),
            (None, Some(_)) => false,
            // An adopted directory further up may have a link in this one.
            (Some(_), None) => is_known || !place.exists() || !self.root.join(MANIFEST).exists(),
            (None, None) => true,
        };
        let depth = target.depth();
        Ok(is_ours.then(|| target.id.map_or(Kind::Plain(depth), Kind::Named)))
    }

    fn is_copy(&self, entry: &DirEntry, path: &Path) -> bool {
        let name = entry.file_name().to_string_lossy().into_owned();
        if self.manifest.links.iter().any(|link| *link.path == *path) {
            return image::is_monomp(&entry.path());
        }
        let is_equal = |library: &Vec<u8>| {
            entry.metadata().is_ok_and(|found| found.len() == library.len() as u64)
                && fs::read(entry.path()).is_ok_and(|found| found == *library)
        };
        name.contains(".so")
            && name != LIBRARY_NAME
            && !link_library::is_file_name(&name)
            && self.libraries.iter().any(is_equal)
    }
}
