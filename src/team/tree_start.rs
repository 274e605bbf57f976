//! Starting many workers at once. Each new one starts some of the rest, and is the first to touch its own state, which
//! puts that page on its memory node.

use super::Thread;
use super::pool::WorkerMain;
use super::thread::Home;
use crate::sync::{Parker, Sleep};
use crate::sys;
use alloc::{boxed::Box, vec::Vec};
use core::cell::Cell;
use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// It is wide because each thread that starts others gets an arena from `malloc`.
pub const FAN_OUT: u32 = 16;

#[repr(align(4096))]
struct Page(MaybeUninit<Home>);

/// One worker to start. Each `Cell` has one writer, who then lowers `pending`.
struct Errand {
    id: u32,
    page: *mut Page,
    stack_size: usize,
    main: WorkerMain,
    primary: &'static Parker,
    /// How many of the following errands are this worker's to run.
    others: Cell<usize>,
    handle: Cell<Option<sys::thread::Handle>>,
    state: Cell<Option<&'static Thread>>,
    /// One for the thread that starts the worker, and one for the worker.
    pending: AtomicU32,
}

/// # Safety
/// The caller holds that much of `pending`, and does not use the errand again: the primary may free it.
unsafe fn report(errand: *const Errand, count: u32) {
    // SAFETY: by the contract above.
    unsafe {
        let primary = (*errand).primary;
        (*errand).pending.fetch_sub(count, SeqCst);
        primary.wake();
    }
}

/// # Safety
/// There are that many errands, and nobody else runs them.
unsafe fn run(first: *const Errand, count: usize) {
    let span = (FAN_OUT as usize).pow(count.saturating_sub(1).max(1).ilog(FAN_OUT as usize));
    for index in (0..count).step_by(span) {
        // SAFETY: by the contract above. An errand lasts until this thread has reported on it.
        unsafe {
            let (errand, others) = (first.add(index), span.min(count - index) - 1);
            (*errand).others.set(others);
            match sys::thread::spawn(begin, errand.cast_mut().cast(), (*errand).stack_size) {
                Ok(handle) => {
                    (*errand).handle.set(Some(handle));
                    report(errand, 1);
                }
                Err(_) => (0..=others).for_each(|step| report(errand.add(step), 2)),
            }
        }
    }
}

extern "C" fn begin(argument: *mut c_void) -> *mut c_void {
    let errand = argument.cast_const().cast::<Errand>();
    // SAFETY: `run` passes an errand, which lasts until this thread has reported. Its page is this thread's, for good.
    let (main, state) = unsafe {
        run(errand.add(1), (*errand).others.get());
        let (main, state) = ((*errand).main, Thread::new_in(&mut (*(*errand).page).0, (*errand).id));
        (*errand).state.set(Some(state));
        report(errand, 1);
        (main, state)
    };
    main((&raw const *state).cast_mut().cast())
}

/// Makes a state for each id, and gives it to `each`, with its worker's handle unless that could not be started.
pub(super) fn start(
    primary: &'static Thread,
    ids: core::ops::Range<u32>,
    stack_size: usize,
    main: WorkerMain,
    mut each: impl FnMut(&'static Thread, Option<sys::thread::Handle>),
) {
    let (pages, primary) = (Box::leak(Box::<[Page]>::new_uninit_slice(ids.len())), &*primary.tasks.parker);
    let errand = |(id, page): (u32, &mut MaybeUninit<Page>)| Errand {
        id,
        page: page.as_mut_ptr(),
        stack_size,
        main,
        primary,
        others: Cell::new(0),
        handle: Cell::new(None),
        state: Cell::new(None),
        pending: AtomicU32::new(2),
    };
    let errands: Vec<Errand> = ids.zip(pages).map(errand).collect();
    // SAFETY: the errands are new, and last until every report is in.
    unsafe { run(errands.as_ptr(), errands.len()) };
    for errand in &errands {
        let is_over = || errand.pending.load(SeqCst) == 0;
        while !is_over() && !primary.park(Sleep::MIN, None, is_over) {}
        // SAFETY: no worker was started to use the page.
        let state = errand.state.get().unwrap_or_else(|| Thread::new_in(unsafe { &mut (*errand.page).0 }, errand.id));
        each(state, errand.handle.get());
    }
}
