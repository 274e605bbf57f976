//! Parallel and teams regions, and the clauses that are pushed ahead of them.

use super::{Id, LocationPtr, SEVERITY_WARNING};
use crate::dialect::Dialect::Llvm;
use crate::process::{current_member, current_thread};
use crate::region::{self, Extras};
use crate::sys::call::Arguments;
use crate::team::{Clauses, RareClauses, RegionStart, Strict, Teams, Thread, pool};
use core::ffi::{CStr, c_char, c_int};
use smallvec::SmallVec;

/// A fork's arguments are a location, a count, the function, and that many more.
const FIXED: usize = 3;

#[inline(never)]
fn with_message(call: Arguments, then: &dyn Fn(&RegionStart)) {
    // SAFETY: the compiler passes as many arguments as it says.
    unsafe {
        let words: SmallVec<[usize; 64]> =
            (0..(call.get(1) as i32).max(0) as usize).map(|n| call.get(FIXED + n)).collect();
        then(&RegionStart::with_many_arguments(call.get(2), &words, Llvm));
    }
}

#[inline(never)]
unsafe fn run(message: &RegionStart) {
    let thread = current_thread();
    // SAFETY: the compiler's function takes the arguments that it passed.
    unsafe { region::run(thread, message, thread.clauses.take(), Extras::default()) };
}

export_variadic!(__kmpc_fork_call => fork);

extern "C" fn fork(call: Arguments) {
    // SAFETY: as in `run`; and the first six arguments can be read whether or not they were passed.
    unsafe {
        if call.get(1) as u32 > 3 {
            return with_message(call, &|message| run(message));
        }
        let (thread, words) = (current_thread(), [call.get(FIXED), call.get(FIXED + 1), call.get(FIXED + 2), 0, 0]);
        region::run(
            thread,
            &RegionStart::with_arguments(call.get(2), words, Llvm),
            thread.clauses.take(),
            Extras::default(),
        );
    }
}

export_variadic!(__kmpc_fork_teams => fork_teams);

extern "C" fn fork_teams(call: Arguments) {
    let thread = current_thread();
    thread.clauses.take();
    // SAFETY: as in `run`.
    with_message(call, &|message| unsafe { region::run_teams(thread, message, thread.rare_clauses.take().teams) });
}

fn push_rare(change: impl FnOnce(&mut RareClauses)) {
    let cell = &current_thread().rare_clauses;
    let mut clauses = cell.get();
    change(&mut clauses);
    cell.set(clauses);
    current_thread().clauses.rare.set(true);
}

fn push_size(count: c_int) {
    current_thread().clauses.num_threads.set(count.max(0) as u32);
}

unsafe fn push_list(length: u32, list: *const u32) {
    if length != 0 && !list.is_null() {
        // SAFETY: the compiler's list has this length, and outlasts the region.
        let sizes = unsafe { core::slice::from_raw_parts(list, length as usize) };
        push_size(sizes[0] as c_int);
        push_rare(|rare| rare.nested_sizes = Some(sizes[1..].into()));
    }
}

unsafe fn push_strict(severity: c_int, message: *const c_char) {
    // SAFETY: the compiler passes null or a string that outlasts the start of the region.
    let message = (!message.is_null()).then(|| unsafe { CStr::from_ptr(message) }.into());
    push_rare(|rare| rare.strict = Some(Strict { fatal: severity != SEVERITY_WARNING, message }));
}

fn push_teams(count: c_int, thread_limit: c_int) {
    push_rare(|rare| rare.teams = Teams { count: count.max(0) as u32, thread_limit: thread_limit.max(0) as u32 });
}

/// The clauses for a region whose `if` was false. They were pushed before it was tested, and must not leak.
fn serial_clauses(thread: &Thread) -> Clauses {
    Clauses { num_threads: 1, ..thread.clauses.take() }
}

export! {
    fn __kmpc_global_thread_num() -> Id { crate::process::thread_id() as Id }
    fn __kmpc_global_num_threads() -> c_int { pool::known_threads().max(1) as c_int }
    fn __kmpc_bound_thread_num() -> c_int { current_member().number() as c_int }
    fn __kmpc_bound_num_threads() -> c_int { current_member().size() as c_int }
    fn __kmpc_in_parallel() -> c_int { (current_thread().nesting().active_level > 0).into() }
    fn __kmpc_ok_to_fork() -> c_int { 1 }
    /// The runtime starts at first use and never shuts down.
    fn __kmpc_begin | __kmpc_end () {}

    /// `data` is the function's one argument, if it is not null.
    fn __kmpc_fork_call_if(_at: LocationPtr, _count: c_int, function: usize, condition: c_int, data: usize) {
        if condition == 0 {
            push_size(1);
        }
        run(&RegionStart::with_arguments(function, [data, 0, 0, 0, 0], Llvm))
    }
    fn __kmpc_serialized_parallel() {
        let thread = current_thread();
        region::begin(thread, &RegionStart::without_body(Llvm), serial_clauses(thread), Extras::default());
    }
    fn __kmpc_end_serialized_parallel() { region::end(current_member()) }

    fn __kmpc_push_num_threads(_at: LocationPtr, _id: Id, count: c_int) { push_size(count) }
    fn __kmpc_pop_num_threads() { push_size(0) }
    fn __kmpc_push_num_threads_list(_at: LocationPtr, _id: Id, length: u32, list: *const u32) { push_list(length, list) }
    fn __kmpc_push_num_threads_strict(_at: LocationPtr, _id: Id, count: c_int, severity: c_int, message: *const c_char) {
        push_size(count);
        push_strict(severity, message)
    }
    fn __kmpc_push_num_threads_list_strict(
        _at: LocationPtr, _id: Id, length: u32, list: *const u32, severity: c_int, message: *const c_char
    ) {
        push_list(length, list);
        push_strict(severity, message)
    }
    fn __kmpc_push_proc_bind(_at: LocationPtr, _id: Id, bind: u32) { current_thread().clauses.bind.set(crate::abi::omp::proc_bind(bind)) }
    fn __kmpc_push_num_teams(_at: LocationPtr, _id: Id, count: c_int, thread_limit: c_int) { push_teams(count, thread_limit) }
    fn __kmpc_push_num_teams_51(_at: LocationPtr, _id: Id, fewest: c_int, most: c_int, thread_limit: c_int) {
        let fitting = region::size::promise(current_thread()) as c_int / thread_limit.max(1);
        push_teams(if fewest > 0 { fitting.min(most).max(fewest) } else { most }, thread_limit)
    }
    /// `thread_limit` on a `target` construct, called inside its task.
    fn __kmpc_set_thread_limit(_at: LocationPtr, _id: Id, limit: c_int) {
        if limit > 0 {
            current_thread().change_icvs(|icvs| icvs.thread_limit = limit as u32)
        }
    }
}
