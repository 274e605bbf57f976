//! The threads that wait for devices on behalf of `nowait` constructs, so that the team can go on. They start when
//! there is such work, and end when there has been none for a while.

use crate::config;
use crate::sync::Mutex;
use crate::sys::{cpus, futex, signals, thread};
use crate::task::{EventHandle, Flags, Task};
use alloc::{boxed::Box, collections::VecDeque};
use core::ffi::c_void;
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// As many as libomp has.
const MOST: usize = 8;
/// A guess: longer than the gap between most programs' kernels.
const IDLE_NS: u64 = 1_000_000_000;

/// For a task that will hand its work over. That takes no time, so it need not wait in a queue for a free thread.
pub const HANDS_OVER: Flags = Flags::DETACHED.union(Flags::TINY);

struct Job {
    work: Box<dyn FnOnce()>,
    event: EventHandle,
}

// SAFETY: `hand_over`'s caller vouches for the work.
unsafe impl Send for Job {}

struct Helpers {
    jobs: VecDeque<Job>,
    started: usize,
    busy: usize,
}

const NONE: Helpers = Helpers { jobs: VecDeque::new(), started: 0, busy: 0 };
static HELPERS: Mutex<Helpers> = Mutex::new(NONE);
/// Counts the jobs that have come. Idle helpers sleep on it.
static ARRIVALS: AtomicU32 = AtomicU32::new(0);

impl Job {
    fn run(self) {
        (self.work)();
        // SAFETY: the handle is a task's own.
        unsafe { self.event.fulfill() };
    }
}

/// Has a running task's work done, and then fulfils its event if it has one. The work is done at once if the task's
/// creator is waiting for it, or if it may need the team's reductions.
///
/// # Safety
/// The work may run on another thread, and needs nothing that ends before the task completes.
pub unsafe fn hand_over(task: &Task, work: impl FnOnce() + 'static) {
    let job = Job { work: Box::new(work), event: task.event() };
    let may_reduce = task.group().is_some_and(|group| group.reducing().next().is_some());
    if !task.has(Flags::DETACHED) || task.has(Flags::UNDEFERRED) || may_reduce {
        return job.run();
    }
    let left_over = HELPERS.with(|helpers| {
        if helpers.busy + helpers.jobs.len() >= helpers.started && helpers.started < MOST {
            helpers.started += usize::from(start());
        }
        if helpers.started == 0 {
            return Some(job);
        }
        helpers.jobs.push_back(job);
        ARRIVALS.fetch_add(1, SeqCst);
        None
    });
    left_over.map_or_else(|| futex::wake(&ARRIVALS, 1), Job::run);
}

fn start() -> bool {
    let mask = signals::block_shared();
    let outcome = thread::spawn(serve, core::ptr::null_mut(), config::get().stack_size());
    signals::set(mask);
    match outcome {
        // SAFETY: the thread is new, and its handle goes no further.
        Ok(helper) => unsafe { thread::detach(helper) },
        Err(error) => warn_once!("cannot start a thread to wait for a device ({error}); nowait constructs take turns"),
    }
    outcome.is_ok()
}

extern "C" fn serve(_: *mut c_void) -> *mut c_void {
    thread::name_self(c"monomp-device");
    if config::get().sets_masks() {
        // A driver spins while it waits, which must not be on the one CPU of the thread that started this one.
        let _ = cpus::confine_self(&config::get().cpus);
    }
    let mut has_timed_out = false;
    loop {
        let seen = ARRIVALS.load(SeqCst);
        let job = HELPERS.with(|helpers| {
            let job = helpers.jobs.pop_front();
            helpers.busy += usize::from(job.is_some());
            helpers.started -= usize::from(job.is_none() && has_timed_out);
            job
        });
        has_timed_out = match job {
            Some(Job { work, event }) => {
                work();
                // This one counts as free before the task's successor can ask for a helper.
                HELPERS.with(|helpers| helpers.busy -= 1);
                // SAFETY: the handle is a task's own.
                unsafe { event.fulfill() };
                false
            }
            None if has_timed_out => return core::ptr::null_mut(),
            None => futex::wait(&ARRIVALS, seen, Some(IDLE_NS)),
        };
    }
}

/// # Safety
/// No other thread exists.
pub unsafe fn reset_in_child() {
    // SAFETY: the caller's promise.
    unsafe { HELPERS.reset(NONE) };
}
