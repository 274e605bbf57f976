//! `monomp adopt` and `monomp restore`.

mod apply;
mod artifacts;
mod directory;
#[cfg_attr(unix, path = "external.rs")]
#[cfg_attr(windows, path = "../windows/adopt/external.rs")]
mod external;
mod guess;
mod hook;
mod inventory;
mod layout;
#[cfg_attr(unix, path = "libraries.rs")]
#[cfg_attr(windows, path = "../windows/adopt/libraries.rs")]
mod libraries;
mod manifest;
mod plan;
#[cfg_attr(unix, path = "python.rs")]
#[cfg_attr(windows, path = "../windows/adopt/python.rs")]
mod python;
mod state;
#[cfg_attr(unix, path = "target.rs")]
#[cfg_attr(windows, path = "../windows/adopt/target.rs")]
mod target;
mod twin;
mod undo;

use crate::terminal::shown;
use anyhow::{Context, Result, bail};
use apply::Adoption;
use directory::Directory;
use layout::LEFT_OVER;
use manifest::Manifest;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use undo::Step;

/// Put monomp in place of the OpenMP runtimes in a directory
///
/// A virtualenv, conda environment or application then uses monomp with no launcher and no variable, even after it is
/// moved or this program is removed. The originals are kept in DIR/.monomp for `monomp restore`. Run it again after
/// installing, upgrading or moving packages.
#[derive(clap::Args)]
pub struct Adopt {
    /// The top of the environment or application
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    directory: PathBuf,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Go on even if some files need features that monomp lacks; those files will fail when they are used
    #[arg(long)]
    force: bool,
}

/// Undo `monomp adopt`
///
/// Every original comes back with its bytes, mode and links, to wherever its link is now. Packages upgraded or removed
/// since stay as they are.
#[derive(clap::Args)]
pub struct Restore {
    /// The directory that was adopted
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    directory: PathBuf,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Adopt {
    pub fn execute(self) -> Result<ExitCode> {
        // The directory must work without these variables, so the model of the loader's search must not see them.
        for variable in ["LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT"] {
            // SAFETY: the program has only this thread.
            unsafe { std::env::remove_var(variable) };
        }
        let directory = Directory::lock(&self.directory)?;
        let root = shown(&directory.root);
        let earlier = directory.manifest()?;
        let was_adopted = earlier.is_some();
        let manifest = earlier.unwrap_or_else(Manifest::empty);
        let inventory = inventory::take(&directory, &manifest)?;
        let plan = plan::make(&directory, &manifest, &inventory)?;

        let obstacles = plan.obstacles.iter().map(|(path, lacks)| format!("\n  {}: {lacks}", shown(path)));
        let obstacles: String = obstacles.collect();
        if !obstacles.is_empty() && !self.force {
            bail!(
                "{root} was not changed, because these files need what monomp lacks:{obstacles}\n\
                 If you never use them, `monomp adopt --force` goes on."
            );
        } else if !obstacles.is_empty() {
            eprintln!("monomp: these files need what monomp lacks, and will fail when they use it:{obstacles}");
        }

        let has_work = was_adopted || !plan.replace.is_empty() || !plan.add.is_empty();
        let adoption = has_work.then(|| Adoption::prepare(&directory, &manifest, &inventory, &plan)).transpose()?;
        if let Some(adoption) = adoption.as_ref().filter(|_| !self.dry_run) {
            adoption.carry_out().with_context(|| unfinished(&root))?;
        }

        adoption.iter().flat_map(|it| &it.moved).for_each(|path| say("follow", path, "its link has been moved here"));
        plan.replace.iter().for_each(|(path, (vendor, _))| say("replace", path, &vendor.to_string()));
        plan.add.iter().for_each(|(path, reason)| say("add", path, reason));
        plan.orphans.iter().for_each(|path| say("remove", path, "the link beside it has gone"));
        plan.left_out.iter().for_each(|(path, reason)| say("leave out", path, reason));
        let except = if plan.left_out.is_empty() { "" } else { ", but for what is left out" };
        conclude(match adoption {
            None => format!("{root} has no OpenMP runtime that can be replaced."),
            Some(adoption) if !adoption.changes_anything() => format!("{root} already uses monomp{except}."),
            Some(_) if self.dry_run => format!("{root} would use monomp {VERSION}{except}. {DRY_RUN}"),
            Some(_) => format!("{root} now uses monomp {VERSION}{except}. `monomp restore` undoes this."),
        })
    }
}

impl Restore {
    pub fn execute(self) -> Result<ExitCode> {
        let directory = Directory::lock(&self.directory)?;
        let root = shown(&directory.root);
        let Some(manifest) = directory.manifest()? else {
            // Taking the inventory fails if there are links whose originals are elsewhere.
            inventory::take(&directory, &Manifest::empty())?;
            if !self.dry_run {
                undo::remove_state(&directory)?;
            }
            return conclude(format!("{root} is not adopted."));
        };
        let inventory = inventory::take(&directory, &manifest)?;
        let steps = undo::plan(&directory, &manifest, &inventory)?;
        if !self.dry_run {
            undo::carry_out(&directory, &inventory, &steps).with_context(|| unfinished(&root))?;
        }
        let mut except = String::new();
        for step in &steps {
            match step {
                Step::PutBack { listed, place, .. } if listed == place => say("put back", place, "the original"),
                Step::PutBack { listed, place, .. } => {
                    say("put back", place, &format!("the original of {}", shown(listed)))
                }
                Step::Remove(path) => say("remove", path, "adopt added it"),
                Step::Superseded(path) => say("keep", path, "it is no longer monomp's link"),
                Step::Uninstalled(path) => say("forget", path, "it has been removed since"),
                Step::SetAside { listed, place, .. } => {
                    let place = shown(directory.root.join(place));
                    say("set aside", listed, &format!("its link may have been moved away; the original is {place}"));
                    except =
                        format!(", but for the originals in {LEFT_OVER}, which you may delete if nothing needs them");
                }
            }
        }
        conclude(if self.dry_run {
            format!("{root} would be restored{except}. {DRY_RUN}")
        } else {
            format!("{root} is restored{except}.")
        })
    }
}

const VERSION: &str = env!("CARGO_PKG_VERSION");
const DRY_RUN: &str = "This was a dry run.";

fn unfinished(root: &str) -> String {
    format!("{root} is only partly changed, and nothing is lost; once the cause is cured, run adopt or restore again")
}

/// A closed pipe is no reason to fail: the work is done by now.
fn say(action: &str, path: &Path, detail: &str) {
    let _ = writeln!(io::stdout(), "{action:9} {}: {detail}", shown(path));
}

fn conclude(summary: String) -> Result<ExitCode> {
    let _ = writeln!(io::stdout(), "{summary}");
    Ok(ExitCode::SUCCESS)
}
