//! Questions about paths. Nothing here changes a file.

use anyhow::{Context, Result};
use std::ffi::CString;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::mem::MaybeUninit;
use std::path::{Component, Path, PathBuf};

/// The entry itself, not what it links to, or nothing if there is none.
pub fn entry(path: &Path) -> Result<Option<Metadata>> {
    match fs::symlink_metadata(path) {
        Ok(metadata) => Ok(Some(metadata)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot look at {path:?}")),
    }
}

/// The path with its directory resolved. The last part keeps its name, even if it is a symlink.
pub fn real_place(path: &Path) -> PathBuf {
    let real = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    real().unwrap_or_else(|| path.to_owned())
}

/// Whether `path`, joined to a directory, names something below that directory.
pub fn descends(path: &Path) -> bool {
    path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// The way from the directory of `link` to `target`. Both descend from one directory.
pub fn relative_target(link: &Path, target: &Path) -> PathBuf {
    link.components().skip(1).map(|_| Path::new("..")).chain([target]).collect()
}

/// The `ST_*` flags of the file system that holds `path`, or none if they cannot be read.
pub fn mount_flags(path: &Path) -> libc::c_ulong {
    let Ok(path) = CString::new(path.as_os_str().as_encoded_bytes()) else { return 0 };
    let mut status = MaybeUninit::uninit();
    // SAFETY: the path is a C string, and `status` is read only after the call has filled it.
    unsafe { if libc::statvfs(path.as_ptr(), status.as_mut_ptr()) == 0 { status.assume_init().f_flag } else { 0 } }
}
