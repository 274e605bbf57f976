//! One process's recording, and the recorders of its threads.

use super::destination::Destination;
use super::format::{self, Command, Process, RANK_VARIABLES, VARIABLES, Variable};
use super::ledger::Ledger;
use super::pressure::{Gauge, Throttling};
use super::recorder::Recorder;
use super::run::Run;
use super::sites::Sites;
use super::store::{Chunk, Store};
use crate::events::Event;
use crate::sys::{self, clock, errno::Errno};
use alloc::{boxed::Box, ffi::CString};
use core::cell::Cell;
use core::sync::atomic::Ordering::SeqCst;

const LONGEST_COMMAND: usize = 4096;
const LONGEST_VALUE: usize = 64;

/// Never freed: an event may arrive after the recording has stopped.
pub struct Recording {
    pub store: Store,
    pub run: Run,
    sites: Sites,
    pid: u32,
    timeline: bool,
    process: &'static Process,
    throttling: Throttling,
}

/// What a thread's slot points to.
struct Attachment {
    recording: &'static Recording,
    /// `None` if the file had no room for the thread.
    recorder: Option<Recorder>,
}

fn record_variable(store: &Store, chunk: &mut Chunk, pid: u32, name: &str) -> Option<()> {
    let value = sys::environment::get(&CString::new(name).ok()?)?.to_bytes();
    let text = [name.as_bytes(), b"=", &value[..value.len().min(LONGEST_VALUE)]].concat();
    chunk.append::<Variable>(store, pid, &text)?.length.set(text.len() as u64);
    Some(())
}

impl Recording {
    pub fn create(destination: &Destination) -> Result<&'static Self, Errno> {
        let (pid, parent) = (sys::process::id(), sys::process::parent_id());
        let (store, mut chunk) = destination.create(pid)?;
        let process: &Process = chunk.append(&store, pid, &[]).ok_or(Errno::NO_SPACE)?;
        process.pid.set(pid.into());
        process.parent.set(parent.into());
        process.timeline.set(destination.timeline.into());
        process.clock_cost.set((0..16).map(|_| clock::now().abs_diff(clock::now())).min().unwrap_or(0));

        let arguments = sys::process::arguments();
        let arguments = &arguments.as_bytes()[..arguments.len().min(LONGEST_COMMAND)];
        if let Some(command) = chunk.append::<Command>(&store, pid, arguments) {
            command.length.set(arguments.len() as u64);
        }
        let host = sys::process::host_name();
        let run: &format::Run = chunk.append(&store, pid, &host).ok_or(Errno::NO_SPACE)?;
        run.host_length.set(host.len() as u64);
        for name in RANK_VARIABLES.as_flattened().iter().chain(&VARIABLES) {
            record_variable(&store, &mut chunk, pid, name);
        }
        process.started.set(clock::now());
        let run = Run::new(run, process.started.get());
        let (sites, timeline, throttling) = (Sites::new(), destination.timeline, Throttling::new(process));
        Ok(Box::leak(Box::new(Self { store, run, sites, pid, timeline, process, throttling })))
    }

    #[inline]
    pub fn record(&'static self, slot: &Cell<*mut ()>, event: Event) {
        let known = slot.get().cast::<Attachment>();
        // SAFETY: a slot is null or holds what `attach` put there, and only its own thread uses it.
        let attachment = unsafe {
            let is_ours = !known.is_null() && core::ptr::eq((*known).recording, self);
            &mut *if is_ours { known } else { self.attach(slot) }
        };
        match &mut attachment.recorder {
            Some(recorder) => recorder.record(event),
            None => _ = self.process.dropped.0.fetch_add(1, SeqCst),
        }
    }

    #[cold]
    fn attach(&'static self, slot: &Cell<*mut ()>) -> *mut Attachment {
        let old = slot.get().cast::<Attachment>();
        // SAFETY: as in `record`. One from before a fork is left alone, since its thread may have been changing it.
        unsafe {
            if !old.is_null() && (*old).recording.pid == self.pid {
                drop(Box::from_raw(old));
            }
        }
        let ledger = Ledger::open(&self.store, &self.sites, sys::thread::id() as u32, self.timeline);
        let (run, clock_cost) = (&self.run, self.process.clock_cost.get());
        let recorder = ledger.map(|ledger| Recorder::new(ledger, Gauge::new(&self.throttling, run), run, clock_cost));
        let new = Box::into_raw(Box::new(Attachment { recording: self, recorder }));
        slot.set(new.cast());
        new
    }
}
