//! The entry points that a tool looks up. Those that ask about the calling thread take no lock and allocate nothing,
//! since a tool may call them from a signal handler.

use super::callbacks::{self, Data, Frame};
use super::records::{Observed, Task};
use crate::config;
use crate::sys::cpus;
use core::ffi::{CStr, c_char, c_int};
use core::sync::atomic::{AtomicU64, Ordering::SeqCst};

pub type Lookup = unsafe extern "C" fn(*const c_char) -> *const ();

/// `ompt_state_t`: the constants, and a table that starts where an enumeration does.
macro_rules! states {
    ($($constant:ident $number:literal $name:literal)*) => {
        pub mod state {
            $(pub const $constant: core::ffi::c_int = $number;)*
        }
        const STATES: &[(c_int, &CStr)] = &[$((state::$constant, $name)),*];
    };
}

states! {
    UNDEFINED 0x102 c"ompt_state_undefined"
    WORK_SERIAL 0x000 c"ompt_state_work_serial"
    WORK_PARALLEL 0x001 c"ompt_state_work_parallel"
    WORK_REDUCTION 0x002 c"ompt_state_work_reduction"
    WAIT_BARRIER_IMPLICIT_PARALLEL 0x011 c"ompt_state_wait_barrier_implicit_parallel"
    WAIT_BARRIER_IMPLICIT_WORKSHARE 0x012 c"ompt_state_wait_barrier_implicit_workshare"
    WAIT_BARRIER_EXPLICIT 0x014 c"ompt_state_wait_barrier_explicit"
    WAIT_BARRIER_IMPLEMENTATION 0x015 c"ompt_state_wait_barrier_implementation"
    WAIT_TASKWAIT 0x020 c"ompt_state_wait_taskwait"
    WAIT_TASKGROUP 0x021 c"ompt_state_wait_taskgroup"
    WAIT_LOCK 0x041 c"ompt_state_wait_lock"
    WAIT_CRITICAL 0x042 c"ompt_state_wait_critical"
    WAIT_ATOMIC 0x043 c"ompt_state_wait_atomic"
    WAIT_ORDERED 0x044 c"ompt_state_wait_ordered"
    IDLE 0x100 c"ompt_state_idle"
    OVERHEAD 0x101 c"ompt_state_overhead"
}

pub const MUTEX_IMPLEMENTATION: c_int = 1;
const MUTEX_IMPLEMENTATIONS: &[(c_int, &CStr)] = &[(0, c"none"), (MUTEX_IMPLEMENTATION, c"spin_then_sleep")];

/// What `ompt_get_parallel_info` and `ompt_get_task_info` say when they have an answer.
const AVAILABLE: c_int = 2;

/// # Safety
/// The name is null or a string.
pub unsafe extern "C" fn lookup(name: *const c_char) -> *const () {
    // SAFETY: by the contract above.
    match if name.is_null() { &[] } else { unsafe { CStr::from_ptr(name) }.to_bytes() } {
        b"ompt_enumerate_states" => enumerate_states as _,
        b"ompt_enumerate_mutex_impls" => enumerate_mutex_impls as _,
        b"ompt_set_callback" => callbacks::set as _,
        b"ompt_get_callback" => callbacks::get as _,
        b"ompt_get_thread_data" => thread_data as _,
        b"ompt_get_num_procs" => num_procs as _,
        b"ompt_get_num_places" => num_places as _,
        b"ompt_get_place_proc_ids" => place_proc_ids as _,
        b"ompt_get_place_num" => place_num as _,
        b"ompt_get_partition_place_nums" => partition_place_nums as _,
        b"ompt_get_proc_id" => proc_id as _,
        b"ompt_get_state" => current_state as _,
        b"ompt_get_parallel_info" => parallel_info as _,
        b"ompt_get_task_info" => task_info as _,
        b"ompt_get_task_memory" => task_memory as _,
        b"ompt_get_target_info" => target_info as _,
        b"ompt_get_num_devices" => num_devices as _,
        b"ompt_get_unique_id" => unique_id as _,
        b"ompt_finalize_tool" => super::finalize as _,
        _ => core::ptr::null(),
    }
}

/// A result that the tool may not want. It need not have initialised the place.
type Out<'a, T> = Option<&'a mut core::mem::MaybeUninit<T>>;

fn give<T>(place: Out<T>, value: T) {
    if let Some(place) = place {
        place.write(value);
    }
}

fn enumerate(table: &[(c_int, &CStr)], current: c_int, next: Out<c_int>, name: Out<*const c_char>) -> c_int {
    let Some((number, text)) = table.iter().skip_while(|(number, _)| *number != current).nth(1) else { return 0 };
    give(next, *number);
    give(name, text.as_ptr());
    1
}

extern "C" fn enumerate_states(current: c_int, next: Out<c_int>, name: Out<*const c_char>) -> c_int {
    enumerate(STATES, current, next, name)
}

extern "C" fn enumerate_mutex_impls(current: c_int, next: Out<c_int>, name: Out<*const c_char>) -> c_int {
    enumerate(MUTEX_IMPLEMENTATIONS, current, next, name)
}

extern "C" fn thread_data() -> *mut Data {
    Observed::current().map_or(core::ptr::null_mut(), Observed::data)
}

extern "C" fn num_procs() -> c_int {
    config::get().cpus.len() as c_int
}

extern "C" fn num_places() -> c_int {
    config::get().places.count() as c_int
}

/// Stores as many numbers as fit, and returns how many there are.
unsafe fn store(numbers: impl ExactSizeIterator<Item = u32>, room: c_int, array: *mut c_int) -> c_int {
    let count = numbers.len();
    for (index, number) in numbers.take(room.max(0) as usize).enumerate() {
        // SAFETY: the tool's array has that room.
        unsafe { array.add(index).write(number as c_int) };
    }
    count as c_int
}

unsafe extern "C" fn place_proc_ids(place: c_int, room: c_int, ids: *mut c_int) -> c_int {
    // SAFETY: the tool's array has that room.
    unsafe { store(config::get().places.cpus(place as u32).unwrap_or_default().iter().copied(), room, ids) }
}

extern "C" fn place_num() -> c_int {
    Observed::current().and_then(|observed| observed.thread.place()).map_or(-1, |place| place as c_int)
}

unsafe extern "C" fn partition_place_nums(room: c_int, numbers: *mut c_int) -> c_int {
    // SAFETY: the tool's array has that room.
    unsafe { store(Observed::current().map_or(0..0, |observed| observed.thread.partition()), room, numbers) }
}

extern "C" fn proc_id() -> c_int {
    Observed::current().map_or(-1, |_| cpus::current() as c_int)
}

extern "C" fn current_state(wait_id: Out<u64>) -> c_int {
    let of_task = |task: &Task| match task.state.get() {
        Some(state) => state,
        None if task.frame.enter.get() != 0 || !task.is_in_body() => (state::OVERHEAD, 0),
        None if task.region().encountering().is_some() => (state::WORK_PARALLEL, 0),
        None => (state::WORK_SERIAL, 0),
    };
    let of_thread = |observed: Observed| observed.task().map_or((state::IDLE, 0), of_task);
    let (state, id) = Observed::current().map_or((state::WORK_SERIAL, 0), of_thread);
    give(wait_id, id);
    state
}

fn ancestor(level: c_int, step: fn(&Task) -> Option<&Task>) -> Option<&'static Task> {
    core::iter::successors(Observed::current()?.task(), |&task| step(task)).nth(level.try_into().ok()?)
}

extern "C" fn parallel_info(level: c_int, data: Out<*mut Data>, size: Out<c_int>) -> c_int {
    let Some(task) = ancestor(level, |task| task.region().encountering()) else { return 0 };
    give(data, task.region_data());
    give(size, task.region().size as c_int);
    AVAILABLE
}

extern "C" fn task_info(
    level: c_int,
    flags: Out<u32>,
    data: Out<*mut Data>,
    frame: Out<*const Frame>,
    region: Out<*mut Data>,
    number: Out<u32>,
) -> c_int {
    let task = ancestor(level, Task::ancestor);
    give(flags, task.map_or(0, |task| task.flags));
    give(data, task.map_or(core::ptr::null_mut(), Task::data));
    give(frame, task.map_or(core::ptr::null(), |task| &task.frame));
    give(region, task.map_or(core::ptr::null_mut(), Task::region_data));
    give(number, task.map_or(0, |task| task.number));
    task.map_or(0, |_| AVAILABLE)
}

/// A task has one block. The result says whether there is another.
extern "C" fn task_memory(start: Out<*mut u8>, size: Out<usize>, block: c_int) -> c_int {
    let memory = ancestor(0, Task::ancestor).and_then(|task| task.memory).filter(|_| block == 0);
    give(start, memory.map_or(core::ptr::null_mut(), |(start, _)| start));
    give(size, memory.map_or(0, |(_, size)| size));
    0
}

/// No thread that calls the runtime is on a device.
extern "C" fn target_info() -> c_int {
    0
}

pub extern "C" fn num_devices() -> c_int {
    crate::device::count()
}

extern "C" fn unique_id() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, SeqCst) + 1
}
