//! The LD_AUDIT library behind `monomp run`: when the loader looks for an OpenMP runtime, it finds monomp.
//!
//! It lives in a namespace of its own in every process under the launcher, so it does without libc, which
//! would be loaded a second time. The loader calls it under its own lock. build/embed.rs builds it.
#![no_std]
#![warn(clippy::undocumented_unsafe_blocks)]

mod lang;
mod names;
mod object;
mod text;

use core::ffi::{CStr, c_char, c_int, c_uint};
use object::LinkMap;
use text::Text;

/// `la_objsearch` is shown the name as it was asked for, before any directory is tried.
const LA_SER_ORIG: c_uint = 1;

struct State {
    /// The unpacked directory, with its last slash. Empty if LD_AUDIT did not name it.
    root: Text,
    /// The path last given to the loader, which copies it.
    answer: Text,
    path_stubs_used: usize,
}

static mut STATE: State = State { root: Text::new(), answer: Text::new(), path_stubs_used: 0 };

/// # Safety
/// Only for a function that the loader calls, and once in each call.
unsafe fn state() -> &'static mut State {
    let state = &raw mut STATE;
    // SAFETY: the loader runs one callback at a time.
    unsafe { &mut *state }
}

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: unsafe extern "C" fn(c_int, *mut *const c_char, *mut *const c_char) = start;

/// Notes where the library is, before the program can change its environment.
unsafe extern "C" fn start(_: c_int, _: *mut *const c_char, environment: *mut *const c_char) {
    // SAFETY: glibc calls a constructor with the process's environment.
    let (state, environment) = unsafe { (state(), text::list(environment)) };
    let root = environment
        .iter()
        // SAFETY: each entry is a C string.
        .filter_map(|&entry| unsafe { CStr::from_ptr(entry) }.to_bytes().strip_prefix(b"LD_AUDIT="))
        .flat_map(|list| list.split(|&byte| byte == b':'))
        .find_map(|path| path.strip_suffix(names::AUDIT_FILE.as_bytes()));
    state.root.set(&[root.unwrap_or_default()]);
}

/// Only the first version of the interface is used, and every later one includes it.
#[unsafe(no_mangle)]
extern "C" fn la_version(offered: c_uint) -> c_uint {
    offered
}

#[unsafe(no_mangle)]
unsafe extern "C" fn la_objsearch(
    name: *const c_char,
    requester: *const *const LinkMap,
    stage: c_uint,
) -> *const c_char {
    // SAFETY: the loader passes a C string, and a cookie that it set to the link map of the object that asks.
    let (state, wanted, requester) = unsafe { (state(), CStr::from_ptr(name).to_bytes(), &**requester) };
    let root = state.root.bytes();
    // The loader must learn each name that a DT_NEEDED entry uses, or its check of symbol versions aborts.
    // It learns a bare name that is redirected later in the search, and a path only if a new file is loaded for it.
    if root.is_empty() || !names::is_runtime_name(wanted) || (stage == LA_SER_ORIG && !wanted.contains(&b'/')) {
        return name;
    }
    let answer = if stage == LA_SER_ORIG && requester.needs_versions_from(wanted) {
        let Some(stub) = names::PATH_STUBS.get(state.path_stubs_used) else { return name };
        state.path_stubs_used += 1;
        state.answer.set(&[root, stub.as_bytes()])
    } else {
        state.answer.set(&[root, names::LIBRARY_DIRECTORY.as_bytes(), b"/", names::FILE_NAME.as_bytes()])
    };
    answer.unwrap_or(name)
}
