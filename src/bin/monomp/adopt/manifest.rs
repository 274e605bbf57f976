//! The record of what `adopt` changed. docs/adopt.md describes the format.
//!
//! It is written before the changes that it lists. How far each has got is read from the directory itself, so the
//! manifest is true wherever a run stops, and `restore` never has to write it.

use super::directory::{Directory, MANIFEST};
use crate::install::files::{self, Content};
use crate::install::receipt::read_versioned;
use anyhow::Result;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// Each has its original in `.monomp/originals`.
    replaced: BTreeSet<StoredPath>,
    /// Nothing was at these paths before.
    added: BTreeSet<StoredPath>,
}

impl Manifest {
    pub fn empty() -> Self {
        Manifest { version: VERSION, replaced: BTreeSet::new(), added: BTreeSet::new() }
    }

    pub fn read(root: &Path) -> Result<Option<Self>> {
        read_versioned(&root.join(MANIFEST), VERSION)
    }

    pub fn write(&self, directory: &Directory) -> Result<()> {
        directory.put(Path::new(MANIFEST), &Content::text(serde_json::to_string_pretty(self)? + "\n"))
    }

    pub fn replaced(&self) -> impl Iterator<Item = &Path> {
        self.replaced.iter().map(|path| path.0.as_path())
    }

    pub fn added(&self) -> impl Iterator<Item = &Path> {
        self.added.iter().map(|path| path.0.as_path())
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.replaced().chain(self.added())
    }

    /// An upgrade can turn a path of one kind into the other.
    pub fn note_replaced(&mut self, path: &Path) {
        self.added.remove(&StoredPath(path.to_owned()));
        self.replaced.insert(StoredPath(path.to_owned()));
    }

    pub fn note_added(&mut self, path: &Path) {
        self.replaced.remove(&StoredPath(path.to_owned()));
        self.added.insert(StoredPath(path.to_owned()));
    }
}

/// A path below the adopted directory: a string, or an array of bytes if it is not UTF-8.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct StoredPath(PathBuf);

impl Serialize for StoredPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.to_str() {
            Some(text) => serializer.serialize_str(text),
            None => serializer.collect_seq(self.0.as_os_str().as_bytes()),
        }
    }
}

impl<'de> Deserialize<'de> for StoredPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a path")]
        enum Spelling {
            Text(String),
            Bytes(Vec<u8>),
        }
        let path = match Spelling::deserialize(deserializer)? {
            Spelling::Text(text) => PathBuf::from(text),
            Spelling::Bytes(bytes) => PathBuf::from(OsString::from_vec(bytes)),
        };
        if !files::descends(&path) {
            return Err(de::Error::custom(format!("{path:?} is not below the directory")));
        }
        Ok(StoredPath(path))
    }
}
