//! Where the runtimes to measure may be.

use super::places;
use crate::binary::adopted;
use crate::binary::image::Vendor;
use crate::binary::scan::{self, Found, Outside};
use crate::system::canonicalize;
use anyhow::Result;
use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

/// A virtualenv comes first: if both are set, it is the one that was activated inside the other.
const ENVIRONMENT_VARIABLES: [&str; 2] = ["VIRTUAL_ENV", "CONDA_PREFIX"];

/// The runtimes under a directory, monomp's copies included, and then the originals that adopt has set aside for them.
pub fn within(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut found = shared_runtimes(directory)?;
    let copies = found.iter().filter(|it| it.object.runtime.is_some_and(|runtime| runtime.vendor == Vendor::Monomp));
    let originals_of = |copy: &Found| Some(adopted::root_of(&canonicalize(&copy.path).ok()?)?.join(adopted::ORIGINALS));
    for originals in copies.filter_map(originals_of).collect::<BTreeSet<_>>() {
        // There is no such directory if adopt had nothing to replace.
        found.extend(shared_runtimes(&originals).unwrap_or_default());
    }
    Ok(found.into_iter().map(|it| it.path).collect())
}

fn shared_runtimes(directory: &Path) -> Result<Vec<Found>> {
    let mut found = scan::scan(directory, Outside::Follow)?.found;
    found.retain(|it| it.object.is_shared_runtime());
    Ok(found)
}

fn prefixes() -> impl Iterator<Item = PathBuf> {
    ENVIRONMENT_VARIABLES.into_iter().filter_map(env::var_os).map(PathBuf::from).filter(|prefix| prefix.is_absolute())
}

/// The runtimes of the active virtualenv or conda environment.
pub fn in_active_environment() -> Vec<PathBuf> {
    // Not the whole prefix: conda's base environment also holds the package cache and the other environments.
    let directories = prefixes().take(1).flat_map(|prefix| places::IN_ENVIRONMENT.map(|name| prefix.join(name)));
    let distinct: BTreeSet<_> = directories.filter_map(|directory| canonicalize(directory).ok()).collect();
    distinct.iter().flat_map(|directory| within(directory).unwrap_or_default()).collect()
}

pub fn usual_places() -> Vec<PathBuf> {
    places::usual(prefixes())
}
