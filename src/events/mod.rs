//! The one seam through which the runtime reports what it does, to a profile and to a tool. Unheard, an event is one
//! branch.

mod kinds;

pub use kinds::*;

use alloc::boxed::Box;
use core::cell::Cell;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use crossbeam_utils::CachePadded;

pub trait Listener: Sync {
    /// Called on the thread concerned. `slot` is that thread's word for the listener's own use.
    fn event(&self, slot: &Cell<*mut ()>, event: Event);
}

const PROFILE: usize = 0;
const TOOL: usize = 1;

static LISTENERS: [AtomicPtr<&'static dyn Listener>; 2] = [const { AtomicPtr::new(null_mut()) }; 2];
/// A bit for each listener. Every construct reads it, so nothing that changes shares its line.
static HEARD: CachePadded<AtomicU32> = CachePadded::new(AtomicU32::new(0));
static CALL_NOTING: AtomicPtr<fn(bool)> = AtomicPtr::new(null_mut());

/// Starts or stops a profile, possibly in the middle of a region or wait. Events in flight may still arrive.
pub fn listen(listener: Option<&'static dyn Listener>) {
    set_listener(PROFILE, listener);
}

/// A tool comes before the first region and stays, since a team's threads must agree on whether there is one.
pub fn attach_tool(listener: &'static dyn Listener) {
    set_listener(TOOL, Some(listener));
}

fn set_listener(role: usize, listener: Option<&'static dyn Listener>) {
    LISTENERS[role].store(listener.map_or(null_mut(), |listener| Box::into_raw(Box::new(listener))), Ordering::SeqCst);
    match listener {
        Some(_) => HEARD.fetch_or(1 << role, Ordering::SeqCst),
        None => HEARD.fetch_and(!(1 << role), Ordering::SeqCst),
    };
    update_call_noting();
}

/// Names the function that makes the entry points fill in `Source::call`, or stop doing so.
pub fn set_call_noting(switch: &'static fn(bool)) {
    CALL_NOTING.store(core::ptr::from_ref(switch).cast_mut(), Ordering::SeqCst);
}

/// Has calls noted if anything listens, and only then.
pub fn update_call_noting() {
    // SAFETY: only `set_call_noting` stores there.
    if let Some(switch) = unsafe { CALL_NOTING.load(Ordering::SeqCst).as_ref() } {
        switch(are_heard());
    }
}

#[inline(always)]
pub fn are_heard() -> bool {
    // Relaxed: only a hint; `deliver` loads the listener itself.
    HEARD.load(Ordering::Relaxed) != 0
}

#[inline(always)]
pub fn has_tool() -> bool {
    // Relaxed: a thread's first use, or its start by one that has had it, comes after the tool was attached.
    HEARD.load(Ordering::Relaxed) & 1 << TOOL != 0
}

/// Keeps what only a listener needs out of the caller's own code.
#[cold]
#[inline(never)]
pub fn out_of_line<R>(action: impl FnOnce() -> R) -> R {
    action()
}

/// A call from the program into the runtime.
#[derive(Clone, Copy, Default)]
pub struct Call {
    pub return_address: usize,
    /// The caller's stack pointer, which is the canonical frame address of the entry point.
    pub stack_pointer: usize,
    /// The caller's register, whether or not it keeps a frame pointer there.
    pub frame_pointer: usize,
}

/// One thread's end of the seam.
#[derive(Default)]
pub struct Source {
    slots: [Cell<*mut ()>; 2],
    pub is_muted: bool,
    /// The thread's latest call for a construct, while anything listens.
    pub call: Cell<Call>,
    /// Where the tool wants the frame from which the running task's body is called, or null.
    pub exit_frame: Cell<*mut usize>,
}

impl Source {
    #[inline(always)]
    pub fn emit<'a>(&self, event: impl FnOnce() -> Event<'a>) {
        if are_heard() {
            self.deliver(PROFILE, event());
        }
    }

    /// For an event that a profile has no use for.
    #[inline(always)]
    pub fn tell_tool<'a>(&self, event: impl FnOnce() -> Event<'a>) {
        if has_tool() {
            self.deliver(TOOL, event());
        }
    }

    pub fn tool_slot(&self) -> &Cell<*mut ()> {
        &self.slots[TOOL]
    }

    #[cold]
    #[inline(never)]
    fn deliver(&self, first: usize, event: Event) {
        // SAFETY: `set_listener` never frees what it stores.
        let listener = |role: usize| unsafe { LISTENERS[role].load(Ordering::SeqCst).as_ref() };
        if self.is_muted {
            return;
        }
        if let Some(profile) = listener(PROFILE).filter(|_| first == PROFILE) {
            profile.event(&self.slots[PROFILE], event);
        }
        if let Some(tool) = listener(TOOL) {
            tool.event(&self.slots[TOOL], event);
        }
    }

    /// Calls a body of the program's from a frame that the tool is told of.
    ///
    /// # Safety
    /// The function takes at most seven words, and those are the first of `arguments`.
    #[cold]
    #[inline(never)]
    pub unsafe fn call_for_tool(&self, function: usize, arguments: &[usize]) {
        let (mut unwanted, wanted) = (0, self.exit_frame.get());
        let words = core::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
        // SAFETY: by the contract above; and the tool keeps the word until the body has ended.
        unsafe { crate::sys::frame::call(wanted.as_mut().unwrap_or(&mut unwanted), function, &words) };
    }
}
