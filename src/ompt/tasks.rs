//! The callbacks for explicit tasks.

use super::callbacks::{self, Chunk, Data, scope};
use super::constructs::{CANCEL_PARALLEL, CANCEL_TASKGROUP};
use super::inquiry::state;
use super::records::{EXPLICIT, Observed, Task, UNDEFERRED};
use crate::events::{Access, Dependence, Endpoint, TaskTraits};
use crate::sync::Mutex;
use crate::sys::sanitizer;
use crate::task::Flags;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::cell::Cell;
use core::ffi::c_int;
use core::ptr::null_mut;

/// `ompt_task_flag_t`.
const TASKWAIT: u32 = 0x10;
const UNTIED: u32 = 1 << 28;
const FINAL: u32 = 1 << 29;
const MERGEABLE: u32 = 1 << 30;

/// `ompt_task_status_t`.
const COMPLETE: c_int = 1;
const YIELD: c_int = 2;
const CANCEL: c_int = 3;
const DETACH: c_int = 4;
const EARLY_FULFILL: c_int = 5;
const LATE_FULFILL: c_int = 6;
const SWITCH: c_int = 7;
const TASKWAIT_COMPLETE: c_int = 8;

const WORK_TASKLOOP: c_int = 7;
const TASKLOOP_CHUNK: c_int = 4;
const DISCARDED_TASK: c_int = 0x40;

/// Both tables name a task by the address of its word. This one has the iterations of those that have not begun.
static CHUNKS: Mutex<BTreeMap<usize, Chunk>> = Mutex::new(BTreeMap::new());
/// Detached tasks of which either the body or the event is over. The lock keeps the two callbacks in that order.
static HALF_DONE: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// # Safety
/// No other thread exists.
pub unsafe fn reset_in_child() {
    // SAFETY: by the contract above.
    unsafe {
        CHUNKS.reset(BTreeMap::new());
        HALF_DONE.reset(BTreeSet::new());
    }
}

pub fn keep_chunk(data: &Cell<Data>, start: u64, iterations: u64) -> Option<()> {
    CHUNKS.with(|chunks| chunks.insert(data.as_ptr().addr(), Chunk { start, iterations })).map(drop)
}

/// Reports the end of a detached task's body or event, with one status if it is the first of the two to end.
fn end_half(data: *mut Data, [first, second]: [c_int; 2], next: *mut Data) {
    HALF_DONE.with(|tasks| {
        let is_first = !tasks.remove(&data.addr()) && tasks.insert(data.addr());
        callbacks::task_schedule(data, if is_first { first } else { second }, next);
    });
}

pub fn fulfil(data: &Cell<Data>) {
    end_half(data.as_ptr(), [EARLY_FULFILL, LATE_FULFILL], null_mut());
}

fn flags(traits: TaskTraits) -> u32 {
    let TaskTraits { is_undeferred, is_final, is_untied, is_mergeable } = traits;
    let named = [(is_undeferred, UNDEFERRED), (is_final, FINAL), (is_untied, UNTIED), (is_mergeable, MERGEABLE)];
    named.into_iter().filter(|&(is_set, _)| is_set).fold(EXPLICIT, |flags, (_, flag)| flags | flag)
}

/// Neither compiler tells `out` from `inout`.
fn encode(&Dependence { address, access }: &Dependence) -> callbacks::Dependence {
    let (variable, kind) = match access {
        Access::In => (address, 1),
        Access::Out => (address, 3),
        Access::MutexInOutSet => (address, 4),
        Access::InOutSet => (address, 7),
        Access::AllMemory => (0, 35),
    };
    callbacks::Dependence { variable: variable as u64, kind }
}

impl Observed {
    fn announce(self, data: *mut Data, flags: u32, dependences: &[Dependence]) -> Option<()> {
        let (parent, depends) = (self.task()?, !dependences.is_empty());
        self.in_runtime(|| {
            callbacks::task_create(parent.data(), &parent.frame, data, flags, depends.into(), self.at());
            let list: Vec<_> = dependences.iter().map(encode).collect();
            depends.then(|| callbacks::dependences(data, list.as_ptr(), list.len() as c_int))?
        })
    }

    pub fn create_task(self, data: &Cell<Data>, traits: TaskTraits, dependences: &[Dependence]) -> Option<()> {
        self.announce(data.as_ptr(), flags(traits), dependences)
    }

    /// Archer up to LLVM 16 crashes on the end of a `taskwait` task, so under ThreadSanitizer the wait is the empty,
    /// undeferred task that OpenMP 5.0 made of it.
    pub fn dependence_wait(self, endpoint: Endpoint, dependences: &[Dependence]) -> Option<()> {
        let (task, is_empty_task) = (self.task()?, sanitizer::detects_races());
        let waiting = task.wait_data.as_ptr();
        if endpoint == Endpoint::Begin {
            task.wait_data.set(0);
            self.enter_runtime();
            self.announce(
                waiting,
                UNDEFERRED | MERGEABLE | if is_empty_task { EXPLICIT } else { TASKWAIT },
                dependences,
            );
            task.state.set(Some((state::WAIT_TASKWAIT, 0)));
            return Some(());
        }
        task.state.set(None);
        if is_empty_task {
            callbacks::task_schedule(task.data(), SWITCH, waiting);
            callbacks::task_schedule(waiting, COMPLETE, task.data());
        } else {
            callbacks::task_schedule(waiting, TASKWAIT_COMPLETE, null_mut());
        }
        self.leave_runtime();
        Some(())
    }

    pub fn taskloop(self, endpoint: Endpoint, count: u64) -> Option<()> {
        let task = self.task()?;
        self.in_runtime(|| {
            callbacks::work(WORK_TASKLOOP, scope(endpoint), task.region_data(), task.data(), count, self.at())
        })
    }

    pub fn begin_task(self) -> Option<()> {
        let (prior, running) = (self.task()?, self.thread.task());
        let task = self.push(Task {
            explicit_data: running.tool_data.as_ptr(),
            flags: flags(running.traits(self.thread.member().size())),
            number: self.thread.member().number(),
            region: prior.region,
            memory: Some((running.data(), running.size())),
            ..Task::default()
        });
        if prior.is_in_body() {
            prior.frame.enter.set(self.call().stack_pointer);
        }
        if running.has(Flags::CALLED_BY_PROGRAM) {
            task.set_exit_to_caller(self.call());
        }
        callbacks::task_schedule(prior.data(), if prior.is_yielding.take() { YIELD } else { SWITCH }, task.data());
        let chunk = CHUNKS.with(|chunks| chunks.remove(&task.data().addr()))?;
        callbacks::dispatch(
            task.region_data(),
            task.data(),
            TASKLOOP_CHUNK,
            (&raw const chunk).expose_provenance() as u64,
        )
    }

    pub fn end_task(self) -> Option<()> {
        let (task, running) = (self.task().filter(|task| task.flags & EXPLICIT != 0)?, self.thread.task());
        let next = task.ancestor()?.data();
        let status = if self.thread.member().scheduler().is_cancelled(running) { CANCEL } else { COMPLETE };
        task.frame.exit.set(0);
        if running.has(Flags::DETACHED) {
            end_half(task.data(), [DETACH, status], next);
        } else {
            callbacks::task_schedule(task.data(), status, next);
        }
        // SAFETY: the task is not used again.
        unsafe { self.pop() };
        Some(())
    }

    pub fn discard_task(self) -> Option<()> {
        let what = if self.thread.task().group_is_cancelled() { CANCEL_TASKGROUP } else { CANCEL_PARALLEL };
        callbacks::cancel(self.task()?.data(), what | DISCARDED_TASK, 0)
    }
}
