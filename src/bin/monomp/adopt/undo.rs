//! Puts the originals back. Like adoption, it can be stopped and repeated at any step.

use super::directory::Directory;
use super::inventory::{Inventory, LinkStatus};
use super::layout::{LEFT_OVER, MANIFEST, ORIGINALS, STATE};
use super::manifest::{Link, Manifest};
use super::{hook, libraries};
use crate::files;
use crate::system;
use crate::terminal::shown;
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Paths are relative to the directory.
pub enum Step {
    /// The last step for an original moves it, and any before that copy it.
    PutBack {
        listed: PathBuf,
        kept: PathBuf,
        place: PathBuf,
        is_last: bool,
    },
    Remove(PathBuf),
    /// An upgrade put a newer file at this path, and that file stays.
    Superseded(PathBuf),
    /// The link was removed with its package, so the original does not come back.
    Uninstalled(PathBuf),
    /// Nothing here claims this original, but something elsewhere may need it.
    SetAside {
        listed: PathBuf,
        kept: PathBuf,
        place: PathBuf,
    },
}

/// Works out every step and checks that each is permitted, without taking any.
pub fn plan(directory: &Directory, manifest: &Manifest, inventory: &Inventory) -> Result<Vec<Step>> {
    for path in manifest.hooks.iter().filter(|path| directory.root.join(&***path).exists()) {
        directory.link_out_above(path).map_or(Ok(()), |above| refuse_unreachable(directory, path, above))?;
    }
    let mut steps: Vec<_> = inventory.hooks.iter().cloned().map(Step::Remove).collect();
    for (link, status) in manifest.links.iter().zip(&inventory.statuses) {
        let listed = link.path.to_path_buf();
        match (status, link.kept()) {
            (LinkStatus::At(places), None) => steps.extend(places.iter().cloned().map(Step::Remove)),
            (LinkStatus::At(places), Some(kept)) => {
                ensure!(
                    directory.has_original(link)?,
                    "the original of {:?} is missing from {:?}, so nothing was changed. \
                     Reinstall its package, or delete the link, and run this command again",
                    places[0],
                    directory.root.join(ORIGINALS)
                );
                let places = places.iter().cloned().enumerate().rev();
                steps.extend(places.map(|(index, place)| Step::PutBack {
                    listed: listed.clone(),
                    kept: kept.clone(),
                    place,
                    is_last: index == 0,
                }));
            }
            (LinkStatus::Upgraded, _) => steps.push(Step::Superseded(listed)),
            (LinkStatus::Removed, _) => steps.push(Step::Uninstalled(listed)),
            (LinkStatus::Missing, Some(kept)) => steps.push(set_aside(directory, listed, kept, &steps)),
            (LinkStatus::Unreachable(obstacle), _) => refuse_unreachable(directory, &listed, obstacle)?,
            (LinkStatus::Missing | LinkStatus::NeverMade, _) => {}
        }
    }
    let is_listed = |kept: &PathBuf| manifest.links.iter().filter_map(Link::kept).any(|listed| listed == *kept);
    for kept in directory.files_below(Path::new(ORIGINALS))? {
        if !is_listed(&kept) && kept != files::draft_beside(&kept) {
            steps.push(set_aside(directory, kept.strip_prefix(ORIGINALS)?.into(), kept, &steps));
        }
    }

    // A link works for as long as its companion is there.
    steps.sort_by_key(|step| matches!(step, Step::Remove(path) if libraries::is_companion(path)));
    directory
        .files_below(Path::new(STATE))
        .unwrap_or_default()
        .iter()
        .try_for_each(|path| directory.check_unused(path))?;
    for step in &steps {
        match step {
            Step::PutBack { kept, place, .. } | Step::SetAside { kept, place, .. } => {
                directory.check_permission(kept)?;
                directory.check_permission(place)?;
            }
            Step::Remove(place) => directory.check_permission(place)?,
            Step::Superseded(_) | Step::Uninstalled(_) => {}
        }
    }
    Ok(steps)
}

fn refuse_unreachable(directory: &Directory, path: &Path, obstacle: &Path) -> Result<()> {
    let obstacle = directory.root.join(obstacle);
    let cause = if obstacle.is_symlink() { "is a symbolic link to another directory" } else { "cannot be read" };
    bail!("nothing was changed, because {} is out of reach: {} {cause}", shown(path), shown(&obstacle))
}

/// Sets an original aside under its old path if that is free, or else in a numbered directory.
fn set_aside(directory: &Directory, listed: PathBuf, kept: PathBuf, earlier: &[Step]) -> Step {
    let is_taken = |path: &Path| {
        directory.root.join(path).symlink_metadata().is_ok()
            || earlier.iter().any(|step| matches!(step, Step::SetAside { place, .. } if place == path))
    };
    let (mut place, mut number) = (Path::new(LEFT_OVER).join(&listed), 1);
    while is_taken(&place) {
        number += 1;
        place = Path::new(LEFT_OVER).join(number.to_string()).join(&listed);
    }
    Step::SetAside { listed, kept, place }
}

pub fn carry_out(directory: &Directory, inventory: &Inventory, steps: &[Step]) -> Result<()> {
    inventory.drafts.iter().try_for_each(|path| files::remove(&directory.writable(path)?))?;
    for step in steps {
        match step {
            Step::PutBack { kept, place, is_last: false, .. } => {
                let kept = directory.writable(kept)?;
                // A hard link needs no space, but ties together what would have been two files.
                let link = |draft: &Path| fs::remove_file(draft).or(Ok(())).and_then(|()| fs::hard_link(&kept, draft));
                files::replace(&directory.writable(place)?, |draft| {
                    files::copy(&kept, draft).or_else(|_| link(draft))
                })?;
            }
            Step::PutBack { kept, place, .. } | Step::SetAside { kept, place, .. } => {
                move_file(&directory.writable(kept)?, &directory.writable(place)?)?;
            }
            Step::Remove(path) if hook::is_hook(path) => hook::remove(&directory.writable(path)?)?,
            Step::Remove(path) => directory.remove(path)?,
            Step::Superseded(_) | Step::Uninstalled(_) => {}
        }
    }
    remove_state(directory)
}

fn move_file(from: &Path, to: &Path) -> Result<()> {
    files::make_parents(to)?;
    match system::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            files::replace(to, |draft| files::copy(from, draft)).and_then(|()| files::remove(from))
        }
        outcome => {
            files::sync_parent(to);
            outcome.with_context(|| format!("cannot put back {to:?}"))
        }
    }
}

/// The manifest goes last: while it is there, another run can finish the job.
pub fn remove_state(directory: &Directory) -> Result<()> {
    let (state, manifest) = (directory.root.join(STATE), directory.root.join(MANIFEST));
    let remove = || {
        for entry in fs::read_dir(&state)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())?;
            } else if entry.path() != manifest {
                fs::remove_file(entry.path())?;
            }
        }
        files::remove(&manifest)?;
        anyhow::Ok(fs::remove_dir(&state)?)
    };
    if state.exists() { remove().with_context(|| format!("cannot remove {state:?}")) } else { Ok(()) }
}
