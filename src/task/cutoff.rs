//! Whether a new task waits in a queue or runs at once.
//!
//! Running at once is several times cheaper, but while the task runs its thread makes no more. So each rule asks for
//! enough queued work to keep the others busy meanwhile, and gives way when there is a sign that it is not.

use super::{Flags, Scheduler};
use crate::{events, sys::clock};

/// A thread whose queue is longer than the team by this much runs any new task at once.
const LONG_QUEUE: u32 = 256;
/// Deep in a tree of tasks a short queue is enough, on a team of any size, since each of its tasks will make more.
const DEEP: u32 = 4;
const SHORT_QUEUE: u32 = 4;
/// A task that has queued this many children is a producer at any depth: nobody else can make its later ones.
const PRODUCER: u64 = SHORT_QUEUE as u64;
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
        Flags::TIMED | Flags::TINY.when(has_offered && queues.costs.is_tiny(site))
    }

    pub(super) fn note_start(self) {
        self.thread.started.update(|count| count.wrapping_add(1));
    }

    pub(super) fn note_wait(self) {
        self.position.deferred_at_wait.set(self.position.deferred.get());
    }

    #[inline(never)]
    pub(super) fn call_timed(self, site: usize, flags: Flags, body: impl FnOnce()) {
        let (stopwatch, started) = (&self.thread.stopwatch, self.thread.started.get());
        let start = (!flags.contains(Flags::TINY) || stopwatch.is_in_doubt()).then(clock::ticks);
        body();
        let (took, has_children) =
            (stopwatch.stop(start, clock::ticks(), clock::nanoseconds_in), self.thread.started.get() != started);
        if let Some(queues) = self.position.queues.get().filter(|_| took.is_some() || has_children) {
            queues.costs.learn(site, took.filter(|_| !has_children), self.position.size.get());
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
            return queues.common.is_full();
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
