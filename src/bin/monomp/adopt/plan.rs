//! Decides what adopting a directory takes, without changing any file.

use super::directory::Directory;
use super::external::{self, Need};
use super::inventory::{Inventory, LinkStatus};
use super::manifest::Manifest;
use super::target::Target;
use super::{hook, layout, libraries, python};
use crate::binary::image::{Format, Linkage, Offload, Vendor, is_runtime_name};
use crate::binary::loader::{Closure, Loader};
use crate::binary::scan::{self, Found, Outside};
use crate::files::{self, real_place};
use crate::runtime::exports::Exports;
use crate::runtime::soname::Peer;
use crate::system::OsStrExt;
use crate::system::canonicalize;
use crate::terminal::shown;
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Parts of a vendor's runtime, which use its private entry points and lie idle unless a program asks for them.
const VENDOR_PLUGINS: [&str; 7] =
    ["libomptarget", "omptarget", "libiomp5md_db", "libgomp-plugin-", "libompd", "libarcher", "libiomp5_db"];

/// Paths are relative to the directory.
#[derive(Default)]
pub struct Plan {
    pub replace: BTreeMap<PathBuf, (Vendor, Peer)>,
    /// New links and hooks, each with the reason for it.
    pub add: BTreeMap<PathBuf, String>,
    /// The companions of links that have gone.
    pub orphans: BTreeSet<PathBuf>,
    /// The directories that get Python's hook.
    pub sites: BTreeSet<PathBuf>,
    /// The names that Python's hook takes. Empty if there is no Python here.
    pub hook_names: BTreeSet<OsString>,
    /// What will not be on monomp, and why.
    pub left_out: BTreeMap<PathBuf, String>,
    /// What monomp could not serve, and what it lacks.
    pub obstacles: BTreeMap<PathBuf, String>,
}

pub fn make(directory: &Directory, manifest: &Manifest, inventory: &Inventory) -> Result<Plan> {
    let root = &directory.root;
    let mut scan = scan::scan(root, Outside::Ignore).with_context(|| format!("cannot list {root:?}"))?;
    let mut planner = Planner { directory, manifest, plan: Plan::default() };

    let excluded = planner.exclude_directories(&scan.found);
    let is_ours = |path: &Path| !excluded.iter().any(|directory| path.starts_with(directory));
    scan.found.retain(|found| is_ours(&found.path));
    for skipped in scan.skipped.iter().filter(|skipped| is_ours(&skipped.path)) {
        planner.leave_out(&skipped.path, format!("it was not examined: {:#}", skipped.reason));
    }

    let mut loader = Loader::new();
    loader.remember(&scan.found);
    let mut closures = Vec::new();
    for found in &scan.found {
        let leads_outside = found.is_symlink && !canonicalize(&found.path).is_ok_and(|real| real.starts_with(root));
        // A link within the directory follows its target, and a link to a program elsewhere runs from there.
        if found.is_symlink && (!leads_outside || found.object.is_executable) {
            continue;
        }
        if !planner.take_runtime(found) && !is_vendor_plugin(&found.path) {
            closures.push(loader.closure(&found.path).with_context(|| format!("cannot read {:?}", found.path))?);
        }
    }

    let mut sites = site_directories(root, &scan.found);
    let hooked = inventory.hooks.iter().filter_map(|path| Some(root.join(path.parent()?)));
    sites.extend(hooked.filter(|site| python::is_site_directory(site) && is_ours(site)));
    planner.check_imports(&closures)?;
    planner.hook_python(&sites)?;
    planner.cover_external_runtimes(&closures, &sites);
    planner.add_companions(inventory);
    Ok(planner.plan)
}

struct Planner<'a> {
    directory: &'a Directory,
    manifest: &'a Manifest,
    plan: Plan,
}

impl Planner<'_> {
    fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.directory.root).unwrap_or(path).to_owned()
    }

    fn leave_out(&mut self, path: &Path, reason: String) {
        self.plan.left_out.insert(self.relative(path), reason);
    }

    /// The directories below the root that adopting the root must not change.
    fn exclude_directories(&mut self, found: &[Found]) -> Vec<PathBuf> {
        let root = &self.directory.root;
        let mut excluded = Vec::new();
        if root.join("conda-meta").is_dir() || root.join("pkgs/urls.txt").exists() {
            excluded.push((root.join("pkgs"), "it is conda's package cache"));
            excluded.push((root.join("envs"), "it holds other environments: adopt each by itself"));
        }
        let libraries = found.iter().filter(|found| found.path.ends_with(layout::library()));
        let adopted = libraries.filter_map(|library| library.path.parent()?.parent()).filter(|top| top != root);
        excluded.extend(adopted.map(|top| (top.to_owned(), "it was adopted by itself")));
        for (path, reason) in excluded.iter().filter(|(path, _)| path.exists()) {
            self.leave_out(path, reason.to_string());
        }
        excluded.into_iter().map(|(path, _)| path).chain([root.join(layout::STATE)]).collect()
    }

    /// Plans to replace the file or leave it out, if it has a runtime. Returns whether it is only a runtime.
    fn take_runtime(&mut self, found: &Found) -> bool {
        let Some(runtime) = found.object.runtime else { return false };
        if runtime.linkage != Linkage::Shared {
            self.leave_out(&found.path, format!("{} is linked into it, and only a rebuild removes it", runtime.vendor));
            return false;
        }
        if runtime.vendor == Vendor::Unknown && !is_runtime_name(found.path.as_os_str().as_encoded_bytes()) {
            self.leave_out(&found.path, "it is another vendor's runtime, with entry points of its own".into());
            return true;
        }
        // A link to a monomp elsewhere would break when that one is removed.
        if runtime.vendor != Vendor::Monomp
            || found.is_symlink && Target::of(&found.path).is_none_or(|it| it.depth().is_none())
        {
            let peer = Peer::replacing(&found.path, Some(&found.object));
            self.plan.replace.insert(self.relative(&found.path), (runtime.vendor, peer));
        }
        true
    }

    /// Records the files that need what monomp lacks. The system's libraries count too, if something here loads them.
    fn check_imports(&mut self, closures: &[Closure]) -> Result<()> {
        let exports = Exports::read()?;
        let mut seen = HashSet::new();
        for file in closures.iter().flat_map(|closure| &closure.files) {
            if !seen.insert(file.object.id) || file.object.is_shared_runtime() || is_vendor_plugin(&file.path) {
                continue;
            }
            let mut lacks: Vec<String> = exports.unsupported(&file.object).iter().map(ToString::to_string).collect();
            if file.object.offload == Some(Offload::Device) && file.object.platform.format != Format::Elf {
                lacks.insert(0, "offload to a device".into());
            }
            if !lacks.is_empty() {
                self.plan.obstacles.insert(self.relative(&real_place(&file.path)), lacks.join(", "));
            }
        }
        Ok(())
    }

    fn hook_python(&mut self, sites: &BTreeSet<PathBuf>) -> Result<()> {
        self.plan.sites = sites.iter().map(|site| self.relative(site)).collect();
        for (path, _) in self.plan.sites.iter().flat_map(|site| hook::files(site)) {
            match files::entry(&self.directory.root.join(&path))? {
                Some(found) => ensure!(found.is_file(), "{path:?} is in the way: it is not a file that adopt wrote"),
                None => drop(self.plan.add.insert(path, "Python loads monomp at start, ahead of the system's".into())),
            }
        }
        if !sites.is_empty() {
            let earlier = self.manifest.links.iter().map(|link| (&*link.path, &link.peer));
            let links = earlier.chain(self.plan.replace.iter().map(|(path, (_, peer))| (path.as_path(), peer)));
            let bundled = links.flat_map(|(path, peer)| [path.file_name().unwrap_or_default(), peer.soname.as_ref()]);
            let mut taken: BTreeSet<OsString> = python::USUAL_NAMES.map(OsString::from).into();
            let is_runtime_file = |name: &&OsStr| !name.as_bytes().contains(&b'/') && is_runtime_name(name.as_bytes());
            taken.extend(bundled.filter(is_runtime_file).map(OsString::from));
            self.plan.hook_names = taken;
        }
        Ok(())
    }

    /// Finds a way onto monomp for whatever would still take a runtime from outside the directory.
    fn cover_external_runtimes(&mut self, closures: &[Closure], sites: &BTreeSet<PathBuf>) {
        let root = &self.directory.root;
        let dependencies: HashSet<_> =
            closures.iter().flat_map(|closure| &closure.files[1..]).map(|file| file.object.id).collect();
        for closure in closures {
            let top = &closure.files[0];
            let is_pythons =
                |site: &PathBuf| python::environment_of(site).is_some_and(|prefix| top.path.starts_with(prefix));
            let is_hooked = !top.object.is_executable && sites.iter().any(is_pythons);
            for need in external::needs(closure, root) {
                let is_taken_by_hook = is_hooked && !need.is_by_path();
                if is_taken_by_hook {
                    self.plan.hook_names.insert(need.name.to_owned());
                } else if dependencies.contains(&top.object.id) {
                    // What a dependency finds depends on the file that loads it, whose closure is checked too.
                    continue;
                }
                let links = need.places_for_links(closure, root, is_taken_by_hook);
                for link in &links {
                    let reason = format!("a link where {} searches", shown(self.relative(&top.path)));
                    self.plan.add.entry(self.relative(link)).or_insert(reason);
                }
                if !is_taken_by_hook
                    && links.is_empty()
                    && let Some(reason) = explain(&need, top.object.is_executable)
                {
                    self.leave_out(&top.path, reason);
                }
            }
        }
    }

    /// Gives each link what it needs beside it, and finds what is left over from those of a removed package.
    fn add_companions(&mut self, inventory: &Inventory) {
        let existing = inventory.statuses.iter().flat_map(|status| match status {
            LinkStatus::At(places) => places.as_slice(),
            _ => &[],
        });
        let new = self.plan.replace.keys().chain(self.plan.add.keys().filter(|path| !hook::is_hook(path)));
        let wanted: BTreeSet<_> =
            existing.clone().chain(new).filter_map(|path| libraries::companion_of(path)).collect();
        let is_orphan = |path: &&PathBuf| libraries::is_companion(path) && !wanted.contains(*path);
        self.plan.orphans = existing.filter(is_orphan).cloned().collect();
        let missing = wanted.into_iter().filter(|path| !self.directory.root.join(path).exists());
        self.plan.add.extend(missing.map(|path| (path, "the library, for the link beside it".into())));
    }
}

/// Why a file stays off monomp. `None` for a library that finds no runtime by itself, and so uses its program's.
fn explain(need: &Need, is_program: bool) -> Option<String> {
    let source = match need.source {
        Some(source) => format!("it loads {}", shown(real_place(source))),
        None if is_program => format!("it needs {}", shown(need.name)),
        None => return None,
    };
    let cause = if need.is_by_path() {
        "which it names by its path"
    } else {
        "and no RPATH or RUNPATH leads it into this directory first"
    };
    let cure = if is_program { "start it with `monomp run`" } else { "its program must load monomp before it" };
    Some(format!("{source}, {cause}: {cure}"))
}

fn is_vendor_plugin(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    VENDOR_PLUGINS.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
}

/// The `site-packages` directories of an environment at the root, and any others that hold a library.
fn site_directories(root: &Path, found: &[Found]) -> BTreeSet<PathBuf> {
    let in_use = found.iter().filter_map(|found| found.path.ancestors().find(|above| python::is_site_directory(above)));
    let sites = python::usual_sites(root).chain(in_use.map(Path::to_owned));
    sites.filter(|site| site.starts_with(root) && python::is_site_directory(site)).collect()
}
