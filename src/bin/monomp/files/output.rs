//! Files that are written after a long run, and checked before it.

use crate::terminal::{json, shown};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub struct Output {
    path: PathBuf,
    file: File,
    /// Whether the file is ours to remove, should nothing be saved in it.
    created: bool,
}

impl Output {
    /// Opens a file for writing, and leaves what it holds until `save`.
    fn reserve(path: &Path) -> Result<Self> {
        let created = fs::symlink_metadata(path).is_err();
        let file = File::options().write(true).create(true).truncate(false).open(path);
        Ok(Self { path: path.into(), file: file.with_context(|| format!("cannot write {}", shown(path)))?, created })
    }

    pub fn reserve_pair(first: Option<&Path>, second: Option<&Path>) -> Result<(Option<Self>, Option<Self>)> {
        let pair = (first.map(Self::reserve).transpose()?, second.map(Self::reserve).transpose()?);
        if let (Some(first), Some(second)) = &pair {
            let (one, other) = (first.file.metadata()?, second.file.metadata()?);
            let same = one.is_file() && (one.dev(), one.ino()) == (other.dev(), other.ino());
            ensure!(!same, "{} is named for two outputs", shown(&second.path));
        }
        Ok(pair)
    }

    pub fn save(mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let attempt = || {
            if self.file.metadata()?.is_file() {
                self.file.set_len(0)?;
            }
            let mut out = BufWriter::new(&self.file);
            write(&mut out)?;
            anyhow::Ok(out.flush()?)
        };
        attempt().with_context(|| format!("cannot write {}", shown(&self.path)))?;
        self.created = false;
        Ok(())
    }

    pub fn save_json(self, value: &impl serde::Serialize) -> Result<()> {
        self.save(|out| Ok(out.write_all(json(value)?.as_bytes())?))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if self.created {
            _ = fs::remove_file(&self.path);
        }
    }
}
