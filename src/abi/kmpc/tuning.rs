//! Intel's routines that change settings while the program runs.

use crate::abi::export::strings::{from_c, from_fortran};
use crate::icv::Icvs;
use crate::process::current_thread;
use crate::settings::{Entry, WaitPolicy, checked_stack_size};
use crate::sync::wait;
use crate::team::{Bounds, pool};
use crate::{config, report};
use alloc::vec::Vec;
use core::ffi::{c_char, c_int};
use core::sync::atomic::{AtomicI32, Ordering::SeqCst};

const SERIAL: c_int = 1;
const TURNAROUND: c_int = 2;
const THROUGHPUT: c_int = 3;
const MILLISECOND: u64 = 1_000_000;

/// What the program last passed to `kmp_set_library`; 0 leaves it to the settings.
static MODE: AtomicI32 = AtomicI32::new(0);

/// The process's policy. First use sets it, so that has to come before any change.
fn wait_policy() -> WaitPolicy {
    current_thread();
    wait::policy()
}

fn milliseconds(policy: WaitPolicy) -> c_int {
    match policy {
        // The longest that it spins.
        WaitPolicy::Adaptive => 1,
        WaitPolicy::SpinFor(nanoseconds) => nanoseconds.div_ceil(MILLISECOND).try_into().unwrap_or(c_int::MAX),
    }
}

/// For the calling thread and its teams.
fn set_block_time(time: c_int) {
    current_thread().set_wait_policy(match time {
        // Libraries save the time, change it and put it back, which has to restore the policy too.
        _ if time == milliseconds(wait_policy()) => None,
        c_int::MAX => Some(WaitPolicy::SpinFor(u64::MAX)),
        _ => Some(WaitPolicy::SpinFor(time.max(0) as u64 * MILLISECOND)),
    });
}

/// For the process, and in place of the calling thread's own.
fn set_wait_policy(policy: WaitPolicy) {
    current_thread().set_wait_policy(None);
    wait::set_policy(policy);
}

fn mode() -> c_int {
    match MODE.load(SeqCst) {
        0 if config::get().settings.serial => SERIAL,
        0 if wait_policy() == WaitPolicy::SpinFor(u64::MAX) => TURNAROUND,
        0 => THROUGHPUT,
        mode => mode,
    }
}

fn set_mode(new: c_int) {
    let (thread, old, settings) = (current_thread(), mode(), &config::get().settings);
    match new {
        SERIAL => thread.change_icvs(|icvs| icvs.num_threads = 1),
        TURNAROUND => set_wait_policy(WaitPolicy::SpinFor(u64::MAX)),
        THROUGHPUT if settings.wait == WaitPolicy::SpinFor(u64::MAX) => set_wait_policy(WaitPolicy::Adaptive),
        THROUGHPUT => set_wait_policy(settings.wait),
        _ => return warn!("kmp_set_library({new}) is not valid: expected 1, 2 or 3; using {old}"),
    }
    if old == SERIAL && new != SERIAL {
        let size = if settings.serial { 0 } else { Icvs::initial(settings).num_threads };
        thread.change_icvs(|icvs| (icvs.num_threads, icvs.max_active_levels) = (size, icvs.max_active_levels.max(1)));
    }
    MODE.store(new, SeqCst);
}

fn set_stack_size(bytes: i128) {
    match usize::try_from(bytes).ok().and_then(checked_stack_size) {
        Some(bytes) => config::change(|settings| settings.stack_size = Some(bytes)),
        None => warn!("kmp_set_stacksize({bytes}) is not valid: expected 1 byte to 1T; using the size in force"),
    }
}

/// `NAME=value|NAME=value`. The caller's own control variables follow, as do those of threads that start later.
fn set_defaults(text: &[u8]) {
    let thread = current_thread();
    let entries: Vec<Entry> = text.split(|&byte| byte == b'|').filter_map(Entry::split).collect();
    let reading = config::amend(&entries);
    let sets = |names: &[&str]| names.iter().any(|name| reading.sets(name));
    let settings = &config::get().settings;
    if sets(&["OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "KMP_BLOCKTIME", "KMP_LIBRARY"]) {
        set_wait_policy(settings.wait);
    }
    if sets(&["KMP_LIBRARY"]) {
        MODE.store(0, SeqCst);
    }
    if sets(&["MONOMP_SHARE_WORKERS"]) {
        pool::set_lending(settings.share_workers);
    }
    if sets(&["KMP_HW_SUBSET", "KMP_AFFINITY"]) {
        thread.bounds.update(|bounds| Bounds { default_team: 0, ..bounds });
    }
    let (initial, serial) = (Icvs::initial(settings), settings.serial && sets(&["KMP_LIBRARY"]));
    let is_list = |name, length: usize| length > 1 && sets(&[name]);
    let nests =
        is_list("OMP_NUM_THREADS", settings.num_threads.len()) || is_list("OMP_PROC_BIND", settings.proc_bind.len());
    thread.change_icvs(|icvs| {
        if serial || sets(&["OMP_NUM_THREADS"]) {
            icvs.num_threads = initial.num_threads;
            // SAFETY: the settings are never freed.
            unsafe { icvs.set_nested_sizes(settings.num_threads.get(1..).unwrap_or_default()) };
        }
        if serial || nests || sets(&["OMP_NESTED", "OMP_MAX_ACTIVE_LEVELS"]) {
            icvs.max_active_levels = initial.max_active_levels;
        }
        if sets(&["OMP_THREAD_LIMIT", "KMP_ALL_THREADS", "KMP_DEVICE_THREAD_LIMIT"]) {
            icvs.thread_limit = initial.thread_limit;
        }
        if sets(&["OMP_DYNAMIC"]) {
            icvs.dynamic = initial.dynamic;
        }
        if sets(&["OMP_SCHEDULE"]) {
            icvs.schedule = initial.schedule;
        }
        if sets(&["OMP_DEFAULT_DEVICE"]) {
            icvs.default_device = initial.default_device;
        }
    });
}

export! {
    fn kmp_set_defaults | kmpc_set_defaults (text: *const c_char) { set_defaults(from_c(text)) }
    fn kmp_set_defaults_(text: *const c_char, length: usize) { set_defaults(from_fortran(text, length)) }

    fn kmp_set_stacksize | kmpc_set_stacksize (bytes: c_int) as fortran { set_stack_size(bytes.into()) }
    fn kmp_set_stacksize_s | kmpc_set_stacksize_s (bytes: usize) as fortran { set_stack_size(bytes as i128) }
    fn kmp_get_stacksize() -> c_int as fortran { config::get().stack_size().try_into().unwrap_or(c_int::MAX) }
    fn kmp_get_stacksize_s() -> usize as fortran { config::get().stack_size() }

    fn kmp_set_blocktime | kmpc_set_blocktime (time: c_int) as fortran { set_block_time(time) }
    fn kmp_get_blocktime() -> c_int as fortran { milliseconds(current_thread().wait_policy()) }

    fn kmp_set_library | kmpc_set_library (mode: c_int) as fortran { set_mode(mode) }
    fn kmp_set_library_serial() as fortran { set_mode(SERIAL) }
    fn kmp_set_library_turnaround() as fortran { set_mode(TURNAROUND) }
    fn kmp_set_library_throughput() as fortran { set_mode(THROUGHPUT) }
    fn kmp_get_library() -> c_int as fortran { mode() }

    fn kmp_set_warnings_on() as fortran { report::set_warnings(true) }
    fn kmp_set_warnings_off() as fortran { report::set_warnings(false) }
}
