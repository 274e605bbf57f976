//! adopt's links. Few users may make symbolic links on Windows, so a link is a forwarding DLL, or a copy of the library.
//! Its id follows the last section, where the loader does not look, so a link names its original wherever it is moved.

use super::layout::LINKS;
use super::manifest::{ID_LENGTH, Link, is_id};
use crate::files::Content;
use crate::runtime::link_library;
use crate::system;
use std::fs::{DirEntry, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

const MARK: &str = "monomp-link:";

pub struct Target {
    pub id: Option<String>,
    /// The way from the link to the adopted directory. It leads nowhere, since a link works wherever it is.
    pub root: PathBuf,
}

impl Target {
    pub fn of(place: &Path) -> Option<Self> {
        let (mut file, mut end) = (File::open(place).ok()?, [0; MARK.len() + ID_LENGTH]);
        file.seek(SeekFrom::End(-(end.len() as i64))).and_then(|_| file.read_exact(&mut end)).ok()?;
        let id = str::from_utf8(&end).ok()?.strip_prefix(MARK).filter(|id| is_id(id))?;
        Some(Self { id: Some(id.into()), root: path_of(id) })
    }

    /// Every marked file is adopt's, and none is tied to a depth.
    pub fn depth(&self) -> Option<usize> {
        Some(0)
    }
}

pub fn depth(path: &Path) -> usize {
    path.components().count() - 1
}

pub fn path_of(id: &str) -> PathBuf {
    Path::new(LINKS).join(id)
}

pub fn link(_path: &Path, link: &Link) -> Content {
    let bytes = [link_library::bytes(&link.peer.soname), MARK.as_bytes(), link.id.as_bytes()].concat();
    Content::File { bytes, mode: 0o555 }
}

pub fn may_be_link(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_file())
        && system::may_be_binary(&entry.file_name())
        && Target::of(&entry.path()).is_some()
}
