//! A caller's side of balancing: joining, and choosing when its share takes effect.

use super::cap::cap;
use crate::balance::{self, Caller, Timing};
use crate::config;
use crate::python;
use crate::sys::{errno::Errno, modules};
use crate::team::Thread;

/// Stands for a thread that has turned balancing on without using OpenMP, so that OpenBLAS gets a share.
static STAND_IN: Caller = Caller::new();

/// Sees that the process has a caller, and that its forks will, even if it never uses OpenMP.
pub(super) fn cover_openblas() {
    if Thread::if_known().is_none_or(|thread| thread.caller.is(Timing::Never)) {
        stand_in();
    }
    python::after_each_fork(&(rejoin_for_openblas as fn()));
}

fn stand_in() {
    balance::leave(&STAND_IN);
    STAND_IN.set_timing(if python::runs_this_thread() { Timing::InPython } else { Timing::WhenDeclared });
    balance::join(&STAND_IN, None, None);
}

/// A child that uses only NumPy would never call the runtime.
fn rejoin_for_openblas() {
    if balance::openblas::is_loaded() {
        Errno::preserved(stand_in);
    }
}

pub(super) fn at_safe_point() {
    own_caller().take_up_share();
    balance::openblas::at_safe_point();
}

fn own_caller() -> &'static Caller {
    Thread::if_known().map(|thread| &thread.caller).filter(|caller| !caller.is(Timing::Never)).unwrap_or(&STAND_IN)
}

/// Makes an application thread one of the job's callers, if there is balancing and it is not one yet.
pub(super) fn join(thread: &'static Thread) {
    let caller = &thread.caller;
    if !balance::is_on() || !caller.is(Timing::Never) || thread.is_ending.get() {
        return;
    }
    Errno::preserved(|| {
        let (config, is_pythons) = (config::get(), python::runs_this_thread());
        let will_report = is_pythons || thread.declares_safe_points.get();
        caller.set_timing(match will_report {
            true if is_pythons => Timing::InPython,
            // PyTorch counts in one region and fills in the next, so its teams must not change between them.
            false if modules::symbol(python::TORCH_SETTER).is_none() => Timing::AtEachRegion,
            _ => Timing::WhenDeclared,
        });
        note_wanted(thread);
        balance::join(caller, Some(&thread.tasks.waiter.slept), config.sets_masks().then_some(&config.cpus));
        // Any other thread might never grow again. A forked child may be inside a call, and must not grow yet.
        if will_report {
            caller.hold_at_most(caller.share());
        }
    });
}

/// Tells the monitor how many threads the caller could use, so that others can have the rest.
pub(super) fn note_wanted(thread: &Thread) {
    if !thread.caller.is(Timing::Never) && thread.is_outside_regions() {
        let icvs = thread.icvs();
        let size = Some(icvs.num_threads).filter(|&size| size != 0).unwrap_or(u32::MAX);
        thread.caller.set_wanted(size.min(cap()).min(icvs.thread_limit));
    }
}

/// For a thread that declares safe points, or says by `omp_set_dynamic(0)` that it relies on the size of its teams.
pub fn keep_teams_steady(thread: &Thread) {
    if thread.caller.is(Timing::AtEachRegion) {
        thread.caller.set_timing(Timing::WhenDeclared);
    }
}

/// The calling thread's share, if it has one.
pub fn of_this_thread() -> Option<u32> {
    Some(own_caller().share()).filter(|&share| share != u32::MAX)
}

/// # Safety
/// No other thread exists.
pub(super) unsafe fn reset_in_child() {
    // SAFETY: by the contract above.
    unsafe { balance::reset_in_child() };
    python::reset_in_child();
    STAND_IN.reset();
    if let Some(thread) = Thread::if_known() {
        thread.caller.set_timing(Timing::Never);
    }
}
