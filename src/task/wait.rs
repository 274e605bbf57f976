//! Waiting, and running tasks meanwhile.

use super::{NewTask, Scheduler, Task, TeamQueues};
use crate::events::{self, Event, SyncKind, WaitKind};
use crate::sys::clock;
use core::cell::Cell;

/// A thread that never sleeps must still find a task that is buried in a queue, or in one that it does not watch.
const LOOKS_PER_SEARCH: u32 = 256;

impl Scheduler {
    /// Waits for `done`, running any of the team's tasks. For barriers, where no task of this thread is suspended.
    pub fn run_tasks_until(self, kind: WaitKind, done: impl Fn() -> bool) {
        if !done() {
            self.run_tasks_while_waiting(kind, None, None, &done);
        }
    }

    /// A worker's wait between regions. It also ends after about `timeout`, in nanoseconds.
    pub fn idle_until(self, timeout: Option<u64>, done: impl Fn() -> bool) {
        match timeout {
            None => self.run_tasks_while_waiting(WaitKind::Idle, None, None, &done),
            Some(timeout) => self.run_tasks_for(WaitKind::Idle, timeout, &done),
        }
    }

    /// A thread that never sleeps goes by the clock, and one whose clock stands still by its sleep.
    #[cold]
    fn run_tasks_for(self, kind: WaitKind, timeout: u64, done: &dyn Fn() -> bool) {
        let deadline = clock::coarse_now() + timeout;
        self.run_tasks_while_waiting(kind, None, Some(timeout), &|| done() || clock::coarse_now() >= deadline);
    }

    /// The shortest way through a wait in a busy team that has no tasks. If it says false, wait in full.
    #[inline(always)]
    pub fn spin_until(self, done: &impl Fn() -> bool) -> bool {
        self.thread.waiter.spin_briefly(done, || self.open_queues().is_some())
    }

    /// Waits for `done`, running only descendants of the current task: the rule for tied tasks.
    pub(super) fn run_descendants_until(self, done: impl Fn() -> bool) {
        if !done() {
            self.run_tasks_while_waiting(WaitKind::Tasks, Some(self.thread.task()), None, &done);
        }
    }

    #[inline(never)]
    fn run_tasks_while_waiting(
        self,
        kind: WaitKind,
        ancestor: Option<&Task>,
        timeout: Option<u64>,
        done: &dyn Fn() -> bool,
    ) {
        let (found, looks, parked) = (Cell::new(None), Cell::new(0u32), Cell::new(false));
        let look = |last: bool| {
            done()
                || self.open_queues().is_some_and(|queues| {
                    looks.update(|count| count.wrapping_add(1));
                    let task = self.find(queues, ancestor, last || looks.get().is_multiple_of(LOOKS_PER_SEARCH));
                    task.map(|task| found.set(Some(task))).is_some()
                })
        };
        let sleep = || {
            let queues = self.position.queues.get();
            parked.set(true);
            if kind == WaitKind::Idle {
                self.thread.parker.signals.block();
            }
            let (alarm, mut is_over) = (self.thread.waiter.alarm.take(), false);
            let ended =
                self.thread.parker.park(TeamQueues::sleep(queues, ancestor.is_none()), alarm.or(timeout), || {
                    queues.inspect(|queues| queues.note_sleeper(self.position.number.get(), ancestor.is_none()));
                    is_over = look(true);
                    is_over
                });
            self.thread.waiter.lateness.set(self.thread.parker.lateness());
            is_over || ended && alarm.is_none()
        };
        loop {
            self.thread.waiter.until(kind, || look(false), sleep);
            if self.thread.waiter.has_new_pace.get() {
                self.consider_moving();
            }
            if parked.take() {
                self.pass_on_wake();
            }
            let Some(task) = found.take() else { return };
            self.thread.parker.signals.restore();
            self.run_queued(task);
        }
    }

    #[cold]
    fn consider_moving(self) {
        self.thread.waiter.has_new_pace.set(false);
        if let Some(queues) = self.position.queues.get() {
            crate::affinity::leave_shared_cpu(
                &self.thread.waiter,
                self.position.number.get(),
                queues.paces(self.position.size.get()),
            );
        }
    }

    /// A wake that was meant for a task may have reached a thread that has other things to do.
    #[cold]
    fn pass_on_wake(self) {
        let size = self.position.size.get();
        if let Some(queues) = self.open_queues().filter(|queues| queues.has_tasks(size)) {
            queues.notify_task(size);
        }
    }

    fn open_queues(self) -> Option<&'static TeamQueues> {
        self.position.queues.get().filter(|queues| queues.is_open(self.position.region.get()))
    }

    /// Runs one descendant of the current task, if one is ready.
    pub(super) fn yield_to_task(self) -> bool {
        self.find_descendant().map(|task| self.run_queued(task)).is_some()
    }

    fn find_descendant(self) -> Option<NewTask> {
        self.find(self.open_queues()?, Some(self.thread.task()), false)
    }

    pub fn taskyield(self) {
        if let Some(task) = self.find_descendant() {
            self.events().tell_tool(|| Event::TaskYield);
            self.run_queued(task);
        }
    }

    /// No task runs undescribed while events are heard.
    #[inline(always)]
    pub fn taskwait(self) {
        if self.thread.runs_undescribed() || !events::are_heard() {
            return self.wait_for_children();
        }
        events::out_of_line(move || {
            self.events().emit(|| Event::SyncBegin(SyncKind::Taskwait));
            self.wait_for_children();
            self.events().emit(|| Event::SyncEnd(SyncKind::Taskwait));
        });
    }

    #[inline(always)]
    pub fn wait_for_children(self) {
        if !self.thread.runs_undescribed() {
            self.wait_for_counted_children();
        }
    }

    #[inline(never)]
    fn wait_for_counted_children(self) {
        let task = self.thread.task();
        self.note_wait();
        self.run_descendants_until(|| task.unfinished_children() <= 0);
    }

    /// For an implicit task at a barrier: waits until every task that descends from it has ended.
    pub fn wait_for_subtree(self) {
        self.note_wait();
        if !self.thread.task().subtree_is_done() {
            self.drain_subtree();
        }
    }

    #[inline(never)]
    fn drain_subtree(self) {
        let task = self.thread.task();
        self.run_tasks_until(WaitKind::Tasks, || task.subtree_is_done());
    }

    /// Runs what is left of the tasks that were made outside any region, and waits up to `timeout` for their events.
    /// False if tasks are still left then, whose events could yet touch the initial task.
    pub fn finish_initial_task(self, timeout: u64) -> bool {
        let task = self.thread.task();
        if !task.subtree_is_done() {
            while self.yield_to_task() {}
            self.run_tasks_for(WaitKind::Tasks, timeout, &|| task.subtree_is_done());
        }
        task.forget_dependences(self.thread);
        task.subtree_is_done()
    }

    /// Ends an implicit task.
    pub fn end_implicit(self) {
        self.wait_for_subtree();
        self.thread.task().forget_dependences(self.thread);
    }
}
