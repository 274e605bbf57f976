//! System calls, without libc.
#![allow(dead_code, reason = "each library uses a part")]

use crate::kernel;
use core::ffi::{CStr, c_char};

/// A system call's number on x86-64 and on aarch64.
const fn number(x86_64: usize, aarch64: usize) -> usize {
    if cfg!(target_arch = "x86_64") { x86_64 } else { aarch64 }
}

const CLOSE: usize = number(3, 57);
const EXECVE: usize = number(59, 221);
const EXECVEAT: usize = number(322, 281);
const FACCESSAT: usize = number(269, 48);
const GETCWD: usize = number(79, 17);
const GETPID: usize = number(39, 172);
const LSEEK: usize = number(8, 62);
const MMAP: usize = number(9, 222);
const MUNMAP: usize = number(11, 215);
const OPENAT: usize = number(257, 56);
const PREAD: usize = number(17, 67);
const READLINKAT: usize = number(267, 78);
const WRITEV: usize = number(20, 66);

pub const AT_FDCWD: usize = -100_isize as usize;
const AT_EMPTY_PATH: usize = 0x1000;
/// `O_CLOEXEC | O_NONBLOCK | O_NOCTTY`: a path that the program gives may be a pipe or a terminal.
const OPEN_FLAGS: usize = 0o2004400;
const SEEK_END: usize = 2;
const PROT_READ: usize = 1;
const PROT_WRITE: usize = 2;
const MAP_PRIVATE: usize = 2;
const MAP_ANONYMOUS: usize = 0x20;

pub const MAY_READ: usize = 4;
pub const MAY_EXECUTE: usize = 1;
pub const READ: usize = 0;
/// `O_WRONLY | O_APPEND`.
pub const APPEND: usize = 0o2001;

/// # Safety
/// The arguments suit the call.
unsafe fn call<const COUNT: usize>(number: usize, arguments: [usize; COUNT]) -> Option<usize> {
    // SAFETY: the caller vouches for the arguments.
    unsafe { kernel::call(number, core::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0))) }.ok()
}

/// Asks as the real user, without capabilities, which is how a program that is executed now will find the file.
pub fn permits(path: &CStr, what: usize) -> bool {
    // SAFETY: the path is a C string.
    unsafe { call(FACCESSAT, [AT_FDCWD, path.as_ptr() as usize, what]) }.is_some()
}

pub struct File(usize);

impl File {
    pub fn open(path: &CStr, flags: usize) -> Option<Self> {
        Self::open_in(AT_FDCWD, path, flags)
    }

    pub fn open_in(directory: usize, path: &CStr, flags: usize) -> Option<Self> {
        // SAFETY: the path is a C string.
        unsafe { call(OPENAT, [directory, path.as_ptr() as usize, flags | OPEN_FLAGS]) }.map(Self)
    }

    /// A descriptor of the program's may be one that cannot be read, and its position is not ours to move.
    pub fn reopen(descriptor: usize, path: &mut crate::text::Text) -> Option<Self> {
        let digits: [u8; 10] =
            core::array::from_fn(|place| b'0' + (descriptor / 10usize.pow(9 - place as u32).max(1) % 10) as u8);
        let first = digits.iter().position(|&digit| digit != b'0').unwrap_or(9);
        Self::open(path.set(&[b"/proc/self/fd/", digits.get(first..)?])?, READ)
    }

    /// Returns the length of what it read from the file's start.
    pub fn read(&self, buffer: &mut [u8]) -> Option<usize> {
        // SAFETY: the buffer comes with its length.
        unsafe { call(PREAD, [self.0, buffer.as_mut_ptr() as usize, buffer.len(), 0]) }
    }

    pub fn map(&self) -> Option<Mapping> {
        // SAFETY: a new mapping touches no memory in use.
        unsafe {
            let length = call(LSEEK, [self.0, 0, SEEK_END])?;
            Some(Mapping { start: call(MMAP, [0, length, PROT_READ, MAP_PRIVATE, self.0])?, length })
        }
    }

    /// # Safety
    /// As for `execute`.
    pub unsafe fn execute(&self, arguments: *const *const c_char, environment: *const *const c_char) {
        // SAFETY: the caller vouches for the lists.
        unsafe {
            call(EXECVEAT, [self.0, c"".as_ptr() as usize, arguments as usize, environment as usize, AT_EMPTY_PATH])
        };
    }

    /// Writes each field and a zero byte, in one call so that records from several processes do not mix.
    pub fn write_record<const COUNT: usize>(&self, fields: [&[u8]; COUNT]) {
        let vectors = fields.map(|field| [field.as_ptr() as usize, field.len(), c"".as_ptr() as usize, 1]);
        // SAFETY: each pair of words is a readable buffer and its length.
        unsafe { call(WRITEV, [self.0, vectors.as_ptr() as usize, 2 * COUNT]) };
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: the descriptor is this value's own.
        unsafe { call(CLOSE, [self.0]) };
    }
}

pub struct Mapping {
    start: usize,
    length: usize,
}

impl Mapping {
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping has that length, and lasts as long as this value.
        unsafe { core::slice::from_raw_parts(self.start as *const u8, self.length) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own.
        unsafe { call(MUNMAP, [self.start, self.length]) };
    }
}

/// Fresh zeros, which stay mapped afterwards if `keep` says so.
pub fn with_pages<R>(length: usize, action: impl FnOnce(&mut [u8]) -> R, keep: bool) -> Option<R> {
    // SAFETY: an anonymous mapping is zeroed, and nobody else's.
    unsafe {
        let start = call(MMAP, [0, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, usize::MAX])?;
        let _unmapped_afterwards = (!keep).then(|| Mapping { start, length });
        Some(action(core::slice::from_raw_parts_mut(start as *mut u8, length)))
    }
}

pub fn process_id() -> usize {
    // SAFETY: it takes no arguments.
    unsafe { call(GETPID, []) }.unwrap_or(0)
}

/// Returns the length of what it wrote.
pub fn program_path(buffer: &mut [u8]) -> Option<usize> {
    // SAFETY: the buffer comes with its length.
    unsafe {
        call(READLINKAT, [AT_FDCWD, c"/proc/self/exe".as_ptr() as usize, buffer.as_mut_ptr() as usize, buffer.len()])
    }
}

/// Returns the length of what it wrote, less the zero byte.
pub fn working_directory(buffer: &mut [u8]) -> Option<usize> {
    // SAFETY: the buffer comes with its length.
    unsafe { call(GETCWD, [buffer.as_mut_ptr() as usize, buffer.len()]) }?.checked_sub(1)
}

/// # Safety
/// Both lists hold C strings and end with a null pointer.
pub unsafe fn execute(program: &CStr, arguments: *const *const c_char, environment: *const *const c_char) {
    // SAFETY: the caller vouches for the lists.
    unsafe { call(EXECVE, [program.as_ptr() as usize, arguments as usize, environment as usize]) };
}
