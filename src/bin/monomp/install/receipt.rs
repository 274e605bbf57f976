//! The record of what `install` made, so that any release can remove what another installed.

use crate::files::{self, Content, read_versioned};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Where the receipt is, below the prefix.
pub const PATH: &str = "share/monomp/installed.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    version: u32,
    pub files: BTreeSet<PathBuf>,
    /// The directories that did not exist before the installation.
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
