//! A task, implicit or explicit. An explicit one is followed in memory by the compiler's data.

use super::blocks::{Blocks, Origin};
use super::depend::Table;
use super::node::Node;
use super::{EventHandle, Group, ThreadTasks};
use crate::events::TaskTraits;
use crate::icv::Icvs;
use crate::sync::Parker;
use core::cell::Cell;
use core::ptr::{NonNull, null, null_mut};
use core::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub struct Flags: u16 {
        const EXPLICIT = 1;
        const FINAL = 1 << 1;
        /// Its creator waits until its body has run.
        const UNDEFERRED = 1 << 2;
        /// It completes only once its event is fulfilled too.
        const DETACHED = 1 << 3;
        /// Its `Code` runs even if it is cancelled, to destroy what was constructed for it.
        const MUST_RUN = 1 << 4;
        /// Its parent counts it as a child, and as a subtree; its group counts it as a member.
        const CHILD = 1 << 5;
        const SUBTREE = 1 << 6;
        const MEMBER = 1 << 7;
        /// Marks that the ABI layers keep for themselves.
        const ANOTHER_PART = 1 << 8;
        const DESTRUCTORS = 1 << 9;
        const PRIORITY = 1 << 10;
        /// Its time is taken, to learn what its construct's tasks cost; it is known to be tiny.
        const TIMED = 1 << 11;
        const TINY = 1 << 12;
        /// Clauses that only a tool takes notice of.
        const UNTIED = 1 << 13;
        const MERGEABLE = 1 << 14;
        /// The program calls its body itself.
        const CALLED_BY_PROGRAM = 1 << 15;
    }
}

impl Flags {
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}

/// What a task runs: `function(data)`.
#[derive(Clone, Copy)]
pub struct Code {
    pub function: unsafe extern "C" fn(*mut u8),
    /// The compiler's function, which names the task in a profile.
    pub site: usize,
}

/// It does nothing.
impl Default for Code {
    fn default() -> Self {
        extern "C" fn nothing(_: *mut u8) {}
        Self { function: nothing, site: 0 }
    }
}

/// One thread at a time uses the `Cell`s: the creator, then whoever runs the task, then whoever frees it.
/// Other threads touch only the counters at the end, and `parent` and `depth`, which by then stay put.
/// Each `*const Task` to an explicit task is its block's own pointer, so the block may be freed through it.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Task {
    pub(super) code: Code,
    pub(super) data: *mut u8,
    pub(super) parent: Cell<*const Task>,
    /// The innermost group of the code that the task is running.
    pub(super) group: Cell<*const Group>,
    pub(super) node: Cell<*const Node>,
    pub(super) phase: u64,
    pub(super) depth: Cell<u32>,
    pub flags: Cell<Flags>,
    pub(super) priority: Cell<u16>,

    pub icvs: Cell<Icvs>,
    /// These two and the two atomics below are the counts that finish.rs describes.
    pub(super) children: Cell<u64>,
    pub(super) subtrees: Cell<u64>,
    /// The dependences among its children.
    pub(super) table: Cell<*mut Table>,

    pub(super) children_done: AtomicU64,
    pub(super) live_subtrees: AtomicU64,
    /// Of the thread that runs it, for its children to wake.
    pub(super) parker: Cell<Option<&'static Parker>>,
    pub(super) origin: Origin,
    /// For a detached task: its event, and how many of its body and that event are outstanding.
    pub(super) event: Cell<EventHandle>,
    pub(super) outstanding: AtomicU16,
    /// Siblings that have ended, and that it will report with itself.
    pub(super) proxies: Cell<u8>,
    pub(super) has_dependences: Cell<bool>,
    pub(super) id: Cell<u32>,
    /// An explicit task's word for the tool.
    pub tool_data: Cell<u64>,
}

/// The one handle to an explicit task that has not begun. Whatever starts, queues or discards the task consumes it.
#[must_use]
pub struct NewTask(pub(super) NonNull<Task>);

// SAFETY: the handle is unique, so its holder is the one thread that uses the task's `Cell`s.
unsafe impl Send for NewTask {}

impl NewTask {
    /// # Safety
    /// The data is that of a task that has not begun, whose handle was given up and whose alignment is at most 64.
    pub unsafe fn from_data(data: *mut u8) -> Self {
        // SAFETY: such data directly follows its descriptor.
        Self(unsafe { NonNull::new_unchecked(data.cast::<Task>().sub(1)) })
    }
}

impl core::ops::Deref for NewTask {
    type Target = Task;

    fn deref(&self) -> &Task {
        // SAFETY: nothing frees a task before it has taken the handle.
        unsafe { self.0.as_ref() }
    }
}

impl Task {
    /// # Safety
    /// The task is explicit, and nobody uses it again. `blocks` is the calling thread's.
    pub(super) unsafe fn free(task: *const Self, blocks: Option<&Blocks>) {
        // SAFETY: by the contract above.
        unsafe { Blocks::free(blocks, task.cast_mut().cast(), (*task).origin) };
    }

    /// Makes this new task an explicit child of that one.
    ///
    /// # Safety
    /// The parent is running or suspended on this thread, and came from `ThreadTasks::current`.
    #[inline(always)]
    pub(super) unsafe fn inherit(&self, pointer: *const Self, flags: Flags) {
        // SAFETY: by the contract above.
        let parent = unsafe { &*pointer };
        self.parent.set(pointer);
        self.group.set(parent.group.get());
        self.depth.set(parent.depth.get() + 1);
        self.icvs.set(parent.icvs.get());
        self.flags.set(flags | Flags::EXPLICIT | (Flags::FINAL | Flags::UNDEFERRED).when(parent.has(Flags::FINAL)));
    }

    /// How many tasks it stands for in its parent's counts, and its group's.
    pub(super) fn weight(&self) -> u64 {
        1 + u64::from(self.proxies.get())
    }

    /// Readies an implicit task for another region. Its counters carry on from where they balanced.
    pub fn begin_implicit(&'static self, thread: &'static ThreadTasks, icvs: Icvs, group: *const Group) {
        self.icvs.set(icvs);
        self.group.set(group);
        self.id.set(0);
        self.parker.set(Some(&thread.parker));
        thread.current.set(self);
    }

    pub fn data(&self) -> *mut u8 {
        self.data
    }

    /// The bytes from an explicit task's data to the end of its block.
    pub fn size(&self) -> usize {
        core::ptr::from_ref(self).addr() + self.origin.size() - self.data.addr()
    }

    /// In a team of one, every task counts as undeferred.
    pub fn traits(&self, team_size: u32) -> TaskTraits {
        TaskTraits {
            is_undeferred: self.has(Flags::UNDEFERRED) || team_size == 1,
            is_final: self.has(Flags::FINAL),
            is_untied: self.has(Flags::UNTIED),
            is_mergeable: self.has(Flags::MERGEABLE),
        }
    }

    pub(super) fn call(&self) {
        // SAFETY: by the contract of `new_task`.
        unsafe { (self.code.function)(self.data) };
    }

    pub fn has(&self, flags: Flags) -> bool {
        self.flags.get().intersects(flags)
    }

    pub fn mark(&self, flags: Flags) {
        self.flags.set(self.flags.get() | flags);
    }

    /// Priorities above OMP_MAX_TASK_PRIORITY count as that.
    pub fn set_priority(&self, priority: i32) {
        if priority > 0 {
            self.priority.set((priority as u32).min(crate::config::get().settings.max_task_priority).min(u16::MAX.into()) as u16);
        }
    }

    /// The task that made it, if it is explicit.
    pub fn parent(&self) -> Option<&Task> {
        // SAFETY: a task is freed only after its subtree.
        unsafe { self.parent.get().as_ref() }
    }

    /// The innermost group.
    pub fn group(&self) -> Option<&Group> {
        // SAFETY: `end_group` frees a group only after every task made in it has ended, and this task has not.
        unsafe { self.group.get().as_ref() }
    }

    /// A number from 1 to 2^30 - 1, given on first use, that tells the task from others alive.
    pub fn id(&self) -> u32 {
        static LAST: AtomicU32 = AtomicU32::new(0);
        while self.id.get() == 0 {
            self.id.set(LAST.fetch_add(1, SeqCst).wrapping_add(1) & (u32::MAX >> 2));
        }
        self.id.get()
    }

    pub(super) fn unfinished_children(&self) -> i64 {
        self.children.get().wrapping_sub(self.children_done.load(SeqCst)) as i64
    }

    /// For a task that is still running.
    pub(super) fn subtree_is_done(&self) -> bool {
        self.subtrees.get().wrapping_add(self.live_subtrees.load(SeqCst)) as i64 <= 0
    }

    /// Whether a thread that waits in `waiting` may run this task: it must be a descendant. Of the far ones, only
    /// those are recognised that are in a group of `waiting`'s, since nobody else may be there to run those.
    pub(super) fn may_run_under(&self, waiting: &Task) -> bool {
        const NEAR: u32 = 64;
        if self.depth.get() > waiting.depth.get().saturating_add(NEAR) {
            return self.group().is_some_and(|group| core::ptr::eq(group.owner, waiting));
        }
        let mut task = self;
        while task.depth.get() > waiting.depth.get()
            && let Some(parent) = task.parent()
        {
            task = parent;
        }
        core::ptr::eq(task, waiting)
    }

    /// `disown_children`, for the task and its ancestors.
    pub fn disown_lineage(&self) {
        core::iter::successors(Some(self), |task| task.parent()).for_each(Self::disown_children);
    }

    /// In a forked child: stops waiting for children, which other threads had or would have run.
    pub fn disown_children(&self) {
        self.children.set(self.children_done.load(SeqCst));
        self.subtrees.set(self.live_subtrees.load(SeqCst).wrapping_neg());
        self.table.set(null_mut());
        self.node.set(null());
        // Its parent, too, has stopped waiting for it.
        self.flags.update(|flags| flags - (Flags::CHILD | Flags::SUBTREE | Flags::MEMBER));
        self.groups().for_each(Group::disown_members);
    }
}
