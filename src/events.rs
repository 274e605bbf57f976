//! The one seam through which regions, tasks and waits are reported. Unheard, an event is one branch.

use alloc::boxed::Box;
use core::cell::Cell;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitKind {
    /// A worker between regions.
    Idle,
    Barrier,
    /// For the rest of the team, at the end of a region.
    Join,
    Tasks,
    /// For an earlier iteration, or for what another thread of the team publishes.
    Turn,
    Lock,
}

/// A `site` is the address of the function that the compiler outlined.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// On the primary, before it wakes the team.
    RegionBegin {
        site: usize,
        size: u32,
    },
    /// On the primary, after the join.
    RegionEnd,
    /// On each thread of the team, around the region's body.
    /// `team` tells apart regions that run at the same time.
    WorkBegin {
        site: usize,
        team: usize,
        number: u32,
        size: u32,
    },
    WorkEnd,
    TaskBegin {
        site: usize,
    },
    TaskEnd,
    /// Only a wait that is not over at the first look. It ends before the thread runs a task.
    WaitBegin(WaitKind),
    WaitEnd,
    /// Inside a wait: the thread stops spinning.
    Sleep,
    Wake,
    /// The thread enters a loop whose chunks go to whoever is free.
    DynamicLoop,
    /// On the creator.
    ThreadCreated,
    /// Inside a wait: another thread ran on this one's CPU.
    Contended,
}

pub trait Listener: Sync {
    /// Called on the thread concerned. `slot` is that thread's word for the listener's own use.
    fn event(&self, slot: &Cell<*mut ()>, event: Event);
}

static LISTENER: AtomicPtr<&'static dyn Listener> = AtomicPtr::new(null_mut());

/// Starts or stops listening, possibly in the middle of a region or wait. Events in flight may still arrive.
pub fn listen(listener: Option<&'static dyn Listener>) {
    LISTENER.store(listener.map_or(null_mut(), |listener| Box::into_raw(Box::new(listener))), Ordering::SeqCst);
}

pub fn are_heard() -> bool {
    // Relaxed: only a hint; `deliver` loads it again.
    !LISTENER.load(Ordering::Relaxed).is_null()
}

/// One thread's end of the seam.
#[derive(Default)]
pub struct Source {
    slot: Cell<*mut ()>,
    pub is_muted: bool,
}

impl Source {
    pub fn emit(&self, event: impl FnOnce() -> Event) {
        if are_heard() {
            self.deliver(event());
        }
    }

    #[cold]
    #[inline(never)]
    fn deliver(&self, event: Event) {
        // SAFETY: `listen` never frees what it stores.
        if let Some(listener) = unsafe { LISTENER.load(Ordering::SeqCst).as_ref() }.filter(|_| !self.is_muted) {
            listener.event(&self.slot, event);
        }
    }
}
