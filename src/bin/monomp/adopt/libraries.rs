//! The files that the links lead to.

use super::layout::{self, STATE};
use super::manifest::Link;
use super::target;
use crate::files::{self, Content};
use crate::names::FILE_NAME;
use crate::runtime::{self, link_library};
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A link library finds the library from this many directories down, so the user may link to it at any usual depth.
const LEAST_SEARCH_DEPTH: usize = 8;

/// The files that `links` need, in an order in which to write them. `deepest` is the depth of the deepest link.
///
/// A linker must find the soname that each link's original had. The library itself takes that of the link nearest the
/// top, which programs are likeliest to load or link to. Any other soname gets a link library.
pub fn files(links: &[Link], deepest: usize) -> Result<Vec<(PathBuf, Content)>> {
    let read_only = |bytes| Content::File { bytes, mode: 0o555 };
    let main = links.iter().min_by_key(|link| (target::depth(&link.path), &link.path)).map(|link| &link.peer);
    let library = main.map_or_else(|| Ok(runtime::LIBRARY.to_vec()), |peer| peer.library())?;
    // `$ORIGIN` is the directory of the link by which the loader came, whatever that leads to.
    let entries = (0..=deepest.max(LEAST_SEARCH_DEPTH)).map(|depth| format!("$ORIGIN/{}{STATE}", "../".repeat(depth)));
    let runpath = entries.collect::<Vec<_>>().join(":");

    let (mut others, mut targets) = (BTreeMap::new(), Vec::new());
    for link in links {
        let name = if Some(&link.peer) == main { FILE_NAME.into() } else { link_library::file_name(&link.peer) };
        targets.push((target::path_of(&link.id), Content::Link(Path::new("..").join(&name))));
        targets.extend(twins_target(link));
        if name != FILE_NAME {
            others.entry(Path::new(STATE).join(name)).or_insert(&link.peer);
        }
    }
    let mut files = vec![(layout::library(), read_only(library))];
    for (path, peer) in others {
        files.push((path, read_only(link_library::build(peer, runpath.as_bytes())?)));
    }
    files.extend(targets);
    Ok(files)
}

/// No place in `.monomp` is as shallow as a link at the top, so its twin needs a target of its own.
fn twins_target(link: &Link) -> Option<(PathBuf, Content)> {
    let path = Path::new(STATE).join(target::path_of(&link.id));
    let content = Content::Link(files::relative_target(&path, &layout::library()));
    (target::depth(&link.path) == 0).then_some((path, content))
}

/// The file that the link at `path` needs beside it. A symbolic link needs none.
pub fn companion_of(_path: &Path) -> Option<PathBuf> {
    None
}

pub fn is_companion(_path: &Path) -> bool {
    false
}
