//! Tells a link that was deleted from one that was moved out of the directory.
//!
//! Each link has a second name in `.monomp`, a hard link. Deleting the link leaves that twin alone with its inode, and
//! moving it within a file system does not.

use super::directory::Directory;
use super::layout::STATE;
use super::manifest::Link;
use super::target::{self, Target};
use crate::binary::adopted::TWIN_PREFIX;
use crate::files;
use crate::system::{self, FileId};
use std::fs;
use std::iter::repeat_n;
use std::path::{Path, PathBuf};

/// A twin lies as deep as its link, so that the same target leads to monomp. Some tools fail on a dangling link.
pub fn path_of(link: &Link) -> PathBuf {
    let padding = repeat_n("twins", target::depth(&link.path).saturating_sub(1));
    [STATE].into_iter().chain(padding).chain([&*format!("{TWIN_PREFIX}{}", link.id)]).collect()
}

/// Makes the link's twin. A file system without hard links gets none, and `restore` then keeps what it is unsure of.
pub fn make(directory: &Directory, link: &Link) {
    let id = |path: &Path| FileId::of_entry(path).ok();
    let place = directory.root.join(&*link.path);
    if let Ok(twin) = directory.writable(&path_of(link))
        && id(&twin) != id(&place)
    {
        let _ = files::remove(&twin).and_then(|()| files::make_parents(&twin)).map(|()| fs::hard_link(&place, &twin));
    }
}

/// Whether the link still exists somewhere, if that is known.
pub fn link_exists(directory: &Directory, link: &Link) -> Option<bool> {
    let twin = directory.root.join(path_of(link));
    Target::of(&twin).and(system::link_count(&twin).ok()).map(|count| count > 1)
}
