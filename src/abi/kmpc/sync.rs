//! Barriers, single, masked, critical, reductions, locks, cancellation and the error directive.

use super::{Id, LocationPtr, SEVERITY_WARNING, flags_of};
use crate::abi::export::strings::from_c;
use crate::construct::{Combine, Contribution};
use crate::events::{self, SyncKind, Work, WorkKind};
use crate::lock::{Critical, Holder, OmpLock, OmpNestLock};
use crate::process::{self, current_member, current_thread};
use crate::team::Construct;
use core::ffi::{c_char, c_int};
use core::mem::MaybeUninit;

/// In a location's flags: the compiler has also generated the reduction with atomic operations.
const ATOMIC_REDUCE: i32 = 0x10;
const EXPLICIT_BARRIER: i32 = 0x20;
const IMPLICIT_BARRIER: i32 = 0x40;

fn barrier_kind(flags: i32) -> SyncKind {
    match flags & (EXPLICIT_BARRIER | IMPLICIT_BARRIER) {
        EXPLICIT_BARRIER => SyncKind::ExplicitBarrier,
        IMPLICIT_BARRIER => SyncKind::WorkshareBarrier,
        _ => SyncKind::OtherBarrier,
    }
}

fn construct(kind: c_int) -> Construct {
    match kind {
        1 => Construct::Parallel,
        4 => Construct::Taskgroup,
        _ => Construct::Workshare,
    }
}

/// 1 tells the caller to combine and then call the end routine; 2 to use atomics, and call it only if `blocking`.
#[inline(always)]
unsafe fn reduce(
    at: LocationPtr,
    (count, size): (c_int, usize),
    values: *mut u8,
    combine: Option<Combine>,
    lock: *const Critical,
    blocking: bool,
) -> c_int {
    // SAFETY: the compiler passes a location or null, a function that takes two such lists, and a lock.
    unsafe {
        // Clang's list has a word for each variable, and one more for the length of an array section. The atomic code
        // for one of those takes an operation for each element.
        let atomic = flags_of(at) & ATOMIC_REDUCE != 0 && size <= count.max(0) as usize * size_of::<usize>();
        match current_member().begin_reduction(values, combine, atomic, blocking, &*lock) {
            Contribution::Taken => 0,
            Contribution::Plain => 1,
            Contribution::Atomic => 2,
        }
    }
}

fn barrier_then_master() -> c_int {
    let member = current_member();
    member.barrier();
    (member.number() == 0).into()
}

export! {
    /// Only the second name's callers read the result.
    fn __kmpc_barrier | __kmpc_cancel_barrier (at: LocationPtr) -> c_int {
        current_member().barrier_of_kind(|| barrier_kind(flags_of(at))).into()
    }
    fn __kmpc_barrier_master_nowait() -> c_int { barrier_then_master() }
    /// The others stay until the primary calls the end routine.
    fn __kmpc_barrier_master() -> c_int {
        let is_master = barrier_then_master();
        if is_master == 0 {
            current_member().barrier();
        }
        is_master
    }
    fn __kmpc_end_barrier_master() { current_member().barrier(); }
    fn __kmpc_flush | __kmpc_flush_explicit () { process::flush() }

    fn __kmpc_master() -> c_int { current_member().begin_masked(0).into() }
    fn __kmpc_masked(_at: LocationPtr, _id: Id, filter: u32) -> c_int { current_member().begin_masked(filter).into() }
    fn __kmpc_end_master | __kmpc_end_masked () {
        if events::has_tool() {
            events::out_of_line(|| current_member().end_masked())
        }
    }
    fn __kmpc_single() -> c_int { current_member().wins_single().into() }
    fn __kmpc_scope() { current_member().report_construct(|| Work::new(WorkKind::Scope, 1)) }
    fn __kmpc_end_single | __kmpc_end_scope () { process::report_construct_end() }

    fn __kmpc_copyprivate(
        _at: LocationPtr, _id: Id, _size: usize, data: *mut u8, copy: unsafe extern "C" fn(*mut u8, *mut u8), won: c_int
    ) {
        let member = current_member();
        let source = member.broadcast((won != 0).then_some(data));
        if won == 0 {
            copy(data, source);
        }
        member.barrier();
    }
    /// The winner passes data and the others null. The caller copies, and adds the barrier.
    fn __kmpc_copyprivate_light(_at: LocationPtr, _id: Id, data: *mut u8) -> *mut u8 {
        current_member().broadcast((!data.is_null()).then_some(data))
    }

    fn __kmpc_critical | __kmpc_critical_with_hint (_at: LocationPtr, _id: Id, section: *const Critical) { (*section).acquire(current_thread) }
    fn __kmpc_end_critical(_at: LocationPtr, _id: Id, section: *const Critical) { (*section).release() }

    fn __kmpc_reduce(
        at: LocationPtr, _id: Id, count: c_int, size: usize, values: *mut u8, combine: Option<Combine>, lock: *const Critical
    ) -> c_int { reduce(at, (count, size), values, combine, lock, true) }
    fn __kmpc_reduce_nowait(
        at: LocationPtr, _id: Id, count: c_int, size: usize, values: *mut u8, combine: Option<Combine>, lock: *const Critical
    ) -> c_int { reduce(at, (count, size), values, combine, lock, false) }
    fn __kmpc_end_reduce(_at: LocationPtr, _id: Id, lock: *const Critical) { current_member().end_reduction(true, &*lock) }
    fn __kmpc_end_reduce_nowait(_at: LocationPtr, _id: Id, lock: *const Critical) { current_member().end_reduction(false, &*lock) }

    fn __kmpc_cancel(_at: LocationPtr, _id: Id, kind: c_int) -> c_int { current_member().cancel(construct(kind)).into() }
    fn __kmpc_cancellationpoint(_at: LocationPtr, _id: Id, kind: c_int) -> c_int { current_member().cancellation_point(construct(kind)).into() }
    fn kmp_get_cancellation_status(kind: c_int) -> c_int as fortran { current_member().is_cancelled(construct(kind)).into() }

    fn __kmpc_error(_at: LocationPtr, severity: c_int, message: *const c_char) {
        process::error_directive(from_c(message), severity != SEVERITY_WARNING)
    }

    fn __kmpc_init_lock(_at: LocationPtr, _id: Id, lock: &mut MaybeUninit<OmpLock>) { OmpLock::init(lock, 0) }
    fn __kmpc_init_lock_with_hint(_at: LocationPtr, _id: Id, lock: &mut MaybeUninit<OmpLock>, hint: u32) { OmpLock::init(lock, hint) }
    fn __kmpc_set_lock(_at: LocationPtr, _id: Id, lock: *const OmpLock) { (*lock).set(current_thread) }
    fn __kmpc_test_lock(_at: LocationPtr, _id: Id, lock: *const OmpLock) -> c_int { (*lock).test().into() }
    fn __kmpc_unset_lock(_at: LocationPtr, _id: Id, lock: *const OmpLock) { (*lock).unset() }
    fn __kmpc_init_nest_lock(_at: LocationPtr, _id: Id, lock: &mut MaybeUninit<OmpNestLock>) { OmpNestLock::init(lock, 0) }
    fn __kmpc_init_nest_lock_with_hint(_at: LocationPtr, _id: Id, lock: &mut MaybeUninit<OmpNestLock>, hint: u32) {
        OmpNestLock::init(lock, hint)
    }
    fn __kmpc_set_nest_lock(_at: LocationPtr, _id: Id, lock: *const OmpNestLock) { (*lock).set(Holder::Task, current_thread()) }
    fn __kmpc_test_nest_lock(_at: LocationPtr, _id: Id, lock: *const OmpNestLock) -> c_int { (*lock).test(Holder::Task, current_thread()) as c_int }
    fn __kmpc_unset_nest_lock(_at: LocationPtr, _id: Id, lock: *const OmpNestLock) { (*lock).unset() }
    fn __kmpc_destroy_lock(_at: LocationPtr, _id: Id, lock: *const OmpLock) { OmpLock::destroy(lock) }
    fn __kmpc_destroy_nest_lock(_at: LocationPtr, _id: Id, lock: *const OmpNestLock) { OmpNestLock::destroy(lock) }
}
