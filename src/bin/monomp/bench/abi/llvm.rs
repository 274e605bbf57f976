//! The calls that Clang emits.

use super::{Abi, Dependences, Library, Schedule, entry_points, pack, unpack};
use std::ffi::c_void;
use std::ptr::{from_ref, null};
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

/// `ident_t`: where a construct is in the source, and what kind it is.
#[repr(C)]
struct Ident([i32; 4], &'static u8);

const fn ident(flags: i32) -> Ident {
    const SOURCE: &[u8] = b";unknown;unknown;0;0;;\0";
    Ident([0, flags, 0, SOURCE.len() as i32 - 1], &SOURCE[0])
}

static PLAIN: Ident = ident(0x2);
static ATOMIC_REDUCTION: Ident = ident(0x12);
static EXPLICIT_BARRIER: Ident = ident(0x22);
static LOOP_BARRIER: Ident = ident(0x42);
static SINGLE_BARRIER: Ident = ident(0x142);
static STATIC_LOOP: Ident = ident(0x202);

const STATIC: i32 = 34;
const NONMONOTONIC_DYNAMIC: i32 = 1 << 30 | 35;
const NONMONOTONIC_RUNTIME: i32 = 1 << 30 | 37;
const TIED: i32 = 1;

/// The 32 zeroed bytes that a compiler sets aside for a critical section's lock.
type Lock = [AtomicI64; 4];
static CRITICAL: Lock = [const { AtomicI64::new(0) }; 4];
static REDUCTION: Lock = [const { AtomicI64::new(0) }; 4];

/// `kmp_task_t`, followed by the task's private data.
#[repr(C)]
struct Task<F> {
    head: [usize; 5],
    body: F,
}

/// `kmp_depend_info`: an address, a length, and 1 to read or 3 to write.
#[repr(C)]
struct Dependence(*const AtomicI64, usize, u8);

type Outlined = unsafe extern "C" fn(&i32, &i32, *mut c_void);
type TaskEntry = unsafe extern "C" fn(i32, *mut c_void) -> i32;
/// A list with one variable to reduce.
type Parts<'a> = [&'a AtomicI64; 1];
type Combine = extern "C" fn(&Parts, &Parts);

entry_points! {
    Calls, calls:
    omp_set_schedule: extern "C" fn(i32, i32),
    __kmpc_global_thread_num: extern "C" fn(&Ident) -> i32,
    __kmpc_push_num_threads: extern "C" fn(&Ident, i32, i32),
    __kmpc_fork_call: unsafe extern "C" fn(&Ident, i32, Outlined, ...),
    __kmpc_barrier: extern "C" fn(&Ident, i32),
    __kmpc_single: extern "C" fn(&Ident, i32) -> i32,
    __kmpc_end_single: extern "C" fn(&Ident, i32),
    __kmpc_critical: extern "C" fn(&Ident, i32, &Lock),
    __kmpc_end_critical: extern "C" fn(&Ident, i32, &Lock),
    __kmpc_for_static_init_8: extern "C" fn(&Ident, i32, i32, &mut i32, &mut i64, &mut i64, &mut i64, i64, i64),
    __kmpc_for_static_fini: extern "C" fn(&Ident, i32),
    __kmpc_dispatch_init_8: extern "C" fn(&Ident, i32, i32, i64, i64, i64, i64),
    __kmpc_dispatch_next_8: extern "C" fn(&Ident, i32, &mut i32, &mut i64, &mut i64, &mut i64) -> i32,
    __kmpc_reduce_nowait: extern "C" fn(&Ident, i32, i32, usize, &Parts, Combine, &Lock) -> i32,
    __kmpc_end_reduce_nowait: extern "C" fn(&Ident, i32, &Lock),
    __kmpc_omp_task_alloc: extern "C" fn(&Ident, i32, i32, usize, usize, TaskEntry) -> *mut c_void,
    __kmpc_omp_task: unsafe extern "C" fn(&Ident, i32, *mut c_void) -> i32,
    __kmpc_omp_task_with_deps:
        unsafe extern "C" fn(&Ident, i32, *mut c_void, i32, *const Dependence, i32, *const Dependence) -> i32,
    __kmpc_omp_taskwait: extern "C" fn(&Ident, i32) -> i32,
}

thread_local! {
    /// Clang asks once, on entry to a function, however many regions the function then opens.
    static OWN_ID: i32 = (calls().__kmpc_global_thread_num)(&PLAIN);
}

/// Holds the thread's global id.
#[derive(Clone, Copy)]
pub struct Llvm(i32);

impl Llvm {
    #[inline(always)]
    fn dispatch(self, schedule: i32, count: i64, mut body: impl FnMut(i64)) {
        let (mut is_last, mut first, mut last, mut stride) = (0, 0, 0, 1);
        (calls().__kmpc_dispatch_init_8)(&PLAIN, self.0, schedule, 0, count - 1, 1, 1);
        let next = calls().__kmpc_dispatch_next_8;
        while next(&PLAIN, self.0, &mut is_last, &mut first, &mut last, &mut stride) != 0 {
            (first..last + 1).for_each(&mut body);
        }
    }
}

unsafe extern "C" fn run_region<F: Fn(Llvm) + Copy>(id: &i32, _number: &i32, word: *mut c_void) {
    // SAFETY: `parallel` packed the body, and waits for the team.
    unsafe { unpack::<F>(word)(Llvm(*id)) }
}

unsafe extern "C" fn run_task<F: FnOnce(Llvm) + Copy>(id: i32, task: *mut c_void) -> i32 {
    // SAFETY: `Llvm::task` allocated the task with this type, and wrote the body.
    unsafe { ((*task.cast::<Task<F>>()).body)(Llvm(id)) };
    0
}

extern "C" fn add_parts([into]: &Parts, [from]: &Parts) {
    // SAFETY: the runtime lets one thread at a time combine two parts, so plain accesses do, as in compiled code.
    unsafe { *into.as_ptr() += *from.as_ptr() }
}

impl Abi for Llvm {
    fn bind(library: &Library) -> anyhow::Result<()> {
        Calls::bind(library)
    }

    fn parallel(threads: Option<u32>, body: impl Fn(Self) + Copy + Sync) {
        fn start<F: Fn(Llvm) + Copy>(body: &F) {
            // SAFETY: the function takes one argument, and agrees with it on the body's type.
            unsafe { (calls().__kmpc_fork_call)(&PLAIN, 1, run_region::<F>, pack(body)) }
        }
        let id = OWN_ID.with(|id| *id);
        if let Some(threads) = threads {
            (calls().__kmpc_push_num_threads)(&PLAIN, id, threads as i32);
        }
        start(&body);
    }

    fn barrier(self) {
        (calls().__kmpc_barrier)(&EXPLICIT_BARRIER, self.0);
    }

    fn single(self, body: impl FnOnce()) {
        if (calls().__kmpc_single)(&PLAIN, self.0) != 0 {
            body();
            (calls().__kmpc_end_single)(&PLAIN, self.0);
        }
        (calls().__kmpc_barrier)(&SINGLE_BARRIER, self.0);
    }

    fn critical(self, body: impl FnOnce()) {
        (calls().__kmpc_critical)(&PLAIN, self.0, &CRITICAL);
        body();
        (calls().__kmpc_end_critical)(&PLAIN, self.0, &CRITICAL);
    }

    fn static_loop(self, count: i64, body: impl FnMut(i64)) {
        let (mut is_last, mut first, mut last, mut stride) = (0, 0, count - 1, 1);
        let split = calls().__kmpc_for_static_init_8;
        split(&STATIC_LOOP, self.0, STATIC, &mut is_last, &mut first, &mut last, &mut stride, 1, 1);
        (first..count.min(last + 1)).for_each(body);
        (calls().__kmpc_for_static_fini)(&STATIC_LOOP, self.0);
    }

    fn dynamic_loop(self, count: i64, body: impl FnMut(i64)) {
        self.dispatch(NONMONOTONIC_DYNAMIC, count, body);
    }

    fn set_schedule(schedule: Schedule) {
        (calls().omp_set_schedule)(schedule as i32, 1);
    }

    fn runtime_loop(self, count: i64, body: impl FnMut(i64)) {
        self.dispatch(NONMONOTONIC_RUNTIME, count, body);
        (calls().__kmpc_barrier)(&LOOP_BARRIER, self.0);
    }

    fn reduce(self, part: i64, total: &AtomicI64) {
        let part = AtomicI64::new(part);
        let (begin, size) = (calls().__kmpc_reduce_nowait, size_of::<Parts>());
        match begin(&ATOMIC_REDUCTION, self.0, 1, size, &[&part], add_parts, &REDUCTION) {
            1 => {
                add_parts(&[total], &[&part]);
                (calls().__kmpc_end_reduce_nowait)(&ATOMIC_REDUCTION, self.0, &REDUCTION);
            }
            2 => _ = total.fetch_add(part.into_inner(), SeqCst),
            _ => {}
        }
    }

    unsafe fn task(self, dependences: Option<Dependences>, body: impl FnOnce(Self) + Copy + Send) {
        fn allocate<F: FnOnce(Llvm) + Copy>(id: i32, body: F) -> *mut c_void {
            let task = (calls().__kmpc_omp_task_alloc)(&PLAIN, id, TIED, size_of::<Task<F>>(), 0, run_task::<F>);
            // SAFETY: the runtime returns a block of the size asked for, or ends the process.
            unsafe { (&raw mut (*task.cast::<Task<F>>()).body).write(body) };
            task
        }
        let task = allocate(self.0, body);
        let list = dependences.map(|Dependences { inputs: [first, second], output }| {
            [(first, 1), (second, 1), (output, 3)].map(|(cell, kind)| Dependence(from_ref(cell), 8, kind))
        });
        // SAFETY: the task is ready to run, and the caller keeps its borrows alive.
        unsafe {
            match list {
                Some(list) => (calls().__kmpc_omp_task_with_deps)(&PLAIN, self.0, task, 3, list.as_ptr(), 0, null()),
                None => (calls().__kmpc_omp_task)(&PLAIN, self.0, task),
            }
        };
    }

    fn taskwait(self) {
        (calls().__kmpc_omp_taskwait)(&PLAIN, self.0);
    }
}
