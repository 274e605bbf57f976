//! Where adopt keeps its own files, relative to the adopted directory.

use crate::binary::image::LIBRARY_NAME;
use std::path::{Path, PathBuf};

pub use crate::binary::adopted::{ORIGINALS, STATE};

pub const MANIFEST: &str = ".monomp/manifest.json";
/// What Python's hook runs.
pub const HOOK_SCRIPT: &str = ".monomp/hook.py";
pub const LINKS: &str = ".monomp/links";
/// Where `restore` leaves the originals that it can neither put back nor be sure are unwanted.
pub const LEFT_OVER: &str = ".monomp-originals";

pub fn library() -> PathBuf {
    Path::new(STATE).join(LIBRARY_NAME)
}

pub fn original_of(path: &Path) -> PathBuf {
    Path::new(ORIGINALS).join(path)
}
