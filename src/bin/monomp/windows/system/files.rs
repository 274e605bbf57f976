//! Files and directories.

use super::text::to_wide;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::path::{Component, Path, PathBuf, Prefix};
use windows_sys::Win32::Foundation::{
    ERROR_CANT_RESOLVE_FILENAME, ERROR_SHARING_VIOLATION, ERROR_USER_MAPPED_FILE, WAIT_FAILED, WAIT_TIMEOUT,
};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, DELETE, FILE_ADD_FILE, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    FILE_ID_INFO, FILE_WRITE_DATA, FileIdInfo, GetFileInformationByHandle, GetFileInformationByHandleEx,
};
use windows_sys::Win32::System::Threading::{CreateMutexW, INFINITE, WaitForSingleObject};

pub use std::os::windows::fs::symlink_file as symlink;

/// Most of a Python environment's files. Opening a file is slow on Windows, where a virus scanner reads each.
const NEVER_BINARY: [&str; 16] =
    ["c", "cmake", "cpp", "cuh", "h", "hpp", "html", "json", "lib", "md", "pdb", "png", "py", "pyc", "pyi", "txt"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u64, u128);

impl FileId {
    pub fn of(path: &Path) -> io::Result<Self> {
        Self::of_file(&open(path, 0, 0)?)
    }

    pub fn of_entry(path: &Path) -> io::Result<Self> {
        Self::of_file(&open(path, 0, FILE_FLAG_OPEN_REPARSE_POINT)?)
    }

    pub fn imaginary(number: u64) -> Self {
        Self(u64::MAX, number.into())
    }

    /// ReFS needs all 128 bits of the long form, and FAT has only the short one.
    fn of_file(file: &File) -> io::Result<Self> {
        let (mut long, size) = (FILE_ID_INFO::default(), size_of::<FILE_ID_INFO>() as u32);
        // SAFETY: the handle is open, and the buffer has the type and the size that the class asks for.
        if unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileIdInfo, (&raw mut long).cast(), size) } != 0
        {
            return Ok(Self(long.VolumeSerialNumber, u128::from_le_bytes(long.FileId.Identifier)));
        }
        let short = information(file)?;
        let index = u128::from(short.nFileIndexHigh) << 32 | u128::from(short.nFileIndexLow);
        Ok(Self(short.dwVolumeSerialNumber.into(), index))
    }
}

/// Opens a file or a directory, and lets others do with it what they like.
fn open(path: &Path, access: u32, flags: u32) -> io::Result<File> {
    File::options().access_mode(access).custom_flags(FILE_FLAG_BACKUP_SEMANTICS | flags).open(path)
}

fn information(file: &File) -> io::Result<BY_HANDLE_FILE_INFORMATION> {
    let mut found = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the call only writes `found`.
    match unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut found) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(found),
    }
}

pub fn link_count(path: &Path) -> io::Result<u64> {
    information(&open(path, 0, FILE_FLAG_OPEN_REPARSE_POINT)?).map(|found| found.nNumberOfLinks.into())
}

/// The real path as users write it, without `\\?\`. The standard library puts that back where a path is long.
pub fn canonicalize(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    fs::canonicalize(path).map(|real| plain(&real))
}

pub fn plain(path: &Path) -> PathBuf {
    let mut parts = path.components();
    let start: OsString = match parts.next() {
        Some(Component::Prefix(prefix)) => match prefix.kind() {
            Prefix::VerbatimDisk(letter) => format!("{}:", char::from(letter)).into(),
            Prefix::VerbatimUNC(server, share) => [OsStr::new(r"\"), server, share].join(OsStr::new(r"\")),
            _ => return path.into(),
        },
        _ => return path.into(),
    };
    Path::new(&start).components().chain(parts).collect()
}

/// Refuses a read-only file, whose attribute `rename` would clear for all its names.
pub fn hard_link(from: &Path, to: &Path) -> io::Result<()> {
    if fs::symlink_metadata(from)?.permissions().readonly() {
        return Err(ErrorKind::PermissionDenied.into());
    }
    fs::hard_link(from, to)
}

/// Replaces a read-only file too.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    if let Ok(found) = fs::symlink_metadata(to)
        && found.permissions().readonly()
    {
        let mut permissions = found.permissions();
        #[allow(clippy::permissions_set_readonly_false, reason = "on Windows this only clears an attribute")]
        permissions.set_readonly(false);
        fs::set_permissions(to, permissions)?;
    }
    fs::rename(from, to)
}

pub fn mode(metadata: &Metadata) -> u32 {
    u32::from(metadata.is_dir()) | u32::from(metadata.is_symlink()) << 1
}

/// A new entry takes its permissions from its directory.
pub fn set_mode(_path: &Path, _mode: u32) -> io::Result<()> {
    Ok(())
}

pub fn copy_owner(_from: &Metadata, _to: &File) {}

fn is_error(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code.cast_signed())
}

pub fn is_link_loop(error: &io::Error) -> bool {
    is_error(error, ERROR_CANT_RESOLVE_FILENAME)
}

pub fn may_be_binary(name: &OsStr) -> bool {
    Path::new(name).extension().is_none_or(|found| !NEVER_BINARY.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// A loaded DLL cannot be opened for writing. Nothing is written.
pub fn is_in_use(path: &Path) -> bool {
    let is_refused = |access| {
        let opened = open(path, access, FILE_FLAG_OPEN_REPARSE_POINT);
        opened.is_err_and(|error| is_error(&error, ERROR_SHARING_VIOLATION) || is_error(&error, ERROR_USER_MAPPED_FILE))
    };
    path.is_file() && (is_refused(FILE_WRITE_DATA) || is_refused(DELETE))
}

pub fn check_writable(directory: &Path) -> io::Result<()> {
    match open(directory, FILE_ADD_FILE, 0) {
        Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => Err(error),
        _ => Ok(()),
    }
}

/// The default lies in the user's profile, which is closed to others.
pub fn is_private_directory(metadata: &Metadata) -> bool {
    metadata.is_dir()
}

/// A mutex that is named after the directory, which itself cannot be locked. The end of the process releases it.
pub struct DirectoryLock(OwnedHandle);

impl DirectoryLock {
    pub fn open(directory: &Path) -> io::Result<Self> {
        let FileId(volume, index) = FileId::of(directory)?;
        let name = to_wide(format!(r"Global\monomp-{volume:x}-{index:x}"));
        // SAFETY: the name is terminated, and the result is null or a handle that nothing else owns.
        let mutex = unsafe { HandleOrNull::from_raw_handle(CreateMutexW(std::ptr::null(), 0, name.as_ptr())) };
        mutex.try_into().map(Self).map_err(|_| io::Error::last_os_error())
    }

    fn wait(&self, milliseconds: u32) -> u32 {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.0.as_raw_handle(), milliseconds) }
    }

    pub fn try_take(&self) -> bool {
        self.wait(0) != WAIT_TIMEOUT
    }

    pub fn take(&self) -> io::Result<()> {
        if self.wait(INFINITE) == WAIT_FAILED { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}
