//! Doacross loops. GCC counts each dimension from 0, in a `long`, or in 64 bits for the `ull` names.

use super::loops::{self, decode, runtime};
use crate::process::current_member;
use crate::schedule::{Index, Method, Plan, Space};
use crate::sys::call::Arguments;
use crate::workshare::Loop;
use core::ffi::{c_long, c_ulong};

unsafe fn start<T: Index>(depth: u32, counts: *const T, plan: Plan, first: *mut T, end: *mut T) -> bool {
    // SAFETY: GCC passes a count for each of at least one dimension, and two variables.
    unsafe {
        let counts = core::slice::from_raw_parts(counts, depth as usize);
        current_member().begin_doacross(counts.iter().map(|count| Space::counting_to(count.widen())), true);
        loops::start(Loop::new(Space::counting_to(counts[0].widen()), Plan { monotonic: true, ..plan }), first, end)
    }
}

/// The `_start` names of one width: those of each schedule, and the one that takes any.
macro_rules! starts {
    ($type:ty: $static:ident, $dynamic:ident, $guided:ident, $runtime:ident, $general:ident) => {
        starts!($type: $static => Method::Static, $dynamic => Method::Dynamic, $guided => Method::Guided);
        export! {
            fn $runtime @"GOMP_4.5" (depth: u32, counts: *const $type, first: *mut $type, end: *mut $type) -> bool {
                start(depth, counts, runtime(true), first, end)
            }
            fn $general @"GOMP_5.0" (
                depth: u32, counts: *const $type, schedule: c_long, chunk: $type,
                first: *mut $type, end: *mut $type, record: *mut usize, memory: *mut *mut u8
            ) -> bool {
                loops::share_extras(record, memory);
                start(depth, counts, decode(schedule, chunk.widen()), first, end)
            }
        }
    };
    ($type:ty: $($name:ident => $method:expr),+) => {$(
        export! {
            fn $name @"GOMP_4.5" (
                depth: u32, counts: *const $type, chunk: $type, first: *mut $type, end: *mut $type
            ) -> bool { start(depth, counts, Plan::new($method, chunk.widen(), true), first, end) }
        }
    )+};
}

starts!(c_ulong: GOMP_loop_doacross_static_start, GOMP_loop_doacross_dynamic_start, GOMP_loop_doacross_guided_start,
    GOMP_loop_doacross_runtime_start, GOMP_loop_doacross_start);
starts!(u64: GOMP_loop_ull_doacross_static_start, GOMP_loop_ull_doacross_dynamic_start,
    GOMP_loop_ull_doacross_guided_start, GOMP_loop_ull_doacross_runtime_start, GOMP_loop_ull_doacross_start);

unsafe fn post<T: Index>(indices: *const T) {
    // SAFETY: GCC passes an index for each dimension.
    current_member().post_iteration(|dimension| unsafe { *indices.add(dimension) }.widen() as i64)
}

export! {
    fn GOMP_doacross_post @"GOMP_4.5" (indices: *const c_long) { post(indices) }
    fn GOMP_doacross_ull_post @"GOMP_4.5" (indices: *const i64) { post(indices) }
}

export_variadic!(GOMP_doacross_wait @"GOMP_4.5" => wait::<c_long>);
export_variadic!(GOMP_doacross_ull_wait @"GOMP_4.5" => wait::<i64>);

extern "C" fn wait<T: Index>(indices: Arguments) {
    // SAFETY: GCC passes an index for each dimension.
    current_member().await_iteration(|dimension| T::narrow(unsafe { indices.get(dimension) } as u64).widen() as i64);
}
