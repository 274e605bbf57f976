//! The calls that Microsoft's compiler emits under `/openmp`.

use super::{Abi, Dependences, Library, Schedule, entry_points, pack, unpack};
use std::ffi::c_void;
use std::sync::atomic::{AtomicI64, AtomicPtr, AtomicU32, Ordering::SeqCst};

type Body = unsafe extern "C" fn(*mut c_void);

/// A loop that counts upward, with a chunk size. The schedule is added to this.
const LOOP_FLAGS: u32 = 0x60;
/// A reduction with `+`. The next number is for `-`, which adds in vcomp and subtracts in libiomp5md.
const SUM: u32 = 0;

/// The word that a compiler sets aside for a critical section's lock.
static CRITICAL: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
/// OpenMP 2.0 has no `omp_set_schedule`, so the schedule is passed as a clause's would be.
static SCHEDULE: AtomicU32 = AtomicU32::new(Schedule::Dynamic as u32);

entry_points! {
    Calls, calls:
    _vcomp_fork: unsafe extern "C" fn(i32, i32, Body, ...),
    _vcomp_set_num_threads: extern "C" fn(i32),
    _vcomp_barrier: extern "C" fn(),
    _vcomp_single_begin: extern "C" fn(i32) -> i32,
    _vcomp_single_end: extern "C" fn(),
    _vcomp_enter_critsect: extern "C" fn(&AtomicPtr<c_void>),
    _vcomp_leave_critsect: extern "C" fn(*mut c_void),
    _vcomp_for_static_simple_init_i8: extern "C" fn(i64, i64, i64, i32, &mut i64, &mut i64),
    _vcomp_for_static_end: extern "C" fn(),
    _vcomp_for_dynamic_init_i8: extern "C" fn(u32, i64, i64, i64, i64),
    _vcomp_for_dynamic_next_i8: extern "C" fn(&mut i64, &mut i64) -> i32,
    _vcomp_reduction_i8: extern "C" fn(u32, &AtomicI64, i64),
}

#[derive(Clone, Copy)]
pub struct Vcomp;

#[inline(always)]
fn dispatch(schedule: u32, count: i64, mut body: impl FnMut(i64)) {
    let (mut first, mut last) = (0, 0);
    (calls()._vcomp_for_dynamic_init_i8)(LOOP_FLAGS | schedule, 0, count - 1, 1, 1);
    while (calls()._vcomp_for_dynamic_next_i8)(&mut first, &mut last) != 0 {
        (first..last + 1).for_each(&mut body);
    }
}

unsafe extern "C" fn run_region<F: Fn(Vcomp) + Copy>(word: *mut c_void) {
    // SAFETY: `parallel` packed the body, and waits for the team.
    unsafe { unpack::<F>(word)(Vcomp) }
}

impl Abi for Vcomp {
    fn bind(library: &Library) -> anyhow::Result<()> {
        Calls::bind(library)
    }

    fn parallel(threads: Option<u32>, body: impl Fn(Self) + Copy + Sync) {
        fn start<F: Fn(Vcomp) + Copy>(body: &F) {
            // SAFETY: the function takes one argument, and agrees with it on the body's type.
            unsafe { (calls()._vcomp_fork)(1, 1, run_region::<F>, pack(body)) }
        }
        if let Some(threads) = threads {
            (calls()._vcomp_set_num_threads)(threads as i32);
        }
        start(&body);
    }

    fn barrier(self) {
        (calls()._vcomp_barrier)();
    }

    fn single(self, body: impl FnOnce()) {
        if (calls()._vcomp_single_begin)(0) != 0 {
            body();
        }
        (calls()._vcomp_single_end)();
        self.barrier();
    }

    fn critical(self, body: impl FnOnce()) {
        (calls()._vcomp_enter_critsect)(&CRITICAL);
        body();
        (calls()._vcomp_leave_critsect)(CRITICAL.load(SeqCst));
    }

    fn static_loop(self, count: i64, body: impl FnMut(i64)) {
        let (mut first, mut last) = (0, 0);
        (calls()._vcomp_for_static_simple_init_i8)(0, count - 1, 1, 1, &mut first, &mut last);
        (first..last + 1).for_each(body);
        (calls()._vcomp_for_static_end)();
    }

    fn dynamic_loop(self, count: i64, body: impl FnMut(i64)) {
        dispatch(Schedule::Dynamic as u32, count, body);
    }

    fn set_schedule(schedule: Schedule) {
        SCHEDULE.store(schedule as u32, SeqCst);
    }

    fn runtime_loop(self, count: i64, body: impl FnMut(i64)) {
        dispatch(SCHEDULE.load(SeqCst), count, body);
        self.barrier();
    }

    fn reduce(self, part: i64, total: &AtomicI64) {
        (calls()._vcomp_reduction_i8)(SUM, total, part);
    }

    unsafe fn task(self, _: Option<Dependences>, _: impl FnOnce(Self) + Copy + Send) {
        unreachable!("no case with tasks is run through vcomp");
    }

    fn taskwait(self) {
        unreachable!("no case with tasks is run through vcomp");
    }
}
