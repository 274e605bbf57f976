//! Time, in nanoseconds.

use super::handle::Owned;
use crate::sys::common;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use windows_sys::Win32::Foundation::{FILETIME, HANDLE};
use windows_sys::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};
use windows_sys::Win32::System::Threading::*;
use windows_sys::Win32::System::WindowsProgramming::QueryThreadCycleTime;

/// The performance counter is read without a system call.
pub use now as coarse_now;

const SECOND: u64 = 1_000_000_000;

fn frequency() -> u64 {
    /// Relaxed: it guards no other data, and every writer stores the same number.
    static KNOWN: AtomicU64 = AtomicU64::new(0);
    if KNOWN.load(Relaxed) == 0 {
        let mut frequency = 0;
        // SAFETY: the call only writes the number, and cannot fail.
        unsafe { QueryPerformanceFrequency(&mut frequency) };
        KNOWN.store(frequency as u64, Relaxed);
    }
    KNOWN.load(Relaxed)
}

/// Alike in every process.
pub fn now() -> u64 {
    const USUAL_FREQUENCY: u64 = 10_000_000;
    let mut count = 0;
    // SAFETY: the call only writes the number, and cannot fail.
    unsafe { QueryPerformanceCounter(&mut count) };
    match (count as u64, frequency()) {
        (count, USUAL_FREQUENCY) => count * (SECOND / USUAL_FREQUENCY),
        (count, frequency) => count / frequency * SECOND + count % frequency * SECOND / frequency,
    }
}

/// For timing short intervals.
pub fn ticks() -> u64 {
    // SAFETY: `rdtsc` has no preconditions.
    unsafe { core::arch::x86_64::_rdtsc() }
}

/// The length of an interval in `ticks`.
pub fn nanoseconds_in(interval: u64) -> u64 {
    common::ticks::nanoseconds_in(interval, now, ticks)
}

pub fn resolution() -> u64 {
    SECOND.div_ceil(frequency())
}

/// The system waits in whole milliseconds. Its longest finite wait is 49 days.
pub(super) fn milliseconds(nanoseconds: u64) -> u32 {
    nanoseconds.div_ceil(1_000_000).min(u64::from(INFINITE - 1)) as u32
}

pub(super) fn nanoseconds(time: FILETIME) -> u64 {
    (u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)).wrapping_mul(100)
}

/// What the system has counted of a process or a thread.
#[derive(Default)]
pub(super) struct Times {
    pub created: u64,
    pub system: u64,
    user: u64,
}

type GetTimes = unsafe extern "system" fn(HANDLE, *mut FILETIME, *mut FILETIME, *mut FILETIME, *mut FILETIME) -> i32;

impl Times {
    fn ask(get: GetTimes, object: HANDLE) -> Option<Self> {
        let [mut created, mut ended, mut system, mut user] = [FILETIME::default(); 4];
        // SAFETY: the call checks the handle, and writes only the four times.
        let is_known = unsafe { get(object, &mut created, &mut ended, &mut system, &mut user) } != 0;
        let [created, system, user] = [created, system, user].map(nanoseconds);
        is_known.then_some(Self { created, system, user })
    }

    pub fn of_process() -> Self {
        // SAFETY: the call has no preconditions.
        Self::ask(GetProcessTimes, unsafe { GetCurrentProcess() }).unwrap_or_default()
    }

    fn on_cpu(self) -> u64 {
        self.system + self.user
    }
}

/// CPU time used by every thread of the process.
pub fn process_cpu_time() -> u64 {
    Times::of_process().on_cpu()
}

/// From the thread's cycles, since its times grow only at the clock's interrupts. Wine has only the times.
pub fn thread_cpu_time() -> u64 {
    let mut cycles = 0;
    // SAFETY: the call only writes the number.
    super::errno::Errno::preserved(|| unsafe {
        match QueryThreadCycleTime(GetCurrentThread(), &mut cycles) {
            0 => Times::ask(GetThreadTimes, GetCurrentThread()).map_or(0, Times::on_cpu),
            _ => nanoseconds_in(cycles >> 10) << 10,
        }
    })
}

/// CPU time used by any process, or `None` if it has ended.
pub fn cpu_time_of_process(process: u32) -> Option<u64> {
    // SAFETY: the call has no preconditions.
    cpu_time_of(GetProcessTimes, unsafe {
        OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE, 0, process)
    })
}

/// Likewise for a thread of this process.
pub fn cpu_time_of_thread(thread: i32) -> Option<u64> {
    // SAFETY: the call has no preconditions.
    cpu_time_of(GetThreadTimes, unsafe {
        OpenThread(THREAD_QUERY_LIMITED_INFORMATION | THREAD_SYNCHRONIZE, 0, thread as u32)
    })
}

/// One that has ended can be opened for as long as anyone has a handle to it.
fn cpu_time_of(get: GetTimes, opened: HANDLE) -> Option<u64> {
    let object = Owned::new(opened).ok()?;
    // SAFETY: the handle is open.
    let has_ended = unsafe { WaitForSingleObject(object.0, 0) } == 0;
    Times::ask(get, object.0).filter(|_| !has_ended).map(Times::on_cpu)
}

/// Sleeps for at least about this long.
pub fn nap(nanoseconds: u64) {
    // SAFETY: the call has no preconditions.
    unsafe { Sleep(milliseconds(nanoseconds)) };
}
