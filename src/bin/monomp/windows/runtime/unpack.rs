//! Writes the embedded files to the user's folder, and checks every byte of them on each use.

use super::link_library;
use crate::binary::image::LIBRARY_NAME;
use crate::system;
use crate::terminal::shown;
use anyhow::{Context, Result, bail};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Each build has a folder of its own, because the DLLs of a running program cannot be replaced.
const RELEASE: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("MONOMP_CONTENT_KEY"));

/// What `monomp run` has each Python import at start.
const PYTHON_FILES: [(&str, &str); 2] = [
    ("_monomp_forwarders.py", include_str!("../../../../../python/monomp/_forwarders.py")),
    ("sitecustomize.py", include_str!("sitecustomize.py")),
];

/// A complete copy of the embedded files.
pub struct Unpacked {
    root: PathBuf,
}

impl Unpacked {
    pub fn get() -> Result<Self> {
        let mut refusals = String::new();
        for base in [system::data_directory(), std::env::temp_dir().join("monomp")] {
            let unpacked = Self { root: base.join(RELEASE) };
            match link_library::all().try_for_each(|(name, bytes)| place(&unpacked.libdir().join(name), bytes)) {
                Ok(()) => return Ok(unpacked),
                Err(error) => refusals += &format!("\n  {}: {error:#}", shown(base)),
            }
        }
        bail!("cannot unpack the library; set LOCALAPPDATA to a folder that only you can write. Tried:{refusals}")
    }

    /// Holds the library and its forwarders.
    pub fn libdir(&self) -> PathBuf {
        self.root.join("lib")
    }

    pub fn library(&self) -> PathBuf {
        self.libdir().join(LIBRARY_NAME)
    }

    /// Writes the folder for PYTHONPATH.
    pub fn python_directory(&self) -> Result<PathBuf> {
        let directory = self.root.join("python");
        PYTHON_FILES.iter().try_for_each(|(name, text)| place(&directory.join(name), text.as_bytes()))?;
        Ok(directory)
    }
}

/// Makes the file aside and moves it in whole. The loser of a race finds the winner's file, perhaps already loaded.
fn place(path: &Path, contents: &[u8]) -> Result<()> {
    let is_intact = || fs::read(path).is_ok_and(|found| found == contents);
    let write = || {
        let directory = path.with_file_name("");
        fs::create_dir_all(&directory)?;
        let mut draft = tempfile::NamedTempFile::new_in(directory)?;
        draft.write_all(contents)?;
        draft.into_temp_path().persist(path).or_else(|failure| if is_intact() { Ok(()) } else { Err(failure.error) })
    };
    if is_intact() { Ok(()) } else { write().with_context(|| format!("cannot write {}", shown(path))) }
}
