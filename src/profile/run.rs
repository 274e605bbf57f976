//! What is recorded of the process as a whole: its time outside regions, and its use of the machine.

use super::format;
use crate::balance;
use crate::sys::usage::{self, Paging};
use crate::sys::{clock, modules, sandbox};
use core::ops::Range;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

/// A sandbox might end the process for asking.
fn ask<T>(question: fn() -> T) -> Option<T> {
    (!sandbox::has_appeared()).then(question)
}

pub struct Run {
    record: &'static format::Run,
    /// Outermost regions, of any thread.
    open: AtomicU32,
    last_closed: AtomicU64,
    at_start: Option<Paging>,
    /// The process's, at its first region: only from then on is the CPU time of OpenMP's own threads known.
    first_cpu_time: AtomicU64,
    /// The runtime's.
    pub own_code: Range<usize>,
}

impl Run {
    pub fn new(record: &'static format::Run, started: u64) -> Self {
        let own_code = modules::containing((Self::new as *const ()).addr(), modules::Module::code).unwrap_or_default();
        let (at_start, first_cpu_time) = (ask(usage::paging), 0.into());
        Self { record, open: 0.into(), last_closed: started.into(), at_start, first_cpu_time, own_code }
    }

    /// For a profile of the whole process, which begins to record only at its first use of OpenMP.
    pub fn count_from_start(&self) {
        if self.at_start.is_some() {
            self.record.before.set(usage::age().unwrap_or(0).max(clock::thread_cpu_time()));
        }
    }

    /// An outermost region has begun. Returns the serial time that it ends.
    #[inline]
    pub fn open(&self, time: u64) -> u64 {
        if self.open.fetch_add(1, SeqCst) != 0 {
            return 0;
        }
        let serial = time.saturating_sub(self.last_closed.load(SeqCst));
        // No other thread gets here until this region has closed.
        self.record.between.add(serial);
        serial
    }

    #[inline]
    pub fn close(&self, time: u64) {
        self.last_closed.fetch_max(time, SeqCst);
        self.open.fetch_sub(1, SeqCst);
    }

    pub fn read_usage(&self) {
        self.record.is_balanced.set(balance::is_on().into());
        if let Some(cpu_time) = ask(clock::process_cpu_time) {
            self.record.cpu_time.set(cpu_time.saturating_sub(self.first_cpu_time.load(SeqCst)));
        }
        self.read_paging();
    }

    fn read_paging(&self) -> Option<()> {
        let (start, now) = (self.at_start?, ask(usage::paging)?);
        self.record.page_faults.set(now.faults.saturating_sub(start.faults));
        self.record.peak_pages.set(now.peak_pages);
        self.record.system_time.set(now.system_time.saturating_sub(start.system_time));
        Some(())
    }

    /// A thread is about to open its first outermost region. This takes the loader's lock.
    pub fn note_caller(&self) {
        _ = self.first_cpu_time.compare_exchange(0, ask(clock::process_cpu_time).unwrap_or(0), SeqCst, SeqCst);
        let has_pool = |module: &modules::Module| {
            module.address_of(b"blas_cpu_number").filter(|_| !module.imports_any(&[b"GOMP_", b"__kmpc_"]))
        };
        if modules::find(has_pool).is_some() {
            self.record.has_openblas_pool.set(1);
        }
    }

    pub fn note_end(&self) {
        if self.open.load(SeqCst) == 0 {
            self.record.after.set(clock::now().saturating_sub(self.last_closed.load(SeqCst)));
        }
        self.read_paging();
    }
}
