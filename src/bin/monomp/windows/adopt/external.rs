//! The runtimes that a file would still take from outside the directory, mostly from System32, once those inside are
//! replaced.

use crate::binary::image::is_runtime_name;
use crate::binary::loader::{Closure, dlls};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// A runtime that a file asks for and that the directory does not provide.
pub struct Need<'a> {
    pub name: &'a OsStr,
    /// The runtime that the loader finds today, if it finds one.
    pub source: Option<&'a Path>,
}

pub fn needs<'a>(closure: &'a Closure, root: &Path) -> Vec<Need<'a>> {
    let users = closure.files.iter().filter(|file| !file.object.is_shared_runtime());
    let names = users.flat_map(|file| &file.object.needed).filter(|name| is_runtime_name(name.as_encoded_bytes()));
    let needs = names.map(|name| Need { name, source: closure.answering(name).map(|file| &*file.path) });
    needs.filter(|need| need.source.is_none_or(|source| !source.starts_with(root))).collect()
}

impl Need<'_> {
    pub fn is_by_path(&self) -> bool {
        false
    }

    /// The free names inside `root` that come before System32: beside the program, and beside the library, where only
    /// some programs look. With Python's hook, the one beside python.exe serves `python -S`.
    pub fn places_for_links(&self, closure: &Closure, root: &Path, is_hooked: bool) -> Vec<PathBuf> {
        let file = &closure.files[0].path;
        let folders = if is_hooked {
            [file.ancestors().find(|folder| folder.join("python.exe").is_file()).map(Path::to_owned), None]
        } else {
            [file.parent().map(Path::to_owned), dlls::Search::default().programs_folder(file)]
        };
        let places = folders.into_iter().flatten().map(|folder| folder.join(self.name));
        places.filter(|place| place.starts_with(root) && !place.exists()).collect()
    }
}
