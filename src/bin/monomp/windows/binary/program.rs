//! The file that a command name leads to.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// What Windows starts without the help of a file association.
const EXTENSIONS: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

pub struct Program {
    pub binary: PathBuf,
}

impl Program {
    /// Searches as cmd.exe does: in the current folder, and then along PATH.
    pub fn find(name: &OsStr) -> Option<Self> {
        let is_bare = Path::new(name).components().count() == 1;
        let path = env::var_os("PATH").filter(|_| is_bare).unwrap_or_default();
        let as_typed = Path::new(name).extension().map(|_| "");
        let names: Vec<OsString> =
            as_typed.into_iter().chain(EXTENSIONS).map(|end| OsString::from_iter([name, end.as_ref()])).collect();
        let mut folders = [PathBuf::new()].into_iter().chain(env::split_paths(&path));
        let found =
            folders.find_map(|folder| names.iter().map(|name| folder.join(name)).find(|file| file.is_file()))?;
        std::path::absolute(found).ok().map(Self::at)
    }

    pub fn at(binary: PathBuf) -> Self {
        Self { binary }
    }
}
