//! The callbacks for worksharing, synchronisation and the other constructs that start no task.

use super::callbacks::{self, Chunk, Dependence, scope};
use super::inquiry::{MUTEX_IMPLEMENTATION, state};
use super::records::Observed;
use crate::events::Endpoint::{self, Begin, End};
use crate::events::{Construct, MutexKind, MutexStep, SyncKind, Work, WorkKind};
use crate::sys::sanitizer;
use alloc::vec::Vec;
use core::ffi::c_int;

/// `ompt_dispatch_t`.
const SECTION: c_int = 2;
const LOOP_CHUNK: c_int = 3;
const DISTRIBUTE_CHUNK: c_int = 5;

/// `ompt_cancel_flag_t`.
pub const CANCEL_PARALLEL: c_int = 1;
const CANCEL_SECTIONS: c_int = 2;
const CANCEL_LOOP: c_int = 4;
pub const CANCEL_TASKGROUP: c_int = 8;
const ACTIVATED: c_int = 0x10;
const DETECTED: c_int = 0x20;

/// `ompt_work_t`.
fn work_number(kind: WorkKind) -> c_int {
    match kind {
        WorkKind::Sections => 2,
        WorkKind::SingleExecutor => 3,
        WorkKind::SingleOther => 4,
        WorkKind::Distribute => 6,
        WorkKind::Scope => 8,
        WorkKind::StaticLoop => 10,
        WorkKind::DynamicLoop => 11,
        WorkKind::GuidedLoop => 12,
    }
}

/// `ompt_sync_region_t`, and the state of a thread that waits there.
fn sync_numbers(kind: SyncKind) -> (c_int, c_int) {
    match kind {
        SyncKind::ExplicitBarrier => (3, state::WAIT_BARRIER_EXPLICIT),
        SyncKind::OtherBarrier => (4, state::WAIT_BARRIER_IMPLEMENTATION),
        SyncKind::Taskwait => (5, state::WAIT_TASKWAIT),
        SyncKind::Taskgroup => (6, state::WAIT_TASKGROUP),
        SyncKind::WorkshareBarrier => (8, state::WAIT_BARRIER_IMPLICIT_WORKSHARE),
        SyncKind::RegionBarrier => (9, state::WAIT_BARRIER_IMPLICIT_PARALLEL),
    }
}
const SYNC_REDUCTION: c_int = 7;

/// `ompt_mutex_t`, and the state of a thread that waits for one. A test of a lock has the next number.
fn mutex_numbers(kind: MutexKind) -> (c_int, c_int) {
    match kind {
        MutexKind::Lock => (1, state::WAIT_LOCK),
        MutexKind::NestLock => (3, state::WAIT_LOCK),
        MutexKind::Critical => (5, state::WAIT_CRITICAL),
        MutexKind::Atomic => (6, state::WAIT_ATOMIC),
        MutexKind::Ordered => (7, state::WAIT_ORDERED),
    }
}

impl Observed {
    pub fn work(self, work: Work, endpoint: Endpoint) -> Option<()> {
        let (task, kind) = (self.task()?, work_number(work.kind));
        self.in_runtime(|| {
            callbacks::work(kind, scope(endpoint), task.region_data(), task.data(), work.count, self.at())
        })
    }

    fn open_construct(self) -> Option<WorkKind> {
        self.thread.member().frame.open_construct.get().map(|work| work.kind)
    }

    pub fn chunk(self, start: u64, iterations: u64) -> Option<()> {
        let (task, chunk) = (self.task()?, Chunk { start, iterations });
        let (kind, instance) = match self.open_construct()? {
            WorkKind::Sections => (SECTION, self.at()),
            WorkKind::Distribute => (DISTRIBUTE_CHUNK, (&raw const chunk).expose_provenance()),
            _ => (LOOP_CHUNK, (&raw const chunk).expose_provenance()),
        };
        self.in_runtime(|| callbacks::dispatch(task.region_data(), task.data(), kind, instance as u64))
    }

    pub fn masked(self, endpoint: Endpoint) -> Option<()> {
        let task = self.task()?;
        self.in_runtime(|| callbacks::masked(scope(endpoint), task.region_data(), task.data(), self.at()))
    }

    pub fn reduction(self, endpoint: Endpoint) -> Option<()> {
        let task = self.task()?;
        task.state.set((endpoint == Begin).then_some((state::WORK_REDUCTION, 0)));
        self.in_runtime(|| {
            callbacks::reduction(SYNC_REDUCTION, scope(endpoint), task.region_data(), task.data(), self.at())
        })
    }

    /// Archer passes over these dependences, so a race detector is told of them directly.
    pub fn doacross(self, is_sink: bool, indices: &[i64], address: usize) -> Option<()> {
        if is_sink {
            sanitizer::acquire(address)
        } else {
            sanitizer::release(address)
        }
        let kind = if is_sink { 6 } else { 5 };
        let list: Vec<_> = indices.iter().map(|&index| Dependence { variable: index as u64, kind }).collect();
        let task = self.task()?;
        self.in_runtime(|| callbacks::dependences(task.data(), list.as_ptr(), list.len() as c_int))
    }

    pub fn begin_taskgroup(self) -> Option<()> {
        let (task, (number, _)) = (self.task()?, sync_numbers(SyncKind::Taskgroup));
        self.in_runtime(|| callbacks::sync_region(number, scope(Begin), task.region_data(), task.data(), self.at()))
    }

    /// Only the primary came to a region's last barrier through a call of the program's.
    fn sync_address(self, kind: SyncKind) -> Option<usize> {
        match kind {
            SyncKind::RegionBarrier if self.is_in_carrier() => None,
            SyncKind::RegionBarrier => {
                self.task().map(|task| if task.number == 0 { task.region().return_address } else { 0 })
            }
            _ => Some(self.at()),
        }
    }

    pub fn begin_sync(self, kind: SyncKind) -> Option<()> {
        let (task, at, (number, state)) = (self.task()?, self.sync_address(kind)?, sync_numbers(kind));
        self.enter_runtime();
        if kind != SyncKind::Taskgroup {
            callbacks::sync_region(number, scope(Begin), task.region_data(), task.data(), at);
        }
        task.state.set(Some((state, 0)));
        callbacks::sync_region_wait(number, scope(Begin), task.region_data(), task.data(), at)
    }

    pub fn end_sync(self, kind: SyncKind) -> Option<()> {
        let (task, at, (number, _)) = (self.task()?, self.sync_address(kind)?, sync_numbers(kind));
        let region = if kind == SyncKind::RegionBarrier { core::ptr::null_mut() } else { task.region_data() };
        callbacks::sync_region_wait(number, scope(End), region, task.data(), at);
        task.state.set(None);
        callbacks::sync_region(number, scope(End), region, task.data(), at);
        self.leave_runtime();
        Some(())
    }

    pub fn mutex(self, kind: MutexKind, step: MutexStep, address: usize) -> Option<()> {
        let (task, (number, state), id, at) = (self.task()?, mutex_numbers(kind), address as u64, self.at());
        if task.state.get() == Some((state, id)) {
            task.state.set(None);
            self.leave_runtime();
        }
        if step == (MutexStep::Acquire { is_test: false }) && task.state.get().is_none() {
            task.state.set(Some((state, id)));
            self.enter_runtime();
        }
        self.in_runtime(|| match step {
            MutexStep::Init { hint } => callbacks::lock_init(number, hint, MUTEX_IMPLEMENTATION, id, at),
            MutexStep::Acquire { is_test } => {
                callbacks::mutex_acquire(number + c_int::from(is_test), 0, MUTEX_IMPLEMENTATION, id, at)
            }
            MutexStep::Acquired { is_test } => callbacks::mutex_acquired(number + c_int::from(is_test), id, at),
            MutexStep::Nested(endpoint) => callbacks::nest_lock(scope(endpoint), id, at),
            MutexStep::Released => callbacks::mutex_released(number, id, at),
            MutexStep::Destroy => callbacks::lock_destroy(number, id, at),
        })
    }

    pub fn flush(self) -> Option<()> {
        self.in_runtime(|| callbacks::flush(self.data(), self.at()))
    }

    pub fn cancel(self, construct: Construct, is_detected: bool) -> Option<()> {
        let what = match construct {
            Construct::Parallel => CANCEL_PARALLEL,
            Construct::Taskgroup => CANCEL_TASKGROUP,
            Construct::Workshare if self.open_construct() == Some(WorkKind::Sections) => CANCEL_SECTIONS,
            Construct::Workshare => CANCEL_LOOP,
        };
        let task = self.task()?;
        self.in_runtime(|| {
            callbacks::cancel(task.data(), what | if is_detected { DETECTED } else { ACTIVATED }, self.at())
        })
    }

    pub fn error(self, message: &[u8], is_fatal: bool) -> Option<()> {
        let terminated = [message, b"\0"].concat();
        self.in_runtime(|| {
            callbacks::error(1 + c_int::from(is_fatal), terminated.as_ptr().cast(), message.len(), self.at())
        })
    }
}
