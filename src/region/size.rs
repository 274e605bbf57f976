//! How many threads a region gets.
//!
//! Libraries size buffers by `omp_get_max_threads`, and may ask again in the same call. So a thread's teams grow only
//! at a *safe point*, where it is known to be between calls. Some also divide their work alike in two regions, so a
//! thread that is about to report a safe point shrinks there too. For any other, a lower cap holds at once.
//!
//! Under balancing, the share that a thread took up at its last safe point acts as a cap of its own.

use super::cap::{self, cap};
use super::share::{self, note_wanted};
use super::{dynamic, known_libraries};
use crate::balance::{self, Timing, openblas};
use crate::config;
use crate::icv::Icvs;
use crate::python::{self, Setter};
use crate::settings::{MAX_THREADS, NO_LIMIT, Settings};
use crate::sys::{clock, errno::Errno};
use crate::team::{Bounds, ContentionGroup, Frame, Thread};
use core::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

/// When the cap last changed, on the coarse clock but never twice the same.
static CHANGED_AT: AtomicU64 = AtomicU64::new(0);
/// Whether Python's threads have been asked for a safe point since then.
static HAS_ASKED_PYTHON: AtomicBool = AtomicBool::new(false);
/// The report may never come, so a lower cap waits only this long for it.
const REPORT_PATIENCE_NS: u64 = 5_000_000_000;

pub fn listen_to_python() {
    python::on_safe_point(&(safe_point as fn()));
}

/// Caps the default teams of every thread; 0 lifts the cap. This is not a first use.
pub fn set_cap(cap: u32) {
    listen_to_python();
    HAS_ASKED_PYTHON.store(python::can_request(), SeqCst);
    let _ = CHANGED_AT.fetch_update(SeqCst, SeqCst, |before| Some(clock::coarse_now().max(before + 1)));
    cap::store(cap);
    if let Some(thread) = Thread::if_known() {
        release_cap(thread);
        // Inside a library's limit, the size that it saved has yet to be written back.
        thread.capped_answer.update(|answer| answer.filter(|&(_, icv)| icv != thread.icvs().num_threads));
    }
    python::request();
}

/// Turns balancing on. The calling thread joins now, and others at their first use or their next safe point. This is
/// not a first use. False if it cannot be had.
pub fn start_balancing(settings: &Settings) -> bool {
    Errno::preserved(|| {
        listen_to_python();
        balance::start(settings);
        safe_point();
        share::cover_openblas();
        python::request();
        balance::is_on()
    })
}

fn release_cap(thread: &Thread) {
    // A worker has no share of its own, and keeps its primary's.
    if thread.is_outside_regions() || !balance::is_on() {
        thread.bounds.update(|bounds| Bounds { cap: thread.caller.held(), ..bounds });
    }
    thread.cap_change_seen.set(CHANGED_AT.load(SeqCst));
}

/// The calling thread is between library calls, unless it is inside a region.
pub fn safe_point() {
    let Some(thread) = Thread::if_known() else { return share::at_safe_point() };
    if thread.is_outside_regions() {
        // A forked child joins when it has looked at its CPUs again.
        if thread.bounds.get().default_team != 0 {
            share::join(thread);
        }
        share::at_safe_point();
        release_cap(thread);
        note_wanted(thread);
    }
}

/// The thread's bounds, brought up to date.
pub fn bounds(thread: &'static Thread) -> Bounds {
    let before = thread.bounds.get();
    if before.default_team != 0 && before.cap <= cap() { before } else { tighten_bounds(thread) }
}

#[cold]
fn tighten_bounds(thread: &'static Thread) -> Bounds {
    let (changed_at, mut bounds) = (CHANGED_AT.load(SeqCst), thread.bounds.get());
    if bounds.default_team == 0 {
        bounds.default_team = config::get().callers_default_team();
        share::join(thread);
    } else if thread.cap_change_seen.get() != changed_at
        && clock::coarse_now() < changed_at + REPORT_PATIENCE_NS
        && HAS_ASKED_PYTHON.load(SeqCst)
        && python::runs_this_thread()
    {
        return bounds;
    }
    bounds.cap = bounds.cap.min(cap()).min(thread.caller.held());
    thread.bounds.set(bounds);
    note_wanted(thread);
    bounds
}

fn uncapped(bounds: Bounds, icvs: &Icvs) -> u32 {
    if icvs.num_threads == 0 { bounds.default_team } else { icvs.num_threads }
}

/// The answer to `omp_get_max_threads`, which no default team exceeds before the thread's next safe point.
pub fn promise(thread: &'static Thread) -> u32 {
    let (bounds, icvs) = (bounds(thread), thread.icvs());
    let size = uncapped(bounds, &icvs);
    if size > bounds.cap {
        thread.capped_answer.set(Some((bounds.cap, icvs.num_threads)));
    } else if thread.capped_answer.get().is_some_and(|(_, hidden)| hidden == icvs.num_threads) && balance::is_on() {
        // Shares come and go, and the user may later choose any of their values.
        thread.capped_answer.set(None);
    }
    size.min(bounds.cap)
}

/// `omp_set_num_threads`. Libraries save the size and write it back, and a cap must not outlive its lifting that way.
/// So writing the cap puts back the size that it hid, though still under that cap until the next safe point.
pub fn set_default(thread: &'static Thread, size: u32) {
    let (bounds, icvs) = (bounds(thread), thread.icvs());
    let (current, is_lower) = (icvs.num_threads, size < uncapped(bounds, &icvs));
    let saved = thread.capped_answer.get().filter(|&(answer, _)| answer == size).map(|(_, hidden)| hidden);
    let asks_who = !thread.caller.is(Timing::Never) && !thread.caller.is(Timing::AtEachRegion);
    let setter =
        (asks_who && thread.is_outside_regions()).then(|| Errno::preserved(|| python::identify_setter(current)));
    let hidden = match setter.unwrap_or(Setter::Unknown) {
        // PyTorch writes on each thread what it has read on one.
        Setter::Unknown => saved.or((size == bounds.cap && size == cap() && is_lower).then_some(current)),
        Setter::User => saved.filter(|&hidden| hidden != current),
        Setter::Limit => None,
        Setter::Restore(before) => {
            openblas::note_write_back(size);
            let size = before.unwrap_or(if size <= uncapped(bounds, &icvs) { current } else { size });
            thread.change_icvs(|icvs| icvs.num_threads = size);
            thread.capped_answer.set(None);
            return note_wanted(thread);
        }
    };
    thread.change_icvs(|icvs| icvs.num_threads = hidden.unwrap_or(size));
    if hidden.is_some() {
        thread.caller.hold_at_most(size);
        thread.bounds.update(|bounds| Bounds { cap: size.min(thread.caller.held()), ..bounds });
    } else {
        thread.capped_answer.update(|answer| answer.filter(|&(answer, _)| size < answer));
        if thread.is_outside_regions() {
            release_cap(thread);
        }
    }
    note_wanted(thread);
}

pub(super) fn is_surely_one(thread: &'static Thread, asked: u32) -> bool {
    let icvs = thread.icvs();
    asked == 1 || asked == 0 && icvs.num_threads == 1 || thread.nesting().active_level >= icvs.max_active_levels.into()
}

fn wanted(thread: &'static Thread, icvs: &Icvs, asked: u32) -> u32 {
    match asked {
        _ if is_surely_one(thread, asked) => 1,
        0 => {
            let bounds = bounds(thread);
            uncapped(bounds, icvs).min(bounds.cap)
        }
        asked => asked,
    }
}

/// A size that the next region will not exceed, for a caller that must allocate for it beforehand.
pub fn at_most(thread: &'static Thread, asked: u32) -> u32 {
    wanted(thread, &thread.icvs(), asked).min(thread.icvs().thread_limit).min(MAX_THREADS)
}

/// The size to try for, of which all but one thread may have been counted in `inner.reserved`.
pub(super) fn choose(thread: &'static Thread, inner: &Frame, icvs: &Icvs, asked: u32, site: usize) -> u32 {
    let mut size = wanted(thread, icvs, asked);
    if asked == 0 && icvs.dynamic && size > 1 {
        size = size.min(dynamic::join_callers());
        inner.dynamic.set(true);
    }
    if asked == 0 && thread.caller.is(Timing::AtEachRegion) {
        size = size.min(thread.caller.share());
    }
    // A library that plans for the default size, or for one that it set itself, may have been overruled.
    let is_cut =
        size < asked || asked == 0 && (icvs.num_threads != 0 || size == 1 || size < bounds(thread).default_team);
    if is_cut && !known_libraries::is_ordinary_code(thread, site) {
        size = known_libraries::planned_size(thread, site)
            .map_or(size, |planned| if asked == 0 { planned.max(size) } else { asked });
    }
    if icvs.thread_limit != NO_LIMIT || size > MAX_THREADS {
        size = reserve(thread.member().frame.contention_group(), size, icvs.thread_limit);
        inner.reserved.set(size - 1);
    }
    size
}

#[cold]
fn reserve(contention_group: &ContentionGroup, wanted: u32, limit: u32) -> u32 {
    if wanted > MAX_THREADS && limit > MAX_THREADS {
        warn_once!("a team of {wanted} threads was asked for, but the most is {MAX_THREADS}; using that");
    }
    let granted = |busy: u32| (wanted.min(MAX_THREADS) - 1).min(limit.saturating_sub(1 + busy));
    let (Ok(before) | Err(before)) =
        contention_group.busy.fetch_update(SeqCst, SeqCst, |busy| Some(busy + granted(busy)));
    granted(before) + 1
}

/// Undoes what `choose` counted.
pub(super) fn release(frame: &Frame) {
    if frame.reserved.get() != 0 {
        frame.contention_group().busy.fetch_sub(frame.reserved.take(), SeqCst);
    }
    if frame.dynamic.get() {
        frame.dynamic.set(false);
        dynamic::leave_callers();
    }
}

#[cold]
pub(super) fn complain(is_fatal: bool, message: &core::ffi::CStr, asked: u32, size: u32) {
    let message = message.to_string_lossy();
    let separator = if message.is_empty() { "" } else { ": " };
    let text =
        format_args!("num_threads(strict) asks for {asked} threads, but only {size} can be had{separator}{message}");
    if is_fatal { crate::report::fatal(text) } else { crate::report::say(text) }
}
