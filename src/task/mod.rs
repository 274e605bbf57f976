//! Tasks: their descriptors, queues, dependences and groups. This layer is handed its queues and knows no team.
//!
//! There is no count of a team's tasks. Each task counts its own children and their subtrees, and an
//! implicit task comes to a barrier only when its subtree has finished.

mod at_once;
mod blocks;
mod costs;
mod cutoff;
mod depend;
mod descriptor;
mod event;
mod exclusion;
mod find;
mod finish;
mod group;
mod node;
mod priorities;
mod queue;
mod reduction;
mod spawn;
mod team_queues;
mod wait;

pub use crate::events::{Access, Dependence};
pub use depend::Dependences;
pub use descriptor::{Code, Flags, NewTask, Task};
pub use event::EventHandle;
pub use group::{Group, Reductions};
pub use reduction::{Item, Privatised, no_such_reduction};
pub use team_queues::TeamQueues;

use crate::events::Source;
use crate::sync::{CachePadded, Parker, wait::Waiter};
use core::cell::Cell;

/// What one thread needs to run tasks and to wait. It is never freed. Other threads get only its parker,
/// its pace and its lists of returned blocks, each of which is `Sync`.
#[derive(Default)]
pub struct ThreadTasks {
    pub parker: CachePadded<Parker>,
    blocks: blocks::Blocks,
    records: event::Records,
    pub waiter: Waiter,
    /// The innermost running task that has a descriptor, and the `UNDESCRIBED` bit.
    current: Cell<*const Task>,
    /// How many tasks are on the stack because they were run at once.
    inline_depth: Cell<u32>,
    /// How many tasks it has started, which shows whether a timed one made any. It wraps.
    started: Cell<u32>,
    stopwatch: costs::Stopwatch,
    /// The distances from the thread's own number to the queue that last gave it a task, or 0, and to the next to try.
    last_victim: Cell<u32>,
    next_victim: Cell<u32>,
    /// The number of the last other thread that gave it a task with a priority.
    last_urgent_victim: Cell<u32>,
    /// The dependences that it has waited for since it last gave a task an event.
    waited_for: Cell<alloc::vec::Vec<Dependence>>,
}

impl ThreadTasks {
    /// The running task. It lives at least until the entry point that asks has returned.
    pub fn task(&self) -> &'static Task {
        // SAFETY: a thread is given its initial task before anything else, and a task is current only while it runs.
        unsafe { &*self.task_pointer() }
    }

    #[inline(always)]
    pub fn task_pointer(&self) -> *const Task {
        if self.runs_undescribed() { self.describe_running_task() } else { self.current.get() }
    }

    /// # Safety
    /// The task is implicit, or came from `task_pointer` and has been suspended on this thread since.
    pub unsafe fn switch_to(&self, task: *const Task) {
        self.current.set(task);
    }

    /// Gives cached task memory back to the C library.
    pub fn trim(&self) {
        self.blocks.trim();
    }
}

/// A thread's position among those that share tasks, for one region.
pub struct TaskPosition {
    /// A team of one has none until a task has to wait.
    pub queues: Cell<Option<&'static TeamQueues>>,
    pub number: Cell<u32>,
    pub size: Cell<u32>,
    /// The phase in which the region began. It also names the region.
    pub region: Cell<u64>,
    /// Grows by one at each barrier. A thread runs no task from a later phase than its own.
    pub phase: Cell<u64>,
    /// Tasks that it has deferred in this region.
    pub deferred: Cell<u32>,
    /// That count when it last waited for tasks.
    pub deferred_at_wait: Cell<u32>,
    /// Kept from one team of one to the next, except across a fork, which may catch their locks held.
    pub private_queues: Cell<Option<&'static TeamQueues>>,
}

impl Default for TaskPosition {
    fn default() -> Self {
        let (number, size, region, phase) = (Cell::new(0), Cell::new(1), Cell::new(1), Cell::new(1));
        Self {
            queues: Cell::new(None),
            number,
            size,
            region,
            phase,
            deferred: Cell::new(0),
            deferred_at_wait: Cell::new(0),
            private_queues: Cell::new(None),
        }
    }
}

/// The calling thread in its innermost region.
#[derive(Clone, Copy)]
pub struct Scheduler {
    pub thread: &'static ThreadTasks,
    pub position: &'static TaskPosition,
}

impl Scheduler {
    fn events(self) -> &'static Source {
        &self.thread.waiter.events
    }

    /// The queues, which a team of one makes here.
    fn queues(self) -> &'static TeamQueues {
        self.position.queues.get().unwrap_or_else(|| self.make_private_queues())
    }

    #[cold]
    fn make_private_queues(self) -> &'static TeamQueues {
        let queues =
            self.position.private_queues.get().unwrap_or_else(|| alloc::boxed::Box::leak(TeamQueues::new(1).into()));
        queues.assign(0, self.thread);
        self.position.private_queues.set(Some(queues));
        self.position.queues.set(Some(queues));
        queues
    }
}
