//! The queue that a whole team looks at first: tasks with a priority, and those made ready from outside the team.

use super::NewTask;
use crate::sync::Mutex;
use alloc::collections::VecDeque;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Past this length priorities are ignored, as hints may be, so that keeping the order stays cheap.
const LONGEST: u32 = 4096;
/// How many of the most urgent tasks a quick look considers.
const FRONT: usize = 4;
const OUTSIDER: u32 = u32::MAX;

/// The lower, the sooner: the complement of the priority, and then a serial number.
type Rank = (u16, u64);

#[derive(Default)]
struct Entries {
    /// Each task with the number of the thread that queued it, in order of rank.
    by_rank: VecDeque<(Rank, u32, NewTask)>,
    /// Those of each thread of the team, by its number and then their age.
    by_thread: VecDeque<(u32, Rank)>,
    serial: u64,
}

impl Entries {
    fn position_by_thread(&self, number: u32, serial: u64) -> usize {
        self.by_thread.partition_point(|&(thread, (_, other))| (thread, other) < (number, serial))
    }

    fn position_by_rank(&self, rank: Rank) -> usize {
        self.by_rank.partition_point(|&(other, ..)| other < rank)
    }

    fn newest_of(&self, number: u32) -> Option<usize> {
        let &(thread, rank) = self.by_thread.get(self.position_by_thread(number, u64::MAX).checked_sub(1)?)?;
        (thread == number).then(|| self.position_by_rank(rank))
    }

    fn remove(&mut self, position: usize) -> Option<NewTask> {
        let ((_, serial), number, task) = self.by_rank.remove(position)?;
        if number != OUTSIDER {
            self.by_thread.remove(self.position_by_thread(number, serial));
        }
        Some(task)
    }
}

#[derive(Default)]
#[repr(align(128))]
pub(super) struct PriorityQueue {
    /// Relaxed: a hint, exact under the lock. Those about to sleep, and those who wake them, fence around it.
    length: AtomicU32,
    entries: Mutex<Entries>,
}

impl PriorityQueue {
    pub(super) fn is_empty(&self) -> bool {
        self.length.load(Relaxed) == 0
    }

    pub(super) fn is_full(&self) -> bool {
        self.length.load(Relaxed) >= LONGEST
    }

    fn change<R>(&self, action: impl FnOnce(&mut Entries) -> R) -> R {
        self.entries.with(|entries| {
            let result = action(entries);
            self.length.store(entries.by_rank.len() as u32, Relaxed);
            result
        })
    }

    /// `number` is the calling thread's, if it is of the team. The task comes back if there is no memory for it.
    pub(super) fn insert(&self, task: NewTask, number: Option<u32>) -> Result<(), NewTask> {
        self.change(|entries| {
            if entries.by_rank.try_reserve(1).and(entries.by_thread.try_reserve(1)).is_err() {
                return Err(task);
            }
            entries.serial += 1;
            let rank = (!if self.is_full() { 0 } else { task.priority.get() }, entries.serial);
            entries.by_rank.insert(entries.position_by_rank(rank), (rank, number.unwrap_or(OUTSIDER), task));
            if let Some(number) = number {
                entries.by_thread.insert(entries.position_by_thread(number, entries.serial), (number, rank));
            }
            Ok(())
        })
    }

    /// The most urgent task that is wanted. A thread that waits for its own descendants wants few, so unless the look
    /// is `thorough` it tries only the front and the task that it queued last.
    pub(super) fn take(&self, number: u32, wanted: impl Fn(&NewTask) -> bool, thorough: bool) -> Option<NewTask> {
        self.change(|entries| {
            let is_wanted = |&position: &usize| wanted(&entries.by_rank[position].2);
            let front = entries.by_rank.len().min(if thorough { usize::MAX } else { FRONT });
            let position = (0..front).find(is_wanted).or_else(|| entries.newest_of(number).filter(is_wanted))?;
            entries.remove(position)
        })
    }
}
