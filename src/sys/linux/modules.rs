//! The objects that the process has loaded, and their exports.
//!
//! `dlsym` and `dladdr` would not do: they take the lock that a thread in `dlopen` holds while a constructor runs
//! its regions.

pub use super::elf::Module;
use super::weak::weak;
use core::ffi::{c_int, c_void};
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

static HAS_FORKED: AtomicBool = AtomicBool::new(false);

pub fn reset_in_child() {
    HAS_FORKED.store(true, SeqCst);
}

/// The first answer that `ask` gives, in the order of loading.
pub fn find<R>(mut ask: impl FnMut(&Module) -> Option<R>) -> Option<R> {
    let mut answer = None;
    // SAFETY: `while_none_unloads` keeps the list whole.
    while_none_unloads(&mut || answer = unsafe { Module::all(weak!(_r_debug)) }.find_map(&mut ask));
    answer
}

/// What `ask` says of the object whose code is at an address.
pub fn containing<R>(address: usize, mut ask: impl FnMut(&Module) -> R) -> Option<R> {
    find(|module| module.code().contains(&address).then(|| ask(module)))
}

/// The first definition of a symbol in any object, even one that was loaded privately.
pub fn symbol(name: &str) -> Option<usize> {
    find(|module| module.address_of(name.as_bytes()))
}

/// A forked child does without the loader's lock, which a thread that it does not have may hold. That is unsafe
/// only if the child unloads a library on another thread at this very moment.
fn while_none_unloads(mut action: &mut dyn FnMut()) {
    unsafe extern "C" fn act_once(_: *mut libc::dl_phdr_info, _: usize, action: *mut c_void) -> c_int {
        // SAFETY: the loader passes on the pointer that it was given below.
        unsafe { (*action.cast::<&mut dyn FnMut()>())() };
        1
    }
    if HAS_FORKED.load(SeqCst) {
        action();
    } else {
        // SAFETY: `act_once` gets the type of data that it expects.
        unsafe { libc::dl_iterate_phdr(Some(act_once), (&raw mut action).cast()) };
    }
}
