//! Stored JSON formats, which a later release may have written.

use super::paths::entry;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::fs;
use std::path::Path;

/// Reads a JSON document, if it exists. Its `version` is checked first, because a later one may have any shape.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }
    if entry(path)?.is_none() {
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
