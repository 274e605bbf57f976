//! The process: its names, its streams, and its end.

use super::{errno::Errno, file};
use alloc::{string::String, vec::Vec};

pub fn id() -> u32 {
    // SAFETY: `getpid` has no preconditions.
    unsafe { libc::getpid() as u32 }
}

pub fn parent_id() -> u32 {
    // SAFETY: `getppid` has no preconditions.
    unsafe { libc::getppid() as u32 }
}

/// Alike for the processes that know each other by the same ids.
pub fn id_namespace() -> u64 {
    file::inode("/proc/self/ns/pid")
}

/// The command's arguments, each ended by a zero byte.
pub fn arguments() -> String {
    file::read("/proc/self/cmdline").unwrap_or_default()
}

pub fn host_name() -> Vec<u8> {
    let mut name = [0u8; 256];
    // SAFETY: the pointer and length come from one array. It is longer than any name, so the call cannot fail.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) };
    name.into_iter().take_while(|&byte| byte != 0).collect()
}

#[derive(Clone, Copy)]
pub enum Stream {
    Output = 1,
    Error = 2,
}

impl Stream {
    /// Writes without stdio, whose lock another thread may hold. If it says false, errno says why.
    pub fn write(self, bytes: &[u8]) -> bool {
        file::write_all(self as i32, bytes)
    }

    /// Writes through stdio, so that the text keeps its turn in the program's output.
    pub fn print(self, bytes: &[u8]) {
        unsafe extern "C" {
            static mut stdout: *mut libc::FILE;
            static mut stderr: *mut libc::FILE;
        }
        // SAFETY: the streams are libc's own, and the pointer and length come from one slice.
        Errno::preserved(|| unsafe {
            let stream = if matches!(self, Self::Error) { stderr } else { stdout };
            libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stream);
            libc::fflush(stream);
        });
    }
}

pub fn flush_streams() {
    // SAFETY: a null stream means every stream.
    unsafe { libc::fflush(core::ptr::null_mut()) };
}

/// # Safety
/// Each handler is sound at its step of any fork.
pub unsafe fn at_fork([before, in_parent, in_child]: [unsafe extern "C" fn(); 3]) {
    // SAFETY: by the contract above, and the library is never unloaded.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

pub fn at_exit(handler: extern "C" fn()) {
    // SAFETY: the library is never unloaded.
    Errno::preserved(|| unsafe { libc::atexit(handler) });
}

pub fn exit(status: i32) -> ! {
    // SAFETY: `exit` has no preconditions.
    unsafe { libc::exit(status) }
}

pub fn exit_without_destructors(status: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

#[cfg(not(any(test, panic = "unwind", feature = "cli")))]
pub fn abort() -> ! {
    // The precompiled `core` and `alloc` name these two symbols, but a panic aborts, so nothing reaches them.
    mod no_unwinding {
        core::arch::global_asm!(
            ".globl rust_eh_personality, _Unwind_Resume",
            ".hidden rust_eh_personality, _Unwind_Resume",
            ".set rust_eh_personality, {0}",
            ".set _Unwind_Resume, {0}",
            sym refuse,
        );
        extern "C" fn refuse() -> ! {
            panic!("an exception reached the runtime's own code")
        }
    }
    // SAFETY: `abort` has no preconditions.
    unsafe { libc::abort() }
}

/// Whether there is a limit on its address space, as under `ulimit -v`.
pub fn has_address_limit() -> bool {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: the call only writes the limit.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur != libc::RLIM_INFINITY
}
