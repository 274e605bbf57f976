//! The files in `.monomp` that the links lead to.

use super::directory::Directory;
use super::layout::{self, ORIGINALS, STATE};
use super::manifest::{Link, is_id};
use super::{target, twin};
use crate::binary::adopted::TWIN_PREFIX;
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
        targets.extend(twin::support_file(link));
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

/// Removes from `.monomp` the links and link libraries that are not `wanted`, and half-written files.
pub fn prune(directory: &Directory, wanted: &[PathBuf]) -> Result<()> {
    for path in directory.files_below(Path::new(STATE))? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_replaceable = !path.starts_with(ORIGINALS)
            && (is_id(&name) || name.starts_with(TWIN_PREFIX) || link_library::is_file_name(&name));
        if is_replaceable && !wanted.contains(&path) || path == files::draft_beside(&path) {
            files::remove(&directory.root.join(path))?;
        }
    }
    Ok(())
}
