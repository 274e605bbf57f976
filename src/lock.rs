//! The program's own locks: critical sections, `omp_lock_t` and `omp_nest_lock_t`.

use crate::sync::Word;
use crate::sys::tls;
use crate::team::Thread;
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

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

/// A critical section, in four zeroed bytes that the compiler provides.
#[repr(transparent)]
pub struct Critical(Word);

impl Critical {
    pub const fn new() -> Self {
        Self(Word::new())
    }

    #[inline(always)]
    pub fn acquire(&self) {
        let stamp = PROCESS_STAMP.load(Relaxed);
        if !self.0.try_acquire_as(stamp) {
            contend(&self.0, stamp);
        }
    }

    #[inline(always)]
    pub fn release(&self) {
        self.0.release();
    }
}

#[cold]
#[inline(never)]
fn contend(word: &Word, stamp: u32) {
    word.contend(&Thread::current().runner.waiter, stamp);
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

    #[inline(always)]
    pub fn acquire(&self) {
        if self.section.0.try_acquire_as(PROCESS_STAMP.load(Relaxed)) {
            self.holder.store(tls::thread_pointer(), Relaxed);
        } else {
            self.reenter_or_wait();
        }
    }

    #[cold]
    #[inline(never)]
    fn reenter_or_wait(&self) {
        if self.holder.load(Relaxed) == tls::thread_pointer() {
            self.reentries.fetch_add(1, Relaxed);
        } else {
            contend(&self.section.0, PROCESS_STAMP.load(Relaxed));
            self.holder.store(tls::thread_pointer(), Relaxed);
        }
    }

    #[inline(always)]
    pub fn release(&self) {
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
#[repr(transparent)]
pub struct Simple(Word);

impl Simple {
    const STAMP: u32 = 2;

    pub const fn new() -> Self {
        Self(Word::new())
    }

    #[inline(always)]
    pub fn set(&self) {
        if !self.test() {
            contend(&self.0, Self::STAMP);
        }
    }

    #[inline(always)]
    pub fn test(&self) -> bool {
        self.0.try_acquire_as(Self::STAMP)
    }

    #[inline(always)]
    pub fn unset(&self) {
        self.0.release();
    }
}

/// Who holds a nestable lock: the task, except in the routines of OpenMP 2.5.
#[derive(Clone, Copy)]
pub enum Holder {
    Task,
    Thread,
}

impl Holder {
    /// An even number other than 0. Bit 1 keeps the two kinds apart.
    fn stamp(self) -> u32 {
        let thread = Thread::current();
        match self {
            Self::Task => thread.runner.task().id() << 2,
            Self::Thread => thread.id << 2 | 2,
        }
    }
}

/// An `omp_nest_lock_t`: eight bytes, aligned to four.
#[repr(C)]
pub struct Nestable {
    /// Holds its holder's stamp.
    word: Word,
    /// Relaxed: used only under the lock.
    depth: AtomicU32,
}

impl Nestable {
    pub const fn new() -> Self {
        Self { word: Word::new(), depth: AtomicU32::new(0) }
    }

    pub fn set(&self, holder: Holder) {
        if self.test(holder) == 0 {
            self.word.contend_among(&Thread::current().runner.waiter, holder.stamp());
            self.depth.store(1, Relaxed);
        }
    }

    /// The new depth, or 0 if another holds the lock.
    pub fn test(&self, holder: Holder) -> u32 {
        let stamp = holder.stamp();
        if self.word.stamp() != stamp && !self.word.try_acquire_as(stamp) {
            return 0;
        }
        let depth = self.depth.load(Relaxed) + 1;
        self.depth.store(depth, Relaxed);
        depth
    }

    pub fn unset(&self) {
        let depth = self.depth.load(Relaxed).saturating_sub(1);
        self.depth.store(depth, Relaxed);
        if depth == 0 {
            self.word.release();
        }
    }
}
