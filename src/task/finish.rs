//! Running a task, and what follows: its successors start, its parent hears, and its memory goes.

use super::blocks::Blocks;
use super::{Scheduler, Flags, TeamQueues, ThreadTasks, Task};
use crate::events::Event;
use crate::sys::clock;
use core::sync::atomic::Ordering::SeqCst;

/// Below this depth, ended ancestors are too few to be worth unlinking.
const SPLICE_DEPTH: u32 = 32;

impl Scheduler {
    #[inline(never)]
    pub(super) fn run_queued(self, task: &'static Task) {
        if task.depth.get() > SPLICE_DEPTH {
            self.splice_out_ancestors(task);
        }
        self.run(task);
    }

    #[inline(always)]
    pub(super) fn run(self, task: &'static Task) {
        let suspended = self.enter(task);
        if task.has(Flags::MUST_RUN) || !self.is_cancelled(task) {
            if task.has(Flags::TIMED) { self.call_timed(task) } else { task.call() }
        } else {
            task.forgo_event();
        }
        self.leave(task, suspended);
    }

    #[inline(never)]
    fn call_timed(self, task: &Task) {
        let batches = &self.thread.batches;
        let took = if task.has(Flags::TINY) && batches.are_trusted() {
            task.call();
            batches.add(clock::rough_now)
        } else {
            let start = clock::rough_now();
            task.call();
            let end = clock::rough_now();
            batches.timed_singly(end);
            Some(end.saturating_sub(start))
        };
        if took.is_some() || task.has(Flags::HAS_CHILDREN) {
            let took = took.filter(|_| !task.has(Flags::HAS_CHILDREN));
            self.position.queues.get().inspect(|queues| queues.costs.learn(task.code.site, took, self.position.size.get()));
        }
    }

    /// Whether the task's group or region has been cancelled.
    #[inline(always)]
    pub fn is_cancelled(self, task: &Task) -> bool {
        crate::config::get().settings.cancellation
            && (task.group_is_cancelled()
                || self.position.queues.get().is_some_and(|h| h.is_cancelled(self.position.region.get())))
    }

    /// Begins a task whose body the program calls itself.
    pub fn begin_undeferred(self, task: &'static Task) {
        if task.has(Flags::DETACHED) {
            self.count_as_child(task);
        }
        self.enter(task);
    }

    pub fn end_undeferred(self, task: &'static Task) {
        self.leave(task, task.parent.get());
    }

    #[inline(always)]
    fn enter(self, task: &Task) -> *const Task {
        task.runner.set(self.thread);
        self.thread.waiter.events.emit(|| Event::TaskBegin { site: task.code.site });
        self.thread.current.replace(task)
    }

    #[inline(always)]
    fn leave(self, task: &'static Task, suspended: *const Task) {
        self.thread.current.set(suspended);
        self.thread.waiter.events.emit(|| Event::TaskEnd);
        task.forget_dependences(self.thread);
        if !task.has(Flags::SUBTREE) && task.subtree_is_done() {
            // SAFETY: it ran at once and left nothing behind, so nobody else knows of it.
            unsafe { Blocks::free(Some(&self.thread.blocks), (&raw const *task).cast_mut().cast(), task.origin) };
        } else {
            self.finish_counted(task);
        }
    }

    #[inline(never)]
    fn finish_counted(self, task: &'static Task) {
        if let Some(parent) = task.parent().filter(|_| !task.has(Flags::SUBTREE)) {
            // It ran at once, so its parent is suspended on this thread; but its descendants live on.
            Self::count_as_subtree(parent, task);
        }
        if !task.has(Flags::DETACHED) || task.outstanding.fetch_sub(1, SeqCst) == 1 {
            complete(task, Finisher::Member(self));
        }
    }

    /// Where each task of a long chain ends after making the next, the ended ones would pile up. A task that
    /// is about to start, and is all that is left of its parent's subtree, takes the parent's place.
    #[cold]
    fn splice_out_ancestors(self, task: &Task) {
        while let Some(parent) = task.parent().filter(|parent| parent.live_subtrees.load(SeqCst) == 1) {
            let roles = Flags::SUBTREE | Flags::MEMBER;
            task.flags.set(task.flags.get().without(roles | Flags::CHILD) | parent.flags.get().only(roles));
            task.parent.set(parent.parent.get());
            task.depth.set(parent.depth.get());
            // SAFETY: the parent has completed, and this task, which has no descendants yet, was its last user.
            unsafe { Blocks::free(Some(&self.thread.blocks), (&raw const *parent).cast_mut().cast(), parent.origin) };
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
    pub(super) fn release(self, task: &'static Task) {
        match self {
            Self::Member(scheduler) if scheduler.enqueue(task) => {}
            Self::Member(scheduler) => scheduler.run(task),
            Self::Outsider(queues) if queues.common.insert(task, None) => queues.wake_all(queues.per_thread.len() as u32),
            Self::Outsider(_) => fatal!("no memory to queue a task whose event was fulfilled"),
        }
    }
}

/// The parker of the thread that runs, or ran, a task that has children.
fn runner_of(parent: &Task) -> &'static ThreadTasks {
    // SAFETY: it was set before the task made a child, and runners are never freed.
    unsafe { &*parent.runner.get() }
}

#[inline(always)]
pub(super) fn complete(mut task: &'static Task, finisher: Finisher) {
    task.release_successors(finisher);
    let mut to_wake = None;
    if let Some(parent) = task.parent().filter(|_| task.has(Flags::CHILD)) {
        parent.children_done.fetch_add(1, SeqCst);
        to_wake = Some(runner_of(parent));
    }
    let subtrees = task.subtrees.get();
    let mut ended = subtrees == 0 || task.live_subtrees.fetch_add(subtrees, SeqCst).wrapping_add(subtrees) == 0;
    // A task whose subtree has ended may be the last of its parent's, and so on upwards.
    loop {
        let parent = if ended { retire(task, finisher) } else { None };
        if let Some(parent) = parent {
            // Once the balance has changed, the parent may be gone.
            to_wake = Some(runner_of(parent));
            ended = parent.live_subtrees.fetch_sub(1, SeqCst) == 1;
            task = parent;
        }
        if let Some(runner) = to_wake.take() {
            runner.parker.wake();
        }
        if parent.is_none() || !ended {
            return;
        }
    }
}

/// Frees a task whose subtree has ended. Returns its parent, if that counts it.
#[inline(always)]
fn retire(task: &'static Task, finisher: Finisher) -> Option<&'static Task> {
    let parent = task.parent().filter(|_| task.has(Flags::SUBTREE));
    if let Some(group) = task.group().filter(|_| task.has(Flags::MEMBER)) {
        group.members_done.fetch_add(1, SeqCst);
    }
    // SAFETY: the task and all its descendants have completed.
    unsafe { Blocks::free(finisher.blocks(), (&raw const *task).cast_mut().cast(), task.origin) };
    parent
}
