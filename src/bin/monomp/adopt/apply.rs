//! Carries out a plan to adopt. Each step is atomic and can be repeated, and the directory works between any two.

use super::directory::Directory;
use super::inventory::{Inventory, LinkStatus};
use super::layout::{self, ORIGINALS};
use super::manifest::{Link, Manifest};
use super::plan::Plan;
use super::{hook, libraries, python, state, target, twin};
use crate::files::{self, Content};
use crate::system;
use anyhow::{Context, Result};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

type Files = Vec<(PathBuf, Content)>;

/// Paths are relative to the directory. Each list of files holds only what is missing or out of date.
pub struct Adoption<'a> {
    directory: &'a Directory,
    /// The links that are still wanted, at their old paths: those paths identify the links that have no id yet.
    before: Manifest,
    after: Manifest,
    /// Files to delete: those that a killed run half wrote, and the originals of upgraded or removed packages.
    stale: Vec<PathBuf>,
    /// The files in `.monomp`.
    state: Files,
    /// Existing links whose targets must be written again.
    relinked: Files,
    hooks: Files,
    outdated_hooks: Vec<PathBuf>,
    /// The links to make.
    new: Vec<Link>,
    /// The ids of the links that are not in the directory, whose second names in `.monomp` must stay.
    absent: Vec<String>,
    wanted_in_state: Vec<PathBuf>,
    /// The links that were not where the manifest has them.
    pub moved: Vec<PathBuf>,
}

impl<'a> Adoption<'a> {
    /// Works out every change and checks that each is permitted, without making any.
    pub fn prepare(directory: &'a Directory, manifest: &Manifest, inventory: &Inventory, plan: &Plan) -> Result<Self> {
        let emptied = Manifest::with_hooks(manifest.hooks.clone());
        let mut adoption = Adoption {
            directory,
            before: emptied.clone(),
            after: emptied,
            stale: inventory.drafts.iter().chain(&plan.orphans).cloned().collect(),
            state: Vec::new(),
            relinked: Vec::new(),
            hooks: Vec::new(),
            outdated_hooks: Vec::new(),
            new: Vec::new(),
            absent: Vec::new(),
            wanted_in_state: Vec::new(),
            moved: Vec::new(),
        };
        manifest.links.iter().zip(&inventory.statuses).for_each(|(link, status)| adoption.follow(link, status, plan));
        for (path, (_, peer)) in &plan.replace {
            adoption.enter(Link::replacing(path, &directory.root.join(path), peer.clone())?);
        }
        plan.add.keys().filter(|path| !hook::is_hook(path)).for_each(|path| adoption.enter(Link::added(path)));
        adoption.new.sort_by_key(|link| !libraries::is_companion(&link.path));
        adoption.after.links.sort_by(|one, other| (&one.path, &one.id).cmp(&(&other.path, &other.id)));
        adoption.plan_hooks(inventory, plan);
        adoption.plan_state(plan)?;

        for list in [&mut adoption.state, &mut adoption.relinked, &mut adoption.hooks] {
            list.retain(|(path, content)| !content.is_at(&directory.root.join(path)));
        }
        adoption.changed_paths().try_for_each(|path| directory.check_permission(path))?;
        plan.orphans.iter().try_for_each(|path| directory.check_unused(path))?;
        Ok(adoption)
    }

    fn follow(&mut self, link: &Link, status: &LinkStatus, plan: &Plan) {
        let mut now = link.clone();
        match status {
            LinkStatus::At(places) => {
                let places: Vec<_> = places.iter().filter(|path| !plan.orphans.contains(*path)).cloned().collect();
                let Some(first) = places.first() else { return };
                now.path = first.as_path().into();
                self.relinked.extend(places.iter().map(|path| (path.clone(), target::link(path, link))));
                let has_moved = |path: &&PathBuf| {
                    **path != *link.path && (**path == *now.path || !self.directory.root.join(path).exists())
                };
                self.moved.extend(places.iter().filter(has_moved).cloned());
            }
            LinkStatus::Missing | LinkStatus::Unreachable(_) => self.absent.push(link.id.clone()),
            LinkStatus::Upgraded | LinkStatus::Removed => return self.stale.extend(link.kept()),
            LinkStatus::NeverMade => return,
        }
        self.before.links.push(link.clone());
        self.after.links.push(now);
    }

    fn enter(&mut self, mut link: Link) {
        if let Some(index) = self.after.links.iter().position(|known| known.id == link.id) {
            // The same file has been installed again, and a moved or copied link still has its id.
            link.original = self.after.links.remove(index).original;
            self.absent.retain(|id| *id != link.id);
        } else if link.original.is_some() && !self.is_free(&layout::original_of(&link.path)) {
            link.original = Some(Path::new(&link.id).join(&*link.path).as_path().into());
        }
        self.after.links.push(link.clone());
        self.new.push(link);
    }

    fn is_free(&self, kept: &Path) -> bool {
        let is_in_the_way = |path: &Path| {
            let found = self.directory.root.join(path).symlink_metadata();
            found.is_ok_and(|found| path == kept || !found.is_dir()) && !self.stale.iter().any(|gone| gone == path)
        };
        !kept.ancestors().take_while(|path| *path != Path::new(ORIGINALS)).any(is_in_the_way)
            && self.after.links.iter().all(|link| link.kept().as_deref() != Some(kept))
    }

    fn plan_hooks(&mut self, inventory: &Inventory, plan: &Plan) {
        self.hooks = plan.sites.iter().flat_map(|site| hook::files(site)).collect();
        let is_wanted = |path: &PathBuf| self.hooks.iter().any(|(wanted, _)| wanted == path);
        let is_in_site = |path: &&PathBuf| path.parent().is_some_and(|site| plan.sites.contains(site));
        self.outdated_hooks =
            inventory.hooks.iter().filter(is_in_site).filter(|path| !is_wanted(path)).cloned().collect();
        self.after.hooks.retain(|path| self.directory.link_out_above(path).is_some());
        self.after.hooks.extend(self.hooks.iter().map(|(path, _)| path.as_path().into()));
    }

    fn plan_state(&mut self, plan: &Plan) -> Result<()> {
        let places = self.after.paths().chain(self.relinked.iter().map(|(path, _)| path.as_path()));
        self.state = libraries::files(&self.after.links, places.map(target::depth).max().unwrap_or(0))?;
        if !plan.hook_names.is_empty() {
            self.state.extend(python::support_files(&plan.hook_names)?);
        }
        let twins = self.after.links.iter().map(twin::path_of);
        self.wanted_in_state = self.state.iter().map(|(path, _)| path.clone()).chain(twins).collect();
        Ok(())
    }

    fn changed_paths(&self) -> impl Iterator<Item = &Path> {
        let written = self.state.iter().chain(&self.relinked).chain(&self.hooks).map(|(path, _)| path);
        written.chain(&self.outdated_hooks).map(PathBuf::as_path).chain(self.new.iter().map(|link| &*link.path))
    }

    pub fn changes_anything(&self) -> bool {
        self.changed_paths().next().is_some() || !self.moved.is_empty()
    }

    pub fn carry_out(&self) -> Result<()> {
        let directory = self.directory;
        let put_all = |files: &Files| files.iter().try_for_each(|(path, content)| directory.put(path, content));
        self.stale.iter().try_for_each(|path| directory.remove(path))?;
        directory.write_manifest(if self.relinked.is_empty() { &self.after } else { &self.before })?;
        put_all(&self.state)?;
        put_all(&self.relinked)?;
        directory.write_manifest(&self.after)?;

        put_all(&self.hooks)?;
        self.outdated_hooks.iter().try_for_each(|path| hook::remove(&directory.writable(path)?))?;
        for link in &self.new {
            keep_original(directory, link).with_context(|| format!("cannot keep the original of {:?}", &*link.path))?;
            directory.put(&link.path, &target::link(&link.path, link))?;
        }
        self.after
            .links
            .iter()
            .filter(|link| !self.absent.contains(&link.id))
            .for_each(|link| twin::make(directory, link));
        state::prune(directory, &self.wanted_in_state)
    }
}

/// A hard link keeps everything, even the file's identity with its copy in a package cache, and takes no space.
fn keep_original(directory: &Directory, link: &Link) -> Result<()> {
    let Some(kept) = link.kept() else { return Ok(()) };
    let (place, kept) = (directory.writable(&link.path)?, directory.writable(&kept)?);
    files::make_parents(&kept)?;
    files::replace(&kept, |draft| match system::hard_link(&place, draft) {
        Err(error) if !matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => {
            files::copy(&place, draft)
        }
        outcome => outcome,
    })
}
