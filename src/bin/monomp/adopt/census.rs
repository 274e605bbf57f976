//! What has become of each of the manifest's links. Both commands start from this. It changes nothing.

use super::directory::Directory;
use super::guess::{self, Candidate};
use super::manifest::{self, Link, Manifest};
use super::target::{self, Target};
use super::traces::{self, Kind, StandIn, Traces};
use super::twin;
use crate::files;
use crate::terminal::shown;
use anyhow::{Result, bail};
use std::path::PathBuf;

pub enum Fate {
    /// It or its copies are at these paths. If one is the manifest's, that comes first.
    At(Vec<PathBuf>),
    /// Another file has taken its place.
    Upgraded,
    Removed,
    /// It is not in the directory, but may have been moved out of it.
    Missing,
    /// It still exists, where it can be neither seen nor changed, because of this directory or link.
    Beyond(PathBuf),
    /// Neither it nor an original is there, as when a run was stopped early.
    Nothing,
}

pub struct Census {
    /// In the manifest's order.
    pub fates: Vec<Fate>,
    pub hooks: Vec<PathBuf>,
    pub drafts: Vec<PathBuf>,
}

pub fn take(directory: &Directory, manifest: &Manifest) -> Result<Census> {
    let Traces { stand_ins, hooks, drafts, unreadable } = traces::find(directory, manifest);
    let links = &manifest.links;
    let mut places = vec![Vec::new(); links.len()];
    let mut unsure = Vec::new();
    for stand_in in &stand_ins {
        match certain_origin(links, stand_in) {
            Some(index) => places[index].push(stand_in.path.clone()),
            None => unsure.push(stand_in),
        }
    }

    let mut candidates = Vec::new();
    for (index, link) in links.iter().enumerate() {
        if link.original.is_none() || directory.has_original(link)? {
            candidates.push(Candidate { index, link, has_left: !places[index].iter().any(|it| *it == *link.path) });
        }
    }
    let mut is_certain = unreadable.is_empty();
    for stand_in in unsure {
        let is_named = matches!(stand_in.kind, Kind::Named(_));
        match if is_named { None } else { guess::origin(directory, stand_in, &candidates)? } {
            Some(index) => places[index].push(stand_in.path.clone()),
            None if matches!(stand_in.kind, Kind::File) => continue,
            None => bail!(
                "nothing was changed, because {} is a link that adopt made, and {} does not have its original. If it \
                 belongs to another adopted directory, give that one or move it back there. Otherwise reinstall its \
                 package, or delete it",
                shown(directory.root.join(&stand_in.path)),
                shown(&directory.root)
            ),
        }
        is_certain = false;
    }

    let fate = |(link, mut places): (&Link, Vec<PathBuf>)| {
        places.sort_by_key(|path| *path != *link.path);
        if places.is_empty() { absence(directory, link, &unreadable, is_certain) } else { Ok(Fate::At(places)) }
    };
    Ok(Census { fates: links.iter().zip(places).map(fate).collect::<Result<_>>()?, hooks, drafts })
}

fn certain_origin(links: &[Link], StandIn { path, kind }: &StandIn) -> Option<usize> {
    match kind {
        Kind::Named(id) => links.iter().position(|link| link.id == *id),
        Kind::Plain(Some(made_at)) if *made_at != target::depth(path) => None,
        Kind::Plain(_) | Kind::File => {
            let mut listed = (0..links.len()).filter(|&index| *links[index].path == **path);
            listed.next().filter(|_| listed.next().is_none())
        }
    }
}

/// The fate of a link that was not found. `is_certain` if the whole directory was seen, and no link was guessed at.
fn absence(directory: &Directory, link: &Link, unreadable: &[PathBuf], is_certain: bool) -> Result<Fate> {
    let place = directory.root.join(&*link.path);
    if let Some(above) = directory.link_out_above(&link.path).filter(|_| Target::of(&place).is_some()) {
        return Ok(Fate::Beyond(above.into()));
    }
    let exists = twin::link_exists(directory, link);
    if let (Some(true), Some(hidden)) = (exists, unreadable.first()) {
        return Ok(Fate::Beyond(hidden.clone()));
    }
    let Some(kept) = link.kept().filter(|kept| directory.root.join(kept).symlink_metadata().is_ok()) else {
        return Ok(Fate::Nothing);
    };
    let is_occupied = files::entry(&place)?.is_some() && Target::of(&place).is_none();
    Ok(match exists {
        _ if is_occupied && manifest::digest(&place)? == manifest::digest(&directory.root.join(kept))? => {
            Fate::Upgraded
        }
        _ if !is_certain => Fate::Missing,
        Some(false) | None if is_occupied => Fate::Upgraded,
        Some(false) => Fate::Removed,
        Some(true) | None => Fate::Missing,
    })
}
