//! A task, implicit or explicit. An explicit one is followed in memory by the compiler's data.

use super::blocks::Origin;
use super::depend::{Node, Table};
use super::{EventHandle, Group, ThreadTasks};
use crate::icv::Icvs;
use core::cell::Cell;
use core::ptr::{null, null_mut};
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Flags(u16);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const EXPLICIT: Self = Self(1);
    pub const FINAL: Self = Self(1 << 1);
    /// Its creator waits until its body has run.
    pub const UNDEFERRED: Self = Self(1 << 2);
    /// It completes only once its event is fulfilled too.
    pub const DETACHED: Self = Self(1 << 3);
    /// Its `Code` runs even if it is cancelled, to destroy what was constructed for it.
    pub const MUST_RUN: Self = Self(1 << 4);
    /// Its parent counts it as a child, and as a subtree.
    pub(super) const CHILD: Self = Self(1 << 5);
    pub(super) const SUBTREE: Self = Self(1 << 6);
    /// Its group counts it.
    pub(super) const MEMBER: Self = Self(1 << 7);
    /// Its time is taken, to learn its construct's grain; it is known to be tiny; it has made tasks.
    pub(super) const TIMED: Self = Self(1 << 11);
    pub(super) const TINY: Self = Self(1 << 12);
    pub(super) const HAS_CHILDREN: Self = Self(1 << 13);
    /// Marks that the ABI layers keep for themselves.
    pub const ANOTHER_PART: Self = Self(1 << 8);
    pub const DESTRUCTORS: Self = Self(1 << 9);
    pub const PRIORITY: Self = Self(1 << 10);

    #[inline(always)]
    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    #[inline(always)]
    pub fn only(self, mask: Self) -> Self {
        Self(self.0 & mask.0)
    }

    #[inline(always)]
    pub fn without(self, mask: Self) -> Self {
        Self(self.0 & !mask.0)
    }

    #[inline(always)]
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl core::ops::BitOr for Flags {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What a task runs: `function(data)`.
#[derive(Clone, Copy)]
pub struct Code {
    pub function: unsafe extern "C" fn(*mut u8),
    /// The compiler's function, which names the task in a profile.
    pub site: usize,
}

impl Code {
    pub const NOTHING: Self = {
        unsafe extern "C" fn nothing(_: *mut u8) {}
        Self { function: nothing, site: 0 }
    };
}

/// One thread at a time uses the `Cell`s: the creator, then whoever runs the task, then whoever frees it.
/// Other threads touch only the counters at the end, and `parent` and `depth`, which by then stay put.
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
    /// Children and subtrees that were counted. One that ends before its creator resumes never is.
    pub(super) children: Cell<u64>,
    pub(super) subtrees: Cell<u64>,
    /// The dependences among its children.
    pub(super) table: Cell<*mut Table>,

    pub(super) children_done: AtomicU64,
    /// Each subtree that ends takes one off, and the task adds `subtrees` when it ends: then 0 frees it.
    pub(super) live_subtrees: AtomicU64,
    /// The thread that runs it, for its children to wake.
    pub(super) runner: Cell<*const ThreadTasks>,
    pub(super) origin: Origin,
    /// For a detached task: its event, and how many of its body and that event are outstanding.
    pub(super) event: Cell<EventHandle>,
    pub(super) outstanding: AtomicU32,
    pub(super) id: Cell<u32>,
    /// The size of the compiler's data.
    pub size: usize,
}

impl Task {
    pub fn implicit() -> Self {
        Self::new(Code::NOTHING, null_mut(), 0, Origin::NOWHERE)
    }

    #[inline(always)]
    pub(super) fn new(code: Code, data: *mut u8, size: usize, origin: Origin) -> Self {
        Self {
            code,
            data,
            parent: Cell::new(null()),
            group: Cell::new(null()),
            node: Cell::new(null()),
            phase: 0,
            depth: Cell::new(0),
            flags: Cell::new(Flags::NONE),
            priority: Cell::new(0),
            icvs: Cell::new(Icvs::BLANK),
            children: Cell::new(0),
            subtrees: Cell::new(0),
            table: Cell::new(null_mut()),
            children_done: AtomicU64::new(0),
            live_subtrees: AtomicU64::new(0),
            runner: Cell::new(null()),
            origin,
            event: Cell::default(),
            outstanding: AtomicU32::new(0),
            id: Cell::new(0),
            size,
        }
    }

    /// Readies an implicit task for another region. Its counters carry on from where they balanced.
    #[inline(always)]
    pub fn begin_implicit(&self, runner: &'static ThreadTasks, icvs: Icvs, group: *const Group) {
        self.icvs.set(icvs);
        self.group.set(group);
        self.id.set(0);
        self.runner.set(runner);
        runner.switch_to(self);
    }

    #[inline(always)]
    pub fn data(&self) -> *mut u8 {
        self.data
    }

    #[inline(always)]
    pub(super) fn call(&self) {
        // SAFETY: the ABI layer gave the task a function that takes its data.
        unsafe { (self.code.function)(self.data) };
    }

    #[inline(always)]
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.get().has(flags)
    }

    #[inline(always)]
    pub fn mark(&self, flags: Flags) {
        self.flags.set(self.flags.get() | flags);
    }

    /// Priorities above OMP_MAX_TASK_PRIORITY count as that.
    #[inline(always)]
    pub fn set_priority(&self, priority: i32) {
        if priority > 0 {
            self.priority.set((priority as u32).min(crate::config::get().settings.max_task_priority).min(u16::MAX.into()) as u16);
        }
    }

    /// The task that made it, if it is explicit.
    #[inline(always)]
    pub fn parent(&self) -> Option<&'static Task> {
        // SAFETY: a task is freed only after its subtree.
        unsafe { self.parent.get().as_ref() }
    }

    /// The innermost group. It lives until every task made in it has ended.
    #[inline(always)]
    pub fn group(&self) -> Option<&'static Group> {
        // SAFETY: as said above.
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

    #[inline(always)]
    pub(super) fn unfinished_children(&self) -> i64 {
        self.children.get().wrapping_sub(self.children_done.load(SeqCst)) as i64
    }

    /// For a task that is still running.
    #[inline(always)]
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
        self.flags.set(self.flags.get().without(Flags::CHILD | Flags::SUBTREE | Flags::MEMBER));
        self.groups().for_each(Group::disown_members);
    }
}
