//! `monomp libdir`.

use crate::runtime::LinkOptions;
use anyhow::{Context, Result};
use std::io::Write;
use std::process::ExitCode;

/// Print a directory that holds the library under every name
///
#[cfg_attr(
    unix,
    doc = "Use it with -L, LD_LIBRARY_PATH or LD_PRELOAD, or as the target of a symlink. The library is unpacked on \
           first use, under $XDG_CACHE_HOME or ~/.cache, or in a temporary directory if those cannot be used."
)]
#[cfg_attr(
    windows,
    doc = "Copy its DLLs beside a program, or give it to os.add_dll_directory. The library is unpacked on first use, \
           under %LOCALAPPDATA%\\monomp, or in a temporary directory if that cannot be used."
)]
#[derive(clap::Args)]
pub struct Libdir {
    #[command(flatten)]
    link: LinkOptions,
}

impl Libdir {
    pub fn execute(self) -> Result<ExitCode> {
        let libdir = self.link.unpack()?.libdir();
        let line = [libdir.as_os_str().as_encoded_bytes(), b"\n"].concat();
        std::io::stdout().write_all(&line).context("cannot write to standard output")?;
        Ok(ExitCode::SUCCESS)
    }
}
