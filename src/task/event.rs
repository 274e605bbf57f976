//! The events of detached tasks.
//!
//! A cancelled task is discarded, and completes without its event. The program may fulfil that event later, or
//! never. So a handle names a record, whose memory is never given back, and one use of that record.

use super::blocks::{Blocks, LINE, Origin};
use super::finish::{Finisher, complete};
use super::{Flags, NewTask, Scheduler, Task, TeamQueues};
use crate::events::{Event, Source};
use core::cell::Cell;
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// The bits of a handle that hold the record's address. The other 22 count the records that its thread has used.
const ADDRESS: usize = (1 << 48) - LINE;

/// An `omp_event_handle_t`. 0 is none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct EventHandle(usize);

#[repr(C)]
struct Record {
    /// A free block keeps its link here.
    _link: usize,
    /// The handle that may still be fulfilled, or 0.
    handle: AtomicUsize,
    task: *const Task,
    /// Where the task's successors go.
    queues: &'static TeamQueues,
    origin: Origin,
}

/// One thread's records.
#[derive(Default)]
pub(super) struct Records {
    blocks: Blocks,
    used: Cell<usize>,
}

impl Scheduler {
    /// Makes a task that has not started complete only when its event is fulfilled too.
    pub fn expect_event(self, task: &NewTask) -> EventHandle {
        if task.event.get() == EventHandle::default() {
            let (records, queues) = (&self.thread.records, self.queues());
            let Some((block, origin)) = records.blocks.take(size_of::<Record>()) else {
                fatal!("no memory for the event of a detached task");
            };
            let (record, serial) = (block.cast::<Record>().as_ptr(), records.used.replace(records.used.get() + 1));
            let handle = record.expose_provenance() | (serial % LINE) | (serial / LINE) << 48;
            // SAFETY: the block is ours and large enough. The holder of a stale handle touches only the atomic field.
            unsafe {
                (&raw mut (*record).task).write(task.0.as_ptr());
                (&raw mut (*record).queues).write(queues);
                (&raw mut (*record).origin).write(origin);
                (*record).handle.store(handle, SeqCst);
            }
            queues.detached.fetch_add(1, SeqCst);
            queues.open(self.position.region.get());
            task.event.set(EventHandle(handle));
            task.outstanding.store(2, SeqCst);
            task.mark(Flags::DETACHED);
            self.thread.waited_for.take();
        }
        task.event.get()
    }
}

impl EventHandle {
    /// Any thread may call this. False if the event is no longer awaited.
    ///
    /// # Safety
    /// The handle is 0, or came from `expect_event`.
    pub unsafe fn fulfill(self) -> bool {
        let record = core::ptr::with_exposed_provenance_mut::<Record>(self.0 & ADDRESS);
        // SAFETY: records are never unmapped. Whoever clears the handle has the rest of the record to itself.
        let (task, queues) = unsafe {
            if record.is_null() || (*record).handle.compare_exchange(self.0, 0, SeqCst, SeqCst).is_err() {
                return false;
            }
            let found = ((*record).task, (*record).queues);
            Blocks::free(None, record.cast(), (*record).origin);
            found
        };
        queues.detached.fetch_sub(1, SeqCst);
        // SAFETY: a task lives while its event is outstanding. Whichever of its body and event ends last completes it.
        unsafe {
            Source::default().tell_tool(|| Event::TaskFulfilled(&(*task).tool_data));
            if (*task).outstanding.fetch_sub(1, SeqCst) == 1 {
                complete(task, Finisher::Outsider(queues));
            }
        }
        true
    }
}

impl Task {
    pub fn event(&self) -> EventHandle {
        self.event.get()
    }
}
