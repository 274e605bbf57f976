//! The noting of calls, from which listeners get return addresses and frames.
//!
//! While anything listens, the slots of the constructs' entry points lead to `noting_entry`. So a call costs nothing more
//! at other times.

use crate::events::{self, Call};
use crate::process::current_thread;
use crate::sys::{environment, exports::rows_from, frame};
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// What follows the ABI's prefix in the names of those entry points. None takes a floating-point argument. The two
/// queries are here because a tool must have heard of a thread before they answer it.
const CONSTRUCTS: [(&str, &str); 5] = [
    (
        "GOMP_",
        "parallel teams loop sections single scope barrier critical atomic ordered doacross task cancel warning \
        error workshare target",
    ),
    (
        "__kmpc_",
        "fork serialized end_ barrier cancel master masked single scope copyprivate critical ordered reduce \
        flush error for_static dist_ team_static dispatch sections next_section doacross omp_task omp_target omp_wait taskgroup \
        taskloop init_ set_lock set_nest test_ unset_ destroy_",
    ),
    ("_vcomp_", "fork barrier master single for_ sections ordered enter_ leave_ flush copyprivate"),
    ("_vcomp140_", "_vcomp_fork"),
    (
        "omp_",
        "control_tool init_lock init_nest set_lock set_nest_lock test_ unset_ destroy_lock destroy_nest \
        get_thread_num get_num_threads",
    ),
];

fn is_construct(name: &str) -> bool {
    let has = |rest: &str, starts: &str| starts.split(' ').any(|start| rest.starts_with(start));
    CONSTRUCTS.iter().any(|(prefix, starts)| name.strip_prefix(prefix).is_some_and(|rest| has(rest, starts)))
}

/// Runs in the constructor of the copy that serves the process.
pub fn load() {
    events::set_call_noting(&(switch as fn(bool)));
    // The call that finds a listener, which is the first use, can be noted only if it is expected.
    let wants_profile = [c"MONOMP_PROFILE", c"MONOMP_TRACE"].iter().any(|name| environment::get(name).is_some());
    switch(crate::ompt::expect_tool() || wants_profile || events::are_heard());
}

fn switch(on: bool) {
    static IS_ON: AtomicBool = AtomicBool::new(false);
    if IS_ON.swap(on, SeqCst) == on {
        return;
    }
    let (empty, noting) = (core::ptr::null_mut(), noting_entry as *mut core::ffi::c_void);
    let (from, to) = if on { (empty, noting) } else { (noting, empty) };
    for row in rows_from(0).filter(|row| row.name.to_str().is_ok_and(is_construct)) {
        row.slots().iter().for_each(|slot| _ = slot.compare_exchange(from, to, SeqCst, SeqCst));
    }
}

#[unsafe(naked)]
unsafe extern "C" fn noting_entry() {
    frame::show_call!(note)
}

extern "C" fn note(record: &frame::Record) {
    let &frame::Record { frame_pointer, return_address } = record;
    let stack_pointer = core::ptr::from_ref(record).addr() + size_of::<frame::Record>();
    current_thread().events().call.set(Call { return_address, stack_pointer, frame_pointer });
}
