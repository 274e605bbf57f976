//! The files of an adopted directory that other commands than `adopt` must know.

use super::image::vendor_by_name;
use crate::system::OsStrExt;
use std::ffi::OsStr;
use std::path::Path;

/// Holds monomp's libraries. Like `ORIGINALS`, it is relative to the adopted directory.
pub const STATE: &str = ".monomp";
pub use crate::names::ORIGINALS;
/// What goes before a runtime's name in the file name of the ELF stub with which Python's hook takes that name.
pub const STUB_PREFIX: &str = "as-";
/// What goes before a link's id in its second name.
pub const TWIN_PREFIX: &str = "twin-";

/// The adopted directory, if `file` lies directly in the state of one.
pub fn root_of(file: &Path) -> Option<&Path> {
    file.parent().filter(|directory| directory.ends_with(STATE))?.parent()
}

/// The runtime's name that `file` takes, if it is one of the stubs, which only Python's hook loads. A DLL takes its own.
pub fn name_taken_by(file: &Path) -> Option<&OsStr> {
    let name = root_of(file).and(file.file_name())?.as_bytes();
    let is_dll = name.ends_with(b".dll") && vendor_by_name(name).is_some();
    name.strip_prefix(STUB_PREFIX.as_bytes()).or(is_dll.then_some(name)).map(OsStr::from_bytes)
}

pub fn is_stub(file: &Path) -> bool {
    name_taken_by(file).is_some()
}

pub fn is_twin(file: &Path) -> bool {
    root_of(file).and(file.file_name()).is_some_and(|name| name.as_bytes().starts_with(TWIN_PREFIX.as_bytes()))
}
