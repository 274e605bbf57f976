//! Works out which of the manifest's links a moved link or copy came from, when its target holds no id.

use super::artifacts::{Kind, Replacement};
use super::directory::Directory;
use super::manifest::{self, Link};
use super::target;
use crate::binary::image;
use crate::terminal::shown;
use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::fs;

/// One of the manifest's links that still has its original, or never had one.
pub struct Candidate<'a> {
    pub index: usize,
    pub link: &'a Link,
    /// Whether the link has gone from the path that the manifest gives.
    pub has_left: bool,
}

/// The index in the manifest of the link that `replacement` came from. `None` for a file that may be the user's own
/// copy of monomp.
pub fn origin(directory: &Directory, replacement: &Replacement, candidates: &[Candidate]) -> Result<Option<usize>> {
    let (path, place) = (&replacement.path, directory.root.join(&replacement.path));
    let is_possible = |Candidate { link, has_left, .. }: &&Candidate| match replacement.kind {
        Kind::Plain(Some(made_at)) if made_at != target::depth(path) => made_at == target::depth(&link.path),
        Kind::File if *link.path == **path => true,
        // Only adopt gives the library a soname.
        Kind::File if image::inspect(&place).ok().flatten().is_some_and(|object| object.soname.is_some()) => {
            fs::read(directory.root.join(target::path_of(&link.id))).ok() == fs::read(&place).ok()
        }
        Kind::File => *has_left && link.path.file_name() == path.file_name(),
        _ => true,
    };
    let scored: Vec<_> = candidates.iter().filter(is_possible).map(|it| (it, evidence(replacement, it))).collect();
    // No kind of evidence outweighs another: a candidate is out only if some other is as good in every way.
    let beats = |one: &Evidence, other: &Evidence| one != other && one.iter().zip(other).all(|(a, b)| a >= b);
    let unbeaten = scored.iter().filter(|(_, score)| !scored.iter().any(|(_, rival)| beats(rival, score)));
    let best: Vec<_> = unbeaten.map(|(candidate, _)| *candidate).collect();

    let digest = |it: &&Candidate| it.link.kept().map(|kept| manifest::digest(&directory.root.join(kept))).transpose();
    if best.iter().map(digest).collect::<Result<BTreeSet<_>>>()?.len() > 1 {
        let describe = |it: &&Candidate| match it.link.kept() {
            Some(kept) => {
                format!("\n  {}, whose original is {}", shown(&*it.link.path), shown(directory.root.join(kept)))
            }
            None => format!("\n  {}, where there was nothing before", shown(&*it.link.path)),
        };
        bail!(
            "nothing was changed, because {} may have come from any of these:{}\n\
             Move it back, or move the right original over it, and run this command again.",
            shown(&place),
            best.iter().map(describe).collect::<String>()
        );
    }
    Ok(best.first().map(|candidate| candidate.index))
}

/// Four signs that a candidate is the origin, as `evidence` lists them. More is better in each.
type Evidence = [usize; 4];

fn evidence(Replacement { path, kind }: &Replacement, candidate: &Candidate) -> Evidence {
    let listed = &candidate.link.path;
    let common_suffix = path.iter().rev().zip(listed.iter().rev()).take_while(|(one, other)| one == other).count();
    let is_as_deep = matches!(kind, Kind::Plain(Some(made_at)) if *made_at == target::depth(listed));
    [common_suffix, is_as_deep.into(), (path.parent() == listed.parent()).into(), candidate.has_left.into()]
}
