//! Time, in nanoseconds.

fn ask(query: unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> i32, clock: libc::clockid_t) -> u64 {
    let mut time = timespec(0);
    // SAFETY: both queries only write the timespec.
    unsafe { query(clock, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

pub fn timespec(nanoseconds: u64) -> libc::timespec {
    libc::timespec { tv_sec: (nanoseconds / 1_000_000_000) as _, tv_nsec: (nanoseconds % 1_000_000_000) as _ }
}

pub fn now() -> u64 {
    ask(libc::clock_gettime, libc::CLOCK_MONOTONIC)
}

/// The time as of the last scheduler tick, at a quarter of the cost of `now`.
pub fn coarse_now() -> u64 {
    ask(libc::clock_gettime, libc::CLOCK_MONOTONIC_COARSE)
}

pub(super) fn since_boot() -> u64 {
    ask(libc::clock_gettime, libc::CLOCK_BOOTTIME)
}

/// For timing short intervals, at a third of the cost of `now`.
pub fn ticks() -> u64 {
    // SAFETY: `rdtsc` has no preconditions.
    #[cfg(target_arch = "x86_64")]
    return unsafe { core::arch::x86_64::_rdtsc() };
    #[cfg(not(target_arch = "x86_64"))]
    now()
}

/// The length of an interval in `ticks`. The first call measures their rate, which takes 20 µs.
pub fn nanoseconds_in(interval: u64) -> u64 {
    super::super::common::ticks::nanoseconds_in(interval, now, ticks)
}

pub fn resolution() -> u64 {
    ask(libc::clock_getres, libc::CLOCK_MONOTONIC)
}

/// CPU time used by every thread of the process.
pub fn process_cpu_time() -> u64 {
    ask(libc::clock_gettime, libc::CLOCK_PROCESS_CPUTIME_ID)
}

pub fn thread_cpu_time() -> u64 {
    ask(libc::clock_gettime, libc::CLOCK_THREAD_CPUTIME_ID)
}

/// CPU time used by any process, or `None` if it has ended.
pub fn cpu_time_of_process(process: u32) -> Option<u64> {
    cpu_time_of(process, 2)
}

/// Likewise for a thread of this process.
pub fn cpu_time_of_thread(thread: i32) -> Option<u64> {
    cpu_time_of(thread as u32, 6)
}

/// The kernel makes a clock's number from the id and three bits that give its kind.
fn cpu_time_of(id: u32, kind: u32) -> Option<u64> {
    Some(ask(libc::clock_gettime, (!id << 3 | kind) as libc::clockid_t)).filter(|&time| time != 0 && id < 1 << 28)
}

/// Sleeps for about this long; a signal may cut it short.
pub fn nap(nanoseconds: u64) {
    // SAFETY: the remainder may be null.
    unsafe { libc::nanosleep(&timespec(nanoseconds), core::ptr::null_mut()) };
}
