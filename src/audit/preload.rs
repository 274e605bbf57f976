//! The library that `monomp run` preloads. It has no OpenMP routine, so it displaces nobody's.
//!
//! It offers monomp's own routines to programs that look for them by name, and it fits the launcher's variables to
//! each program that the process starts. It needs no particular libc, and runs nothing until it is called.
#![no_std]
#![warn(clippy::undocumented_unsafe_blocks)]

#[allow(dead_code, reason = "the runtime uses the rest")]
#[path = "../sys/arch/call.rs"]
mod call;
mod children;
#[path = "../sys/linux/elf.rs"]
mod elf;
mod environment;
mod exec;
mod file;
#[path = "../sys/linux/kernel.rs"]
mod kernel;
mod lang;
#[allow(dead_code, reason = "the program uses the rest")]
mod names;
mod sys;
mod text;
#[path = "../sys/linux/weak.rs"]
mod weak;

use core::ffi::{CStr, c_char, c_int, c_void};
use core::mem::transmute;
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use elf::Module;
use text::Text;
use weak::weak;

const RTLD_NOW: c_int = 2;
const RTLD_NEXT: *mut c_void = usize::MAX as *mut c_void;

/// This library, and those that were loaded after it.
fn modules_from_here() -> impl Iterator<Item = &'static Module> {
    let here = (modules_from_here as *const ()).addr();
    // SAFETY: callers stop at a library that the program started with, and none of those is ever unloaded.
    unsafe { Module::all(weak!(_r_debug)) }.skip_while(move |module| !module.code().contains(&here))
}

fn dlsym(handle: *mut c_void, name: &CStr) -> Option<usize> {
    // SAFETY: the address is 0, or that of libc's function.
    let dlsym =
        unsafe { transmute::<usize, Option<extern "C" fn(*mut c_void, *const c_char) -> usize>>(weak!(dlsym)) }?;
    Some(dlsym(handle, name.as_ptr())).filter(|&address| address != 0)
}

/// The definition that this library's own has displaced. `dlsym` is only for musl, which does not show its list: it
/// may not be called after `vfork` or in a signal handler, and an old glibc keeps it in a library of its own.
fn next_definition(name: &CStr) -> Option<usize> {
    modules_from_here().skip(1).find_map(|module| module.address_of(name.to_bytes())).or_else(|| dlsym(RTLD_NEXT, name))
}

/// A routine of the runtime, which this loads privately if no library has yet.
#[inline(never)]
fn routine(name: &CStr) -> Option<usize> {
    // SAFETY: the address is 0, or that of libc's function.
    let dlopen =
        unsafe { transmute::<usize, Option<extern "C" fn(*const c_char, c_int) -> *mut c_void>>(weak!(dlopen)) }?;
    let root = modules_from_here().next()?.path().to_bytes().strip_suffix(names::PRELOAD_FILE.as_bytes())?;
    let library = dlopen(Text::new().set(&[root, names::LIBRARY_PATH.as_bytes()])?.as_ptr(), RTLD_NOW);
    (!library.is_null()).then(|| dlsym(library, name))?
}

/// Each takes at most three words. If the runtime can no longer be reached, it returns what follows its name.
macro_rules! extensions {
    ($($name:ident $text:literal => $failure:expr,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(first: usize, second: usize, third: usize) -> usize {
            static FOUND: AtomicUsize = AtomicUsize::new(0);
            if FOUND.load(SeqCst) == 0 {
                FOUND.store(routine($text).unwrap_or(0), SeqCst);
            }
            // SAFETY: the address is 0, or that of the same routine in the runtime.
            let found = unsafe { transmute::<usize, Option<extern "C" fn(usize, usize, usize) -> usize>>(FOUND.load(SeqCst)) };
            found.map_or($failure, |routine| routine(first, second, third))
        }
    )*};
}

const ENOSYS: usize = 38;

extensions! {
    monomp_version c"monomp_version" => c"".as_ptr().addr(),
    monomp_set_max_threads c"monomp_set_max_threads" => 0,
    monomp_get_max_threads c"monomp_get_max_threads" => 0,
    monomp_safe_point c"monomp_safe_point" => 0,
    monomp_balance c"monomp_balance" => usize::MAX,
    monomp_balance_if_set c"monomp_balance_if_set" => 0,
    monomp_get_share c"monomp_get_share" => 0,
    monomp_describe c"monomp_describe" => 0,
    monomp_profile_start c"monomp_profile_start" => ENOSYS,
    monomp_profile_stop c"monomp_profile_stop" => ENOSYS,
    monomp_label_push c"monomp_label_push" => ENOSYS,
    monomp_label_pop c"monomp_label_pop" => ENOSYS,
}
