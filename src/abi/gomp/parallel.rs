//! Parallel regions, alone or combined with a loop or sections. In the `_start` forms the caller runs the
//! body itself, and then calls `GOMP_parallel_end`.

use super::{Outlined, loops, reductions};
use crate::abi::omp::proc_bind;
use crate::dialect::Dialect::Gnu;
use crate::process::{current_member, current_thread};
use crate::region::{self, Extras};
use crate::schedule::{Method, Plan};
use crate::task::Group;
use crate::team::{Clauses, RegionStart};
use crate::workshare::Loop;
use core::ffi::c_long;

fn clauses(num_threads: u32, flags: u32) -> Clauses {
    Clauses { num_threads, bind: proc_bind(flags & 7), rare: false }
}

#[inline(never)]
unsafe fn run_with(body: Outlined, data: *mut u8, clauses: Clauses, extras: Extras) -> u32 {
    // SAFETY: GCC's body takes its data.
    unsafe { region::run(current_thread(), &RegionStart::with_data(body, data, Gnu), clauses, extras) }
}

unsafe fn run_loop(body: Outlined, data: *mut u8, clauses: Clauses, first_loop: Loop) {
    // SAFETY: GCC's body takes its data.
    unsafe { run_with(body, data, clauses, Extras { first_loop: Some(&first_loop), group: None }) };
}

#[inline(never)]
unsafe fn start(body: Outlined, data: *mut u8, threads: u32, first_loop: Option<Loop>) {
    let extras = Extras { first_loop: first_loop.as_ref(), group: None };
    // SAFETY: GCC's body takes its data, which lasts until `GOMP_parallel_end`.
    unsafe { region::begin(current_thread(), &RegionStart::with_data(body, data, Gnu), clauses(threads, 0), extras) };
}

export! {
    fn GOMP_parallel @"GOMP_4.0" (body: Outlined, data: *mut u8, threads: u32, flags: u32) {
        region::run(current_thread(), &RegionStart::with_data(body, data, Gnu), clauses(threads, flags), Extras::default());
    }
    fn GOMP_parallel_start @"GOMP_1.0" (body: Outlined, data: *mut u8, threads: u32) { start(body, data, threads, None) }
    fn GOMP_parallel_end @"GOMP_1.0" () { region::end(current_member()) }

    /// The data's first word is the task reductions' record. The caller combines one copy for each thread
    /// of the team, whose size this returns.
    fn GOMP_parallel_reductions @"GOMP_5.0" (body: Outlined, data: *mut u8, threads: u32, flags: u32) -> u32 {
        let (record, thread) = (*data.cast::<*mut usize>(), current_thread());
        let threads = region::size::at_most(thread, threads);
        let group = Group::of_region(reductions::allocate(record, threads));
        run_with(body, data, clauses(threads, flags), Extras { first_loop: None, group: Some(&group) })
    }

    fn GOMP_parallel_sections @"GOMP_4.0" (body: Outlined, data: *mut u8, threads: u32, count: u32, flags: u32) {
        run_loop(body, data, clauses(threads, flags), loops::sections(count))
    }
    fn GOMP_parallel_sections_start @"GOMP_1.0" (body: Outlined, data: *mut u8, threads: u32, count: u32) {
        start(body, data, threads, Some(loops::sections(count)))
    }
}

/// The combined forms of one schedule. `$chunk` names the chunk size, for the schedules that pass one.
macro_rules! parallel_loops {
    ($($($name:ident @$version:literal)|+ $(, $start_name:ident)? ($($chunk:ident)?) => $plan:expr;)*) => {$(
        export! {
            fn $($name @$version)|+ (
                body: Outlined, data: *mut u8, threads: u32, from: c_long, to: c_long, step: c_long, $($chunk: c_long,)? flags: u32
            ) {
                run_loop(body, data, clauses(threads, flags), loops::signed(from, to, step, $plan))
            }
        }
        parallel_loops!(@start $($start_name)? ($($chunk)?) => $plan);
    )*};
    (@start ($($chunk:ident)?) => $plan:expr) => {};
    (@start $name:ident ($($chunk:ident)?) => $plan:expr) => {
        export! {
            fn $name @"GOMP_1.0" (
                body: Outlined, data: *mut u8, threads: u32, from: c_long, to: c_long, step: c_long $(, $chunk: c_long)?
            ) {
                start(body, data, threads, Some(loops::signed(from, to, step, $plan)))
            }
        }
    };
}

fn plan(method: Method, chunk: c_long, monotonic: bool) -> Plan {
    Plan::new(method, chunk.max(0) as u64, monotonic)
}

parallel_loops! {
    GOMP_parallel_loop_static @"GOMP_4.0", GOMP_parallel_loop_static_start (chunk) => plan(Method::Static, chunk, true);
    GOMP_parallel_loop_dynamic @"GOMP_4.0", GOMP_parallel_loop_dynamic_start (chunk) => plan(Method::Dynamic, chunk, true);
    GOMP_parallel_loop_nonmonotonic_dynamic @"GOMP_4.5" (chunk) => plan(Method::Dynamic, chunk, false);
    GOMP_parallel_loop_guided @"GOMP_4.0" | GOMP_parallel_loop_nonmonotonic_guided @"GOMP_4.5",
        GOMP_parallel_loop_guided_start (chunk) => plan(Method::Guided, chunk, true);
    GOMP_parallel_loop_runtime @"GOMP_4.0", GOMP_parallel_loop_runtime_start () => loops::runtime(true);
    GOMP_parallel_loop_nonmonotonic_runtime @"GOMP_5.0" | GOMP_parallel_loop_maybe_nonmonotonic_runtime @"GOMP_5.0" ()
        => loops::runtime(false);
}
