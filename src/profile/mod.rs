//! The listener behind `monomp profile`. It only counts and stores; the program finds names and gives advice.

mod callers;
mod constructs;
mod destination;
#[allow(dead_code, reason = "the program uses the rest")]
mod format;
pub mod labels;
mod ledger;
mod pressure;
mod quoting;
mod recorder;
mod recording;
mod run;
mod sites;
mod store;

use crate::events::{self, Event, Listener};
use crate::python;
use crate::settings::Settings;
use crate::sync::AtomicRef;
use crate::sys::{self, errno::Errno};
use core::cell::Cell;
use core::ffi::CStr;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};
use destination::Destination;
use recording::Recording;

/// The profile that is being taken, if any. It is never freed.
static CURRENT: AtomicRef<Profiler> = AtomicRef::new();
/// The settings apply only before any other start: a forked child carries on as its parent was.
static EVER_TRIED: AtomicBool = AtomicBool::new(false);

struct Profiler {
    destination: Destination,
    recording: AtomicRef<Recording>,
    /// Set in a forked child until its first event, so that one which only calls `exec` leaves no file.
    is_pending: AtomicBool,
}

impl Profiler {
    fn open(&self) -> Result<&'static Recording, Errno> {
        let recording = Recording::create(&self.destination)?;
        self.recording.set(recording);
        self.announce(recording);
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
        self.open().inspect_err(failed).ok()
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
        Errno::preserved(|| self.recording.get().or_else(|| self.open_in_child()).map(|it| it.record(slot, event)));
    }
}

/// With a trace's path, the one recording goes there and holds a timeline as well.
pub fn start(profile: Option<&CStr>, trace: Option<&CStr>) -> Result<(), Errno> {
    if !EVER_TRIED.swap(true, SeqCst) {
        sys::process::at_exit(note_end);
    }
    let destination = Destination::new(trace.or(profile).ok_or(Errno::INVALID)?, trace.is_some())?;
    let new = Profiler { destination, recording: AtomicRef::new(), is_pending: false.into() };
    let profiler = CURRENT.replace(None, new).map_err(|_| Errno::BUSY)?;
    profiler.open().inspect_err(|_| _ = CURRENT.take())?;
    events::listen(Some(profiler));
    Ok(())
}

extern "C" fn note_end() {
    if let Some(recording) = CURRENT.get().and_then(|profiler| profiler.recording.get()) {
        Errno::preserved(|| recording.run.note_end());
    }
}

pub fn stop() -> Result<(), Errno> {
    events::listen(None);
    note_end();
    let profiler = CURRENT.take().ok_or(Errno::INVALID)?;
    profiler.is_pending.store(false, SeqCst);
    profiler.recording.get().into_iter().for_each(|recording| recording.store.detach());
    Ok(())
}

/// Starts recording if MONOMP_PROFILE or MONOMP_TRACE asks for it. Called at first use.
pub fn start_from_settings(settings: &Settings) {
    let (profile, trace) = (settings.profile.as_deref(), settings.trace.as_deref());
    let Some(path) = trace.or(profile).filter(|_| !EVER_TRIED.load(SeqCst)) else { return };
    let is_for_a_block = path.to_bytes().ends_with(b"/") && path.to_string_lossy().contains("monomp-profile-");
    let (name, path) =
        (if trace.is_some() { "MONOMP_TRACE" } else { "MONOMP_PROFILE" }, quoting::quoted(path.to_bytes()));
    match Errno::preserved(|| start(profile, trace)) {
        Ok(()) => CURRENT.get().and_then(|it| it.recording.get()).into_iter().for_each(|it| it.run.count_from_start()),
        Err(Errno::BUSY) => {}
        // A worker may outlive the block of `monomp.profile` that started it, and the block's directory.
        Err(_) if is_for_a_block => {}
        Err(Errno::INVALID) => warn!("{name}={path} is no regular file or directory; running without a profile"),
        Err(error) => warn!("cannot write {name}={path}: {error}; running without a profile"),
    }
}

/// Gives a forked child a recording of its own.
pub fn reset_in_child() {
    python::frames::reset_in_child();
    let Some(profiler) = CURRENT.get() else { return };
    profiler.recording.take().into_iter().for_each(|recording| recording.store.detach());
    profiler.is_pending.store(true, SeqCst);
    events::listen(Some(profiler));
}
