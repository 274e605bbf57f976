//! The library that this program carries, and `monomp libdir`.

mod cache;
pub mod exports;
#[path = "../../../audit/names.rs"]
pub mod names;
pub mod stub;
mod unpack;

// Crates of their own, which build/embed.rs builds. They are named here so that `cargo fmt` finds them.
#[cfg(false)]
#[path = "../../../audit/redirect.rs"]
mod redirect;
#[cfg(false)]
#[path = "../../../audit/watch.rs"]
mod watch;

pub use cache::mount_flags;
pub use names::FILE_NAME;
pub use unpack::Unpacked;

use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// The runtime, to be written to a file named [`FILE_NAME`].
pub static LIBRARY: &[u8] = &ALIGNED_LIBRARY.0;

/// The names under which programs and linkers look for a runtime.
pub const PEER_NAMES: [&str; 6] =
    ["libgomp.so", "libgomp.so.1", "libgomp.so.1.0.0", "libomp.so", "libomp.so.5", "libiomp5.so"];

/// ELF headers are read in place.
#[repr(C, align(8))]
struct Aligned<Bytes: ?Sized>(Bytes);

static ALIGNED_LIBRARY: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/libgomp-monomp.so.0")));

/// A directory that holds the library under every name. It is unpacked or repaired if need be.
pub fn libdir() -> Result<PathBuf> {
    Ok(Unpacked::get()?.libdir())
}

/// Print a directory that holds the library under every name
///
/// Use it with -L, LD_LIBRARY_PATH or LD_PRELOAD, or as the target of a symlink. The library is unpacked on first
/// use, under $XDG_CACHE_HOME or ~/.cache, or in a temporary directory if those cannot be used.
#[derive(clap::Args)]
pub struct Libdir {}

impl Libdir {
    pub fn execute(self) -> Result<ExitCode> {
        let line = [libdir()?.as_os_str().as_encoded_bytes(), b"\n"].concat();
        std::io::stdout().write_all(&line).context("cannot write to standard output")?;
        Ok(ExitCode::SUCCESS)
    }
}
