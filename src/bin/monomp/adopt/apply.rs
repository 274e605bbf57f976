//! Carries out a survey's plan. Each step is atomic and can be repeated, and the directory works between any two.

use super::directory::{self, Directory, Occupant};
use super::hook;
use super::manifest::Manifest;
use super::survey::Plan;
use crate::install::files::{self, Content};
use crate::runtime;
use anyhow::{Context, Result};
use std::fs::{self, File, FileTimes};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, fchown, symlink};
use std::path::{Path, PathBuf};

pub struct Adoption<'a> {
    directory: &'a Directory,
    plan: &'a Plan,
    manifest: Manifest,
    /// What is missing or out of date: the files in `.monomp`, and then those that an earlier run put elsewhere.
    files: Vec<(PathBuf, Content)>,
}

impl<'a> Adoption<'a> {
    /// Changes nothing.
    pub fn prepare(directory: &'a Directory, mut manifest: Manifest, plan: &'a Plan) -> Result<Self> {
        let library = Content::File { bytes: runtime::LIBRARY.to_vec(), mode: 0o555 };
        let mut files = vec![(directory::library(), library)];
        if !plan.hook_names.is_empty() {
            files.extend(hook::support_files(&plan.hook_names)?);
        }
        for path in manifest.paths().filter(|path| directory.link_above(path).is_none()) {
            if directory.occupant(path)? == Occupant::Ours {
                files.push((path.to_owned(), directory::stand_in(path)));
            }
        }
        files.retain(|(path, content)| !content.is_at(&directory.root.join(path)));

        plan.replace.keys().for_each(|path| manifest.note_replaced(path));
        plan.add.keys().for_each(|path| manifest.note_added(path));
        for path in files.iter().map(|(path, _)| path).chain(plan.replace.keys()).chain(plan.add.keys()) {
            directory.check_permission(path)?;
        }
        Ok(Adoption { directory, plan, manifest, files })
    }

    pub fn changes_anything(&self) -> bool {
        !(self.files.is_empty() && self.plan.replace.is_empty() && self.plan.add.is_empty())
    }

    pub fn carry_out(&self) -> Result<()> {
        let directory = self.directory;
        directory.sweep_drafts(&self.manifest)?;
        self.manifest.write(directory)?;
        for (path, content) in &self.files {
            directory.put(path, content)?;
        }
        for path in self.plan.add.keys() {
            directory.put(path, &directory::stand_in(path))?;
        }
        for path in self.plan.replace.keys() {
            keep_original(directory, path).with_context(|| format!("cannot keep the original of {path:?}"))?;
            directory.put(path, &directory::stand_in(path))?;
        }
        Ok(())
    }
}

/// A hard link keeps everything, even the file's identity with its twin in a package cache, and takes no space.
fn keep_original(directory: &Directory, path: &Path) -> Result<()> {
    let (place, kept) = (directory.writable(path)?, directory.writable(&directory::original_of(path))?);
    files::make_parents(&kept)?;
    files::replace(&kept, |draft| match fs::hard_link(&place, draft) {
        Err(error) if !matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => copy(&place, draft),
        outcome => outcome,
    })
}

/// For file systems without hard links, and for mount points inside the directory.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(from)?;
    if metadata.is_symlink() {
        return symlink(fs::read_link(from)?, to);
    }
    let mut file = File::create_new(to)?;
    io::copy(&mut File::open(from)?, &mut file)?;
    // Only root can give a file away.
    let _ = fchown(&file, Some(metadata.uid()), Some(metadata.gid()));
    file.set_permissions(metadata.permissions())?;
    file.set_times(FileTimes::new().set_modified(metadata.modified()?))?;
    file.sync_all()
}
