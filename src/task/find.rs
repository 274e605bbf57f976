//! Looking through the team's queues for a task to run.
//!
//! The *distance* between two threads is the exclusive or of their numbers. It keeps to the aligned groups that share a
//! core, a cache or a node when threads are bound.

use super::{NewTask, Scheduler, Task, TeamQueues};
use crate::sync::{SMALL_TEAM, nearest_first};

/// Queues tried in one look, so that a look stays short in a large team. It is a guess.
const VICTIMS_PER_LOOK: u32 = 4;

/// Beyond its group a thread watches one queue at each power of two, so each queue has few watchers.
fn next_watched(distance: u32) -> u32 {
    if distance < SMALL_TEAM { distance + 1 } else { (distance + 1).next_power_of_two() }
}

impl Scheduler {
    /// A task that this thread may run. A `thorough` search misses none.
    #[inline(never)]
    pub(super) fn find(self, queues: &TeamQueues, ancestor: Option<&Task>, thorough: bool) -> Option<NewTask> {
        let (number, size) = (self.position.number.get(), self.position.size.get());
        let phases = self.position.region.get()..=self.position.phase.get();
        let wanted = |task: &NewTask| phases.contains(&task.phase) && ancestor.is_none_or(|a| task.may_run_under(a));
        let own = &queues.per_thread[number as usize];
        if queues.has_priorities()
            && let Some(task) = self.find_urgent(queues, &wanted, thorough)
        {
            return Some(task);
        }
        if own.len() != 0
            && let Some(task) = own.pop(wanted).or_else(|| thorough.then(|| own.search(wanted))?)
        {
            return Some(task);
        }
        let steal = |distance: u32| {
            let victim = queues.per_thread[..size as usize].get((number ^ distance) as usize)?;
            let spare = ancestor.is_none().then_some(own);
            let take = || if thorough { victim.search(wanted) } else { victim.steal(wanted, spare) };
            let task = (victim.len() != 0).then(take)??;
            self.thread.last_victim.set(distance);
            self.thread.next_victim.set(1);
            if victim.len() + own.len() != 0 {
                queues.notify_task(size);
            }
            Some(task)
        };
        // A queue that gave something is tried again, and then the nearest.
        let (last, farthest) = (self.thread.last_victim.take(), size.next_power_of_two() - 1);
        let next = |_| {
            let distance =
                Some(self.thread.next_victim.get()).filter(|next| (1..=farthest).contains(next)).unwrap_or(1);
            self.thread.next_victim.set(if thorough { distance + 1 } else { next_watched(distance) });
            distance
        };
        let others = (0..if thorough { farthest } else { VICTIMS_PER_LOOK.min(farthest) }).map(next);
        Some(last).filter(|&last| last != 0 && farthest > 1).into_iter().chain(others).find_map(steal)
    }

    /// From the queue with the highest priority, among those that the thread watches and the last that gave it a task.
    /// If nothing there is wanted, from its own.
    #[inline(never)]
    fn find_urgent(self, queues: &TeamQueues, wanted: &dyn Fn(&NewTask) -> bool, thorough: bool) -> Option<NewTask> {
        let (number, size) = (self.position.number.get(), self.position.size.get());
        let urgency = |&thread: &u32| if thread < size { queues.by_priority[thread as usize].urgency() } else { 0 };
        let take = |thread: u32| {
            let queue = (urgency(&thread) != 0).then(|| &queues.by_priority[thread as usize])?;
            let task = queue.take(wanted, thorough)?;
            if thread != number {
                self.thread.last_urgent_victim.set(thread);
            }
            Some(task)
        };
        let watched = core::iter::successors(Some(0), |&distance| Some(next_watched(distance)))
            .take_while(|&distance| distance < size.next_power_of_two())
            .map(|distance| number ^ distance)
            .chain([self.thread.last_urgent_victim.get()]);
        let most_urgent = watched.min_by_key(|thread| !urgency(thread)).filter(|&thread| thread != number);
        let own_then_others = nearest_first(number, size).take(if thorough { usize::MAX } else { 1 });
        most_urgent.into_iter().chain(own_then_others).find_map(take)
    }
}
