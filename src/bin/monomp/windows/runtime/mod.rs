//! The library that this program carries, and the forwarding DLLs that give it a peer's name.

#[path = "../../runtime/exports.rs"]
pub mod exports;
pub mod link_library;
pub mod soname;
mod unpack;

pub use unpack::Unpacked;

/// The runtime, to be written to a file named [`crate::binary::image::LIBRARY_NAME`].
pub static LIBRARY: &[u8] = &ALIGNED_LIBRARY.0;

const EXPORTS_SECTION: &str = ".monomp";

/// PE headers are read in place.
#[repr(C, align(8))]
struct Aligned<Bytes: ?Sized>(Bytes);

static ALIGNED_LIBRARY: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/libgomp-monomp-0.dll")));

/// Each compiler asks for its runtime by one name, so there is nothing to choose.
#[derive(clap::Args)]
pub struct LinkOptions {}

impl LinkOptions {
    pub fn unpack(&self) -> anyhow::Result<Unpacked> {
        Unpacked::get()
    }
}
