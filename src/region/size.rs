//! How many threads a region gets.

use super::{Strict, elastic};
use crate::config;
use crate::icv::Icvs;
use crate::settings::{MAX_THREADS, NO_LIMIT};
use crate::team::{Frame, League, Thread};
use core::sync::atomic::{AtomicU32, Ordering::*};

/// Until the program sets the cap, MONOMP_MAX_THREADS does.
const UNSET: u32 = 0;
/// Relaxed: a number that guards no other data.
static CAP: AtomicU32 = AtomicU32::new(UNSET);

/// Caps the default teams of every thread; 0 lifts the cap. This is not a first use.
pub fn set_cap(cap: u32) {
    CAP.store(if cap == 0 { u32::MAX } else { cap }, Relaxed);
    Thread::if_known().inspect(|thread| thread.promised_cap.set(u32::MAX));
}

/// `u32::MAX` if there is none.
#[inline(always)]
pub fn cap() -> u32 {
    match CAP.load(Relaxed) {
        UNSET => config::get().settings.max_threads.wrapping_sub(1).saturating_add(1),
        cap => cap,
    }
}

#[inline(always)]
fn uncapped_default(icvs: &Icvs) -> u32 {
    if icvs.num_threads == 0 { config::get().default_team } else { icvs.num_threads }
}

/// The answer to `omp_get_max_threads`. Callers size buffers by it, so it binds until they ask again.
#[inline(always)]
pub fn promise(thread: &Thread) -> u32 {
    let cap = cap();
    thread.promised_cap.set(cap);
    uncapped_default(&thread.icvs()).min(cap)
}

#[inline(always)]
pub(super) fn is_surely_one(thread: &'static Thread, asked: u32) -> bool {
    let icvs = thread.icvs();
    asked == 1
        || asked == 0 && icvs.num_threads == 1
        || thread.member().frame.nest.get().active_level >= icvs.max_active_levels.into()
}

#[inline(always)]
fn default_size(thread: &Thread, icvs: &Icvs) -> u32 {
    uncapped_default(icvs).min(cap()).min(thread.promised_cap.get())
}

/// A size that the next region will not exceed, for a caller that must allocate for it beforehand.
pub fn at_most(thread: &'static Thread, asked: u32) -> u32 {
    let icvs = thread.icvs();
    match asked {
        _ if is_surely_one(thread, asked) => 1,
        0 => default_size(thread, &icvs),
        asked => asked,
    }
    .min(icvs.thread_limit.min(MAX_THREADS))
}

/// The size to try for, of which all but one thread may have been counted in `inner.reserved`.
#[inline(always)]
pub(super) fn choose(thread: &'static Thread, outer: &Frame, inner: &Frame, icvs: &Icvs, asked: u32) -> u32 {
    if is_surely_one(thread, asked) {
        return 1;
    }
    let mut size = asked;
    if asked == 0 {
        size = default_size(thread, icvs);
        if icvs.dynamic && size > 1 {
            size = size.min(elastic::join_callers());
            inner.elastic.set(true);
        }
    }
    if icvs.thread_limit != NO_LIMIT || size > MAX_THREADS {
        size = reserve(outer.league(), size, icvs.thread_limit);
        inner.reserved.set(size - 1);
    }
    size
}

#[cold]
fn reserve(league: &League, wanted: u32, limit: u32) -> u32 {
    if wanted > MAX_THREADS && limit > MAX_THREADS {
        warn_once!("a team of {wanted} threads was asked for, but the most is {MAX_THREADS}; using that");
    }
    let granted = |busy: u32| (wanted.min(MAX_THREADS) - 1).min(limit.saturating_sub(1 + busy));
    let (Ok(before) | Err(before)) = league.busy.fetch_update(SeqCst, SeqCst, |busy| Some(busy + granted(busy)));
    granted(before) + 1
}

/// Undoes what `choose` counted.
#[inline(always)]
pub(super) fn release(frame: &Frame) {
    if frame.reserved.get() != 0 {
        frame.league().busy.fetch_sub(frame.reserved.take(), SeqCst);
    }
    if frame.elastic.get() {
        frame.elastic.set(false);
        elastic::leave_callers();
    }
}

#[cold]
pub(super) fn complain(strict: Strict, asked: u32, size: u32) {
    let message = strict.message.map(|message| message.to_string_lossy()).unwrap_or_default();
    let separator = if message.is_empty() { "" } else { ": " };
    let text =
        format_args!("num_threads(strict) asks for {asked} threads, but only {size} can be had{separator}{message}");
    if strict.fatal { crate::report::fatal(text) } else { crate::report::say(text) }
}
