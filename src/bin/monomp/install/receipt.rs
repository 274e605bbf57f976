//! The record of what `install` made, so that any release can remove what another installed.

use super::files::{self, Content};
use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Below the prefix.
pub const PATH: &str = "share/monomp/installed.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    version: u32,
    pub files: BTreeSet<PathBuf>,
    /// Those that did not exist before.
    pub directories: BTreeSet<PathBuf>,
}

impl Receipt {
    pub fn empty() -> Self {
        Receipt { version: VERSION, files: BTreeSet::new(), directories: BTreeSet::new() }
    }

    pub fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(PATH);
        let receipt: Option<Self> = read_versioned(&path, VERSION)?;
        for listed in receipt.iter().flat_map(|receipt| receipt.files.iter().chain(&receipt.directories)) {
            ensure!(files::descends(listed), "{path:?} is damaged: {listed:?} is not below the prefix");
        }
        Ok(receipt)
    }

    pub fn write(&self, root: &Path) -> Result<()> {
        Content::text(serde_json::to_string_pretty(self)? + "\n").put(&root.join(PATH))
    }
}

/// Reads a JSON document, if it exists. Its `version` is checked first, because a later one may have any shape.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }
    if files::entry(path)?.is_none() {
        return Ok(None);
    }
    let text = fs::read(path).with_context(|| format!("cannot read {path:?}"))?;
    let damaged = || format!("{path:?} is damaged");
    let Head { version } = serde_json::from_slice(&text).with_context(damaged)?;
    ensure!(
        version <= newest,
        "{path:?} has format version {version}, and this monomp reads versions up to {newest}: use a newer monomp"
    );
    serde_json::from_slice(&text).map(Some).with_context(damaged)
}
