//! glibc.

use super::super::{elf::Module, weak::weak};
use core::ffi::{c_int, c_void};
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The signals that it keeps for itself.
pub const OWN_SIGNALS: core::ops::RangeInclusive<i32> = 32..=33;
/// Whether the loader keeps one instance of a unique symbol per process, even under RTLD_LOCAL.
pub const HAS_UNIQUE_SYMBOLS: bool = true;
/// Whether `sysconf` counts the machine's CPUs, and not only the caller's.
pub const COUNTS_ALL_CPUS: bool = true;

static HAS_FORKED: AtomicBool = AtomicBool::new(false);

pub fn reset_in_child() {
    HAS_FORKED.store(true, SeqCst);
}

/// Shows `is_last` each loaded object in turn, while none can be unloaded, until it says true.
///
/// A forked child does without the loader's lock, which a thread that it does not have may hold. That is unsafe
/// only if the child unloads a library on another thread at this very moment.
pub fn visit_modules(mut is_last: &mut dyn FnMut(&Module) -> bool) {
    unsafe extern "C" fn visit_all(_: *mut libc::dl_phdr_info, _: usize, is_last: *mut c_void) -> c_int {
        // SAFETY: the pointer is the one made below, and the loader's lock keeps the list whole.
        unsafe { Module::all(weak!(_r_debug)).any(&mut *is_last.cast::<&mut dyn FnMut(&Module) -> bool>()) };
        1
    }
    let is_last = (&raw mut is_last).cast();
    // SAFETY: `visit_all` gets the type of data that it expects.
    unsafe {
        match HAS_FORKED.load(SeqCst) {
            true => visit_all(core::ptr::null_mut(), 0, is_last),
            false => libc::dl_iterate_phdr(Some(visit_all), is_last),
        }
    };
}

/// Fills in return addresses, the innermost first, and returns how many. It loads libgcc_s, and finds none without it.
#[inline(always)]
pub fn backtrace(addresses: &mut [usize]) -> usize {
    // SAFETY: the pointer and length come from one slice of words.
    unsafe { libc::backtrace(addresses.as_mut_ptr().cast(), addresses.len() as c_int) }.max(0) as usize
}

/// Has an `extern "C" fn() -> usize` called before the constructor of any library that is loaded with this one. The
/// loader calls an indirect function's resolver as it relocates.
macro_rules! before_constructors {
    ($function:ident) => {
        core::arch::global_asm!(
            concat!(".type monomp_", stringify!($function), ", %gnu_indirect_function"),
            concat!(".set monomp_", stringify!($function), ", {resolver}"),
            ".pushsection .data.rel.ro.monomp_early, \"awR\", %progbits",
            ".balign 8",
            concat!(".quad monomp_", stringify!($function)),
            ".popsection",
            resolver = sym $function,
        );
    };
}

pub(crate) use before_constructors;
