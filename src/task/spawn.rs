//! Making a task, and starting it.

use super::blocks::{Origin, RESERVE};
use super::cutoff::DEEPEST_INLINE;
use super::{Code, Flags, NewTask, Scheduler, Task};
use crate::events::{self, Dependence, Event};
use core::ptr::NonNull;
use core::sync::atomic::Ordering::SeqCst;

impl Scheduler {
    /// A task of the current one, with `size` bytes of data for the caller to fill. Data that is aligned to at
    /// most 64 bytes directly follows the descriptor.
    ///
    /// # Safety
    /// The code takes the data as it is when the task starts, on any thread of the team.
    #[inline(always)]
    pub unsafe fn new_task(self, code: Code, size: usize, alignment: usize, flags: Flags) -> NewTask {
        let parent = self.thread.task_pointer();
        let slack = alignment.saturating_sub(align_of::<Task>());
        let (block, origin) = self.take_block(size.saturating_add(size_of::<Task>() + slack));
        let after = block.as_ptr().wrapping_add(size_of::<Task>());
        let data = after.wrapping_add(after.addr().wrapping_neg() & (alignment.max(1) - 1));
        let task = Task { code, data, origin, phase: self.position.phase.get(), ..Task::default() };
        // SAFETY: the parent is running. The block is fresh and large enough, and lives until the subtree has ended.
        unsafe {
            task.inherit(parent, flags | Flags::UNDEFERRED.when(origin.is_reserve()));
            block.cast().write(task);
        }
        let task = NewTask(block.cast());
        if flags.contains(Flags::DETACHED) {
            self.expect_event(&task);
        }
        task
    }

    /// A task that only stands for its dependences.
    pub fn empty_task(self, flags: Flags) -> NewTask {
        // SAFETY: the code does nothing.
        unsafe { self.new_task(Code::default(), 0, 1, flags) }
    }

    pub(super) fn take_block(self, size: usize) -> (NonNull<u8>, Origin) {
        self.thread.blocks.take_at_hand(size).unwrap_or_else(|| self.take_other_block(size))
    }

    #[inline(never)]
    fn take_other_block(self, size: usize) -> (NonNull<u8>, Origin) {
        // A race detector forgets what was done to a block only if it goes back to the C library.
        let blocks = &self.thread.blocks;
        if events::has_tool() { blocks.take_uncached(size) } else { blocks.take(size) }
            .unwrap_or_else(|| self.take_scarce_block(size))
    }

    #[cold]
    fn take_scarce_block(self, size: usize) -> (NonNull<u8>, Origin) {
        warn_once!("memory for tasks has run out; running them at once until there is more");
        let blocks = &self.thread.blocks;
        let after_earlier_tasks = || {
            while self.yield_to_task() {}
            self.wait_for_fewer_children(0);
            blocks.trim();
            blocks.take(size)
        };
        let block = RESERVE.take(size).or_else(after_earlier_tasks);
        block.unwrap_or_else(|| fatal!("no memory for a task of {size} bytes, even after the earlier ones ended"))
    }

    pub fn discard(self, task: NewTask) {
        assert!(!task.has(Flags::DETACHED), "a task with an event cannot be discarded");
        // SAFETY: with no event, only its handle leads to the task.
        unsafe { Task::free(task.0.as_ptr(), Some(&self.thread.blocks)) };
    }

    /// Starts a task that has no dependences.
    #[inline(always)]
    pub fn start(self, task: NewTask) {
        if events::are_heard() { self.start_reported(task) } else { self.submit(task) }
    }

    #[cold]
    #[inline(never)]
    fn start_reported(self, task: NewTask) {
        self.report_creation(&task, &[]);
        self.submit(task);
        self.events().emit(|| Event::TaskSubmitted);
    }

    #[inline(always)]
    pub(super) fn report_creation(self, task: &Task, dependences: &[Dependence]) {
        self.events().emit(|| Event::TaskCreate {
            site: task.code.site,
            data: &task.tool_data,
            traits: task.traits(self.position.size.get()),
            dependences,
        });
    }

    #[inline(always)]
    pub(super) fn submit(self, task: NewTask) {
        self.consult_costs(&task);
        if task.has(Flags::DETACHED) || !self.runs_at_once(&task) {
            self.count_as_child(&task);
            self.launch(task);
        } else {
            self.run_inline(task);
        }
    }

    /// Starts a task that is there to bring other threads in, and so is no use if it runs at once.
    pub fn offer(self, task: NewTask) {
        self.note_start();
        self.count_as_child(&task);
        self.enqueue(task).unwrap_or_else(|task| self.run_inline(task));
    }

    #[inline(always)]
    pub(super) fn consult_costs(self, task: &Task) {
        self.note_start();
        if task.priority.get() == 0 && !task.has(Flags::UNDEFERRED) {
            task.mark(self.judge_cost(task.code.site));
        }
    }

    /// Runs or queues a task that is counted and ready.
    #[inline(never)]
    pub(super) fn launch(self, task: NewTask) {
        let push = |task| self.push_timed(&self.queues().costs, || self.enqueue(task));
        if let Err(task) = if self.runs_at_once(&task) { Err(task) } else { push(task) } {
            self.run_inline(task);
        }
    }

    pub(super) fn runs_at_once(self, task: &Task) -> bool {
        self.should_run_at_once(task.flags.get(), task.priority.get())
    }

    /// The task comes back if there is no memory for it.
    #[inline(always)]
    pub(super) fn enqueue(self, task: NewTask) -> Result<(), NewTask> {
        let queues = self.queues();
        queues.open(self.position.region.get());
        let (number, origin) = (self.position.number.get(), task.origin);
        let queued = match task.priority.get() != 0 && !queues.by_priority[number as usize].is_full() {
            true => queues.insert_by_priority(number, task),
            false => queues.per_thread[number as usize].push(task),
        };
        queues.notify_task(self.position.size.get());
        self.thread.blocks.prefetch_next(origin);
        queued
    }

    /// Makes the current task, and its group, wait for one that may outlast this call.
    pub(super) fn count_as_child(self, task: &Task) {
        let parent = self.thread.task();
        self.position.deferred.update(|count| count.wrapping_add(1));
        parent.children.update(|count| count + 1);
        task.mark(Flags::CHILD);
        Self::count_as_subtree(parent, task);
    }

    pub(super) fn count_as_subtree(parent: &Task, task: &Task) {
        parent.subtrees.update(|count| count.wrapping_add(1));
        task.mark(Flags::SUBTREE);
        if let Some(group) = task.group().filter(|group| core::ptr::eq(group.owner, parent)) {
            group.members.update(|count| count + 1);
            task.mark(Flags::MEMBER);
        }
    }

    #[inline(always)]
    pub(super) fn run_inline(self, task: NewTask) {
        self.nested_inline(|| self.run(task));
    }

    #[inline(always)]
    pub(super) fn nested_inline(self, run: impl FnOnce()) {
        let depth = self.thread.inline_depth.get();
        self.thread.inline_depth.set(depth + 1);
        run();
        if self.position.size.get() == 1 && self.position.queues.get().is_some() {
            self.run_leftovers(depth);
        }
        self.thread.inline_depth.set(depth);
    }

    /// A team of one may never come to a barrier, so the outermost task clears what was too deep to run at once.
    #[cold]
    fn run_leftovers(self, depth: u32) {
        if !self.thread.runs_undescribed() && !self.thread.task().has(Flags::EXPLICIT) {
            self.thread.inline_depth.set(depth.min(DEEPEST_INLINE - 1));
            while self.yield_to_task() {}
        }
    }

    /// Holds a producer back. It cannot wait while an event is outstanding, which it may be the one to fulfil.
    pub(super) fn wait_for_fewer_children(self, most: i64) {
        let (task, queues) = (self.thread.task(), self.position.queues.get());
        let may_wait = || queues.is_some_and(|queues| queues.detached.load(SeqCst) == 0);
        self.run_descendants_until(|| task.unfinished_children() <= most || !may_wait());
    }
}
