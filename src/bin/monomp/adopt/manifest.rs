//! The record of what `adopt` changed. docs/adopt.md describes the format.
//!
//! The manifest is written before the changes that it lists. How far each has got is read from the directory, so the
//! manifest is true wherever a run stops, and `restore` never has to write it.

use super::hook;
use super::layout::{self, MANIFEST};
use crate::binary::image;
use crate::files::{self, read_versioned};
use crate::runtime::soname::Peer;
use crate::system::{self, OsStrExt, OsStringExt};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};

const VERSION: u32 = 2;
pub const ID_LENGTH: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub links: Vec<Link>,
    /// The files that have Python load monomp.
    pub hooks: BTreeSet<StoredPath>,
}

/// A link to monomp that adopt made. It may have been moved or copied since.
#[derive(Clone, Serialize, Deserialize)]
pub struct Link {
    /// The link's target ends in this.
    pub id: String,
    /// Where adopt last saw the link.
    pub path: StoredPath,
    /// The file that the link replaced, below `.monomp/originals`. `None` if nothing was there.
    pub original: Option<StoredPath>,
    #[serde(flatten)]
    pub peer: Peer,
}

/// In version 1 every link led straight to the library, and was known by its path alone.
#[derive(Deserialize)]
struct Version1 {
    replaced: BTreeSet<StoredPath>,
    added: BTreeSet<StoredPath>,
}

impl Manifest {
    pub fn empty() -> Self {
        Self::with_hooks(BTreeSet::new())
    }

    pub fn with_hooks(hooks: BTreeSet<StoredPath>) -> Self {
        Manifest { version: VERSION, links: Vec::new(), hooks }
    }

    pub fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(MANIFEST);
        let Some(document) = read_versioned::<serde_json::Value>(&path, VERSION)? else { return Ok(None) };
        let damaged = || format!("{path:?} is damaged");
        if document["version"] != VERSION {
            return Self::upgrade(root, serde_json::from_value(document).with_context(damaged)?).map(Some);
        }
        let manifest: Self = serde_json::from_value(document).with_context(damaged)?;
        let mut ids = BTreeSet::new();
        for Link { id, peer, .. } in &manifest.links {
            ensure!(is_id(id) && ids.insert(id), "{}: {id:?} is no id, or is used twice", damaged());
            ensure!(!peer.soname.is_empty() && !peer.soname.contains('\0'), "{}: {id} has no soname", damaged());
        }
        Ok(Some(manifest))
    }

    fn upgrade(root: &Path, old: Version1) -> Result<Self> {
        let (hooks, added): (BTreeSet<_>, _) = old.added.into_iter().partition(|path| hook::is_hook(path));
        let mut links: Vec<_> = added.iter().map(|path| Link::added(path)).collect();
        for path in old.replaced {
            let (place, kept) = (root.join(&*path), root.join(layout::original_of(&path)));
            // An original that is a link may be relative to its old place.
            let file = fs::read_link(&kept).map_or(kept.clone(), |target| place.with_file_name("").join(target));
            let peer = Peer::replacing(&path, image::inspect(&file).ok().flatten().as_ref());
            links.push(Link::replacing(&path, &kept, peer)?);
        }
        Ok(Manifest { version: VERSION, links, hooks })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.links.iter().map(|link| &link.path).chain(&self.hooks).map(Deref::deref)
    }
}

impl Link {
    pub fn added(path: &Path) -> Self {
        Self { id: id(path, b"nothing"), path: path.into(), original: None, peer: Peer::replacing(path, None) }
    }

    /// The id is a hash of the path and the original, so a link from another directory cannot claim a different file.
    pub fn replacing(path: &Path, original: &Path, peer: Peer) -> Result<Self> {
        let id = id(path, &digest(original)?.unwrap_or_default());
        Ok(Self { id, path: path.into(), original: Some(path.into()), peer })
    }

    /// Where the original is, relative to the directory.
    pub fn kept(&self) -> Option<PathBuf> {
        self.original.as_deref().map(layout::original_of)
    }
}

fn id(path: &Path, contents: &[u8]) -> String {
    let hash = Sha256::new().chain_update(contents).chain_update(path.as_os_str().as_bytes()).finalize();
    hash[..ID_LENGTH / 2].iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn is_id(text: &str) -> bool {
    text.len() == ID_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A hash of an entry's type and mode, and of its bytes or its target. `None` if there is no entry.
pub fn digest(place: &Path) -> Result<Option<[u8; 32]>> {
    let Some(found) = files::entry(place)? else { return Ok(None) };
    let contents = match () {
        () if found.is_symlink() => fs::read_link(place).map(|target| target.into_os_string().into_vec()),
        () if found.is_file() => fs::read(place),
        () => Ok(Vec::new()),
    };
    let contents = contents.with_context(|| format!("cannot read {place:?}"))?;
    Ok(Some(Sha256::new().chain_update(system::mode(&found).to_le_bytes()).chain_update(contents).finalize().into()))
}

/// A path below the adopted directory: a string, or an array of bytes if it is not UTF-8.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct StoredPath(PathBuf);

impl Deref for StoredPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl From<&Path> for StoredPath {
    fn from(path: &Path) -> Self {
        Self(path.to_owned())
    }
}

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
