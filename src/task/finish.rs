//! Running a task, and what follows: its successors start, its parent hears, and its memory goes.
//!
//! # The counts
//!
//! A task *completes* when its body, and its event if it has one, are over. Its *subtree ends* when it and all its
//! descendants have completed. A child that runs at once and leaves nothing behind is never counted.
//!
//! | Count | Writer | Meaning |
//! |---|---|---|
//! | `children` | the task's thread | Counted children that it has made. |
//! | `children_done` | each such child | Those that have completed. `taskwait` waits until the two are equal. |
//! | `subtrees` | the task's thread | Subtrees that it has counted. |
//! | `live_subtrees` | whoever ends one | Minus those that have ended, until the task completes and adds `subtrees`. |
//!
//! *Exactly one thread frees a task.* Until the task adds `subtrees`, `live_subtrees` is at most 0, so no subtraction
//! makes it 0. From then on `subtrees` is fixed and the count only falls. So one update makes it 0: the task's addition if
//! every subtree had ended, or else the last subtraction. Its maker frees the task. A subtree reads all that it needs
//! of its parent before it subtracts, so nobody else is left. An implicit task never adds, so it is never freed.
//!
//! *A count of 1 allows a splice.* It is positive only once the parent has completed, and then it is the number of live
//! subtrees. If a child that has not begun sees 1, the subtree is its own: no other thread has a way to the parent, and
//! none can get one. So the child takes over the parent's place in the counts above, and frees it.
//!
//! *A sibling can report for a task.* In a large team, a thief that ends a task and has a sibling of it in its queue
//! adds the task to that one's *weight*, and each count changes by the weight in place of 1. Whoever waits for the task
//! through a count waits for the sibling too, and the queue's lock orders the one's body before the other's report.
//!
//! *No wake is lost.* Only the thread that runs a task waits for its counts, or for a group that it owns. That thread
//! announces its sleep, fences and looks again. Whoever changes a count does so with SeqCst, and then looks at the
//! thread's parker, so one of the two sees the other. A group's member is a subtree of its owner, so the same wake
//! covers the group. Parkers are never freed, so a late wake is only spurious.

use super::blocks::Blocks;
use super::queue::MOST_STOLEN;
use super::{Flags, NewTask, Scheduler, Task, TeamQueues, node};
use crate::events::{self, Event};
use crate::sync::SMALL_TEAM;
use core::sync::atomic::Ordering::SeqCst;

/// Above this depth, ended ancestors are unlinked. It is a guess at where they are worth the time.
const SPLICE_DEPTH: u32 = 32;

impl Scheduler {
    #[inline(never)]
    pub(super) fn run_queued(self, task: NewTask) {
        if task.depth.get() > SPLICE_DEPTH {
            self.splice_out_ancestors(&task);
        }
        self.run(task);
    }

    #[inline(always)]
    pub(super) fn run(self, task: NewTask) {
        let suspended = self.enter(&task);
        if events::are_heard() {
            self.run_body_reported(&task)
        } else {
            self.run_body(&task, || task.call())
        }
        // SAFETY: the body is over, and the handle ends here.
        unsafe { self.leave(task.0.as_ptr(), suspended) };
    }

    #[inline(always)]
    fn run_body(self, task: &Task, call: impl FnOnce()) {
        if !task.has(Flags::MUST_RUN) && self.is_cancelled(task) {
            self.skip_body(task);
        } else if task.has(Flags::TIMED) {
            self.call_timed(task.code.site, task.flags.get(), task.has_dependences.get(), call);
        } else {
            call();
        }
    }

    #[cold]
    #[inline(never)]
    fn run_body_reported(self, task: &Task) {
        self.events().emit(|| Event::TaskBegin { site: task.code.site });
        self.run_body(task, || match events::has_tool() {
            // SAFETY: by the contract of `new_task`.
            true => unsafe {
                self.events().call_for_tool(task.code.function as usize, &[task.data.expose_provenance()])
            },
            false => task.call(),
        });
        self.events().emit(|| Event::TaskEnd);
    }

    /// For a running task that is cancelled, and so cannot hand its event to anyone.
    #[cold]
    pub fn skip_body(self, task: &Task) {
        self.events().tell_tool(|| Event::TaskDiscarded);
        // SAFETY: only `expect_event` sets the field.
        unsafe { task.event.get().fulfill() };
    }

    /// Whether the task's group or region has been cancelled.
    #[inline(always)]
    pub fn is_cancelled(self, task: &Task) -> bool {
        crate::config::get().settings.cancellation
            && (task.group_is_cancelled()
                || self.position.queues.get().is_some_and(|queues| queues.is_cancelled(self.position.region.get())))
    }

    /// Begins a task whose body the program calls itself.
    pub fn begin_undeferred(self, task: NewTask) {
        if task.has(Flags::DETACHED) {
            self.count_as_child(&task);
            self.record_undeferred(&task);
        }
        task.mark(Flags::UNDEFERRED | Flags::CALLED_BY_PROGRAM);
        self.report_creation(&task, &[]);
        self.enter(&task);
        self.events().emit(|| Event::TaskBegin { site: task.code.site });
    }

    /// # Safety
    /// The current task came from `begin_undeferred`, and no reference to it is used again.
    pub unsafe fn end_undeferred(self) {
        self.events().emit(|| Event::TaskEnd);
        // SAFETY: by the contract above. The task that it suspended is its parent.
        unsafe { self.leave(self.thread.task_pointer(), self.thread.task().parent.get()) };
        self.events().emit(|| Event::TaskSubmitted);
    }

    /// Returns the task that it suspends.
    #[inline(always)]
    fn enter(self, task: &NewTask) -> *const Task {
        task.parker.set(Some(&self.thread.parker));
        self.thread.current.replace(task.0.as_ptr())
    }

    /// # Safety
    /// The task's body has just ended on this thread, which does not use the task again.
    #[inline(always)]
    unsafe fn leave(self, task: *const Task, suspended: *const Task) {
        self.thread.current.set(suspended);
        // SAFETY: by the contract above.
        unsafe { self.end_body(task) };
    }

    /// # Safety
    /// As for `leave`, and the task is no longer the current one.
    #[inline(always)]
    pub(super) unsafe fn end_body(self, task: *const Task) {
        // SAFETY: by the contract above. Nobody else knows of a task that ran at once and left nothing behind.
        unsafe {
            (*task).forget_dependences(self.thread);
            if !(*task).has(Flags::SUBTREE) && (*task).subtree_is_done() {
                Task::free(task, Some(&self.thread.blocks));
            } else {
                self.finish_counted(task);
            }
        }
    }

    #[inline(never)]
    unsafe fn finish_counted(self, pointer: *const Task) {
        // SAFETY: the task has not completed, so it is alive until `outstanding` falls.
        let task = unsafe { &*pointer };
        if self.position.size.get() > SMALL_TEAM && self.leave_report_to_sibling(task) {
            // SAFETY: the task has no descendants, and no count holds it any longer.
            return unsafe { Task::free(pointer, Some(&self.thread.blocks)) };
        }
        if let Some(parent) = task.parent().filter(|_| !task.has(Flags::SUBTREE)) {
            // It ran at once, so its parent is suspended on this thread; but its descendants live on.
            Self::count_as_subtree(parent, task);
        }
        if !task.has(Flags::DETACHED) || task.outstanding.fetch_sub(1, SeqCst) == 1 {
            // SAFETY: the body is over, and so is the event if there is one.
            unsafe { complete(pointer, Finisher::Member(self)) };
        }
    }

    #[inline(never)]
    fn leave_report_to_sibling(self, task: &Task) -> bool {
        let roles = |task: &Task| (task.flags.get() & (Flags::CHILD | Flags::MEMBER | Flags::DETACHED)).bits();
        let is_plain = task.has(Flags::CHILD) && !task.has(Flags::DETACHED) && task.node.get().is_null();
        let own = &self.queues().per_thread[self.position.number.get() as usize];
        let takes_over = |next: &NewTask| {
            let is_alike = (next.parent.get(), next.group.get(), roles(next))
                == (task.parent.get(), task.group.get(), roles(task));
            // The bound keeps the counts close enough to the truth for a producer that they hold back.
            let proxies = u64::from(next.proxies.get()) + task.weight();
            (is_alike && proxies <= MOST_STOLEN as u64).then(|| next.proxies.set(proxies as u8)).is_some()
        };
        is_plain
            && task.subtrees.get() == 0
            && !self.thread.blocks.owns(task.origin)
            && own.len() != 0
            && own.newest_is(takes_over)
    }

    /// Where each task of a long chain ends after making the next, the ended ones would pile up.
    #[cold]
    fn splice_out_ancestors(self, task: &NewTask) {
        while let Some(parent) = task.parent().filter(|parent| parent.live_subtrees.load(SeqCst) == 1) {
            let roles = Flags::SUBTREE | Flags::MEMBER;
            task.flags.update(|flags| (flags - roles - Flags::CHILD) | parent.flags.get() & roles);
            task.depth.set(parent.depth.get());
            task.proxies.set(parent.proxies.get());
            // SAFETY: a count of 1 allows a splice.
            unsafe { Task::free(task.parent.replace(parent.parent.get()), Some(&self.thread.blocks)) };
        }
    }
}

/// Who completes a task.
#[derive(Clone, Copy)]
pub(super) enum Finisher {
    Member(Scheduler),
    /// The thread that fulfils an event, which need not be in the team or know the runtime at all.
    Outsider(&'static TeamQueues),
}

impl Finisher {
    pub(super) fn queues(self) -> &'static TeamQueues {
        match self {
            Self::Member(scheduler) => scheduler.queues(),
            Self::Outsider(queues) => queues,
        }
    }

    pub(super) fn blocks(self) -> Option<&'static Blocks> {
        if let Self::Member(scheduler) = self { Some(&scheduler.thread.blocks) } else { None }
    }

    /// Queues a task whose last predecessor has completed.
    pub(super) fn release(self, task: NewTask) {
        match self {
            Self::Member(scheduler) => scheduler.enqueue(task).unwrap_or_else(|task| scheduler.run(task)),
            Self::Outsider(queues) => match queues.insert_by_priority(0, task) {
                Ok(()) => queues.wake_all(queues.per_thread.len() as u32),
                Err(_) => fatal!("no memory to queue a task whose event was fulfilled"),
            },
        }
    }
}

/// # Safety
/// The task's body and event are over, this is the only such call for it, and the caller does not use it again.
#[inline(always)]
pub(super) unsafe fn complete(mut task: *const Task, finisher: Finisher) {
    // SAFETY: exactly one thread frees a task, and each use here comes before this thread's own update of its count.
    unsafe {
        if !(*task).node.get().is_null() {
            node::release_successors((*task).node.get(), finisher);
        }
        let mut to_wake = None;
        if let Some(parent) = (*task).parent().filter(|_| (*task).has(Flags::CHILD)) {
            parent.children_done.fetch_add((*task).weight(), SeqCst);
            to_wake = parent.parker.get();
        }
        let subtrees = (*task).subtrees.get();
        let mut ended = subtrees == 0 || (*task).live_subtrees.fetch_add(subtrees, SeqCst).wrapping_add(subtrees) == 0;
        // A task whose subtree has ended may be the last of its parent's, and so on upwards.
        loop {
            let parent = if ended { retire(task, finisher) } else { None };
            if let Some((parent, weight)) = parent {
                to_wake = (*parent).parker.get();
                ended = (*parent).live_subtrees.fetch_sub(weight, SeqCst) == weight;
                task = parent;
            }
            if let Some(parker) = to_wake.take() {
                parker.wake();
            }
            if parent.is_none() || !ended {
                return;
            }
        }
    }
}

/// Frees a task, and returns its parent, if that counts it, and its weight.
///
/// # Safety
/// The caller has ended the task's subtree.
unsafe fn retire(task: *const Task, finisher: Finisher) -> Option<(*const Task, u64)> {
    // SAFETY: by the contract above. A group outlasts its members.
    unsafe {
        let parent = (*task).has(Flags::SUBTREE).then(|| (*task).parent.get()).filter(|parent| !parent.is_null());
        let weight = (*task).weight();
        if (*task).has(Flags::MEMBER) {
            (*(*task).group.get()).members_done.fetch_add(weight, SeqCst);
        }
        Task::free(task, finisher.blocks());
        parent.map(|parent| (parent, weight))
    }
}
