//! The files of an adopted directory that other commands than `adopt` must know.

use std::path::Path;

/// Holds monomp's libraries. Like `ORIGINALS`, it is relative to the adopted directory.
pub const STATE: &str = ".monomp";
/// Holds the runtimes that were replaced, which nothing loads.
pub const ORIGINALS: &str = ".monomp/originals";
/// What goes before a runtime's name in the file name of the stub with which Python's hook takes that name.
pub const STUB_PREFIX: &str = "as-";

/// The adopted directory, if `file` lies directly in the state of one.
pub fn root_of(file: &Path) -> Option<&Path> {
    file.parent().filter(|directory| directory.ends_with(STATE))?.parent()
}

/// Whether `file` is one of the stubs, which only Python's hook loads.
pub fn is_stub(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    root_of(file).is_some() && name.as_encoded_bytes().starts_with(STUB_PREFIX.as_bytes())
}
