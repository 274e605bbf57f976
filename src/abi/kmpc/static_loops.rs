//! Static loops, whose bounds and stride come back through pointers.

use super::{Id, LocationPtr, flags_of};
use crate::construct::{Among, Chunking};
use crate::events::WorkKind;
use crate::process::{self, current_member};
use crate::schedule::{Index, Space};
use core::ffi::c_int;
use core::ops::Range;

pub const MODIFIERS: c_int = 3 << 29;
const STATIC_CHUNKED: c_int = 33;
const STATIC_SIMD: c_int = 45;
const ORDERED_STATIC_CHUNKED: c_int = 65;
const DISTRIBUTE_CHUNKED: c_int = 91;
const DISTRIBUTE: c_int = 92;
/// In a location's flags: the loop stands for a `sections` construct.
const SECTIONS: i32 = 0x400;

/// Inclusive bounds that come in as the loop's and go out as the caller's part.
#[derive(Clone, Copy)]
struct Bounds<T> {
    lower: *mut T,
    upper: *mut T,
    step: i64,
}

impl<T: Index> Bounds<T> {
    unsafe fn space(self) -> Space {
        // SAFETY: the compiler passes two variables.
        unsafe { Space::inclusive(*self.lower, *self.upper, self.step) }
    }

    unsafe fn set(self, space: Space, part: Range<u64>) {
        let at = |iteration| T::narrow(space.at(iteration));
        let (lower, upper) = if !part.is_empty() {
            (at(part.start), at(part.end - 1))
        } else if space.trips == 0 {
            return;
        } else {
            // Crossed bounds just past the end, or at the end where the type has nothing past it.
            let (last, past) = (at(space.trips - 1), at(space.trips));
            if (past > last) == (self.step >= 0) { (past, last) } else { (last, at(space.trips.wrapping_sub(2))) }
        };
        // SAFETY: the compiler passes two variables.
        unsafe { (*self.lower, *self.upper) = (lower, upper) };
    }
}

/// Gives the caller its bounds and stride. Returns whether it has the final iteration.
#[inline(always)]
unsafe fn divide<T: Index>(
    at: LocationPtr,
    among: Among,
    kind: c_int,
    chunk: i64,
    bounds: Bounds<T>,
    stride: *mut T,
) -> bool {
    let chunking = match kind & !MODIFIERS {
        STATIC_CHUNKED | ORDERED_STATIC_CHUNKED | DISTRIBUTE_CHUNKED => Chunking::Size(chunk.max(1) as u64),
        STATIC_SIMD => Chunking::Multiples(chunk.max(1) as u64),
        _ => Chunking::Blocks,
    };
    // SAFETY: the compiler passes a location or null, and three variables.
    unsafe {
        let (member, space) = (current_member(), bounds.space());
        let (part, to_next, is_last) = member.static_part(among, chunking, space.trips);
        bounds.set(space, part.clone());
        *stride = T::narrow(to_next.wrapping_mul(space.step));
        let kind = move || match among {
            Among::Teams => WorkKind::Distribute,
            Among::Threads if flags_of(at) & SECTIONS != 0 => WorkKind::Sections,
            Among::Threads => WorkKind::StaticLoop,
        };
        member.report_static(kind, space.trips, part);
        is_last
    }
}

pub unsafe fn report(flag: *mut c_int, is_last: bool) {
    // SAFETY: the compiler passes a variable or null.
    if let Some(flag) = unsafe { flag.as_mut() } {
        *flag = is_last.into();
    }
}

macro_rules! static_loops {
    ($($index:ty, $step:ty: $plain:ident, $distributed:ident, $teams:ident;)*) => {$(
        export! {
            fn $plain(
                at: LocationPtr, _id: Id, kind: c_int, last: *mut c_int, lower: *mut $index, upper: *mut $index,
                stride: *mut $index, step: $step, chunk: $step
            ) {
                let among = if matches!(kind & !MODIFIERS, DISTRIBUTE | DISTRIBUTE_CHUNKED) { Among::Teams } else { Among::Threads };
                report(last, divide(at, among, kind, chunk.into(), Bounds { lower, upper, step: step.into() }, stride))
            }
            /// `distribute parallel for`: the team's part, whose end goes to `team_upper`, and then the thread's.
            fn $distributed(
                at: LocationPtr, _id: Id, kind: c_int, last: *mut c_int, lower: *mut $index, upper: *mut $index,
                team_upper: *mut $index, stride: *mut $index, step: $step, chunk: $step
            ) {
                let bounds = Bounds { lower, upper, step: step.into() };
                let team_is_last = divide(at, Among::Teams, DISTRIBUTE, 0, bounds, stride);
                *team_upper = *upper;
                report(last, divide(at, Among::Threads, kind, chunk.into(), bounds, stride) && team_is_last)
            }
            fn $teams(
                at: LocationPtr, _id: Id, last: *mut c_int, lower: *mut $index, upper: *mut $index, stride: *mut $index,
                step: $step, chunk: $step
            ) {
                let bounds = Bounds { lower, upper, step: step.into() };
                report(last, divide(at, Among::Teams, DISTRIBUTE_CHUNKED, chunk.into(), bounds, stride))
            }
        }
    )*};
}

static_loops! {
    i32, i32: __kmpc_for_static_init_4, __kmpc_dist_for_static_init_4, __kmpc_team_static_init_4;
    u32, i32: __kmpc_for_static_init_4u, __kmpc_dist_for_static_init_4u, __kmpc_team_static_init_4u;
    i64, i64: __kmpc_for_static_init_8, __kmpc_dist_for_static_init_8, __kmpc_team_static_init_8;
    u64, i64: __kmpc_for_static_init_8u, __kmpc_dist_for_static_init_8u, __kmpc_team_static_init_8u;
}

export! {
    fn __kmpc_for_static_fini | __kmpc_dist_for_static_fini () { process::report_construct_end() }
}
