//! A directory of small files that only this user's processes can reach.

use super::{environment, errno::Errno, file, text};
use alloc::{ffi::CString, string::String, vec::Vec};
use core::ffi::CStr;
use core::fmt;
use core::ptr::null;
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_DIRECTORY, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::Foundation::{GENERIC_WRITE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Storage::FileSystem::*;

pub enum Refusal {
    Failed(Errno),
    NotPrivate,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Failed(error) => error.fmt(out),
            Self::NotPrivate => out.write_str("it is a link, which another user could have left"),
        }
    }
}

/// A place in the user's profile, whose permissions keep others out. Empty for a process that has no profile.
pub fn usual_path() -> CString {
    let path = environment::get(c"LOCALAPPDATA").map(|profile| [profile.to_bytes(), br"\monomp\balance"].concat());
    CString::new(path.unwrap_or_default()).unwrap_or_default()
}

fn make(path: &[u8]) {
    // SAFETY: the path is terminated.
    unsafe { CreateDirectoryW(text::wide(path).as_ptr(), null()) };
}

pub struct PrivateDirectory(Vec<u8>);

impl PrivateDirectory {
    /// Makes the directory and its parent if need be.
    pub fn open(path: &CStr) -> Result<Self, Refusal> {
        let path = path.to_bytes();
        let attributes = file::attributes(path).or_else(|_| {
            make(&path[..path.iter().rposition(|&byte| byte == b'\\').unwrap_or(0)]);
            make(path);
            file::attributes(path)
        });
        match attributes.map_err(Refusal::Failed)? {
            kind if kind & FILE_ATTRIBUTE_REPARSE_POINT != 0 => Err(Refusal::NotPrivate),
            kind if kind & FILE_ATTRIBUTE_DIRECTORY == 0 => Err(Refusal::Failed(Errno::of(ERROR_DIRECTORY))),
            _ => Ok(Self(path.into())),
        }
    }

    fn path(&self, name: &str) -> Vec<u8> {
        [&self.0, &b"\\"[..], name.as_bytes()].concat()
    }

    pub fn names(&self) -> Vec<String> {
        let (mut names, mut entry) = (Vec::new(), WIN32_FIND_DATAW::default());
        // SAFETY: the pattern is terminated, each call only fills the entry, and the search is closed once.
        unsafe {
            let search = FindFirstFileW(text::wide(self.path("*")).as_ptr(), &mut entry);
            if search != INVALID_HANDLE_VALUE {
                names.push(text::narrow(&entry.cFileName));
                while FindNextFileW(search, &mut entry) != 0 {
                    names.push(text::narrow(&entry.cFileName));
                }
                FindClose(search);
            }
        }
        names
    }

    pub fn read(&self, name: &str, limit: usize) -> Option<String> {
        file::read_at_most(&self.path(name), limit)
    }

    /// Writes a draft and renames it, so that a reader finds a whole file. Windows replaces no file that a reader or a
    /// virus scanner has open. The old text then stays, and that is no failure.
    pub fn replace(&self, name: &str, draft: &str, text: &str) -> Result<(), Errno> {
        let write = |opened: super::handle::Owned| Errno::check(file::write_all(opened.0, text.as_bytes()).into());
        let [from, to] = [draft, name].map(|name| text::wide(self.path(name)));
        // SAFETY: both paths are terminated.
        let rename =
            |()| match Errno::check(unsafe { MoveFileExW(from.as_ptr(), to.as_ptr(), MOVEFILE_REPLACE_EXISTING) }) {
                Err(error) if [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION].map(Errno::of).contains(&error) => Ok(()),
                outcome => outcome,
            };
        let written = file::open(&self.path(draft), GENERIC_WRITE, CREATE_ALWAYS).and_then(write);
        written.and_then(rename).inspect_err(|_| self.remove(draft))
    }

    pub fn remove(&self, name: &str) {
        file::remove(&self.path(name));
    }
}
