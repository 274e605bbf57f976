//! `taskloop`.
//!
//! One thread that made every task of a fine loop would hold the team to its own pace. So such a loop becomes one
//! task that offers a *helper* to each thread, and the helpers make and run the loop's own tasks. They draw one at a
//! time, so a long task holds no other back.

use crate::events::{self, Endpoint, Event};
use crate::schedule::{self, Grain, Parts};
use crate::sync::{CachePadded, nearest_first};
use crate::task::{Code, Flags, NewTask, Reductions, Scheduler};
use crate::team::{Member, Thread};
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Every helper looks at every block of tasks in the end, so in a larger team neighbours share one.
const MOST_BLOCKS: u32 = 32;

/// What a loop's tasks are made from.
pub trait TaskPattern {
    /// Whether its tasks may be deferred and have no priority, and it lasts until `discard`, on any thread.
    fn can_be_shared(&self) -> bool;
    /// The task for some iterations, as a child of the scheduler's running task.
    fn make(&self, scheduler: Scheduler, iterations: Range<u64>) -> NewTask;
    /// Runs that task at once with no descriptor, if it can.
    fn try_at_once(&self, _: Scheduler, _iterations: Range<u64>) -> bool {
        false
    }
    fn discard(self, scheduler: Scheduler);
}

/// What the helpers share.
struct Supply<'a> {
    parts: Parts,
    /// Runs the task for some iterations, undeferred.
    run: &'a dyn Fn(Scheduler, Range<u64>),
    /// The tasks that have been drawn from each block. Relaxed: they only divide the tasks, and order nothing.
    drawn: Vec<CachePadded<AtomicU64>>,
}

impl Supply<'_> {
    /// Returns when every task has run.
    fn share_out(&mut self, scheduler: Scheduler) {
        let size = scheduler.position.size.get() as usize;
        let blocks = size.min(MOST_BLOCKS as usize);
        if self.drawn.try_reserve(blocks).is_err() {
            return (0..self.parts.count).for_each(|task| self.run(scheduler, task));
        }
        self.drawn.resize_with(blocks, CachePadded::default);
        let supply = &*self;
        for home in (1..size).map(|number| number * blocks / size) {
            // SAFETY: the supply outlasts the wait below, and its pattern can be shared.
            scheduler.offer(unsafe { own_task(scheduler, move |scheduler| supply.help(scheduler, home)) });
        }
        supply.help(scheduler, 0);
        scheduler.wait_for_children();
    }

    fn help(&self, scheduler: Scheduler, home: usize) {
        let blocks = self.drawn.len();
        for block in nearest_first(home as u32, blocks as u32).map(|block| block as usize) {
            let tasks = schedule::block(self.parts.count, blocks as u64, block as u64);
            let is_left = |&count: &u64| count < tasks.end - tasks.start;
            while is_left(&self.drawn[block].load(Relaxed))
                && let Some(count) = Some(self.drawn[block].fetch_add(1, Relaxed)).filter(is_left)
            {
                self.run(scheduler, tasks.start + count);
            }
        }
    }

    fn run(&self, scheduler: Scheduler, task: u64) {
        (self.run)(scheduler, self.parts.iterations(task));
    }
}

fn start_undeferred(scheduler: Scheduler, task: NewTask) {
    task.mark(Flags::UNDEFERRED);
    scheduler.start(task);
}

/// A task of the runtime's own, which runs even if it is cancelled.
///
/// # Safety
/// The body may run on any thread of the team, and what it borrows outlasts it.
unsafe fn own_task<F: FnOnce(Scheduler)>(scheduler: Scheduler, body: F) -> NewTask {
    unsafe extern "C" fn call<F: FnOnce(Scheduler)>(data: *mut u8) {
        let Some(thread) = Thread::if_known() else { unreachable!("a thread that runs a task has a state") };
        // SAFETY: the data is the body, written below, and a task runs once.
        unsafe { data.cast::<F>().read()(thread.member().scheduler()) };
    }
    // SAFETY: the data has the body's size and alignment, and `call` takes it.
    unsafe {
        let code = Code { function: call::<F>, ..Code::default() };
        let task = scheduler.new_task(code, size_of::<F>(), align_of::<F>(), Flags::MUST_RUN);
        task.data().cast::<F>().write(body);
        task
    }
}

impl Member {
    /// `group` is `None` under `nogroup`.
    ///
    /// # Safety
    /// If the pattern says that it can be shared, several threads may use it at once.
    pub unsafe fn taskloop(self, trips: u64, grain: Grain, group: Option<Reductions>, pattern: impl TaskPattern) {
        let (scheduler, parts) = (self.scheduler(), Parts::new(trips, grain, self.size()));
        if let Some(reductions) = group {
            scheduler.begin_group(true, reductions);
        }
        // A listener would take the helpers for tasks of the program's.
        let may_share = pattern.can_be_shared() && !self.thread.task().has(Flags::FINAL) && !events::are_heard();
        if may_share && self.size() > 1 && parts.are_many(self.size()) {
            let share_out = move |scheduler| {
                let run = &|scheduler, iterations: Range<u64>| {
                    if !pattern.try_at_once(scheduler, iterations.clone()) {
                        start_undeferred(scheduler, pattern.make(scheduler, iterations));
                    }
                };
                Supply { parts, run, drawn: Vec::new() }.share_out(scheduler);
                pattern.discard(scheduler);
            };
            // SAFETY: the pattern can be shared.
            let task = unsafe { own_task(scheduler, share_out) };
            // A thread that is about to wait for the loop may as well lead it.
            if group.is_some() { start_undeferred(scheduler, task) } else { scheduler.offer(task) }
        } else {
            self.thread.tell_tool(|| Event::Taskloop(Endpoint::Begin, trips));
            for iterations in (0..parts.count).map(|task| parts.iterations(task)) {
                let (start, count) = (iterations.start, iterations.end - iterations.start);
                let task = pattern.make(scheduler, iterations);
                self.thread.tell_tool(|| Event::TaskloopChunk { data: &task.tool_data, start, count });
                scheduler.start(task);
            }
            pattern.discard(scheduler);
            self.thread.tell_tool(|| Event::Taskloop(Endpoint::End, trips));
        }
        if group.is_some() {
            // SAFETY: the group was begun above, and no reference to it was kept.
            unsafe { scheduler.end_group() };
        }
    }
}
