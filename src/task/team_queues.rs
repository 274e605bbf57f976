//! The queues that one team shares, and the threads to wake when one fills.
//!
//! # Why no task is left with every taker asleep
//!
//! A sleeper announces itself in its parker, sets its bit in `sleepers`, raises `someone_sleeps`, fences and searches
//! every queue. A producer queues its task, fences and reads the flag. So the sleeper finds the task, or the producer
//! finds the flag up, unless another producer has lowered it since. That one lowers it, fences and only then reads the
//! bits, so it sees each sleeper whose flag it erased; and it clears a bit before it looks at that thread's parker, so it
//! sees each sleeper whose bit it erased. It wakes all that take only their own descendants, and one that takes any task.
//! If there was such a one it raises the flag again, for the rest. A producer that read the flag in between woke nobody,
//! so every thread that wakes looks for queued tasks, and notifies in its turn: see `pass_on_wake`.

use super::costs::TaskCosts;
use super::exclusion::Exclusions;
use super::priorities::PriorityQueue;
use super::queue::Queue;
use super::{NewTask, ThreadTasks};
use crate::sync::turns::{Pace, SharedPace};
use crate::sync::{AtomicRef, CachePadded, Parker, Sleep, set_bits};
use alloc::boxed::Box;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::*, fence};

/// These are never freed: a worker may still look at them long after its region.
#[derive(Default)]
pub struct TeamQueues {
    /// The last region in which a task was queued. Until it is theirs, waiting threads skip the queues.
    opened: AtomicU64,
    /// The last region that was cancelled.
    cancelled: AtomicU64,
    pub(super) per_thread: Box<[Queue<NewTask>]>,
    members: Box<[(AtomicRef<Parker>, AtomicRef<SharedPace>)]>,
    /// False only if no thread of the team sleeps.
    someone_sleeps: CachePadded<AtomicBool>,
    /// For each 64 threads, those that may be asleep: taking only their own descendants, and taking any task. Only a
    /// producer clears a bit, so a team with no tasks stops writing them.
    sleepers: Box<[[AtomicU64; 2]]>,
    /// For each thread, tasks with a priority. The first also has those that were made ready from outside the team.
    pub(super) by_priority: Box<[PriorityQueue]>,
    /// Whether there has ever been one.
    has_priorities: AtomicBool,
    /// Tasks whose event is not yet fulfilled.
    pub(super) detached: AtomicU32,
    pub(super) exclusions: Exclusions,
    pub(super) costs: CachePadded<TaskCosts>,
}

impl TeamQueues {
    pub fn new(capacity: u32) -> Self {
        let per_thread = (0..capacity).map(|_| Queue::new()).collect();
        Self {
            per_thread,
            by_priority: (0..capacity).map(|_| PriorityQueue::default()).collect(),
            sleepers: (0..capacity.div_ceil(u64::BITS)).map(|_| Default::default()).collect(),
            members: (0..capacity).map(|_| (AtomicRef::new(), AtomicRef::new())).collect(),
            ..Self::default()
        }
    }

    pub fn assign(&self, number: u32, thread: &'static ThreadTasks) {
        self.members[number as usize].0.set(&thread.parker);
        self.members[number as usize].1.set(&thread.waiter.pace);
    }

    fn parker(&self, number: u32) -> Option<&'static Parker> {
        self.members.get(number as usize)?.0.get()
    }

    pub(super) fn paces(&self, size: u32) -> impl Iterator<Item = Pace> + Clone {
        self.members.iter().take(size as usize).filter_map(|(_, pace)| Some(pace.get()?.get()))
    }

    pub fn wake(&self, number: u32) -> bool {
        self.parker(number).is_some_and(Parker::wake)
    }

    pub(super) fn is_open(&self, region: u64) -> bool {
        // Relaxed: a hint; the queues' locks publish the tasks, and the sleep protocol's fences order it.
        self.opened.load(Relaxed) == region
    }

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

    /// Tells this team's sleepers from those in a nested team, and those that take any task from those that
    /// take only descendants of their own.
    pub(super) fn sleep(queues: Option<&Self>, any_task: bool) -> Sleep {
        let identity = queues.map_or(0, |queues| (&raw const *queues).addr() / align_of::<Self>()) as u32;
        Sleep::MIN | u32::from(any_task) << 1 | identity << 2
    }

    pub(super) fn has_tasks(&self, size: u32) -> bool {
        self.per_thread[..size as usize].iter().any(|queue| queue.len() != 0)
            || self.has_priorities() && self.by_priority[..size as usize].iter().any(|queue| queue.urgency() != 0)
    }

    pub(super) fn has_priorities(&self) -> bool {
        self.has_priorities.load(SeqCst)
    }

    /// The task comes back if there is no memory for it.
    #[inline(never)]
    pub(super) fn insert_by_priority(&self, number: u32, task: NewTask) -> Result<(), NewTask> {
        if !self.has_priorities() {
            self.has_priorities.store(true, SeqCst);
        }
        self.by_priority[number as usize].insert(task)
    }

    pub(super) fn wake_all(&self, size: u32) {
        fence(SeqCst);
        (0..size).for_each(|number| _ = self.wake(number));
    }

    /// A thread calls this between announcing its sleep and its last look at the queues.
    pub(super) fn note_sleeper(&self, number: u32, any_task: bool) {
        let (word, bit) =
            (&self.sleepers[(number / u64::BITS) as usize][usize::from(any_task)], 1 << (number % u64::BITS));
        if word.load(SeqCst) & bit == 0 {
            word.fetch_or(bit, SeqCst);
        }
        if !self.someone_sleeps.load(SeqCst) {
            self.someone_sleeps.store(true, SeqCst);
        }
        fence(SeqCst);
    }

    pub(super) fn may_have_sleepers(&self) -> bool {
        // Relaxed: a hint for the cutoff.
        self.someone_sleeps.load(Relaxed)
    }

    /// Wakes threads, if any sleep, for a task that has just been queued.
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
        // Of the sleepers that take only descendants, any one may be the only thread that can run the task.
        self.wake_sleepers(size, false);
        if self.wake_sleepers(size, true) {
            self.someone_sleeps.store(true, SeqCst);
        }
    }

    /// Of those that take any task it wakes only one, and says whether it did.
    fn wake_sleepers(&self, size: u32, any_task: bool) -> bool {
        let sleep = Self::sleep(Some(self), any_task);
        for (first, words) in (0..size).step_by(u64::BITS as usize).zip(&self.sleepers) {
            let word = &words[usize::from(any_task)];
            for bit in set_bits(word.load(SeqCst)).take_while(|bit| first + bit < size) {
                word.fetch_and(!(1 << bit), SeqCst);
                if self.parker(first + bit).is_some_and(|parker| parker.is_in(sleep) && parker.wake()) && any_task {
                    return true;
                }
            }
        }
        false
    }
}
