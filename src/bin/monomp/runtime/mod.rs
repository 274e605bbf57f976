//! The library that this program carries, and the files that make a loader or a linker take it for a peer.

mod cache;
pub mod exports;
pub mod link_library;
pub mod soname;
pub mod stub;
mod unpack;

// The launcher's libraries are crates of their own, which build/embed.rs builds.
// They are named here so that `cargo fmt` finds them.
#[cfg(false)]
#[path = "../../../audit/preload.rs"]
mod preload;
#[cfg(false)]
#[path = "../../../audit/redirect.rs"]
mod redirect;
#[cfg(false)]
#[path = "../../../audit/watch.rs"]
mod watch;

pub use unpack::Unpacked;

use soname::Libomp;

/// The runtime, to be written to a file named [`crate::names::FILE_NAME`].
pub static LIBRARY: &[u8] = &ALIGNED_LIBRARY.0;

const EXPORTS_SECTION: &str = "monomp_exports";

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
    /// A copy of the library under every name.
    pub fn unpack(&self) -> anyhow::Result<Unpacked> {
        Unpacked::get_for_linking(self.libomp())
    }

    pub fn libomp(&self) -> Libomp {
        self.libomp.unwrap_or_else(Libomp::detect)
    }
}
