//! A directory of small files that only this user's processes can reach.

use super::{errno::Errno, file};
use alloc::{ffi::CString, format, string::String, vec::Vec};
use core::ffi::CStr;
use core::fmt;

pub enum Refusal {
    Failed(Errno),
    NotPrivate,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Failed(error) => error.fmt(out),
            Self::NotPrivate => out.write_str("it belongs to another user, or is open to others (chmod 700 closes it)"),
        }
    }
}

fn user() -> libc::uid_t {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() }
}

/// A place in memory that is the same for all of a user's logins and services.
pub fn usual_path() -> CString {
    c_string(&format!("/dev/shm/monomp-{}", user()))
}

fn c_string(text: &str) -> CString {
    CString::new(text).unwrap_or_default()
}

/// It is meant to be held for a moment, since the program might close its descriptor.
pub struct PrivateDirectory(*mut libc::DIR);

impl PrivateDirectory {
    /// Makes the directory if need be. A symbolic link will not do: another user could have left it.
    pub fn open(path: &CStr) -> Result<Self, Refusal> {
        let failure = || Refusal::Failed(Errno::last());
        // SAFETY: the path is terminated, the status is plain data, and the stream takes over the descriptor.
        unsafe {
            let open = || libc::open(path.as_ptr(), libc::O_DIRECTORY | libc::O_NOFOLLOW | libc::O_CLOEXEC);
            let mut descriptor = open();
            if descriptor < 0 && Errno::last() == Errno::NOT_FOUND {
                if libc::mkdir(path.as_ptr(), 0o700) != 0 && Errno::last() != Errno::EXISTS {
                    return Err(failure());
                }
                descriptor = open();
            }
            let stream = if descriptor < 0 { core::ptr::null_mut() } else { libc::fdopendir(descriptor) };
            if stream.is_null() {
                return Err((failure(), descriptor >= 0 && libc::close(descriptor) == 0).0);
            }
            let (directory, mut status) = (Self(stream), core::mem::zeroed::<libc::stat>());
            let is_own = libc::fstat(descriptor, &mut status) == 0 && status.st_uid == user();
            if is_own && status.st_mode & 0o077 == 0 { Ok(directory) } else { Err(Refusal::NotPrivate) }
        }
    }

    fn descriptor(&self) -> libc::c_int {
        // SAFETY: the stream is open.
        unsafe { libc::dirfd(self.0) }
    }

    /// Works once.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        // SAFETY: the stream is open, and an entry's name is terminated and lasts until the next call.
        unsafe {
            while let Some(entry) = core::ptr::NonNull::new(libc::readdir(self.0)) {
                let name = CStr::from_ptr((&raw const (*entry.as_ptr()).d_name).cast());
                names.extend(name.to_str().ok().map(String::from));
            }
        }
        names
    }

    /// It follows no link, and waits for no pipe.
    fn open_file(&self, name: &str, flags: libc::c_int) -> libc::c_int {
        let flags = flags | libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_CLOEXEC;
        // SAFETY: the name is terminated.
        unsafe { libc::openat(self.descriptor(), c_string(name).as_ptr(), flags, 0o600) }
    }

    pub fn read(&self, name: &str, limit: usize) -> Option<String> {
        file::read_and_close(self.open_file(name, libc::O_RDONLY), limit)
    }

    /// Writes a draft and renames it, so that a reader finds a whole file.
    pub fn replace(&self, name: &str, draft: &str, text: &str) -> Result<(), Errno> {
        let (file, here) = (self.open_file(draft, libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC), self.descriptor());
        // SAFETY: the descriptor is closed only if it was opened here, and the names are terminated.
        let is_done = unsafe {
            file >= 0
                && file::write_all(file, text.as_bytes()) & (libc::close(file) == 0)
                && libc::renameat(here, c_string(draft).as_ptr(), here, c_string(name).as_ptr()) == 0
        };
        if is_done { Ok(()) } else { Err((Errno::last(), self.remove(draft)).0) }
    }

    pub fn remove(&self, name: &str) {
        // SAFETY: the name is terminated.
        unsafe { libc::unlinkat(self.descriptor(), c_string(name).as_ptr(), 0) };
    }
}

impl Drop for PrivateDirectory {
    fn drop(&mut self) {
        // SAFETY: the stream is ours.
        unsafe { libc::closedir(self.0) };
    }
}
