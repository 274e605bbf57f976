//! Loops and sections. A `_start` call begins the construct and fetches the first chunk; bounds are half-open.
//! The `ull` names count in unsigned 64 bits, and are told their direction.

use super::{CBool, reductions};
use crate::dialect::Dialect::Gnu;
use crate::events::SyncKind;
use crate::process::{current_member, current_thread};
use crate::schedule::{Index, Method, Plan, Space};
use crate::team::Thread;
use crate::workshare::Loop;
use core::ffi::{c_long, c_ulong};
use core::ops::Range;

pub fn signed(from: c_long, to: c_long, step: c_long, plan: Plan) -> Loop {
    Loop { space: Space::half_open(from, to, step as u64, step >= 0), end: to as u64, plan }
}

fn unsigned(up: CBool, from: u64, to: u64, step: u64, plan: Plan) -> Loop {
    Loop { space: Space::half_open(from, to, step, up.get()), end: to, plan }
}

/// Sections are numbered from 1.
pub fn sections(count: u32) -> Loop {
    Loop::new(Space { start: 1, step: 1, trips: count.into() }, Plan::sections())
}

pub fn runtime(monotonic: bool) -> Plan {
    Plan::runtime(current_thread().icvs().schedule, monotonic, Gnu)
}

/// The schedule argument of the entry points that take any.
pub fn decode(schedule: c_long, chunk: u64) -> Plan {
    const MONOTONIC: c_long = 1 << 31;
    let monotonic = schedule & MONOTONIC != 0;
    match schedule & MONOTONIC.wrapping_sub(1) {
        1 => Plan::new(Method::Static, chunk, true),
        2 => Plan::new(Method::Dynamic, chunk, monotonic),
        3 => Plan::new(Method::Guided, chunk, monotonic),
        0 | 4 => runtime(monotonic),
        other => fatal!("a loop has schedule kind {other}, which monomp does not support"),
    }
}

unsafe fn deliver<T: Index>(values: Range<u64>, first: *mut T, end: *mut T) -> bool {
    // SAFETY: GCC passes two variables.
    unsafe { (*first, *end) = (T::narrow(values.start), T::narrow(values.end)) };
    true
}

unsafe fn next<T: Index>(first: *mut T, end: *mut T) -> bool {
    // SAFETY: GCC passes two variables.
    unsafe {
        match Thread::quickly().map(|thread| thread.member().chunks().quick_chunk()) {
            Some(Ok(chunk)) => deliver(chunk.values, first, end),
            Some(Err(drawn)) => next_after(first, end, drawn),
            None => next_after(first, end, None),
        }
    }
}

#[inline(never)]
unsafe fn next_after<T: Index>(first: *mut T, end: *mut T, drawn: Option<u64>) -> bool {
    let member = current_member();
    member.next_chunk_after(drawn).is_some_and(|chunk| {
        let state = member.chunks();
        let space = state.space.get();
        let bound = if chunk.end == space.trips { state.end.get() } else { space.at(chunk.end) };
        // SAFETY: GCC passes two variables.
        unsafe { deliver(space.at(chunk.start)..bound, first, end) }
    })
}

#[inline(never)]
pub unsafe fn start<T: Index>(work: Loop, first: *mut T, end: *mut T) -> bool {
    current_member().begin_loop(work);
    // SAFETY: GCC passes two variables. Without them it divides the loop itself, and wanted only the extras.
    first.is_null() || unsafe { next_after(first, end, None) }
}

/// Sets up a construct's task reductions, and the block that its threads share, whose size comes in `*memory`.
pub unsafe fn share_extras(record: *mut usize, memory: *mut *mut u8) {
    let member = current_member();
    // SAFETY: GCC passes a record or null, and a variable or null.
    unsafe {
        if !record.is_null() {
            reductions::begin_for_workshare(member, record);
        }
        if let Some(memory) = memory.as_mut() {
            *memory = member.share_for_construct(memory.addr());
        }
    }
}

fn next_section() -> u32 {
    current_member().next_chunk().map_or(0, |section| section.start as u32 + 1)
}

fn start_sections(count: u32) -> u32 {
    current_member().begin_loop(sections(count));
    next_section()
}

/// The `_start` names of one schedule, signed and unsigned. `$chunk` names the chunk size, if there is one.
macro_rules! starts {
    ($($($name:ident @$version:literal)|+, $($ull:ident @$ull_version:literal)|+ ($($chunk:ident)?) => $plan:expr;)*) => {$(
        export! {
            fn $($name @$version)|+ (
                from: c_long, to: c_long, step: c_long, $($chunk: c_long,)? first: *mut c_ulong, end: *mut c_ulong
            ) -> bool {
                $(let $chunk = $chunk.max(0) as u64;)?
                start(signed(from, to, step, $plan), first, end)
            }
            fn $($ull @$ull_version)|+ (
                up: CBool, from: u64, to: u64, step: u64, $($chunk: u64,)? first: *mut u64, end: *mut u64
            ) -> bool {
                start(unsigned(up, from, to, step, $plan), first, end)
            }
        }
    )*};
}

starts! {
    GOMP_loop_static_start @"GOMP_1.0", GOMP_loop_ull_static_start @"GOMP_2.0" (chunk)
        => Plan::new(Method::Static, chunk, true);
    GOMP_loop_dynamic_start @"GOMP_1.0", GOMP_loop_ull_dynamic_start @"GOMP_2.0" (chunk)
        => Plan::new(Method::Dynamic, chunk, true);
    GOMP_loop_nonmonotonic_dynamic_start @"GOMP_4.5", GOMP_loop_ull_nonmonotonic_dynamic_start @"GOMP_4.5" (chunk)
        => Plan::new(Method::Dynamic, chunk, false);
    GOMP_loop_guided_start @"GOMP_1.0" | GOMP_loop_nonmonotonic_guided_start @"GOMP_4.5",
    GOMP_loop_ull_guided_start @"GOMP_2.0" | GOMP_loop_ull_nonmonotonic_guided_start @"GOMP_4.5" (chunk)
        => Plan::new(Method::Guided, chunk, true);
    GOMP_loop_runtime_start @"GOMP_1.0", GOMP_loop_ull_runtime_start @"GOMP_2.0" () => runtime(true);
    GOMP_loop_nonmonotonic_runtime_start @"GOMP_5.0" | GOMP_loop_maybe_nonmonotonic_runtime_start @"GOMP_5.0",
    GOMP_loop_ull_nonmonotonic_runtime_start @"GOMP_5.0" | GOMP_loop_ull_maybe_nonmonotonic_runtime_start @"GOMP_5.0" ()
        => runtime(false);
    GOMP_loop_ordered_static_start @"GOMP_1.0", GOMP_loop_ull_ordered_static_start @"GOMP_2.0" (chunk)
        => Plan::new(Method::Static, chunk, true).ordered(true);
    GOMP_loop_ordered_dynamic_start @"GOMP_1.0", GOMP_loop_ull_ordered_dynamic_start @"GOMP_2.0" (chunk)
        => Plan::new(Method::Dynamic, chunk, true).ordered(true);
    GOMP_loop_ordered_guided_start @"GOMP_1.0", GOMP_loop_ull_ordered_guided_start @"GOMP_2.0" (chunk)
        => Plan::new(Method::Guided, chunk, true).ordered(true);
    GOMP_loop_ordered_runtime_start @"GOMP_1.0", GOMP_loop_ull_ordered_runtime_start @"GOMP_2.0" ()
        => runtime(true).ordered(true);
}

/// The forms that take any schedule, task reductions and shared memory.
macro_rules! general_starts {
    ($($name:ident, $ull:ident, ordered: $ordered:literal;)*) => {$(
        export! {
            fn $name @"GOMP_5.0" (
                from: c_long, to: c_long, step: c_long, schedule: c_long, chunk: c_long,
                first: *mut c_ulong, end: *mut c_ulong, record: *mut usize, memory: *mut *mut u8
            ) -> bool {
                share_extras(record, memory);
                start(signed(from, to, step, decode(schedule, chunk.max(0) as u64).ordered($ordered)), first, end)
            }
            fn $ull @"GOMP_5.0" (
                up: CBool, from: u64, to: u64, step: u64, schedule: c_long, chunk: u64,
                first: *mut u64, end: *mut u64, record: *mut usize, memory: *mut *mut u8
            ) -> bool {
                share_extras(record, memory);
                start(unsigned(up, from, to, step, decode(schedule, chunk).ordered($ordered)), first, end)
            }
        }
    )*};
}

general_starts! {
    GOMP_loop_start, GOMP_loop_ull_start, ordered: false;
    GOMP_loop_ordered_start, GOMP_loop_ull_ordered_start, ordered: true;
}

export! {
    /// The loop knows its own schedule, so one body serves every name of a width. A `long` has 32 bits on Windows.
    fn GOMP_loop_static_next @"GOMP_1.0" | GOMP_loop_dynamic_next @"GOMP_1.0"
        | GOMP_loop_guided_next @"GOMP_1.0" | GOMP_loop_runtime_next @"GOMP_1.0"
        | GOMP_loop_ordered_static_next @"GOMP_1.0" | GOMP_loop_ordered_dynamic_next @"GOMP_1.0"
        | GOMP_loop_ordered_guided_next @"GOMP_1.0" | GOMP_loop_ordered_runtime_next @"GOMP_1.0"
        | GOMP_loop_nonmonotonic_dynamic_next @"GOMP_4.5" | GOMP_loop_nonmonotonic_guided_next @"GOMP_4.5"
        | GOMP_loop_nonmonotonic_runtime_next @"GOMP_5.0" | GOMP_loop_maybe_nonmonotonic_runtime_next @"GOMP_5.0"
        (first: *mut c_ulong, end: *mut c_ulong) -> bool { next(first, end) }
    fn GOMP_loop_ull_static_next @"GOMP_2.0" | GOMP_loop_ull_dynamic_next @"GOMP_2.0"
        | GOMP_loop_ull_guided_next @"GOMP_2.0" | GOMP_loop_ull_runtime_next @"GOMP_2.0"
        | GOMP_loop_ull_ordered_static_next @"GOMP_2.0" | GOMP_loop_ull_ordered_dynamic_next @"GOMP_2.0"
        | GOMP_loop_ull_ordered_guided_next @"GOMP_2.0" | GOMP_loop_ull_ordered_runtime_next @"GOMP_2.0"
        | GOMP_loop_ull_nonmonotonic_dynamic_next @"GOMP_4.5" | GOMP_loop_ull_nonmonotonic_guided_next @"GOMP_4.5"
        | GOMP_loop_ull_nonmonotonic_runtime_next @"GOMP_5.0" | GOMP_loop_ull_maybe_nonmonotonic_runtime_next @"GOMP_5.0"
        (first: *mut u64, end: *mut u64) -> bool { next(first, end) }

    fn GOMP_loop_end_nowait @"GOMP_1.0" | GOMP_sections_end_nowait @"GOMP_1.0" () { current_member().end_construct() }
    /// Only the `_cancel` names' callers read the result.
    fn GOMP_loop_end @"GOMP_1.0" | GOMP_sections_end @"GOMP_1.0"
        | GOMP_loop_end_cancel @"GOMP_4.0" | GOMP_sections_end_cancel @"GOMP_4.0" () -> bool {
        let member = current_member();
        member.end_construct();
        member.barrier_of_kind(|| SyncKind::WorkshareBarrier)
    }

    fn GOMP_ordered_start @"GOMP_1.0" () { current_member().begin_ordered() }
    fn GOMP_ordered_end @"GOMP_1.0" () { current_member().end_ordered() }

    fn GOMP_sections_start @"GOMP_1.0" (count: u32) -> u32 { start_sections(count) }
    fn GOMP_sections2_start @"GOMP_5.0" (count: u32, record: *mut usize, memory: *mut *mut u8) -> u32 {
        share_extras(record, memory);
        start_sections(count)
    }
    fn GOMP_sections_next @"GOMP_1.0" () -> u32 { next_section() }
    fn GOMP_scope_start @"GOMP_5.1" (record: *mut usize) { share_extras(record, core::ptr::null_mut()) }
}
