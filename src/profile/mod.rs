//! The listener behind `monomp profile`. It only counts and stores; the program finds names and gives advice.

mod destination;
#[allow(dead_code, reason = "the program uses the rest")]
mod format;
mod ledger;
mod pressure;
mod quoting;
mod recorder;
mod recording;
mod sites;
mod store;

use crate::events::{self, Event, Listener};
use crate::settings::Settings;
use crate::sys::errno::Errno;
use alloc::boxed::Box;
use core::cell::Cell;
use core::ffi::CStr;
use core::ptr::{from_ref, null_mut};
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};
use destination::Destination;
use recording::Recording;

/// The profile that is being taken, if any. It is never freed.
static CURRENT: AtomicPtr<Profiler> = AtomicPtr::new(null_mut());
/// The settings apply only before any other start: a forked child carries on as its parent was.
static EVER_TRIED: AtomicBool = AtomicBool::new(false);

struct Profiler {
    destination: Destination,
    recording: AtomicPtr<Recording>,
    /// Set in a forked child until its first event, so that one which only calls `exec` leaves no file.
    is_pending: AtomicBool,
}

impl Profiler {
    fn recording(&self) -> Option<&'static Recording> {
        // SAFETY: a recording is never freed.
        unsafe { self.recording.load(SeqCst).as_ref() }
    }

    fn open(&self) -> Result<&'static Recording, Errno> {
        let recording = Recording::create(&self.destination)?;
        self.recording.store(from_ref(recording).cast_mut(), SeqCst);
        Ok(recording)
    }

    #[cold]
    fn open_in_child(&self) -> Option<&'static Recording> {
        if !self.is_pending.load(SeqCst) || !self.is_pending.swap(false, SeqCst) {
            return None;
        }
        let failed = |error: &Errno| {
            // A child may outlive the profile, and its directory with it.
            if *error != Errno::NOT_FOUND {
                warn!("cannot write a forked child's profile: {error}; it runs without one");
            }
            _ = stop();
        };
        self.open().inspect_err(failed).ok().inspect(|recording| self.announce(recording))
    }

    /// The name of a file may not be the one asked for. A directory's files need no introduction.
    fn announce(&self, recording: &Recording) {
        if !self.destination.is_directory {
            let path = quoting::quoted(recording.store.path().to_bytes());
            warn!("recording a profile; to see it: monomp profile --read {path}");
        }
    }
}

impl Listener for Profiler {
    fn event(&self, slot: &Cell<*mut ()>, event: Event) {
        Errno::preserved(|| self.recording().or_else(|| self.open_in_child()).map(|it| it.record(slot, event)));
    }
}

/// With a trace's path, the one recording goes there and holds a timeline as well.
pub fn start(profile: Option<&CStr>, trace: Option<&CStr>) -> Result<(), Errno> {
    EVER_TRIED.store(true, SeqCst);
    let destination = Destination::new(trace.or(profile).ok_or(Errno::INVALID)?, trace.is_some())?;
    let new = Box::into_raw(Box::new(Profiler {
        destination,
        recording: null_mut::<Recording>().into(),
        is_pending: false.into(),
    }));
    if CURRENT.compare_exchange(null_mut(), new, SeqCst, SeqCst).is_err() {
        // SAFETY: it was never shared.
        drop(unsafe { Box::from_raw(new) });
        return Err(Errno::BUSY);
    }
    // SAFETY: from here on it is never freed.
    let profiler = unsafe { &*new };
    profiler.announce(profiler.open().inspect_err(|_| CURRENT.store(null_mut(), SeqCst))?);
    events::listen(Some(profiler));
    Ok(())
}

pub fn stop() -> Result<(), Errno> {
    events::listen(None);
    // SAFETY: a profiler is never freed.
    let profiler = unsafe { CURRENT.swap(null_mut(), SeqCst).as_ref() }.ok_or(Errno::INVALID)?;
    profiler.is_pending.store(false, SeqCst);
    profiler.recording().inspect(|recording| recording.store.detach());
    Ok(())
}

/// Starts recording if MONOMP_PROFILE or MONOMP_TRACE asks for it. Called at first use.
pub fn start_from_settings(settings: &Settings) {
    let (profile, trace) = (settings.profile.as_deref(), settings.trace.as_deref());
    let Some(path) = trace.or(profile).filter(|_| !EVER_TRIED.load(SeqCst)) else { return };
    let (name, path) =
        (if trace.is_some() { "MONOMP_TRACE" } else { "MONOMP_PROFILE" }, quoting::quoted(path.to_bytes()));
    match Errno::preserved(|| start(profile, trace)) {
        Ok(()) | Err(Errno::BUSY) => {}
        Err(Errno::INVALID) => warn!("{name}={path} is no regular file or directory; running without a profile"),
        Err(error) => warn!("cannot write {name}={path}: {error}; running without a profile"),
    }
}

/// Gives a forked child a recording of its own.
pub fn reset_in_child() {
    // SAFETY: a profiler is never freed.
    let Some(profiler) = (unsafe { CURRENT.load(SeqCst).as_ref() }) else { return };
    profiler.recording().inspect(|recording| recording.store.detach());
    profiler.recording.store(null_mut(), SeqCst);
    profiler.is_pending.store(true, SeqCst);
    events::listen(Some(profiler));
}
