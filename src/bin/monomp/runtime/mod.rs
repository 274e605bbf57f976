//! The library that this program carries, and `monomp libdir`.

mod cache;
pub mod exports;
pub mod link_library;
#[allow(dead_code, reason = "the launcher's libraries use the rest")]
#[path = "../../../audit/names.rs"]
pub mod names;
pub mod soname;
pub mod stub;
mod unpack;

// Crates of their own, which build/embed.rs builds. They are named here so that `cargo fmt` finds them.
#[cfg(false)]
#[path = "../../../audit/preload.rs"]
mod preload;
#[cfg(false)]
#[path = "../../../audit/redirect.rs"]
mod redirect;
#[cfg(false)]
#[path = "../../../audit/watch.rs"]
mod watch;

pub use cache::mount_flags;
pub use names::{FILE_NAME, PEER_NAMES};
pub use unpack::Unpacked;

use anyhow::{Context, Result};
use soname::Libomp;
use std::io::Write;
use std::process::ExitCode;

/// The runtime, to be written to a file named [`FILE_NAME`].
pub static LIBRARY: &[u8] = &ALIGNED_LIBRARY.0;

/// Those of [`PEER_NAMES`] that only the loader looks for. They are plain links to the library.
pub const LOADER_NAMES: [&str; 3] = ["libgomp.so.1", "libgomp.so.1.0.0", "libomp.so.5"];

/// ELF headers are read in place.
#[repr(C, align(8))]
struct Aligned<Bytes: ?Sized>(Bytes);

static ALIGNED_LIBRARY: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/libgomp-monomp.so.0")));

#[derive(clap::Args)]
pub struct LinkOptions {
    /// What clang's output asks for [default: as with the first clang on PATH, or else with the system's]
    #[arg(long, value_name = "SONAME")]
    libomp: Option<Libomp>,
}

impl LinkOptions {
    pub fn libomp(&self) -> Libomp {
        self.libomp.unwrap_or_else(Libomp::detect)
    }
}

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
