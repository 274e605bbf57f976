//! Task groups. A group counts only the tasks that its owner makes; each stands for its whole subtree.

use super::blocks::{Blocks, Origin};
use super::{Context, Privatised, Task};
use core::cell::Cell;
use core::ptr::null;
use core::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

/// The reductions that a group's tasks take part in.
#[derive(Clone, Copy)]
pub enum Reductions {
    None,
    /// A record of GCC's, which lays out the private copies itself.
    Record(*mut usize),
    Items(*const Privatised),
}

pub struct Group {
    outer: *const Group,
    /// Null for the group that carries a region's reductions, which counts nobody.
    pub(super) owner: *const Task,
    /// A group that only carries reductions is not one that `cancel taskgroup` can mean.
    written: bool,
    cancelled: AtomicBool,
    /// Set by the owner before it makes a task.
    pub reductions: Cell<Reductions>,
    pub(super) members: Cell<u64>,
    pub(super) members_done: AtomicU64,
    origin: Origin,
}

impl Group {
    /// A group for all of a region's implicit tasks to start in.
    pub fn of_region(reductions: Reductions) -> Self {
        Self { reductions: Cell::new(reductions), ..Self::new(null(), null(), false, Origin::NOWHERE) }
    }

    fn new(outer: *const Group, owner: *const Task, written: bool, origin: Origin) -> Self {
        Self {
            outer,
            owner,
            written,
            cancelled: AtomicBool::new(false),
            reductions: Cell::new(Reductions::None),
            members: Cell::new(0),
            members_done: AtomicU64::new(0),
            origin,
        }
    }

    pub fn outer(&self) -> Option<&'static Group> {
        // SAFETY: a group ends after those inside it.
        unsafe { self.outer.as_ref() }
    }

    fn is_done(&self) -> bool {
        self.members.get().wrapping_sub(self.members_done.load(SeqCst)) as i64 <= 0
    }

    pub(super) fn disown_members(&self) {
        self.members.set(self.members_done.load(SeqCst));
    }
}

impl Task {
    /// From the innermost outwards.
    pub fn groups(&self) -> impl Iterator<Item = &'static Group> + use<> {
        core::iter::successors(self.group(), |group| group.outer())
    }

    pub fn cancel_group(&self) {
        if let Some(group) = self.groups().find(|group| group.written) {
            group.cancelled.store(true, SeqCst);
        }
    }

    pub fn group_is_cancelled(&self) -> bool {
        self.groups().any(|group| group.cancelled.load(SeqCst))
    }
}

impl Context {
    /// `written` says whether the program has a `taskgroup` here, or the runtime needs one.
    pub fn begin_group(self, written: bool) -> &'static Group {
        let task = self.runner.task();
        let (block, origin) = self.take_block(size_of::<Group>());
        let group = block.cast::<Group>();
        // SAFETY: the block is fresh and large enough, and lives until `end_group`.
        let group = unsafe {
            group.write(Group::new(task.group.get(), task, written, origin));
            group.as_ref()
        };
        task.group.set(group);
        group
    }

    /// Waits for the innermost group's tasks, lets `last_use` see the group, and ends it.
    pub fn end_group(self, last_use: impl FnOnce(&Group)) {
        let task = self.runner.task();
        let Some(group) = task.group().filter(|group| core::ptr::eq(group.owner, task)) else {
            fatal!("a taskgroup ended that had not begun");
        };
        self.help_descendants_until(|| group.is_done());
        task.group.set(group.outer);
        last_use(group);
        // SAFETY: every task that could name the group has ended.
        unsafe { Blocks::free(Some(&self.runner.blocks), (&raw const *group).cast_mut().cast(), group.origin) };
    }
}
