//! What has become of each of the manifest's links. `adopt` and `restore` both start from this inventory.

use super::artifacts::{self, Artifacts, Kind, Replacement};
use super::directory::Directory;
use super::guess::{self, Candidate};
use super::manifest::{self, Link, Manifest};
use super::target::{self, Target};
use super::twin;
use crate::files;
use crate::terminal::shown;
use anyhow::{Result, bail};
use std::path::PathBuf;

pub enum LinkStatus {
    /// The link or its copies are at these paths. If one is the manifest's, that comes first.
    At(Vec<PathBuf>),
    /// Another file has taken the link's place.
    Upgraded,
    Removed,
    /// The link is not in the directory, but may have been moved out of it.
    Missing,
    /// The link still exists, but this unreadable directory or symlink keeps it from being seen or changed.
    Unreachable(PathBuf),
    /// Neither the link nor an original is there, as when a run was stopped early.
    NeverMade,
}

pub struct Inventory {
    /// In the manifest's order.
    pub statuses: Vec<LinkStatus>,
    pub hooks: Vec<PathBuf>,
    /// Half-written files that a killed run left.
    pub drafts: Vec<PathBuf>,
}

pub fn take(directory: &Directory, manifest: &Manifest) -> Result<Inventory> {
    let Artifacts { replacements, hooks, drafts, unreadable } = artifacts::find(directory, manifest);
    let links = &manifest.links;
    let mut places = vec![Vec::new(); links.len()];
    let mut unsure = Vec::new();
    for replacement in &replacements {
        match certain_origin(links, replacement) {
            Some(index) => places[index].push(replacement.path.clone()),
            None => unsure.push(replacement),
        }
    }

    let mut candidates = Vec::new();
    for (index, link) in links.iter().enumerate() {
        if link.original.is_none() || directory.has_original(link)? {
            candidates.push(Candidate { index, link, has_left: !places[index].iter().any(|it| *it == *link.path) });
        }
    }
    let mut is_certain = unreadable.is_empty();
    for replacement in unsure {
        let is_named = matches!(replacement.kind, Kind::Named(_));
        match if is_named { None } else { guess::origin(directory, replacement, &candidates)? } {
            Some(index) => places[index].push(replacement.path.clone()),
            None if matches!(replacement.kind, Kind::File) => continue,
            None => bail!(
                "nothing was changed, because {} is a link that adopt made, and {} does not have its original. If it \
                 belongs to another adopted directory, give that one or move it back there. Otherwise reinstall its \
                 package, or delete it",
                shown(directory.root.join(&replacement.path)),
                shown(&directory.root)
            ),
        }
        is_certain = false;
    }

    let status = |(link, mut places): (&Link, Vec<PathBuf>)| {
        places.sort_by_key(|path| *path != *link.path);
        if places.is_empty() {
            status_of_absent(directory, link, &unreadable, is_certain)
        } else {
            Ok(LinkStatus::At(places))
        }
    };
    Ok(Inventory { statuses: links.iter().zip(places).map(status).collect::<Result<_>>()?, hooks, drafts })
}

fn certain_origin(links: &[Link], Replacement { path, kind }: &Replacement) -> Option<usize> {
    match kind {
        Kind::Named(id) => links.iter().position(|link| link.id == *id),
        Kind::Plain(Some(made_at)) if *made_at != target::depth(path) => None,
        Kind::Plain(_) | Kind::File => {
            let mut listed = (0..links.len()).filter(|&index| *links[index].path == **path);
            listed.next().filter(|_| listed.next().is_none())
        }
    }
}

/// The status of a link that was not found. `is_certain` if the whole directory was seen, and no link was guessed at.
fn status_of_absent(
    directory: &Directory,
    link: &Link,
    unreadable: &[PathBuf],
    is_certain: bool,
) -> Result<LinkStatus> {
    let place = directory.root.join(&*link.path);
    if let Some(above) = directory.link_out_above(&link.path).filter(|_| Target::of(&place).is_some()) {
        return Ok(LinkStatus::Unreachable(above.into()));
    }
    let exists = twin::link_exists(directory, link);
    if let (Some(true), Some(hidden)) = (exists, unreadable.first()) {
        return Ok(LinkStatus::Unreachable(hidden.clone()));
    }
    let Some(kept) = link.kept().filter(|kept| directory.root.join(kept).symlink_metadata().is_ok()) else {
        return Ok(LinkStatus::NeverMade);
    };
    let is_occupied = files::entry(&place)?.is_some() && Target::of(&place).is_none();
    Ok(match exists {
        _ if is_occupied && manifest::digest(&place)? == manifest::digest(&directory.root.join(kept))? => {
            LinkStatus::Upgraded
        }
        _ if !is_certain => LinkStatus::Missing,
        Some(false) | None if is_occupied => LinkStatus::Upgraded,
        Some(false) => LinkStatus::Removed,
        Some(true) | None => LinkStatus::Missing,
    })
}
