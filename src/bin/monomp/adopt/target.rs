//! The targets of adopt's links. Each is a relative path to `.monomp/links/ID`, so a link names its original wherever
//! it is moved.

use super::layout::{LINKS, STATE};
use super::manifest::{Link, is_id};
use crate::files::{self, Content};
use crate::names::FILE_NAME;
use crate::runtime::link_library;
use std::fs::{self, DirEntry};
use std::iter::successors;
use std::path::{Component, Path, PathBuf};

/// As many as the kernel follows.
const MOST_LINKS: usize = 40;

/// The target of a link that leads into some `.monomp`.
pub struct Target {
    /// `None` if the link leads straight to the library, as with a manifest of version 1.
    pub id: Option<String>,
    /// The way from the link to the adopted directory.
    pub root: PathBuf,
}

impl Target {
    pub fn of(place: &Path) -> Option<Self> {
        let target = fs::read_link(place).ok()?;
        let (directory, name) = (target.parent()?, target.file_name()?.to_str()?);
        if directory.ends_with(LINKS) && is_id(name) {
            return Some(Self { id: Some(name.into()), root: directory.parent()?.parent()?.into() });
        }
        let is_library = directory.ends_with(STATE) && (name == FILE_NAME || link_library::is_file_name(name));
        is_library.then(|| Self { id: None, root: directory.parent().unwrap_or(directory).into() })
    }

    /// How many directories deep the link was made. `None` if the target is not spelt as adopt spells its links.
    pub fn depth(&self) -> Option<usize> {
        self.root.components().all(|part| part == Component::ParentDir).then(|| self.root.components().count())
    }
}

pub fn depth(path: &Path) -> usize {
    path.components().count() - 1
}

pub fn path_of(id: &str) -> PathBuf {
    Path::new(LINKS).join(id)
}

/// The link to put at `path`.
pub fn link(path: &Path, link: &Link) -> Content {
    Content::Link(files::relative_target(path, &path_of(&link.id)))
}

/// Whether the entry is of the kind that adopt makes its links of.
pub fn may_be_link(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_symlink())
}

/// Whether `place` is one of adopt's links or leads to one, even one that a move has broken.
pub fn leads_to_monomp(place: &Path) -> bool {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    successors(Some(place.to_owned()), follow).take(MOST_LINKS).any(|link| Target::of(&link).is_some())
}
