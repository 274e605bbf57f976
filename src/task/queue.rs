//! A queue of ready tasks. It is locked, so that a thief can look at a task and refuse it.

use crate::sync::Mutex;
use alloc::collections::VecDeque;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The most that one theft takes.
pub const MOST_STOLEN: usize = 32;

#[repr(align(128))]
pub struct Queue<T> {
    /// Relaxed: a hint, exact under the lock. Those about to sleep, and those who wake them, fence around it.
    length: AtomicU32,
    tasks: Mutex<VecDeque<T>>,
}

impl<T> Queue<T> {
    pub fn new() -> Self {
        Self { length: AtomicU32::new(0), tasks: Mutex::new(VecDeque::new()) }
    }

    pub fn len(&self) -> u32 {
        self.length.load(Relaxed)
    }

    fn change<R>(&self, tasks: &mut VecDeque<T>, action: impl FnOnce(&mut VecDeque<T>) -> R) -> R {
        let result = action(tasks);
        self.length.store(tasks.len() as u32, Relaxed);
        result
    }

    #[inline(always)]
    fn with<R>(&self, action: impl FnOnce(&mut VecDeque<T>) -> R) -> R {
        self.tasks.with(|tasks| self.change(tasks, action))
    }

    /// The task comes back if there is no memory for it.
    #[inline(always)]
    pub fn push(&self, task: T) -> Result<(), T> {
        self.with(|tasks| {
            let Ok(()) = tasks.try_reserve(1) else { return Err(task) };
            tasks.push_back(task);
            Ok(())
        })
    }

    /// The newest task, if it is wanted.
    pub fn pop(&self, wanted: impl Fn(&T) -> bool) -> Option<T> {
        self.with(|tasks| tasks.pop_back_if(|task| wanted(task)))
    }

    /// What `test` says of the newest task, which stays in the queue.
    pub fn newest_is(&self, test: impl FnOnce(&T) -> bool) -> bool {
        self.tasks.with(|tasks| tasks.back().is_some_and(test))
    }

    /// The oldest task that is wanted, wherever it is.
    pub fn search(&self, wanted: impl Fn(&T) -> bool) -> Option<T> {
        self.with(|tasks| tasks.remove(tasks.iter().position(wanted)?))
    }

    /// The oldest task, if it is wanted and the queue is not busy. Up to half of the rest go to `own`,
    /// which spreads the cost of the theft; the caller must want those whenever it wants the first.
    pub fn steal(&self, wanted: impl Fn(&T) -> bool, own: Option<&Self>) -> Option<T> {
        let mut stolen = [const { None }; MOST_STOLEN];
        let room = own.is_some_and(|own| self.len() > 2 && own.with(|tasks| tasks.try_reserve(MOST_STOLEN).is_ok()));
        let first = self.tasks.try_with(|tasks| {
            self.change(tasks, |tasks| {
                let first = tasks.pop_front_if(|task| wanted(task))?;
                let count = if room { tasks.len() / 2 } else { 0 };
                stolen.iter_mut().take(count).for_each(|slot| *slot = tasks.pop_front());
                Some(first)
            })
        })??;
        if let (Some(own), Some(_)) = (own, &stolen[0]) {
            // Reversed, so that the thief still runs the oldest first.
            own.with(|tasks| tasks.extend(stolen.into_iter().rev().flatten()));
        }
        Some(first)
    }
}
