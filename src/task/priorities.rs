//! One thread's ready tasks that have a priority, in a queue for each priority.

use super::NewTask;
use crate::sync::{CachePadded, Mutex};
use alloc::{collections::VecDeque, vec::Vec};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Past this many tasks priorities are ignored, as hints may be, so that a producer's memory is bounded.
const LONGEST: u32 = 4096;
/// How many of the highest priorities a quick look considers.
const FRONT: usize = 4;

/// Each task with its serial number, from the oldest.
type Tasks = VecDeque<(u64, NewTask)>;

#[derive(Default)]
struct Levels {
    /// From the lowest priority. None is empty.
    queues: Vec<(u16, Tasks)>,
    /// The memory of the last queue that emptied.
    spare: Tasks,
    serial: u64,
}

impl Levels {
    /// The queue for a priority, with room for a task, which the caller must add.
    fn room_at(&mut self, priority: u16) -> Option<&mut Tasks> {
        let (Ok(level) | Err(level)) = self.queues.binary_search_by_key(&priority, |&(priority, _)| priority);
        if self.queues.get(level).is_none_or(|&(other, _)| other != priority) {
            self.queues.try_reserve(1).and(self.spare.try_reserve(1)).ok()?;
            self.queues.insert(level, (priority, core::mem::take(&mut self.spare)));
        }
        let tasks = &mut self.queues[level].1;
        tasks.try_reserve(1).ok().map(|()| tasks)
    }

    /// The level and the place in it of the most urgent task that is wanted. A thread that waits for its own
    /// descendants wants few, so unless the look is `thorough` it tries only the ends of the front, and the newest task.
    fn find(&self, wanted: impl Fn(&NewTask) -> bool, thorough: bool) -> Option<(usize, usize)> {
        let is_wanted = |&(level, place): &(usize, usize)| wanted(&self.queues[level].1[place].1);
        let (levels, last) = ((0..self.queues.len()).rev(), |level: usize| self.queues[level].1.len() - 1);
        if thorough {
            return levels.flat_map(|level| (0..=last(level)).map(move |place| (level, place))).find(is_wanted);
        }
        let newest = || levels.clone().max_by_key(|&level| self.queues[level].1[last(level)].0);
        let mut ends = levels.clone().take(FRONT).flat_map(|level| [(level, 0), (level, last(level))]);
        ends.find(is_wanted).or_else(|| newest().map(|level| (level, last(level))).filter(is_wanted))
    }

    fn remove(&mut self, (level, place): (usize, usize)) -> Option<NewTask> {
        let (_, task) = self.queues[level].1.remove(place)?;
        if self.queues[level].1.is_empty() {
            self.spare = self.queues.remove(level).1;
        }
        Some(task)
    }
}

/// Relaxed, both counts: hints, exact under the lock. Those about to sleep, and those who wake them, fence around them.
#[derive(Default)]
pub(super) struct PriorityQueue {
    /// Other threads watch it, so it has a line that few changes write.
    urgency: CachePadded<AtomicU32>,
    length: AtomicU32,
    levels: Mutex<Levels>,
}

impl PriorityQueue {
    /// One more than the highest priority here, or 0.
    pub(super) fn urgency(&self) -> u32 {
        self.urgency.load(Relaxed)
    }

    pub(super) fn is_full(&self) -> bool {
        self.length.load(Relaxed) >= LONGEST
    }

    fn publish(&self, levels: &Levels, added: i32) {
        self.length.store(self.length.load(Relaxed).wrapping_add_signed(added), Relaxed);
        let urgency = levels.queues.last().map_or(0, |&(priority, _)| u32::from(priority) + 1);
        if self.urgency() != urgency {
            self.urgency.store(urgency, Relaxed);
        }
    }

    /// The task comes back if there is no memory for it.
    pub(super) fn insert(&self, task: NewTask) -> Result<(), NewTask> {
        self.levels.with(|levels| {
            levels.serial += 1;
            let (serial, priority) = (levels.serial, if self.is_full() { 0 } else { task.priority.get() });
            let Some(tasks) = levels.room_at(priority) else { return Err(task) };
            tasks.push_back((serial, task));
            self.publish(levels, 1);
            Ok(())
        })
    }

    pub(super) fn take(&self, wanted: impl Fn(&NewTask) -> bool, thorough: bool) -> Option<NewTask> {
        self.levels.with(|levels| levels.remove(levels.find(wanted, thorough)?).inspect(|_| self.publish(levels, -1)))
    }
}
