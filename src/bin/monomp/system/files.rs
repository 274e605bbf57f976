//! Files and directories.

use std::ffi::{CString, OsStr};
use std::fs::{self, File, Metadata, Permissions, TryLockError};
use std::io;
use std::mem::MaybeUninit;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

pub use std::fs::{canonicalize, hard_link, rename};
pub use std::os::unix::fs::symlink;

/// A file under any of its names, as the loader tells files apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u64, u64);

impl FileId {
    pub fn of(path: &Path) -> io::Result<Self> {
        fs::metadata(path).map(Self::from_metadata)
    }

    /// The entry itself, not what it links to.
    pub fn of_entry(path: &Path) -> io::Result<Self> {
        fs::symlink_metadata(path).map(Self::from_metadata)
    }

    /// The identity of no file.
    pub fn imaginary(number: u64) -> Self {
        Self(u64::MAX, number)
    }

    fn from_metadata(metadata: Metadata) -> Self {
        Self(metadata.dev(), metadata.ino())
    }
}

/// How many hard links the entry has.
pub fn link_count(path: &Path) -> io::Result<u64> {
    fs::symlink_metadata(path).map(|found| found.nlink())
}

/// The entry's type and permissions.
pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode()
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Only root can give a file away, so this may do nothing.
pub fn copy_owner(from: &Metadata, to: &File) {
    let _ = fchown(to, Some(from.uid()), Some(from.gid()));
}

pub fn is_link_loop(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::ELOOP)
}

/// Whether a file of this name is worth opening, to see if it is an executable or a library.
pub fn may_be_binary(_name: &OsStr) -> bool {
    true
}

/// Whether a running program keeps the file from being replaced or removed.
pub fn is_in_use(_path: &Path) -> bool {
    false
}

/// Fails if this user may not add and remove the directory's entries.
pub fn check_writable(directory: &Path) -> io::Result<()> {
    let name = CString::new(directory.as_os_str().as_encoded_bytes())?;
    // SAFETY: `name` is a C string that outlives the call.
    if unsafe { libc::access(name.as_ptr(), libc::W_OK | libc::X_OK) } == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}

/// Whether the entry is a directory that is closed to all but this user.
pub fn is_private_directory(metadata: &Metadata) -> bool {
    metadata.is_dir() && metadata.uid() == super::process::user() && metadata.mode() & 0o077 == 0
}

/// Keeps other runs of this program out of a directory.
pub struct DirectoryLock(File);

impl DirectoryLock {
    pub fn open(directory: &Path) -> io::Result<Self> {
        File::open(directory).map(Self)
    }

    /// False if another process has the lock. Any other failure is a file system that cannot lock a directory, such as
    /// NFS.
    pub fn try_take(&self) -> bool {
        !matches!(self.0.try_lock(), Err(TryLockError::WouldBlock))
    }

    pub fn take(&self) -> io::Result<()> {
        self.0.lock()
    }
}

/// The `ST_*` flags of the file system that holds `path`, or none if they cannot be read.
pub fn mount_flags(path: &Path) -> libc::c_ulong {
    let Ok(path) = CString::new(path.as_os_str().as_encoded_bytes()) else { return 0 };
    let mut status = MaybeUninit::uninit();
    // SAFETY: the path is a C string, and `status` is read only after the call has filled it.
    unsafe { if libc::statvfs(path.as_ptr(), status.as_mut_ptr()) == 0 { status.assume_init().f_flag } else { 0 } }
}
