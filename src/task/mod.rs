//! Tasks: their descriptors, queues, dependences and groups. This layer is handed its queues and knows no team.
//!
//! There is no count of a team's tasks. Each task counts its own children and their subtrees, and an
//! implicit task comes to a barrier only when its subtree has finished.

mod blocks;
mod depend;
mod descriptor;
mod event;
mod exclusion;
mod finish;
mod grain;
mod group;
mod hub;
mod priorities;
mod queue;
mod reduction;
mod spawn;
mod wait;

pub use depend::{Access, Dependence, Dependences};
pub use descriptor::{Code, Flags, Task};
pub use event::EventHandle;
pub use group::{Group, Reductions};
pub use hub::Hub;
pub use reduction::{Item, Privatised, no_such_reduction};

use crate::sync::{Padded, Parker, wait::Waiter};
use core::cell::Cell;

/// What one thread needs to run tasks and to wait. Runners are never freed, so anyone may wake one late.
pub struct Runner {
    pub parker: Padded<Parker>,
    blocks: blocks::Blocks,
    records: event::Records,
    pub waiter: Waiter,
    current: Cell<*const Task>,
    /// How many tasks are on the stack because they were run at once.
    inline_depth: Cell<u32>,
    /// Counts steps away from the thread's own number, to the queue that it tries next.
    victim: Cell<u32>,
    batches: grain::Batches,
}

impl Runner {
    pub fn new() -> Self {
        Self {
            parker: Padded::default(),
            blocks: blocks::Blocks::new(),
            records: event::Records::new(),
            waiter: Waiter::new(),
            current: Cell::new(core::ptr::null()),
            inline_depth: Cell::new(0),
            victim: Cell::new(0),
            batches: grain::Batches::default(),
        }
    }

    /// The running task. It lives at least until the entry point that asks has returned.
    #[inline(always)]
    pub fn task(&self) -> &'static Task {
        // SAFETY: a thread is given its initial task before anything else, and a task is current only while it runs.
        unsafe { &*self.current.get() }
    }

    #[inline(always)]
    pub fn task_pointer(&self) -> *const Task {
        self.current.get()
    }

    #[inline(always)]
    pub fn switch_to(&self, task: *const Task) {
        self.current.set(task);
    }

    /// Gives cached task memory back to the C library.
    pub fn trim(&self) {
        self.blocks.trim();
    }
}

/// A thread's position among those that share tasks, for one region.
pub struct Post {
    /// A team of one has none until a task has to wait.
    pub hub: Cell<Option<&'static Hub>>,
    pub number: Cell<u32>,
    pub size: Cell<u32>,
    /// The phase in which the region began. It also names the region.
    pub region: Cell<u64>,
    /// Grows by one at each barrier. A thread runs no task from a later phase than its own.
    pub phase: Cell<u64>,
    /// Tasks that it has deferred in this region.
    pub deferred: Cell<u32>,
    /// Kept from one team of one to the next.
    private_hub: Cell<Option<&'static Hub>>,
}

impl Post {
    pub fn new() -> Self {
        let (number, size, region, phase) = (Cell::new(0), Cell::new(1), Cell::new(1), Cell::new(1));
        Self { hub: Cell::new(None), number, size, region, phase, deferred: Cell::new(0), private_hub: Cell::new(None) }
    }

    /// In a forked child, where a thread that does not exist may have held its lock.
    pub fn forget_private_hub(&self) {
        self.private_hub.set(None);
    }
}

/// The calling thread in its innermost region.
#[derive(Clone, Copy)]
pub struct Context {
    pub runner: &'static Runner,
    pub post: &'static Post,
}

impl Context {
    /// The hub, which a team of one makes here.
    fn hub(self) -> &'static Hub {
        self.post.hub.get().unwrap_or_else(|| self.open_private_hub())
    }

    #[cold]
    fn open_private_hub(self) -> &'static Hub {
        let hub = self.post.private_hub.get().unwrap_or_else(|| alloc::boxed::Box::leak(Hub::new(1).into()));
        hub.seat(0, self.runner);
        self.post.private_hub.set(Some(hub));
        self.post.hub.set(Some(hub));
        hub
    }
}
