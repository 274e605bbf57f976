//! Running a task at once with no descriptor and no copy of its data, as little more than a call.
//!
//! Such a task is *undescribed* until something asks for the running task: it defers a child, say, or reads an ICV. Its
//! descriptor is made then, as a child of the nearest task that has one. The tasks in between have no children, groups
//! or ICVs of their own, so nothing can tell that they were left out.

use super::blocks::RESERVE;
use super::{Code, Flags, Scheduler, Task, ThreadTasks};

/// In `ThreadTasks::current`: the running task is an undescribed descendant of that one.
const UNDESCRIBED: usize = 1;

impl ThreadTasks {
    pub(super) fn runs_undescribed(&self) -> bool {
        self.current.get().addr() & UNDESCRIBED != 0
    }

    fn described_pointer(&self) -> *const Task {
        self.current.get().map_addr(|address| address & !UNDESCRIBED)
    }

    /// The running task, or else its nearest ancestor that has a descriptor.
    pub(super) fn nearest_described(&self) -> &Task {
        // SAFETY: it is running, or suspended on this thread.
        unsafe { &*self.described_pointer() }
    }

    /// Whether a task that has no dependences, event or priority is undeferred, and differs in no way from the running
    /// one, which is undescribed. That is every task below a program's own cutoff.
    #[inline(always)]
    pub fn can_call(&self, is_undeferred: bool, is_final: bool) -> bool {
        self.runs_undescribed() && (is_undeferred && !is_final || self.nearest_described().has(Flags::FINAL))
    }

    /// Runs a task of which `can_call` has said true. `scheduler` gives the thread's own.
    #[inline(always)]
    pub fn call(&self, body: impl FnOnce(), scheduler: impl FnOnce() -> Scheduler) {
        let suspended = self.current.get();
        body();
        if !self.runs_undescribed() {
            scheduler().leave_described(suspended);
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn describe_running_task(&self) -> *const Task {
        // SAFETY: a thread's state is never freed.
        let own: &'static Self = unsafe { &*core::ptr::from_ref(self) };
        let Some((block, origin)) = own.blocks.take(size_of::<Task>()).or_else(|| RESERVE.take(size_of::<Task>()))
        else {
            fatal!("no memory for a task that is already running");
        };
        let task = Task { origin, ..Task::default() };
        // SAFETY: the parent is suspended on this thread. The block is fresh and large enough.
        unsafe {
            task.inherit(self.described_pointer(), Flags::UNDEFERRED);
            task.parker.set(Some(&own.parker));
            block.cast().write(task);
        }
        self.current.set(block.cast().as_ptr());
        self.current.get()
    }
}

impl Scheduler {
    /// Runs a task that has no dependences, event or priority, unless it should be queued or needs a descriptor.
    ///
    /// # Safety
    /// The code takes the data, and may change it.
    #[inline(always)]
    pub unsafe fn try_at_once(self, code: Code, data: *mut u8, mut flags: Flags) -> bool {
        if self.thread.nearest_described().has(Flags::FINAL) {
            flags |= Flags::UNDEFERRED;
        } else if flags.contains(Flags::FINAL) {
            return false;
        }
        if !flags.contains(Flags::UNDEFERRED) {
            flags |= self.judge_cost(code.site);
            if !self.should_run_at_once(flags, 0) {
                return false;
            }
        }
        if crate::events::are_heard() || crate::config::get().settings.cancellation {
            return false;
        }
        self.note_start();
        // SAFETY: by the contract above.
        let call = || unsafe { (code.function)(data) };
        self.nested_inline(|| {
            let suspended = self.thread.current.get();
            self.thread.current.set(suspended.map_addr(|address| address | UNDESCRIBED));
            if flags.contains(Flags::TIMED) {
                self.call_timed(code.site, flags, false, call)
            } else {
                call()
            }
            if self.thread.runs_undescribed() {
                self.thread.current.set(suspended)
            } else {
                self.leave_described(suspended)
            }
        });
        true
    }

    #[inline(never)]
    fn leave_described(self, suspended: *const Task) {
        // SAFETY: the body has just ended, and with it every use of the descriptor that it was given.
        unsafe { self.end_body(self.thread.current.replace(suspended)) };
    }
}
