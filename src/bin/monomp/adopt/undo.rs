//! Puts the originals back. It needs no free space, and like adoption it can be stopped and repeated at any step.

use super::apply;
use super::directory::{self, Directory, MANIFEST, Occupant, STATE};
use super::manifest::Manifest;
use crate::install::files;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub enum Step {
    /// `place` differs from `listed` if the link has been moved or copied since.
    PutBack {
        listed: PathBuf,
        place: PathBuf,
    },
    Remove(PathBuf),
    /// An upgrade put a newer file there, which stays.
    Superseded(PathBuf),
    /// Its package was removed, and does not come back.
    Uninstalled(PathBuf),
}

/// Changes nothing.
pub fn plan(directory: &Directory, manifest: &Manifest) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for path in manifest.added() {
        if directory.occupant(path)? == Occupant::Ours {
            steps.push(Step::Remove(path.to_owned()));
        }
    }

    // These come before the listed paths, which use up their originals.
    let mut moved = Vec::new();
    for place in unlisted_links(directory, manifest) {
        let namesakes = manifest.replaced().filter(|path| path.file_name() == place.file_name());
        let kept = namesakes.filter(|path| has_original(directory, path));
        match kept.min_by_key(|path| directory.root.join(path).is_symlink()) {
            Some(listed) => {
                moved.push(listed);
                steps.push(Step::PutBack { listed: listed.to_owned(), place });
            }
            None if manifest.added().any(|path| path.file_name() == place.file_name()) => {
                steps.push(Step::Remove(place));
            }
            None => {}
        }
    }

    for path in manifest.replaced() {
        let (occupant, kept) = (directory.occupant(path)?, has_original(directory, path));
        match occupant {
            Occupant::Ours => {
                ensure!(
                    kept,
                    "the original of {path:?} is missing from {:?}, so nothing was changed. \
                     Reinstall its package, or delete the link, and run this command again",
                    directory.root.join(directory::ORIGINALS)
                );
                steps.push(Step::PutBack { listed: path.to_owned(), place: path.to_owned() });
            }
            _ if !kept || moved.contains(&path) => {}
            Occupant::Other => steps.push(Step::Superseded(path.to_owned())),
            Occupant::Nothing => steps.push(Step::Uninstalled(path.to_owned())),
        }
    }

    for step in &steps {
        match step {
            Step::PutBack { listed, place } => {
                directory.check_permission(&directory::original_of(listed))?;
                directory.check_permission(place)?;
            }
            Step::Remove(place) => directory.check_permission(place)?,
            Step::Superseded(_) | Step::Uninstalled(_) => {}
        }
    }
    Ok(steps)
}

pub fn carry_out(directory: &Directory, manifest: &Manifest, steps: &[Step]) -> Result<()> {
    directory.sweep_drafts(manifest)?;
    for step in steps {
        match step {
            Step::PutBack { listed, place } => put_back(directory, listed, place)?,
            Step::Remove(path) => files::remove(&directory.writable(path)?)?,
            Step::Superseded(_) | Step::Uninstalled(_) => {}
        }
    }
    remove_state(directory)
}

fn has_original(directory: &Directory, path: &Path) -> bool {
    fs::symlink_metadata(directory.root.join(directory::original_of(path))).is_ok()
}

fn put_back(directory: &Directory, listed: &Path, place: &Path) -> Result<()> {
    let (kept, destination) = (directory.writable(&directory::original_of(listed))?, directory.writable(place)?);
    if listed != place {
        // Several links may have come from this one, so the original stays where it is for now.
        return files::replace(&destination, |draft| {
            fs::hard_link(&kept, draft).or_else(|_| apply::copy(&kept, draft))
        });
    }
    match fs::rename(&kept, &destination) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            files::replace(&destination, |draft| apply::copy(&kept, draft))
        }
        outcome => {
            files::sync_parent(&destination);
            outcome.with_context(|| format!("cannot put back {destination:?}"))
        }
    }
}

/// Links to our library that the manifest does not know, because someone moved or copied a package.
fn unlisted_links(directory: &Directory, manifest: &Manifest) -> Vec<PathBuf> {
    let (mut links, mut pending) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(below) = pending.pop() {
        for entry in fs::read_dir(directory.root.join(&below)).into_iter().flatten().flatten() {
            let (path, Ok(kind)) = (below.join(entry.file_name()), entry.file_type()) else { continue };
            if kind.is_dir() && entry.file_name() != STATE && !entry.path().join(MANIFEST).exists() {
                pending.push(path);
            } else if kind.is_symlink()
                && directory::links_to_library(&entry.path())
                && manifest.paths().all(|listed| listed != path)
            {
                links.push(path);
            }
        }
    }
    links.sort();
    links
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
