//! musl.

use super::super::{elf::Module, sandbox};
use core::ffi::{c_int, c_void};
use core::mem::transmute;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The signals that it keeps for itself. `setuid` waits until every thread has taken the last.
pub const OWN_SIGNALS: core::ops::RangeInclusive<i32> = 32..=34;
pub const HAS_UNIQUE_SYMBOLS: bool = false;
pub const COUNTS_ALL_CPUS: bool = false;

unsafe extern "C" {
    /// The address of what glibc calls `_r_debug`.
    safe static _dl_debug_addr: usize;
}

/// `fork` itself holds the loader's lock.
pub fn reset_in_child() {}

/// Shows `is_last` each loaded object in turn, until it says true.
///
/// Only a `dlopen` that fails takes objects off the list. The loader's own walk never reaches those, so this one keeps
/// in step with it.
pub fn visit_modules(is_last: &mut dyn FnMut(&Module) -> bool) {
    unsafe extern "C" fn call(_: *mut libc::dl_phdr_info, _: usize, step: *mut c_void) -> c_int {
        // SAFETY: the loader passes on the pointer that it was given below.
        unsafe { (*step.cast::<&mut dyn FnMut() -> bool>())().into() }
    }
    let mut last: Option<&Module> = None;
    let mut step: &mut dyn FnMut() -> bool = &mut || {
        // SAFETY: the loader has just reached the next object, so that is there for good.
        last = unsafe { last.map_or_else(|| Module::all(_dl_debug_addr).next(), |module| module.next()) };
        last.is_none_or(&mut *is_last)
    };
    // SAFETY: `call` gets the type of data that it expects.
    unsafe { libc::dl_iterate_phdr(Some(call), (&raw mut step).cast()) };
}

type Visit = unsafe extern "C" fn(frame: *mut c_void, walk: *mut c_void) -> c_int;
type Walker = unsafe extern "C" fn(Visit, *mut c_void) -> c_int;
type AddressOf = unsafe extern "C" fn(frame: *mut c_void) -> usize;

/// musl has none. Any libgcc_s will do, such as one that a wheel has brought.
fn unwinder() -> Option<(Walker, AddressOf)> {
    static HAS_TRIED: AtomicBool = AtomicBool::new(false);
    let find = || {
        let mut found = None;
        visit_modules(&mut |module| {
            found = module.address_of(b"_Unwind_Backtrace").zip(module.address_of(b"_Unwind_GetIP"));
            found.is_some()
        });
        found
    };
    // SAFETY: the name is terminated. An error is taken, which the program would mistake for its own.
    let open =
        || unsafe { !libc::dlopen(c"libgcc_s.so.1".as_ptr(), libc::RTLD_LAZY).is_null() || libc::dlerror().is_null() };
    let load = || !HAS_TRIED.swap(true, SeqCst) && !sandbox::has_appeared() && open();
    let (walker, address_of) = find().or_else(|| load().then(find)?)?;
    // SAFETY: these are the two functions' types.
    Some(unsafe { (transmute::<usize, Walker>(walker), transmute::<usize, AddressOf>(address_of)) })
}

/// Fills in return addresses, the innermost first, and returns how many. It finds none without libgcc_s.
pub fn backtrace(addresses: &mut [usize]) -> usize {
    const END_OF_STACK: c_int = 5;
    type Walk<'a> = (core::slice::IterMut<'a, usize>, AddressOf);
    unsafe extern "C" fn visit(frame: *mut c_void, walk: *mut c_void) -> c_int {
        // SAFETY: the unwinder passes on the pointer that it was given below, with a frame of its own.
        unsafe {
            let (room, address_of) = &mut *walk.cast::<Walk>();
            room.next().map_or(END_OF_STACK, |slot| {
                *slot = address_of(frame);
                0
            })
        }
    }
    let Some((walker, address_of)) = unwinder() else { return 0 };
    let length = addresses.len();
    let mut walk: Walk = (addresses.iter_mut(), address_of);
    // SAFETY: `visit` gets the type of data that it expects.
    unsafe { walker(visit, (&raw mut walk).cast()) };
    length - walk.0.len()
}

/// Has a function called ahead of this library's other constructors. musl has no indirect functions, but it constructs
/// a preloaded library before the program's own.
macro_rules! before_constructors {
    ($function:ident) => {
        #[used]
        #[unsafe(link_section = ".init_array.00000")]
        static EARLY: extern "C" fn() -> usize = $function;
    };
}

pub(crate) use before_constructors;
