//! An application thread's first use and its end. The library's own version hangs on libc's thread destructors.

use crate::icv::Icvs;
use crate::team::{Thread, pool};

pub fn current_thread() -> &'static Thread {
    let thread = pool::caller_state();
    pool::count_caller();
    thread.attach(Icvs::initial(&crate::config::get().settings));
    thread
}

/// Applies the settings, once, before any execution.
pub fn start() {
    let settings = &crate::config::get().settings;
    pool::set_lending(settings.share_workers);
    crate::sync::wait::set_policy(settings.wait);
}

pub fn end_thread() {
    let thread = Thread::current();
    thread.detach();
    pool::recycle_caller(thread, true);
}

pub fn end_workers() {
    pool::end_workers(Thread::current());
}
