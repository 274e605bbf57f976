//! Files that are written after a long run, and checked before it.

use crate::system::FileId;
use crate::terminal::{json, shown};
use anyhow::{Context, Result, ensure};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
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

    pub fn reserve_all<const N: usize>(paths: [Option<&Path>; N]) -> Result<[Option<Self>; N]> {
        let (mut outputs, mut files) = ([const { None }; N], HashSet::new());
        for (output, path) in outputs.iter_mut().zip(paths).filter_map(|(output, path)| Some((output, path?))) {
            let is_file = output.insert(Self::reserve(path)?).file.metadata()?.is_file();
            ensure!(!is_file || files.insert(FileId::of(path)?), "{} is named for two outputs", shown(path));
        }
        Ok(outputs)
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
