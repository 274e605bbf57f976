//! `monomp install` and `monomp uninstall`.

#[cfg_attr(unix, path = "payload.rs")]
#[cfg_attr(windows, path = "../windows/install/payload.rs")]
mod payload;
mod receipt;
mod texts;

use crate::files;
use crate::runtime::LinkOptions;
use crate::system::canonicalize;
use crate::terminal::shown;
use anyhow::{Context, Result, ensure};
use receipt::Receipt;
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

/// Install the library, its headers, a pkg-config file and a CMake package
///
/// The names libgomp, libomp and libiomp5 go in lib/monomp, and omp.h in include/monomp, so no program changes its
/// runtime unasked. If DESTDIR is set, the files go below it, but still name the prefix.
#[derive(clap::Args)]
pub struct Install {
    #[command(flatten)]
    location: Location,
    /// The directory for libraries, below the prefix
    #[arg(long, value_name = "DIR", default_value = "lib")]
    libdir: PathBuf,
    #[command(flatten)]
    link: LinkOptions,
}

/// Remove what `monomp install` put under a prefix
///
/// If DESTDIR is set, the prefix is looked for below it.
#[derive(clap::Args)]
pub struct Uninstall {
    #[command(flatten)]
    location: Location,
}

#[derive(clap::Args)]
struct Location {
    /// The top of the installation
    #[arg(long, value_name = "DIR", default_value_os_t = payload::default_prefix(), value_hint = clap::ValueHint::DirPath)]
    prefix: PathBuf,
}

impl Location {
    /// Where the files will be when they are used.
    fn prefix(&self) -> Result<PathBuf> {
        let prefix = std::path::absolute(&self.prefix).with_context(|| format!("cannot use {:?}", self.prefix))?;
        Ok(prefix.components().collect())
    }

    /// Where the files are now.
    fn root(&self) -> Result<PathBuf> {
        let mut root = std::env::var_os("DESTDIR").unwrap_or_default();
        // A drive's letter has no place below another directory.
        let is_kept = |part: &Component| root.is_empty() || !matches!(part, Component::Prefix(_));
        let below: PathBuf = self.prefix()?.components().filter(is_kept).collect();
        root.push(below);
        Ok(root.into())
    }
}

impl Install {
    pub fn execute(self) -> Result<ExitCode> {
        let (prefix, root) = (self.location.prefix()?, self.location.root()?);
        let libdir = self.libdir.strip_prefix(&prefix).unwrap_or(&self.libdir);
        ensure!(
            files::descends(libdir),
            "--libdir must be a directory below the prefix, such as lib64, not {libdir:?}"
        );
        payload::check_directory(&prefix.join(libdir))?;
        if root == prefix {
            // The CMake package goes by the real path.
            let existing = root.join(libdir).ancestors().find_map(|above| canonicalize(above).ok());
            payload::check_directory(&existing.unwrap_or_default())?;
        }
        let payload = payload::list(&prefix, libdir, &self.link)?;
        let mut receipt = Receipt::read(&root)?.unwrap_or_else(Receipt::empty);
        for (path, _) in &payload {
            let place = root.join(path);
            ensure!(
                receipt.files.contains(path) || files::entry(&place)?.is_none(),
                "{place:?} exists, and `monomp install` did not put it there: remove it, or choose another prefix"
            );
        }

        // The receipt is written first, so that uninstall can clear up after an installation that failed half-way.
        let wanted: BTreeSet<PathBuf> = payload.iter().map(|(path, _)| path.clone()).collect();
        for path in wanted.iter().map(PathBuf::as_path).chain([Path::new(receipt::PATH)]) {
            let missing = path.ancestors().skip(1).filter(|up| files::descends(up) && !root.join(up).exists());
            receipt.directories.extend(missing.map(Path::to_owned));
        }
        receipt.files.extend(wanted.iter().cloned());
        files::make_parents(&root.join(receipt::PATH))?;
        receipt.write(&root)?;

        for (path, content) in &payload {
            files::make_parents(&root.join(path))?;
            content.put(&root.join(path))?;
        }
        for outdated in receipt.files.difference(&wanted) {
            files::remove(&root.join(outdated))?;
        }
        receipt.files = wanted;
        receipt.write(&root)?;

        let (version, advice) = (env!("CARGO_PKG_VERSION"), payload::advice(&prefix.join(libdir)));
        let _ = writeln!(io::stdout(), "Installed monomp {version} in {}. {advice}", shown(&root));
        Ok(ExitCode::SUCCESS)
    }
}

impl Uninstall {
    pub fn execute(self) -> Result<ExitCode> {
        let root = self.location.root()?;
        let Some(receipt) = Receipt::read(&root)? else {
            let _ = writeln!(io::stdout(), "`monomp install` has put nothing in {}.", shown(&root));
            return Ok(ExitCode::SUCCESS);
        };
        for path in receipt.files.iter().map(PathBuf::as_path).chain([Path::new(receipt::PATH)]) {
            files::remove(&files::draft_beside(&root.join(path)))?;
            files::remove(&root.join(path))?;
        }
        for directory in receipt.directories.iter().rev() {
            // The directory stays if anything else has been put in it.
            let _ = fs::remove_dir(root.join(directory));
        }
        let _ = writeln!(io::stdout(), "Removed monomp from {}.", shown(&root));
        Ok(ExitCode::SUCCESS)
    }
}
