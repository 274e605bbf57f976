//! Where musl's loader searches. It has no cache, takes DT_RPATH and DT_RUNPATH alike, and puts LD_LIBRARY_PATH first.

use super::closure::Closure;
use crate::system::OsStrExt;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

const DEFAULT_PATH: &[u8] = b"/lib:/usr/local/lib:/usr/lib";
/// A name that has one of these before its first dot means the loader itself.
const PARTS: [&str; 7] = ["libc", "libpthread", "librt", "libm", "libdl", "libutil", "libxnet"];

/// Whether the process is musl's, by its loader or else by its C library. With neither, it is as this program is.
pub fn loads(closure: &Closure) -> bool {
    let first = &closure.files[0].object;
    let by_loader = first.interpreter.as_ref().map(|loader| loader.to_string_lossy().contains("ld-musl"));
    let libc = || first.needed.iter().find(|name| name.as_bytes().starts_with(b"libc."));
    by_loader
        .or_else(|| libc().map(|name| !name.as_bytes().starts_with(b"libc.so.")))
        .unwrap_or(cfg!(target_env = "musl"))
}

pub fn is_built_in(name: &OsStr) -> bool {
    let stem = name.as_bytes().split(|&byte| byte == b'.').next();
    PARTS.iter().any(|part| stem == Some(part.as_bytes()))
}

pub fn paths(closure: &Closure, requester: usize, name: &OsStr, library_path: Option<&OsStr>) -> Vec<PathBuf> {
    if name.as_bytes().contains(&b'/') {
        return vec![name.into()];
    }
    let entries = |list: &[u8]| -> Vec<PathBuf> {
        let entries = list.split(|byte| b":\n".contains(byte)).filter(|entry| !entry.is_empty());
        entries.map(|entry| OsStr::from_bytes(entry).into()).collect()
    };
    let mut directories = entries(library_path.unwrap_or_default().as_bytes());
    for file in closure.ancestry(requester) {
        let list = file.object.runpath.as_ref().or(file.object.rpath.as_ref());
        let origin = file.path.parent().unwrap_or(Path::new("."));
        directories.extend(entries(list.map_or(b"", |list| list.as_bytes())).into_iter().map(|entry| {
            let rest = entry.strip_prefix("$ORIGIN").or_else(|_| entry.strip_prefix("${ORIGIN}"));
            rest.map_or_else(|_| entry.clone(), |rest| origin.join(rest))
        }));
    }
    directories
        .extend(entries(&fs::read(format!("/etc/ld-musl-{}.path", env::consts::ARCH)).unwrap_or(DEFAULT_PATH.into())));
    directories.iter().filter_map(|directory| std::path::absolute(directory.join(name)).ok()).collect()
}
