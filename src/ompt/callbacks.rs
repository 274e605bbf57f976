//! The callbacks that a tool has registered, with the specification's numbers and signatures.

use crate::events::Endpoint;
use crate::team::Thread;
use core::cell::Cell;
use core::ffi::{c_char, c_int, c_void};
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// `ompt_data_t`.
pub type Data = u64;
/// `codeptr_ra`.
type Address = usize;

/// `ompt_frame_t`.
#[derive(Default)]
#[repr(C)]
pub struct Frame {
    pub exit: Cell<usize>,
    pub enter: Cell<usize>,
    pub exit_flags: Cell<c_int>,
    pub enter_flags: Cell<c_int>,
}

/// `ompt_dependence_t`.
#[repr(C)]
pub struct Dependence {
    pub variable: Data,
    pub kind: c_int,
}

/// `ompt_dispatch_chunk_t`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Chunk {
    pub start: u64,
    pub iterations: u64,
}

/// `ompt_scope_endpoint_t`.
pub fn scope(endpoint: Endpoint) -> c_int {
    if endpoint == Endpoint::Begin { 1 } else { 2 }
}

/// `ompt_set_result_t`.
const SET_ERROR: c_int = 0;
const SET_NEVER: c_int = 1;
const SET_SOMETIMES: c_int = 3;
const SET_ALWAYS: c_int = 5;

const HIGHEST: usize = 37;
static REGISTERED: [AtomicUsize; HIGHEST + 1] = [const { AtomicUsize::new(0) }; HIGHEST + 1];

/// Runs the tool's code, which may call the runtime itself, and leaves the program's call as the thread's latest.
pub fn keeping_call<R>(action: impl FnOnce() -> R) -> R {
    let before = Thread::if_known().map(|thread| (&thread.events().call, thread.events().call.get()));
    let result = action();
    before.inspect(|(latest, call)| latest.set(*call));
    result
}

/// For each callback, a function that calls it and gives `None` if it is not registered.
macro_rules! callbacks {
    ($($number:literal $name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {
        $(pub fn $name($($parameter: $type),*) -> Option<$result> {
            type Callback = Option<unsafe extern "C" fn($($type),*) -> $result>;
            // SAFETY: the tool registered null or a function of this type, and the listener passes what it expects.
            unsafe {
                let callback = core::mem::transmute::<usize, Callback>(REGISTERED[$number].load(SeqCst))?;
                Some(keeping_call(|| callback($($parameter),*)))
            }
        })*

        fn is_of_the_host(number: c_int) -> bool {
            matches!(number, $($number)|*)
        }
    };
}

callbacks! {
    1 thread_begin(kind: c_int, thread: *mut Data) -> ();
    2 thread_end(thread: *mut Data) -> ();
    3 parallel_begin(task: *mut Data, frame: &Frame, region: *mut Data, requested: u32, flags: u32, at: Address) -> ();
    4 parallel_end(region: *mut Data, task: *mut Data, flags: u32, at: Address) -> ();
    5 task_create(parent: *mut Data, frame: &Frame, task: *mut Data, flags: u32, depends: c_int, at: Address) -> ();
    6 task_schedule(prior: *mut Data, status: c_int, next: *mut Data) -> ();
    7 implicit_task(endpoint: c_int, region: *mut Data, task: *mut Data, size: u32, index: u32, flags: u32) -> ();
    11 control_tool(command: u64, modifier: u64, argument: *mut c_void, at: Address) -> c_int;
    16 sync_region_wait(kind: c_int, endpoint: c_int, region: *mut Data, task: *mut Data, at: Address) -> ();
    17 mutex_released(kind: c_int, wait_id: u64, at: Address) -> ();
    18 dependences(task: *mut Data, list: *const Dependence, count: c_int) -> ();
    19 task_dependence(source: *mut Data, sink: *mut Data) -> ();
    20 work(kind: c_int, endpoint: c_int, region: *mut Data, task: *mut Data, count: u64, at: Address) -> ();
    21 masked(endpoint: c_int, region: *mut Data, task: *mut Data, at: Address) -> ();
    23 sync_region(kind: c_int, endpoint: c_int, region: *mut Data, task: *mut Data, at: Address) -> ();
    24 lock_init(kind: c_int, hint: u32, implementation: c_int, wait_id: u64, at: Address) -> ();
    25 lock_destroy(kind: c_int, wait_id: u64, at: Address) -> ();
    26 mutex_acquire(kind: c_int, hint: u32, implementation: c_int, wait_id: u64, at: Address) -> ();
    27 mutex_acquired(kind: c_int, wait_id: u64, at: Address) -> ();
    28 nest_lock(endpoint: c_int, wait_id: u64, at: Address) -> ();
    29 flush(thread: *mut Data, at: Address) -> ();
    30 cancel(task: *mut Data, flags: c_int, at: Address) -> ();
    31 reduction(kind: c_int, endpoint: c_int, region: *mut Data, task: *mut Data, at: Address) -> ();
    32 dispatch(region: *mut Data, task: *mut Data, kind: c_int, instance: Data) -> ();
    37 error(severity: c_int, message: *const c_char, length: usize, at: Address) -> ();
}

const DISPATCH: c_int = 32;

/// `ompt_set_callback`.
pub extern "C" fn set(number: c_int, callback: usize) -> c_int {
    if !is_of_the_host(number) {
        return if (1..=HIGHEST as c_int).contains(&number) { SET_NEVER } else { SET_ERROR };
    }
    REGISTERED[number as usize].store(callback, SeqCst);
    // A compiler steps through a static loop's later chunks by itself.
    if number == DISPATCH { SET_SOMETIMES } else { SET_ALWAYS }
}

/// `ompt_get_callback`.
pub extern "C" fn get(number: c_int, callback: Option<&mut usize>) -> c_int {
    let found = REGISTERED.get(number as usize).map(|own| own.load(SeqCst)).filter(|&own| own != 0);
    found.zip(callback).map(|(found, callback)| *callback = found).is_some().into()
}

pub fn clear() {
    REGISTERED.iter().for_each(|callback| callback.store(0, SeqCst));
}
