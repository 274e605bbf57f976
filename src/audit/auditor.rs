//! The functions that the loader calls (see rtld-audit(7)). They drive the crate's `Auditor`.

use crate::Auditor;
use crate::elf::Module;
use crate::environment::{Environment, List};
use crate::restart::Startup;
use core::ffi::{CStr, c_char, c_int, c_long, c_uint};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// `la_objsearch` is shown the name as it was asked for, before any directory is tried.
pub const LA_SER_ORIG: c_uint = 1;
const LA_ACT_CONSISTENT: c_uint = 0;
const LM_ID_BASE: c_long = 0;

/// Later entries of LD_AUDIT are loaded in our sight, and they too must find the environment as it was given.
const LOADING_AUDITORS: u8 = 0;
const LOADING_PROGRAM: u8 = 1;
const RUNNING: u8 = 2;
/// Relaxed throughout: it stops changing before there is a second thread.
static PHASE: AtomicU8 = AtomicU8::new(LOADING_AUDITORS);

struct State {
    auditor: Auditor,
    /// Present until the libraries that the program starts with are loaded.
    startup: Option<Startup>,
}

static mut STATE: State = State { auditor: Auditor::new(), startup: None };

/// # Safety
/// Only for a function that the loader calls, and once in each call.
unsafe fn state() -> &'static mut State {
    let state = &raw mut STATE;
    // SAFETY: the loader makes these calls under its lock, or before there is a second thread.
    unsafe { &mut *state }
}

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: unsafe extern "C" fn(c_int, List, List) = start;

unsafe extern "C" fn start(_: c_int, arguments: List, environment: List) {
    // SAFETY: glibc calls a constructor with the process's arguments and environment.
    unsafe {
        let (state, environment) = (state(), Environment::new(environment));
        state.auditor.start(environment);
        state.startup = Some(Startup::new(arguments, environment));
    }
}

/// Only the first version of the interface is used, and every later one includes it.
#[unsafe(no_mangle)]
unsafe extern "C" fn la_version(offered: c_uint) -> c_uint {
    // SAFETY: the loader calls this.
    unsafe { state() }.auditor.offered(offered);
    offered
}

#[unsafe(no_mangle)]
unsafe extern "C" fn la_objsearch(name: *const c_char, cookie: &&Module, stage: c_uint) -> *const c_char {
    // SAFETY: the loader passes a C string. It has set the cookie to the link map of the object that asks.
    let (state, wanted) = unsafe { (state(), CStr::from_ptr(name)) };
    state.auditor.search(wanted, cookie, stage).map_or(name, CStr::as_ptr)
}

/// Returns no flags, so that symbols are bound as without an auditor and calls cost nothing more.
#[unsafe(no_mangle)]
unsafe extern "C" fn la_objopen(object: &'static Module, namespace: c_long, _cookie: *mut usize) -> c_uint {
    if PHASE.load(Relaxed) == LOADING_AUDITORS {
        if namespace != LM_ID_BASE {
            return 0;
        }
        PHASE.store(LOADING_PROGRAM, Relaxed);
    }
    // SAFETY: the loader calls this.
    let state = unsafe { state() };
    if let Some(startup) = &mut state.startup {
        startup.opened(object);
    }
    state.auditor.opened(object, state.startup.is_none());
    0
}

/// The loader also calls this at exit, without its lock, so the state is left alone once the program runs.
#[unsafe(no_mangle)]
unsafe extern "C" fn la_activity(_cookie: *mut usize, activity: c_uint) {
    if activity == LA_ACT_CONSISTENT && PHASE.load(Relaxed) == LOADING_PROGRAM {
        PHASE.store(RUNNING, Relaxed);
        // SAFETY: the loader calls this, and there is no other thread yet.
        if let Some(startup) = unsafe { state() }.startup.take() {
            startup.finish();
        }
    }
}
