//! System calls, without libc.
#![allow(dead_code, reason = "each audit library uses a part")]

use crate::text::Text;
use core::arch::asm;
use core::ffi::c_char;

/// A system call's number on x86-64 and on aarch64.
const fn number(x86_64: usize, aarch64: usize) -> usize {
    if cfg!(target_arch = "x86_64") { x86_64 } else { aarch64 }
}

const CLOSE: usize = number(3, 57);
const EXECVE: usize = number(59, 221);
const GETCWD: usize = number(79, 17);
const GETPID: usize = number(39, 172);
const MMAP: usize = number(9, 222);
const OPENAT: usize = number(257, 56);
const PRCTL: usize = number(157, 167);
const PREAD: usize = number(17, 67);
const READLINKAT: usize = number(267, 78);
const WRITEV: usize = number(20, 66);

const AT_FDCWD: usize = -100_isize as usize;
const O_CLOEXEC: usize = 0o2000000;
const PROT_READ_WRITE: usize = 0x3;
const MAP_PRIVATE_ANONYMOUS: usize = 0x22;
const PR_SET_NAME: usize = 15;
const PR_GET_NAME: usize = 16;
const PROCESS_NAME_SIZE: usize = 16;

pub const READ: usize = 0;
/// `O_WRONLY | O_APPEND`.
pub const APPEND: usize = 0o2001;

/// # Safety
/// The arguments suit the call.
unsafe fn call<const COUNT: usize>(number: usize, arguments: [usize; COUNT]) -> Option<usize> {
    let argument = |index: usize| arguments.get(index).copied().unwrap_or(0);
    let result: isize;
    // SAFETY: this is the kernel's calling convention, and the caller vouches for the rest.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "syscall", inlateout("rax") number => result,
            in("rdi") argument(0), in("rsi") argument(1), in("rdx") argument(2),
            in("r10") argument(3), in("r8") argument(4), in("r9") argument(5),
            lateout("rcx") _, lateout("r11") _, options(nostack),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "svc 0", in("x8") number, inlateout("x0") argument(0) => result,
            in("x1") argument(1), in("x2") argument(2), in("x3") argument(3),
            in("x4") argument(4), in("x5") argument(5), options(nostack),
        );
    }
    result.try_into().ok()
}

pub struct File(usize);

impl File {
    pub fn open(path: &Text, flags: usize) -> Option<Self> {
        // SAFETY: a `Text` is a C string.
        unsafe { Self::open_c_string(path.as_ptr(), flags) }
    }

    /// # Safety
    /// `path` is a C string.
    pub unsafe fn open_c_string(path: *const c_char, flags: usize) -> Option<Self> {
        // SAFETY: the caller vouches for the path.
        unsafe { call(OPENAT, [AT_FDCWD, path as usize, flags | O_CLOEXEC]) }.map(Self)
    }

    pub fn read_words<const COUNT: usize>(&self, offset: usize) -> Option<[usize; COUNT]> {
        let mut words = core::mem::MaybeUninit::<[usize; COUNT]>::uninit();
        let size = size_of_val(&words);
        // SAFETY: the kernel writes at most `size` bytes, and they are used only if it wrote them all.
        unsafe {
            (call(PREAD, [self.0, words.as_mut_ptr() as usize, size, offset])? == size).then(|| words.assume_init())
        }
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

pub fn process_name() -> [u8; PROCESS_NAME_SIZE] {
    let mut name = [0; PROCESS_NAME_SIZE];
    // SAFETY: the buffer has the size that the call writes.
    unsafe { call(PRCTL, [PR_GET_NAME, name.as_mut_ptr() as usize]) };
    name
}

pub fn set_process_name(name: &[u8]) {
    let mut padded = [0; PROCESS_NAME_SIZE];
    padded.iter_mut().zip(name).for_each(|(slot, &byte)| *slot = byte);
    // SAFETY: the call reads no more than the buffer's size.
    unsafe { call(PRCTL, [PR_SET_NAME, padded.as_ptr() as usize]) };
}

/// Fresh memory that is never freed.
pub fn null_pointers(count: usize) -> Option<&'static mut [*const c_char]> {
    let size = count.checked_mul(size_of::<usize>())?;
    // SAFETY: an anonymous mapping is zeroed, aligned and nobody else's.
    unsafe {
        let address = call(MMAP, [0, size, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, usize::MAX])?;
        Some(core::slice::from_raw_parts_mut(address as *mut _, count))
    }
}

/// # Safety
/// Both lists hold C strings and end with a null pointer.
pub unsafe fn execute(program: &Text, arguments: *const *const c_char, environment: *const *const c_char) {
    // SAFETY: the caller vouches for the lists.
    unsafe { call(EXECVE, [program.as_ptr() as usize, arguments as usize, environment as usize]) };
}
