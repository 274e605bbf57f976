//! The queues that one team shares, and the threads to wake when one fills.

use super::exclusion::Exclusions;
use super::costs::TaskCosts;
use super::priorities::PriorityQueue;
use super::queue::Queue;
use super::{ThreadTasks, Task};
use crate::sync::{Padded, Sleep, wait::Waiter};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering::*, fence};
use alloc::boxed::Box;

pub(super) type Ready = &'static Task;

/// Hubs are never freed: a worker may still look at one long after its region.
pub struct TeamQueues {
    /// The last region in which a task was queued. Until it is theirs, waiting threads skip the queues.
    opened: AtomicU64,
    /// The last region that was cancelled.
    cancelled: AtomicU64,
    pub(super) per_thread: Box<[Queue<Ready>]>,
    runners: Box<[AtomicPtr<ThreadTasks>]>,
    /// False only if no thread of the team sleeps.
    someone_sleeps: Padded<AtomicBool>,
    pub(super) common: PriorityQueue,
    /// Tasks whose event is not yet fulfilled.
    pub(super) detached: AtomicU32,
    pub(super) exclusions: Exclusions,
    pub(super) costs: Padded<TaskCosts>,
}

impl TeamQueues {
    pub fn new(capacity: u32) -> Self {
        Self {
            opened: AtomicU64::new(0),
            cancelled: AtomicU64::new(0),
            per_thread: (0..capacity).map(|_| Queue::new()).collect(),
            runners: (0..capacity).map(|_| AtomicPtr::default()).collect(),
            someone_sleeps: Padded::default(),
            common: PriorityQueue::new(),
            detached: AtomicU32::new(0),
            exclusions: Exclusions::new(),
            costs: Padded::default(),
        }
    }

    pub fn assign(&self, number: u32, runner: &'static ThreadTasks) {
        self.runners[number as usize].store((&raw const *runner).cast_mut(), SeqCst);
    }

    /// Use only its parker and its waiter's pace.
    #[inline(always)]
    fn runner(&self, number: u32) -> Option<&'static ThreadTasks> {
        // SAFETY: runners are never freed. Acquire: pairs with the store in `seat`.
        unsafe { self.runners.get(number as usize)?.load(Acquire).as_ref() }
    }

    /// Use only their paces.
    pub(super) fn waiters(&self, size: u32) -> impl Iterator<Item = &Waiter> + Clone {
        (0..size).filter_map(|number| Some(&self.thread(number)?.waiter))
    }

    #[inline(always)]
    pub fn wake(&self, number: u32) -> bool {
        self.thread(number).is_some_and(|runner| runner.parker.wake())
    }

    #[inline(always)]
    pub(super) fn is_open(&self, region: u64) -> bool {
        // Relaxed: a hint; the queues' locks publish the tasks, and the sleep protocol's fences order it.
        self.opened.load(Relaxed) == region
    }

    #[inline(always)]
    pub(super) fn open(&self, region: u64) {
        if !self.is_open(region) {
            self.opened.store(region, SeqCst);
        }
    }

    #[inline(always)]
    pub fn is_cancelled(&self, region: u64) -> bool {
        self.cancelled.load(SeqCst) == region
    }

    pub fn cancel(&self, region: u64, size: u32) {
        self.cancelled.store(region, SeqCst);
        self.wake_all(size);
    }

    /// Tells this hub's sleepers from those in a nested team, and those that take any task from those that
    /// take only descendants of their own.
    pub(super) fn sleep(queues: Option<&Self>, any_task: bool) -> Sleep {
        let identity = queues.map_or(0, |queues| (&raw const *queues).addr() / align_of::<Self>()) as u32;
        Sleep::MIN | u32::from(any_task) << 1 | identity << 2
    }

    pub(super) fn has_tasks(&self, size: u32) -> bool {
        !self.common.is_empty() || self.per_thread[..size as usize].iter().any(|queue| queue.len() != 0)
    }

    pub(super) fn wake_all(&self, size: u32) {
        fence(SeqCst);
        (0..size).for_each(|number| _ = self.wake(number));
    }

    /// A thread calls this between announcing its sleep and its last look at the queues.
    pub(super) fn note_sleeper(&self) {
        if !self.someone_sleeps.load(SeqCst) {
            self.someone_sleeps.store(true, SeqCst);
        }
        fence(SeqCst);
    }

    /// Wakes threads, if any sleep, for a task that has just been queued.
    #[inline(always)]
    pub(super) fn notify_task(&self, size: u32) {
        fence(SeqCst);
        if self.someone_sleeps.load(SeqCst) {
            self.wake_for_task(size);
        }
    }

    #[cold]
    fn wake_for_task(&self, size: u32) {
        self.someone_sleeps.store(false, SeqCst);
        fence(SeqCst);
        let wake_in = |any_task| {
            let sleep = Self::sleep(Some(self), any_task);
            move |number| self.thread(number).is_some_and(|runner| runner.parker.is_in(sleep) && runner.parker.wake())
        };
        // Any one of the choosy sleepers may be the only thread that can run the task, so all of them look.
        (0..size).map(wake_in(false)).for_each(drop);
        if (0..size).any(wake_in(true)) {
            // Others may sleep on. Whoever saw the flag down meanwhile relies on the woken thread to pass it on.
            self.someone_sleeps.store(true, SeqCst);
        }
    }
}
