//! Sanitizers and other tools in the process. MemorySanitizer sees none of the runtime's writes, so it takes what the
//! runtime wrote for uninitialised; ThreadSanitizer sees none of its ordering.

use super::weak::weak;
use alloc::{ffi::CString, format, vec::Vec};
use core::mem::transmute;

/// Runs `calls`, which run none of the program's code, with no checks on what they hand to libc.
#[inline]
pub fn unchecked<R>(calls: impl FnOnce() -> R) -> R {
    // SAFETY: each address is 0, or that of a function without arguments.
    let call = |address| unsafe { transmute::<usize, Option<extern "C" fn()>>(address) }.map(|function| function());
    call(weak!(__msan_scoped_disable_interceptor_checks));
    let result = calls();
    call(weak!(__msan_scoped_enable_interceptor_checks));
    result
}

/// For memory that the runtime fills and the program reads, such as a task's.
#[inline]
pub fn mark_initialised(start: *mut u8, size: usize) {
    // SAFETY: the address is 0, or that of a function with these arguments.
    let mark = unsafe { transmute::<usize, Option<extern "C" fn(*mut u8, usize)>>(weak!(__msan_unpoison)) };
    if let Some(mark) = mark.filter(|_| !start.is_null()) {
        mark(start, size);
    }
}

/// What stands between the names in a list of tools.
pub const LIST_SEPARATOR: u8 = b':';

/// Naming the symbol also makes a linker export it from a program that is linked against this library.
pub fn has_linked_tool() -> bool {
    weak!(ompt_start_tool) != 0
}

pub fn detects_races() -> bool {
    weak!(__tsan_init) != 0
}

/// What a thread does after `acquire` comes after what another did before its `release` of that address.
pub fn acquire(address: usize) {
    annotate(weak!(__tsan_acquire), address);
}

pub fn release(address: usize) {
    annotate(weak!(__tsan_release), address);
}

fn annotate(function: usize, address: usize) {
    // SAFETY: the function is 0, or one that takes an address and does not read it.
    if let Some(function) = unsafe { transmute::<usize, Option<extern "C" fn(usize)>>(function) } {
        function(address);
    }
}

/// The loader's own search, the directories of what is loaded, as in a conda environment, and those of Debian's LLVMs.
pub fn archer_paths() -> Vec<CString> {
    let mut directories = Vec::from([Vec::new()]);
    super::modules::find(|module| {
        let path = module.path().to_bytes();
        let directory = &path[..=path.iter().rposition(|&byte| byte == b'/')?];
        directories.extend((!directories.iter().any(|known| known == directory)).then(|| directory.to_vec()));
        None::<()>
    });
    directories.extend(LLVM_VERSIONS.rev().map(|version| format!("/usr/lib/llvm-{version}/lib/").into_bytes()));
    directories
        .into_iter()
        .filter_map(|directory| CString::new([&directory[..], b"libarcher.so"].concat()).ok())
        .collect()
}

/// From the first with Archer, to beyond the newest.
const LLVM_VERSIONS: core::ops::Range<u32> = 10..40;
