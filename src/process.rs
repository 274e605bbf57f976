//! The life of the process and its application threads: loading, first use, a thread's end, fork and pause.

use crate::events::{self, Event};
use crate::icv::Icvs;
use crate::sync::wait;
use crate::sys::{self, errno::Errno, modules, tls};
use crate::team::{Member, Thread, pool};
use crate::{balance, config, lock, ompt, profile, region, threadprivate};
use core::ffi::c_void;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// How long a thread that is ending waits for events. The program may never fulfil them, as on its way out of an error.
const EVENT_PATIENCE_S: u64 = 10;
static USED: AtomicBool = AtomicBool::new(false);

/// Runs in the library's constructor, or at first use if another's constructor gets there before. It starts nothing.
pub fn load() {
    static LOADED: AtomicBool = AtomicBool::new(false);
    if LOADED.swap(true, SeqCst) {
        return;
    }
    Errno::preserved(config::note_load);
    // SAFETY: each handler is sound at its step. They are registered now so that no fork can fall between first use
    // and their registration, and so that in a child they run before those of libraries that call OpenMP from theirs.
    unsafe { sys::process::at_fork([before_fork, after_fork_in_parent, after_fork_in_child]) };
}

/// Runs before the destructors of what was constructed before the first use, which tasks may need.
extern "C" fn at_exit() {
    if let Some(thread) = Thread::if_known().filter(|thread| thread.is_in_initial_task()) {
        finish_tasks(thread);
    }
}

/// Completes the tasks that a thread made outside any region. False if some are left.
fn finish_tasks(thread: &'static Thread) -> bool {
    let finished = thread.root().scheduler().finish_initial_task(EVENT_PATIENCE_S * 1_000_000_000);
    if !finished {
        warn!(
            "a thread ended with a detached task whose event did not come in {EVENT_PATIENCE_S} s; dropping its tasks"
        );
    }
    finished
}

extern "C" fn before_fork() {
    threadprivate::before_fork();
}

unsafe extern "C" fn after_fork_in_parent() {
    // SAFETY: libc ran `before_fork` on this thread.
    unsafe { threadprivate::after_fork() };
}

/// The child abandons whatever other threads had, in whatever state it was, and builds anew when it needs to.
unsafe extern "C" fn after_fork_in_child() {
    // SAFETY: libc ran `before_fork` on this thread, which is now the only one.
    unsafe {
        threadprivate::after_fork();
        pool::reset_in_child();
        region::reset_in_child();
        crate::device::helpers::reset_in_child();
        ompt::reset_in_child();
    }
    lock::reset_in_child();
    modules::reset_in_child();
    if let Some(thread) = Thread::if_known() {
        // SAFETY: as above.
        unsafe { thread.isolate() };
        Errno::preserved(|| thread.binding.undo_in_child());
    }
    config::reset_in_child();
    profile::reset_in_child();
}

/// The calling thread's id. Compilers ask for it long before any region, so this is not a first use.
pub fn thread_id() -> u32 {
    Thread::quickly().unwrap_or_else(|| identify()).id
}

#[cold]
#[inline(never)]
fn identify() -> &'static Thread {
    let locals = tls::locals();
    // SAFETY: only states are stored there, and they are never freed.
    unsafe { locals.identified.get().cast::<Thread>().as_ref() }.unwrap_or_else(|| {
        let thread = Errno::preserved(pool::caller_state);
        locals.identified.set((&raw const *thread).cast());
        watch_for_end(thread);
        thread
    })
}

/// On the first call, this is the thread's first use of the runtime, and perhaps the process's.
pub fn current_thread() -> &'static Thread {
    Thread::quickly().unwrap_or_else(|| find_or_set_up())
}

pub fn current_member() -> Member {
    current_thread().member()
}

#[cold]
#[inline(never)]
extern "C" fn find_or_set_up() -> &'static Thread {
    Thread::if_known().unwrap_or_else(|| {
        load();
        let (thread, settings) = (identify(), &config::get().settings);
        pool::set_lending(settings.share_workers);
        if !USED.swap(true, SeqCst) {
            wait::set_policy(settings.wait);
            sys::process::at_exit(at_exit);
            Errno::preserved(|| profile::start_from_settings(settings));
        }
        if settings.balance {
            region::size::listen_to_python();
            Errno::preserved(|| balance::start(settings));
        }
        thread.attach(Icvs::initial(settings));
        if !thread.is_ending.get() {
            pool::count_caller();
        }
        if balance::is_on() {
            // This joins the thread, even if none of its regions will need its bounds.
            region::size::bounds(thread);
        }
        Errno::preserved(|| ompt::begin_thread(thread, settings));
        thread
    })
}

fn watch_for_end(thread: &'static Thread) {
    // SAFETY: `on_thread_end` takes a state.
    if !unsafe { sys::thread::call_at_end(on_thread_end, (&raw const *thread).cast_mut().cast()) } {
        warn_once!("no thread-specific key is to be had, so the workers of threads that end will not be reused");
    }
}

/// The program's own destructors may still use OpenMP. So this lets their first round go by, with the thread's
/// settings and team intact; a use after that sets the thread up again, and libc then calls this again.
unsafe extern "C" fn on_thread_end(state: *mut c_void) {
    // SAFETY: `watch_for_end` stored a state, and states are never freed.
    let (thread, locals): (&'static Thread, _) = (unsafe { &*state.cast() }, tls::locals());
    if !locals.ending.replace(true) {
        return watch_for_end(thread);
    }
    let used = Thread::if_known().is_some();
    balance::leave(&thread.caller);
    // After pthread_exit inside a region its workers may still be running, and a late event would touch its state.
    if used && !(thread.is_in_initial_task() && finish_tasks(thread)) {
        return;
    }
    thread.tell_tool(|| Event::ThreadEnd);
    threadprivate::end_thread(thread.id);
    thread.detach();
    pool::recycle_caller(thread, used && !thread.is_ending.get());
}

/// Turns balancing on, or with `if_set` does so only if the settings ask for it. False if it cannot be had.
pub fn start_balancing(if_set: bool) -> bool {
    load();
    let settings = config::preview();
    if_set && !settings.balance || region::size::start_balancing(&settings)
}

/// `monomp_safe_point`, which is not a first use.
pub fn declare_safe_point() {
    let thread = Thread::quickly().unwrap_or_else(|| identify());
    if thread.is_outside_regions() {
        thread.declares_safe_points.set(true);
        region::share::keep_teams_steady(thread);
        region::size::safe_point();
    }
}

/// `omp_pause_resource`. Idle workers sleep by themselves, so only a hard pause has threads to end.
/// False inside a region, where it is not allowed.
pub fn pause(hard: bool) -> bool {
    let thread = current_thread();
    if thread.is_outside_regions() {
        thread.tasks.trim();
        if hard {
            pool::end_workers(Some(thread));
        }
    }
    thread.is_outside_regions()
}

/// An `error` directive that takes effect at run time.
pub fn error_directive(message: &[u8], is_fatal: bool) {
    if let Some(thread) = Thread::if_known() {
        thread.tell_tool(|| Event::Error { message, is_fatal });
    }
    crate::report::directive(message, is_fatal);
}

/// A `flush` directive.
pub fn flush() {
    core::sync::atomic::fence(SeqCst);
    if events::has_tool() {
        current_thread().tell_tool(|| Event::Flush);
    }
}

/// Ends a construct that keeps no state, and so costs nothing unless there is a listener.
#[inline(always)]
pub fn report_construct_end() {
    if events::are_heard() {
        events::out_of_line(|| current_member().report_construct_end());
    }
}
