//! Whether a new task waits in a queue or runs at once.
//!
//! Running at once is several times cheaper, but while the task runs its thread makes no more. So each rule asks for
//! enough queued work to keep the others busy meanwhile, and gives way when there is a sign that it is not.

use super::costs::TaskCosts;
use super::{Flags, Scheduler};
use crate::{events, sys::clock};

/// A thread whose queue is longer than the team by this much runs any new task at once.
const LONG_QUEUE: u32 = 256;
/// Deep in a tree of tasks a short queue is enough, on a team of any size, since each of its tasks will make more.
const DEEP: u32 = 4;
const SHORT_QUEUE: u32 = 4;
/// A task that has queued this many children is a producer at any depth: nobody else can make its later ones.
const PRODUCER: u64 = SHORT_QUEUE as u64;
/// A thread that runs tiny tasks at once goes back to deferring a long queue of them this often.
const TASKS_PER_TRIAL: u32 = 256 * LONG_QUEUE;
/// Past this many tasks on the stack, more are queued however long the queue.
pub(super) const DEEPEST_INLINE: u32 = 100;

impl Scheduler {
    /// Whether a child of the running task would be deep in a tree.
    fn is_deep(self) -> bool {
        let depth = self.thread.nearest_described().depth.get() + u32::from(self.thread.runs_undescribed());
        depth.max(self.thread.inline_depth.get()) + 1 >= DEEP
    }

    /// The marks for a new task of this construct. Once a thread has shown that it makes tasks in bulk, tiny ones may
    /// stay with it. After a wait the same construct may make long ones, so first every thread is offered one.
    #[inline(always)]
    pub(super) fn judge_cost(self, site: usize) -> Flags {
        let deferred = self.position.deferred.get();
        let Some(queues) = self.position.queues.get().filter(|_| deferred >= LONG_QUEUE && !self.is_deep()) else {
            return Flags::empty();
        };
        // A task that stays with its maker hides its races.
        if events::has_tool() {
            return Flags::empty();
        }
        let has_offered = deferred.wrapping_sub(self.position.deferred_at_wait.get()) >= self.position.size.get();
        // The first after a wait are shared whatever they cost, so their times must not count against the rest.
        if !has_offered {
            Flags::empty()
        } else if queues.costs.is_tiny(site) {
            Flags::TIMED | Flags::TINY
        } else {
            Flags::TIMED.when(self.samples())
        }
    }

    /// True for one new task in eight, with no period that a program's own pattern could share.
    fn samples(self) -> bool {
        crate::hash::scatter(self.thread.started.get().into()) >> 61 == 0
    }

    /// Runs `push`, and times it now and then on a thread that is making tasks in bulk.
    #[inline(always)]
    pub(super) fn push_timed<R>(self, costs: &TaskCosts, push: impl FnOnce() -> R) -> R {
        let is_timed = self.position.deferred.get() >= LONG_QUEUE / 2 && self.samples() && !self.is_deep();
        let (start, result) = (is_timed.then(clock::ticks), push());
        if let Some(start) = start {
            self.learn_push(costs, start);
        }
        result
    }

    #[inline(never)]
    fn learn_push(self, costs: &TaskCosts, start: u64) {
        costs.learn_push(self.thread.stopwatch.pushed(clock::nanoseconds_in(clock::ticks().saturating_sub(start))));
    }

    pub(super) fn note_start(self) {
        self.thread.started.update(|count| count.wrapping_add(1));
    }

    pub(super) fn note_wait(self) {
        self.position.deferred_at_wait.set(self.position.deferred.get());
    }

    #[inline(never)]
    pub(super) fn call_timed(self, site: usize, flags: Flags, has_dependences: bool, body: impl FnOnce()) {
        let (stopwatch, started) = (&self.thread.stopwatch, self.thread.started.get());
        let start = (!flags.contains(Flags::TINY) || stopwatch.is_in_doubt()).then(clock::ticks);
        body();
        let (end, Some(queues)) = (clock::ticks(), self.position.queues.get()) else { return };
        let saved = stopwatch.stop(start, end, queues.costs.hand_over(has_dependences), clock::nanoseconds_in);
        if self.thread.started.get() != started {
            queues.costs.learn_of_parent(site);
        } else if let Some(saved) = saved {
            queues.costs.learn(site, saved, self.position.size.get());
        }
        // Hand-overs may have become cheaper, and only making some can show that.
        if flags.contains(Flags::TINY) && started.is_multiple_of(TASKS_PER_TRIAL) {
            self.position.deferred.set(0);
        }
    }

    #[inline(always)]
    pub(super) fn should_run_at_once(self, flags: Flags, priority: u16) -> bool {
        let size = self.position.size.get();
        if flags.intersects(Flags::UNDEFERRED | Flags::TINY) {
            return true;
        }
        if self.thread.inline_depth.get() >= DEEPEST_INLINE {
            return false;
        }
        let Some(queues) = self.position.queues.get().filter(|_| size > 1) else { return true };
        if priority != 0 {
            return queues.by_priority[self.position.number.get() as usize].is_full();
        }
        let is_producer =
            || !self.thread.runs_undescribed() && self.thread.nearest_described().children.get() >= PRODUCER;
        match queues.per_thread[self.position.number.get() as usize].len() {
            ..SHORT_QUEUE => false,
            length if length >= LONG_QUEUE + size => true,
            _ => self.is_deep() && !is_producer() && !queues.may_have_sleepers() && !events::has_tool(),
        }
    }
}
