//! The program's own locks: critical sections, `omp_lock_t` and `omp_nest_lock_t`.

use crate::events::{self, Endpoint, Event, MutexKind, MutexStep};
use crate::sync::RawLock;
use crate::sys::tls;
use crate::team::Thread;
use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

/// Fetches the calling thread, which a lock needs only when it must wait.
pub trait Caller: FnOnce() -> &'static Thread {}
impl<F: FnOnce() -> &'static Thread> Caller for F {}

/// Serves every atomic operation that the processor cannot do.
pub static ATOMIC: Critical = Critical::new();
pub static UNNAMED_CRITICAL: Reentrant = Reentrant::new();

/// Grows with each fork. Relaxed: it changes only while the process has one thread.
static PROCESS_STAMP: AtomicU32 = AtomicU32::new(2);

/// Makes critical sections that the parent's threads held count as free: those threads will never leave.
pub fn reset_in_child() {
    PROCESS_STAMP.fetch_add(2, Relaxed);
    UNNAMED_CRITICAL.reset_in_child();
}

/// Tells listeners of a step on a lock. A thread that has no state has nothing to tell them with.
#[inline(always)]
fn report<T>(lock: *const T, kind: MutexKind, step: MutexStep) {
    if events::are_heard() {
        events::out_of_line(move || {
            Thread::if_known().inspect(|thread| thread.emit(|| Event::Mutex { kind, step, address: lock.addr() }));
        });
    }
}

/// Runs `take`, which says how many times the caller then holds the lock, and returns that.
#[inline(always)]
fn acquire<T>(lock: &T, kind: MutexKind, is_test: bool, take: impl FnOnce() -> u32) -> u32 {
    if !events::are_heard() {
        return take();
    }
    events::out_of_line(move || {
        report(lock, kind, MutexStep::Acquire { is_test });
        let depth = take();
        match depth {
            0 => {}
            1 => report(lock, kind, MutexStep::Acquired { is_test }),
            _ => report(lock, kind, MutexStep::Nested(Endpoint::Begin)),
        }
        depth
    })
}

#[inline(always)]
fn release<T>(lock: &T, kind: MutexKind, give_up: impl FnOnce()) {
    if !events::are_heard() {
        return give_up();
    }
    events::out_of_line(move || {
        report(lock, kind, MutexStep::Released);
        give_up();
    });
}

/// A critical section, in four zeroed bytes that the compiler provides.
#[repr(transparent)]
pub struct Critical(RawLock);

impl Critical {
    pub const fn new() -> Self {
        Self(RawLock::new())
    }

    fn kind(&self) -> MutexKind {
        if core::ptr::eq(self, &ATOMIC) { MutexKind::Atomic } else { MutexKind::Critical }
    }

    #[inline(always)]
    pub fn acquire(&self, caller: impl Caller) {
        acquire(self, self.kind(), false, move || {
            self.acquire_unreported(caller);
            1
        });
    }

    #[inline(always)]
    pub fn release(&self) {
        release(self, self.kind(), move || self.release_unreported());
    }

    pub fn acquire_unreported(&self, caller: impl Caller) {
        let stamp = PROCESS_STAMP.load(Relaxed);
        if !self.0.try_acquire_as(stamp) {
            contend(&self.0, stamp, caller);
        }
    }

    pub fn release_unreported(&self) {
        self.0.release();
    }
}

#[cold]
#[inline(never)]
fn contend(lock: &RawLock, stamp: u32, caller: impl Caller) {
    lock.contend(&caller().tasks.waiter, stamp);
}

/// GCC's unnamed critical section. Two libraries that each brought a libgomp had one each, and could call
/// one another from inside it, so its holder may enter again.
#[repr(align(128))]
pub struct Reentrant {
    section: Critical,
    // Relaxed, both: they are written under the lock, and a thread finds its own pointer only if it stored it.
    holder: AtomicUsize,
    reentries: AtomicU32,
}

impl Reentrant {
    const fn new() -> Self {
        Self { section: Critical::new(), holder: AtomicUsize::new(0), reentries: AtomicU32::new(0) }
    }

    pub fn acquire(&self, caller: impl Caller) {
        if !events::are_heard() && self.section.0.try_acquire_as(PROCESS_STAMP.load(Relaxed)) {
            self.holder.store(tls::thread_pointer(), Relaxed);
        } else {
            self.reenter_or_wait(caller);
        }
    }

    #[cold]
    #[inline(never)]
    fn reenter_or_wait(&self, caller: impl Caller) {
        if self.holder.load(Relaxed) == tls::thread_pointer() {
            self.reentries.fetch_add(1, Relaxed);
        } else {
            self.section.acquire(caller);
            self.holder.store(tls::thread_pointer(), Relaxed);
        }
    }

    pub fn release(&self) {
        if events::are_heard() || self.reentries.load(Relaxed) != 0 {
            return self.release_in_general();
        }
        self.holder.store(0, Relaxed);
        self.section.release_unreported();
    }

    #[cold]
    #[inline(never)]
    fn release_in_general(&self) {
        if self.reentries.load(Relaxed) == 0 {
            self.holder.store(0, Relaxed);
            self.section.release();
        } else {
            self.reentries.fetch_sub(1, Relaxed);
        }
    }

    fn reset_in_child(&self) {
        self.holder.store(0, Relaxed);
        self.reentries.store(0, Relaxed);
    }
}

/// An `omp_lock_t`: four bytes, the smaller of the two vendors' sizes.
#[derive(Default)]
#[repr(transparent)]
pub struct OmpLock(RawLock);

impl OmpLock {
    /// The word of a lock that is set, while no thread sleeps on it. That of a free one is 0.
    pub const STAMP: u32 = 2;

    pub fn init(place: &mut MaybeUninit<Self>, hint: u32) {
        report(place.write(Self::default()), MutexKind::Lock, MutexStep::Init { hint });
    }

    /// A lock owns nothing outside its own bytes, so this matters only to listeners.
    pub fn destroy(lock: *const Self) {
        report(lock, MutexKind::Lock, MutexStep::Destroy);
    }

    pub fn set(&self, caller: impl Caller) {
        acquire(self, MutexKind::Lock, false, move || {
            if !self.0.try_acquire_as(Self::STAMP) {
                contend(&self.0, Self::STAMP, caller);
            }
            1
        });
    }

    pub fn test(&self) -> bool {
        acquire(self, MutexKind::Lock, true, move || self.0.try_acquire_as(Self::STAMP).into()) != 0
    }

    pub fn unset(&self) {
        release(self, MutexKind::Lock, move || self.0.release());
    }
}

/// Who holds a nestable lock: the task, except in the routines of OpenMP 2.5.
#[derive(Clone, Copy)]
pub enum Holder {
    Task,
    Thread,
}

/// The bits of a stamp, and of the word beside it, that hold a part of the task's id.
const TASK_IN_STAMP: u32 = (1 << 14) - 2;
const DEPTH: u32 = (1 << 24) - 1;

impl Holder {
    /// A stamp, and what goes beside the depth. Together they hold the thread's id and 21 bits of the task's.
    fn marks(self, thread: &Thread) -> (u32, u32) {
        let task = match self {
            Self::Task => thread.task().id(),
            Self::Thread => 0,
        };
        ((thread.id + 1) << 14 | task << 1 & TASK_IN_STAMP, task >> 13 << 24)
    }
}

/// An `omp_nest_lock_t`: eight bytes, aligned to four.
#[derive(Default)]
#[repr(C)]
pub struct OmpNestLock {
    /// Holds its holder's stamp.
    lock: RawLock,
    /// The depth, and the holder's second mark. Relaxed: used only under the lock.
    depth: AtomicU32,
}

impl OmpNestLock {
    pub fn init(place: &mut MaybeUninit<Self>, hint: u32) {
        report(place.write(Self::default()), MutexKind::NestLock, MutexStep::Init { hint });
    }

    pub fn destroy(lock: *const Self) {
        report(lock, MutexKind::NestLock, MutexStep::Destroy);
    }

    /// Another task of the same thread cannot go on before this one does, so waiting for it would never end. The call
    /// goes through instead, as it does in libomp, where the lock belongs to the thread.
    pub fn set(&self, holder: Holder, thread: &Thread) {
        let (stamp, mark) = holder.marks(thread);
        acquire(self, MutexKind::NestLock, false, move || {
            if (self.lock.stamp() ^ stamp) & !TASK_IN_STAMP != 0 {
                if !self.lock.try_acquire_as(stamp) {
                    self.lock.contend_among(&thread.tasks.waiter, stamp);
                }
                self.depth.store(mark, Relaxed);
            }
            self.deepen()
        });
    }

    /// The new depth, or 0 if another holds the lock.
    pub fn test(&self, holder: Holder, thread: &Thread) -> u32 {
        let (stamp, mark) = holder.marks(thread);
        acquire(self, MutexKind::NestLock, true, move || {
            if self.lock.stamp() != stamp || self.depth.load(Relaxed) & !DEPTH != mark {
                if !self.lock.try_acquire_as(stamp) {
                    return 0;
                }
                self.depth.store(mark, Relaxed);
            }
            self.deepen()
        })
    }

    fn deepen(&self) -> u32 {
        let before = self.depth.load(Relaxed);
        if before & DEPTH == DEPTH {
            fatal!("a nestable lock has been set {DEPTH} times over, which is the most that it can count");
        }
        self.depth.store(before + 1, Relaxed);
        (before + 1) & DEPTH
    }

    pub fn unset(&self) {
        match self.depth.load(Relaxed) {
            before if before & DEPTH > 1 => {
                self.depth.store(before - 1, Relaxed);
                report(self, MutexKind::NestLock, MutexStep::Nested(Endpoint::End));
            }
            _ => release(self, MutexKind::NestLock, move || self.lock.release()),
        }
    }
}
