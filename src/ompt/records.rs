//! What a tool can ask about: each thread's stack of begun tasks, and their regions.
//!
//! A record outlives those above it on its thread, and those of any region that its task has started. So a thread can
//! follow the chain from its running task outwards, even into another thread's records, which then stay as they are.

use super::callbacks::{Data, Frame};
use crate::events::Call;
use crate::team::Thread;
use alloc::boxed::Box;
use core::cell::Cell;
use core::ffi::c_int;
use core::ptr::{null, null_mut};
use core::sync::atomic::{Ordering::SeqCst, compiler_fence};

/// `ompt_task_flag_t`.
pub const INITIAL: u32 = 1;
pub const IMPLICIT: u32 = 2;
pub const EXPLICIT: u32 = 4;
pub const UNDEFERRED: u32 = 1 << 27;

/// `ompt_frame_flag_t`.
const APPLICATION: c_int = 1;
const CANONICAL_FRAME_ADDRESS: c_int = 0x10;
const FRAME_POINTER: c_int = 0x20;
const STACK_ADDRESS: c_int = 0x30;
/// A register that points further than this up the stack is not taken for a frame pointer.
const LARGEST_FRAME: usize = 1 << 20;

#[derive(Default)]
pub struct Region {
    pub data: Cell<Data>,
    pub size: u32,
    /// `ompt_parallel_flag_t`, or 0 for the implicit region around an initial task.
    pub flags: u32,
    /// The task that started it, if any.
    pub encountering: *const Task,
    pub return_address: usize,
}

impl Region {
    pub fn encountering(&self) -> Option<&Task> {
        // SAFETY: that task is suspended until the region has ended.
        unsafe { self.encountering.as_ref() }
    }
}

#[derive(Default)]
pub struct Task {
    /// The word of an implicit or initial task. An explicit task's is in its descriptor.
    pub own_data: Cell<Data>,
    pub explicit_data: *mut Data,
    pub frame: Frame,
    pub flags: u32,
    pub number: u32,
    pub region: *const Region,
    /// For an initial task, the region that `region` points to.
    pub _own_region: Option<Box<Region>>,
    /// An explicit task's own memory.
    pub memory: Option<(*mut u8, usize)>,
    /// The task below it on this thread, and the thread's call and that one's enter frame when it was suspended.
    pub suspended: *const Task,
    pub suspended_in: (Call, usize),
    /// The region or league that it has started.
    pub started: Cell<*mut Region>,
    /// `ompt_state_t` and `ompt_wait_id_t`, unless it is just working.
    pub state: Cell<Option<(c_int, u64)>>,
    pub is_yielding: Cell<bool>,
    /// The word of the task that stands for a wait for dependences.
    pub wait_data: Cell<Data>,
}

impl Task {
    pub fn data(&self) -> *mut Data {
        if self.explicit_data.is_null() { self.own_data.as_ptr() } else { self.explicit_data }
    }

    pub fn region(&self) -> &Region {
        // SAFETY: a region ends after its tasks.
        unsafe { &*self.region }
    }

    pub fn region_data(&self) -> *mut Data {
        self.region().data.as_ptr()
    }

    pub fn started(&self) -> Option<&Region> {
        // SAFETY: the pointer is cleared before the region is freed.
        unsafe { self.started.get().as_ref() }
    }

    /// The task that an explicit one suspended, or the one that started an implicit one's region.
    pub fn ancestor(&self) -> Option<&Task> {
        // SAFETY: a record outlives those above it.
        if self.flags & EXPLICIT != 0 { unsafe { self.suspended.as_ref() } } else { self.region().encountering() }
    }

    pub fn is_in_body(&self) -> bool {
        self.frame.exit.get() != 0 || self.flags & INITIAL != 0
    }

    /// For a task whose body the program calls itself, once `call` has returned.
    pub fn set_exit_to_caller(&self, call: Call) {
        let (frame, kind) = match call.frame_pointer.wrapping_sub(call.stack_pointer) {
            ..LARGEST_FRAME => (call.frame_pointer, FRAME_POINTER),
            _ => (call.stack_pointer, STACK_ADDRESS),
        };
        self.frame.exit_flags.set(APPLICATION | kind);
        self.frame.exit.set(frame);
    }
}

#[derive(Default)]
struct ThreadRecord {
    data: Cell<Data>,
    top: Cell<*const Task>,
}

/// The calling thread, from when the tool hears that it has begun until it has ended.
#[derive(Clone, Copy)]
pub struct Observed {
    pub thread: &'static Thread,
    record: &'static ThreadRecord,
}

impl Observed {
    pub fn begin(thread: &'static Thread) -> Self {
        let record = &*Box::leak(Box::<ThreadRecord>::default());
        thread.events().tool_slot().set(core::ptr::from_ref(record).cast_mut().cast());
        Self { thread, record }
    }

    /// # Safety
    /// No copy of this is used again.
    pub unsafe fn end(self) {
        let record = self.thread.events().tool_slot().replace(null_mut());
        compiler_fence(SeqCst);
        // SAFETY: `begin` boxed it.
        drop(unsafe { Box::from_raw(record.cast::<ThreadRecord>()) });
    }

    pub fn of(thread: &'static Thread) -> Option<Self> {
        // SAFETY: only `begin` stores anything but null there.
        Some(Self { thread, record: unsafe { thread.events().tool_slot().get().cast::<ThreadRecord>().as_ref() }? })
    }

    pub fn current() -> Option<Self> {
        Self::of(Thread::if_known()?)
    }

    pub fn data(self) -> *mut Data {
        self.record.data.as_ptr()
    }

    /// The running task. It lasts until `pop`.
    pub fn task(self) -> Option<&'static Task> {
        // SAFETY: only `push` and `pop` set it.
        unsafe { self.record.top.get().as_ref() }
    }

    pub fn call(self) -> Call {
        self.thread.events().call.get()
    }

    pub fn at(self) -> usize {
        self.thread.return_address()
    }

    /// Makes this the running task.
    pub fn push(self, task: Task) -> &'static Task {
        let suspended_in = (self.call(), self.task().map_or(0, |task| task.frame.enter.get()));
        let task = &*Box::leak(Box::new(Task { suspended: self.record.top.get(), suspended_in, ..task }));
        task.frame.exit_flags.set(FRAME_POINTER);
        task.frame.enter_flags.set(CANONICAL_FRAME_ADDRESS);
        self.set_top(task);
        task
    }

    /// Goes back to the task that the running one suspended.
    ///
    /// # Safety
    /// No reference to the running task is used again.
    pub unsafe fn pop(self) {
        let Some(&Task { suspended, suspended_in: (call, enter), .. }) = self.task() else { return };
        let task = self.record.top.get();
        self.set_top(suspended);
        self.task().inspect(|task| task.frame.enter.set(enter));
        self.thread.events().call.set(call);
        // SAFETY: `push` boxed it, and the caller vouches for the rest.
        drop(unsafe { Box::from_raw(task.cast_mut()) });
    }

    /// A tool may ask from a signal handler, which must see only whole records.
    fn set_top(self, task: *const Task) {
        compiler_fence(SeqCst);
        self.record.top.set(task);
        compiler_fence(SeqCst);
        self.thread.events().exit_frame.set(self.task().map_or(null(), |task| task.frame.exit.as_ptr()).cast_mut());
    }

    /// Notes that the running task has called the runtime, unless its body is over.
    pub fn enter_runtime(self) {
        if let Some(task) = self.task().filter(|task| task.is_in_body()) {
            task.frame.enter.set(self.call().stack_pointer);
        }
    }

    pub fn leave_runtime(self) {
        self.task().inspect(|task| task.frame.enter.set(0));
    }

    pub fn in_runtime<R>(self, action: impl FnOnce() -> R) -> R {
        let before = self.task().map(|task| (task, task.frame.enter.get()));
        self.enter_runtime();
        let result = action();
        before.inspect(|(task, enter)| task.frame.enter.set(*enter));
        result
    }
}
