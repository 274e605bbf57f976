//! Loops that the compiler steps through itself, once it has been told its first chunk and the stride to the next.

use super::{LocationPtr, Id};
use crate::schedule::{self, Index, Space};
use crate::team::Member;
use core::ffi::c_int;
use core::ops::Range;

pub const MODIFIERS: c_int = 3 << 29;
const STATIC_CHUNKED: c_int = 33;
const STATIC_SIMD: c_int = 45;
const ORDERED_STATIC_CHUNKED: c_int = 65;
const DISTRIBUTE_CHUNKED: c_int = 91;
const DISTRIBUTE: c_int = 92;

/// Inclusive bounds that come in as the loop's and go out as the caller's part.
#[derive(Clone, Copy)]
struct Bounds<T> {
    lower: *mut T,
    upper: *mut T,
    step: i64,
}

impl<T: Index> Bounds<T> {
    #[inline(always)]
    unsafe fn space(self) -> Space {
        // SAFETY: the compiler passes two variables.
        unsafe { Space::inclusive(*self.lower, *self.upper, self.step) }
    }

    #[inline(always)]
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

/// The caller's position among the teams of a `teams` construct.
pub fn league_position(member: Member) -> (u64, u64) {
    let league = member.frame.contention_group();
    (league.number.get().into(), league.count.get().into())
}

#[inline(always)]
fn thread_position(member: Member) -> (u64, u64) {
    (member.number().into(), member.size().into())
}

/// Gives part `number` of `parts` its bounds and stride. Returns whether it has the final iteration.
#[inline(always)]
unsafe fn divide<T: Index>(
    kind: c_int,
    chunk: i64,
    (number, parts): (u64, u64),
    bounds: Bounds<T>,
    stride: *mut T,
) -> bool {
    // SAFETY: the compiler passes three variables.
    let space = unsafe { bounds.space() };
    let trips = space.trips;
    let chunk = match kind & !MODIFIERS {
        _ if trips == 0 => None,
        STATIC_CHUNKED | ORDERED_STATIC_CHUNKED | DISTRIBUTE_CHUNKED => Some((chunk.max(1) as u64).min(trips)),
        STATIC_SIMD => Some(schedule::guided_chunk(trips, parts, chunk.max(1) as u64, true)),
        _ => None,
    };
    let (part, jump, is_last) = match chunk {
        None => {
            let part = schedule::block(trips, parts, number);
            (part.clone(), trips.max(1), part.end == trips && !part.is_empty())
        }
        Some(chunk) => {
            let start = number.saturating_mul(chunk);
            // A jump of the whole loop leaves it as surely as a longer one, which might not fit the type.
            let jump = parts.saturating_mul(chunk).min(trips);
            (start..start.saturating_add(chunk).min(trips), jump, (trips - 1) / chunk % parts == number)
        }
    };
    // SAFETY: as above.
    unsafe {
        bounds.set(space, part);
        *stride = T::narrow(jump.wrapping_mul(space.step));
    }
    is_last
}

unsafe fn report(flag: *mut c_int, is_last: bool) {
    // SAFETY: the compiler passes a variable or null.
    if let Some(flag) = unsafe { flag.as_mut() } {
        *flag = is_last.into();
    }
}

macro_rules! static_loops {
    ($($index:ty, $step:ty: $plain:ident, $distributed:ident, $teams:ident;)*) => {$(
        export! {
            fn $plain(
                _at: LocationPtr, _id: Id, kind: c_int, last: *mut c_int, lower: *mut $index, upper: *mut $index,
                stride: *mut $index, step: $step, chunk: $step
            ) {
                let member = Member::current();
                let distributes = matches!(kind & !MODIFIERS, DISTRIBUTE | DISTRIBUTE_CHUNKED);
                let position = if distributes { league_position(member) } else { thread_position(member) };
                report(last, divide(kind, chunk.into(), position, Bounds { lower, upper, step: step.into() }, stride))
            }
            /// `distribute parallel for`: the team's part, whose end goes to `team_upper`, and then the thread's.
            fn $distributed(
                _at: LocationPtr, _id: Id, kind: c_int, last: *mut c_int, lower: *mut $index, upper: *mut $index,
                team_upper: *mut $index, stride: *mut $index, step: $step, chunk: $step
            ) {
                let (member, bounds) = (Member::current(), Bounds { lower, upper, step: step.into() });
                let team_is_last = divide(DISTRIBUTE, 0, league_position(member), bounds, stride);
                *team_upper = *upper;
                report(last, divide(kind, chunk.into(), thread_position(member), bounds, stride) && team_is_last)
            }
            fn $teams(
                _at: LocationPtr, _id: Id, last: *mut c_int, lower: *mut $index, upper: *mut $index, stride: *mut $index,
                step: $step, chunk: $step
            ) {
                let bounds = Bounds { lower, upper, step: step.into() };
                report(last, divide(DISTRIBUTE_CHUNKED, chunk.into(), league_position(Member::current()), bounds, stride))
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
    /// A static loop keeps no state.
    fn __kmpc_for_static_fini | __kmpc_dist_for_static_fini () {}
}
