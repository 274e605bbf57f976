//! Doacross loops. GCC counts each dimension from 0, in 64 bits whether signed or not.

use super::loops::{self, decode, runtime};
use crate::dialect::Dialect::Gnu;
use crate::process::current_member;
use crate::schedule::{Method, Plan, Space};
use crate::sys::call::Arguments;
use crate::workshare::Loop;
use core::ffi::c_long;

unsafe fn start(depth: u32, counts: *const u64, plan: Plan, first: *mut u64, end: *mut u64) -> bool {
    // SAFETY: GCC passes a count for each of at least one dimension, and two variables.
    unsafe {
        let counts = core::slice::from_raw_parts(counts, depth as usize);
        current_member().begin_doacross(counts.iter().map(|&count| Space::counting_to(count)), true);
        loops::start(Loop::new(Space::counting_to(counts[0]), Plan { monotonic: true, ..plan }), first, end)
    }
}

macro_rules! starts {
    ($($name:ident | $ull:ident ($($chunk:ident)?) => $plan:expr;)*) => {$(
        export! {
            fn $name @"GOMP_4.5" | $ull @"GOMP_4.5" (
                depth: u32, counts: *const u64, $($chunk: u64,)? first: *mut u64, end: *mut u64
            ) -> bool { start(depth, counts, $plan, first, end) }
        }
    )*};
}

starts! {
    GOMP_loop_doacross_static_start | GOMP_loop_ull_doacross_static_start (chunk) => Plan::new(Method::Static, chunk, true, Gnu);
    GOMP_loop_doacross_dynamic_start | GOMP_loop_ull_doacross_dynamic_start (chunk) => Plan::new(Method::Dynamic, chunk, true, Gnu);
    GOMP_loop_doacross_guided_start | GOMP_loop_ull_doacross_guided_start (chunk) => Plan::new(Method::Guided, chunk, true, Gnu);
    GOMP_loop_doacross_runtime_start | GOMP_loop_ull_doacross_runtime_start () => runtime(true);
}

export! {
    fn GOMP_loop_doacross_start @"GOMP_5.0" | GOMP_loop_ull_doacross_start @"GOMP_5.0" (
        depth: u32, counts: *const u64, schedule: c_long, chunk: u64,
        first: *mut u64, end: *mut u64, record: *mut usize, memory: *mut *mut u8
    ) -> bool {
        loops::share_extras(record, memory);
        start(depth, counts, decode(schedule, chunk), first, end)
    }
    fn GOMP_doacross_post @"GOMP_4.5" | GOMP_doacross_ull_post @"GOMP_4.5" (indices: *const i64) {
        current_member().post_iteration(|dimension| *indices.add(dimension))
    }
}

export_variadic!(GOMP_doacross_wait @"GOMP_4.5" | GOMP_doacross_ull_wait @"GOMP_4.5" => wait);

extern "C" fn wait(indices: Arguments) {
    // SAFETY: GCC passes an index for each dimension.
    current_member().await_iteration(|dimension| unsafe { indices.get(dimension) } as i64);
}
