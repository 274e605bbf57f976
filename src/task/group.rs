//! Task groups. A group counts only the tasks that its owner makes; each stands for its whole subtree.

use super::blocks::{Blocks, Origin};
use super::{Privatised, Scheduler, Task};
use crate::events::{Event, SyncKind};
use crate::sync::Published;
use core::cell::Cell;
use core::ptr::null;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::SeqCst};

/// The reductions that a group's tasks take part in.
#[derive(Clone, Copy, Default)]
pub enum Reductions {
    #[default]
    None,
    /// A record of GCC's, which lays out the private copies itself.
    Record(*mut usize),
    Items(*const Privatised),
}

/// Grows each time that a group is cancelled while others are open inside it. Those others learn of it only by
/// looking outwards, which they need not do again until this changes.
static CANCELLATIONS: AtomicU64 = AtomicU64::new(0);

#[derive(Default)]
pub struct Group {
    outer: *const Group,
    /// The nearest group outside this one that has reductions.
    outer_reducing: *const Group,
    /// Null for the group that carries a region's reductions, which counts nobody.
    pub(super) owner: *const Task,
    /// A group that only carries reductions is not one that `cancel taskgroup` can mean.
    is_explicit: bool,
    cancelled: AtomicBool,
    /// `CANCELLATIONS` as of when no group outside this one was cancelled.
    checked: AtomicU64,
    /// Groups that are open directly inside this one. They are counted only while cancellation is on.
    inner: AtomicU32,
    /// Set by the owner before it makes a task.
    pub reductions: Published<Reductions>,
    pub(super) members: Cell<u64>,
    pub(super) members_done: AtomicU64,
    origin: Origin,
}

impl Group {
    /// A group for all of a region's implicit tasks to start in.
    pub fn of_region(reductions: Reductions) -> Self {
        Self::new(null(), null(), false, reductions, Origin::default())
    }

    fn new(outer: *const Group, owner: *const Task, is_explicit: bool, reductions: Reductions, origin: Origin) -> Self {
        // SAFETY: a group ends after those inside it.
        let outer_reducing = unsafe { outer.as_ref() }.and_then(|outer| outer.reducing().next());
        let outer_reducing = outer_reducing.map_or(null(), |group| group);
        let (checked, reductions) = (AtomicU64::new(u64::MAX), Published::new(reductions));
        Self { outer, outer_reducing, owner, is_explicit, checked, reductions, origin, ..Self::default() }
    }

    /// This group and those outside it, as far as they have reductions.
    pub fn reducing(&self) -> impl Iterator<Item = &Group> {
        // SAFETY: a group ends after those inside it.
        let chain = core::iter::successors(Some(self), |group| unsafe { group.outer_reducing.as_ref() });
        chain.filter(|group| !matches!(group.reductions.get(), Reductions::None))
    }

    /// Looks outwards as far as the first group that is cancelled, or that has looked since the last cancellation,
    /// and leaves the answer in those on the way.
    fn is_cancelled(&self) -> bool {
        let cancellations = CANCELLATIONS.load(SeqCst);
        let knows = |group: &Group| group.cancelled.load(SeqCst) || group.checked.load(SeqCst) == cancellations;
        let outwards = || core::iter::successors(Some(self), |group| group.outer());
        let unknown = outwards().take_while(|group| !knows(group)).count();
        let is_cancelled = outwards().nth(unknown).is_some_and(|group| group.cancelled.load(SeqCst));
        for group in outwards().take(unknown) {
            if is_cancelled { group.cancelled.store(true, SeqCst) } else { group.checked.store(cancellations, SeqCst) }
        }
        is_cancelled
    }

    /// The enclosing group, if it counts the groups inside it.
    fn counting_outer(&self) -> Option<&Group> {
        self.outer().filter(|_| crate::config::get().settings.cancellation)
    }

    fn outer(&self) -> Option<&Group> {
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
    pub(super) fn groups(&self) -> impl Iterator<Item = &Group> {
        core::iter::successors(self.group(), |group| group.outer())
    }

    pub fn cancel_group(&self) {
        if let Some(group) = self.groups().find(|group| group.is_explicit) {
            // A group that is counted after this load has not yet looked outwards.
            if !group.cancelled.swap(true, SeqCst) && group.inner.load(SeqCst) != 0 {
                CANCELLATIONS.fetch_add(1, SeqCst);
            }
        }
    }

    pub fn group_is_cancelled(&self) -> bool {
        self.group().is_some_and(Group::is_cancelled)
    }
}

impl Scheduler {
    /// `is_explicit` says whether the program has a `taskgroup` here, or only the runtime needs one.
    pub fn begin_group(self, is_explicit: bool, reductions: Reductions) {
        let (task, (block, origin)) = (self.thread.task(), self.take_block(size_of::<Group>()));
        let group = Group::new(task.group.get(), task, is_explicit, reductions, origin);
        if let Some(outer) = group.counting_outer() {
            outer.inner.fetch_add(1, SeqCst);
        }
        // SAFETY: the block is fresh and large enough, and lives until `end_group`.
        unsafe { block.cast().write(group) };
        task.group.set(block.cast().as_ptr());
        self.events().tell_tool(|| Event::TaskgroupBegin);
    }

    /// Waits for the innermost group's tasks, ends it, and returns its reductions.
    ///
    /// # Safety
    /// No reference to the group is used again.
    pub unsafe fn end_group(self) -> Reductions {
        let task = self.thread.task();
        let Some(group) = task.group().filter(|group| core::ptr::eq(group.owner, task)) else {
            fatal!("a taskgroup ended that had not begun");
        };
        self.note_wait();
        self.events().emit(|| Event::SyncBegin(SyncKind::Taskgroup));
        self.run_descendants_until(|| group.is_done());
        self.events().emit(|| Event::SyncEnd(SyncKind::Taskgroup));
        if let Some(outer) = group.counting_outer() {
            outer.inner.fetch_sub(1, SeqCst);
        }
        let (reductions, block) = (group.reductions.get(), task.group.replace(group.outer));
        // SAFETY: every task that could name the group has ended, and the caller vouches for the rest.
        unsafe { Blocks::free(Some(&self.thread.blocks), block.cast_mut().cast(), group.origin) };
        reductions
    }
}
