//! `monomp libdir`.

use crate::runtime::{LinkOptions, Unpacked};
use anyhow::{Context, Result};
use std::io::Write;
use std::process::ExitCode;

/// Print a directory that holds the library under every name
///
/// Use it with -L, LD_LIBRARY_PATH or LD_PRELOAD, or as the target of a symlink. The library is unpacked on first
/// use, under $XDG_CACHE_HOME or ~/.cache, or in a temporary directory if those cannot be used.
#[derive(clap::Args)]
pub struct Libdir {
    #[command(flatten)]
    link: LinkOptions,
}

impl Libdir {
    pub fn execute(self) -> Result<ExitCode> {
        let libdir = Unpacked::get_for_linking(self.link.libomp())?.libdir();
        let line = [libdir.as_os_str().as_encoded_bytes(), b"\n"].concat();
        std::io::stdout().write_all(&line).context("cannot write to standard output")?;
        Ok(ExitCode::SUCCESS)
    }
}
