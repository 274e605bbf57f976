//! Loops and sections. Bounds are inclusive, and steps are positive. The compiler has tested that a loop is not empty,
//! and the distance between its bounds is taken without a sign.

use crate::construct::{Among, Chunking};
use crate::dialect::Dialect::Microsoft;
use crate::events::WorkKind;
use crate::process::{self, current_member};
use crate::schedule::{Index, Method, Plan, Space};
use crate::team::Member;
use crate::workshare::Loop;
use core::ffi::c_int;

const KIND: u32 = 0xf;
const ORDERED: u32 = 0x10;
const CHUNKED: u32 = 0x20;
const UP: u32 = 0x40;

/// `T` is unsigned. A loop that ends one step of 1 before it starts is empty.
fn space<T: Index>(first: T, last: T, step: T, up: bool) -> Space {
    let (low, high) = if up { (first, last) } else { (last, first) };
    let distance = T::narrow(high.widen().wrapping_sub(low.widen()));
    let trips = Space::inclusive(T::narrow(0), distance, step.widen() as i64).trips;
    Space { start: first.widen(), step: if up { step.widen() } else { step.widen().wrapping_neg() }, trips }
}

/// A thread without work gets the start of the loop, and an end one step before it.
fn block<T: Index>(first: T, last: T, step: T, up: bool) -> [T; 2] {
    let (member, space) = (current_member(), space(first, last, step, up));
    let (part, ..) = member.static_part(Among::Threads, Chunking::Blocks, space.trips);
    member.report_static(|| WorkKind::StaticLoop, space.trips, part.clone());
    let part = if part.is_empty() { 0..0 } else { part };
    let end = if member.size() == 1 { last } else { T::narrow(space.at(part.end.wrapping_sub(1))) };
    [T::narrow(space.at(part.start)), end]
}

/// How many chunks the caller has, the bounds of its first, the stride to its next, and where the loop's last one
/// starts. The compiler cuts that one short itself.
fn chunks<T: Index>(space: Space, last: T, chunk: u64) -> [T; 5] {
    let member = current_member();
    let (number, size) = (u64::from(member.number()), u64::from(member.size()));
    let start = number.saturating_mul(chunk).min(space.trips);
    member.report_static(|| WorkKind::StaticLoop, space.trips, start..start.saturating_add(chunk).min(space.trips));
    if size == 1 && chunk != 1 || space.trips == 1 {
        return [(number == 0).into(), space.start, last.widen(), 0, space.start].map(T::narrow);
    }
    let (all, start) = (space.trips.div_ceil(chunk), number.wrapping_mul(chunk));
    let count = crate::schedule::block(all, size, number).count() as u64;
    let (end, stride) = (start.wrapping_add(chunk - 1), size.wrapping_mul(chunk).wrapping_mul(space.step));
    [count, space.at(start), space.at(end), stride, space.at(all.saturating_sub(1) * chunk)].map(T::narrow)
}

fn decode(member: Member, flags: u32, chunk: u64) -> Plan {
    let plan = |method, chunk| Plan { exact: method != Method::Guided, ..Plan::new(method, chunk, true) };
    match flags & KIND {
        1 if flags & CHUNKED == 0 => Plan::new(Method::Static, 0, true),
        1 => plan(Method::Static, chunk),
        2 => plan(Method::Dynamic, chunk),
        3 => plan(Method::Guided, chunk),
        4 => Plan::runtime(member.thread.icvs().schedule, true, Microsoft),
        kind => fatal!("a loop has schedule kind {kind}, which monomp does not support"),
    }
    .ordered(flags & ORDERED != 0)
}

fn begin_loop<T: Index>(flags: u32, first: T, last: T, step: T, chunk: i64) {
    let (member, space) = (current_member(), space(first, last, step, flags & UP != 0));
    let plan = decode(member, flags, chunk.max(1) as u64);
    let is_in_blocks = plan.method == Method::Static && plan.chunk == 0;
    let end = if is_in_blocks { space.at(space.trips.wrapping_sub(1)) } else { last.widen() };
    member.begin_loop(Loop { space, end, plan });
}

/// The final chunk ends with the loop's own bound, even if a step passes over that. A final block does not.
fn next<T: Index>() -> Option<[T; 2]> {
    let member = current_member();
    let Some(chunk) = member.next_chunk() else {
        member.end_construct();
        return None;
    };
    let space = member.chunks().space.get();
    let end = if chunk.end == space.trips { member.chunks().end.get() } else { space.at(chunk.end - 1) };
    Some([space.at(chunk.start), end].map(T::narrow))
}

/// # Safety
/// Each place is null, for a value that the compiler has no use for, or a variable.
unsafe fn deliver<T, const N: usize>(values: [T; N], places: [*mut T; N]) {
    for (value, place) in values.into_iter().zip(places).filter(|(_, place)| !place.is_null()) {
        // SAFETY: by the contract above.
        unsafe { place.write(value) };
    }
}

macro_rules! loops {
    ($($index:ty, $signed:ty: $simple:ident, $chunked:ident, $init:ident, $next:ident;)+) => {$(
        export! {
            fn $simple(first: $index, last: $index, step: $index, up: c_int, begin: *mut $index, end: *mut $index) {
                deliver(block(first, last, step, up != 0), [begin, end])
            }
            /// The bounds give the direction.
            fn $chunked(
                first: $signed, last: $signed, step: $index, chunk: $signed,
                count: *mut $index, begin: *mut $index, end: *mut $index, stride: *mut $index, last_chunk: *mut $index
            ) {
                let space = space(first as $index, last as $index, step, first <= last);
                deliver(chunks(space, last as $index, chunk.max(1) as u64), [count, begin, end, stride, last_chunk])
            }
            fn $init(flags: u32, first: $index, last: $index, step: $index, chunk: $signed) {
                begin_loop(flags, first, last, step, chunk.into())
            }
            fn $next(begin: *mut $index, end: *mut $index) -> c_int {
                next().map(|bounds| deliver(bounds, [begin, end])).is_some().into()
            }
        }
    )+};
}

loops! {
    u32, i32: _vcomp_for_static_simple_init, _vcomp_for_static_init, _vcomp_for_dynamic_init, _vcomp_for_dynamic_next;
    u64, i64: _vcomp_for_static_simple_init_i8, _vcomp_for_static_init_i8, _vcomp_for_dynamic_init_i8,
        _vcomp_for_dynamic_next_i8;
}

export! {
    fn _vcomp_for_static_end() { process::report_construct_end() }
    /// An iteration that had no ordered part gives up its turn with its chunk.
    fn _vcomp_ordered_loop_end() {}
    fn _vcomp_ordered_begin() { current_member().begin_ordered() }
    fn _vcomp_ordered_end() { current_member().end_ordered() }

    fn _vcomp_sections_init(count: c_int) {
        current_member().begin_loop(Loop::new(Space::counting_to(count.max(0) as u64), Plan::sections()))
    }
    /// Sections are numbered from 0, and -1 follows the last.
    fn _vcomp_sections_next() -> c_int { next::<u32>().map_or(-1, |[section, _]| section as c_int) }
}
