//! The calls that GCC emits.

use super::{Abi, Dependences, Library, Schedule, entry_points, pack, team_size, thread_number, unpack};
use std::ffi::{c_int, c_long, c_void};
use std::ptr::{from_ref, null};
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

type Body = unsafe extern "C" fn(*mut c_void);
type NextChunk = extern "C" fn(&mut c_long, &mut c_long) -> bool;

const TASK_HAS_DEPENDENCES: u32 = 8;

entry_points! {
    Calls, calls:
    omp_set_schedule: extern "C" fn(i32, i32),
    GOMP_parallel: unsafe extern "C" fn(Body, *mut c_void, u32, u32),
    GOMP_barrier: extern "C" fn(),
    GOMP_single_start: extern "C" fn() -> bool,
    GOMP_critical_start: extern "C" fn(),
    GOMP_critical_end: extern "C" fn(),
    GOMP_loop_nonmonotonic_dynamic_start: extern "C" fn(c_long, c_long, c_long, c_long, &mut c_long, &mut c_long) -> bool,
    GOMP_loop_nonmonotonic_dynamic_next: NextChunk,
    GOMP_loop_maybe_nonmonotonic_runtime_start: extern "C" fn(c_long, c_long, c_long, &mut c_long, &mut c_long) -> bool,
    GOMP_loop_maybe_nonmonotonic_runtime_next: NextChunk,
    GOMP_loop_end: extern "C" fn(),
    GOMP_loop_end_nowait: extern "C" fn(),
    GOMP_task: unsafe extern "C" fn(Body, *const c_void, usize, usize, usize, bool, u32, *const usize, c_int, usize),
    GOMP_taskwait: extern "C" fn(),
}

#[derive(Clone, Copy)]
pub struct Gnu;

#[allow(clippy::unnecessary_cast, reason = "a `long` has 32 bits on Windows")]
#[inline(always)]
fn run_chunks(first: impl FnOnce(&mut c_long, &mut c_long) -> bool, next: NextChunk, mut body: impl FnMut(i64)) {
    let (mut start, mut end) = (0, 0);
    let mut more = first(&mut start, &mut end);
    while more {
        (start as i64..end as i64).for_each(&mut body);
        more = next(&mut start, &mut end);
    }
}

unsafe extern "C" fn run_region<F: Fn(Gnu) + Copy>(word: *mut c_void) {
    // SAFETY: `parallel` packed the body, and waits for the team.
    unsafe { unpack::<F>(word)(Gnu) }
}

unsafe extern "C" fn run_task<F: FnOnce(Gnu) + Copy>(data: *mut c_void) {
    // SAFETY: the runtime passes the body that `task` gave it, or a copy.
    unsafe { (*data.cast::<F>())(Gnu) }
}

impl Abi for Gnu {
    fn bind(library: &Library) -> anyhow::Result<()> {
        Calls::bind(library)
    }

    fn parallel(threads: Option<u32>, body: impl Fn(Self) + Copy + Sync) {
        fn start<F: Fn(Gnu) + Copy>(threads: u32, body: &F) {
            // SAFETY: the function and the word agree on the body's type.
            unsafe { (calls().GOMP_parallel)(run_region::<F>, pack(body), threads, 0) }
        }
        start(threads.unwrap_or(0), &body);
    }

    fn barrier(self) {
        (calls().GOMP_barrier)();
    }

    fn single(self, body: impl FnOnce()) {
        if (calls().GOMP_single_start)() {
            body();
        }
        self.barrier();
    }

    fn critical(self, body: impl FnOnce()) {
        (calls().GOMP_critical_start)();
        body();
        (calls().GOMP_critical_end)();
    }

    fn static_loop(self, count: i64, body: impl FnMut(i64)) {
        let (size, number) = (team_size(), thread_number());
        let (each, spare) = (count / size, count % size);
        let start = each * number + number.min(spare);
        (start..start + each + i64::from(number < spare)).for_each(body);
    }

    fn dynamic_loop(self, count: i64, body: impl FnMut(i64)) {
        let first = calls().GOMP_loop_nonmonotonic_dynamic_start;
        run_chunks(
            |start, end| first(0, count as c_long, 1, 1, start, end),
            calls().GOMP_loop_nonmonotonic_dynamic_next,
            body,
        );
        (calls().GOMP_loop_end_nowait)();
    }

    fn set_schedule(schedule: Schedule) {
        (calls().omp_set_schedule)(schedule as i32, 1);
    }

    fn runtime_loop(self, count: i64, body: impl FnMut(i64)) {
        let first = calls().GOMP_loop_maybe_nonmonotonic_runtime_start;
        let next = calls().GOMP_loop_maybe_nonmonotonic_runtime_next;
        run_chunks(|start, end| first(0, count as c_long, 1, start, end), next, body);
        (calls().GOMP_loop_end)();
    }

    fn reduce(self, part: i64, total: &AtomicI64) {
        total.fetch_add(part, SeqCst);
    }

    unsafe fn task(self, dependences: Option<Dependences>, body: impl FnOnce(Self) + Copy + Send) {
        unsafe fn submit<F: FnOnce(Gnu) + Copy>(body: &F, flags: u32, list: *const usize) {
            let (data, size, align) = (from_ref(body).cast(), size_of::<F>(), align_of::<F>());
            // SAFETY: the runtime copies the body before it returns, and the caller keeps its borrows alive.
            unsafe { (calls().GOMP_task)(run_task::<F>, data, 0, size, align, true, flags, list, 0, 0) }
        }
        // The number of addresses, the number of those that are written, and the addresses, written ones first.
        let list = dependences.map(|Dependences { inputs: [first, second], output }| {
            [3, 1, from_ref(output).addr(), from_ref(first).addr(), from_ref(second).addr()]
        });
        let (flags, list) = list.as_ref().map_or((0, null()), |list| (TASK_HAS_DEPENDENCES, list.as_ptr()));
        // SAFETY: the list is there when the flag says so, and the caller keeps the body's borrows alive.
        unsafe { submit(&body, flags, list) }
    }

    fn taskwait(self) {
        (calls().GOMP_taskwait)();
    }
}
