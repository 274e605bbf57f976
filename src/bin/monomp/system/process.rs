//! This process, its children and the user's others.

use libloading::Library;
use libloading::os::unix::{self, RTLD_GLOBAL, RTLD_NOW};
use std::ffi::{OsStr, OsString, c_int};
use std::fs;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

pub(super) fn user() -> u32 {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() }
}

/// As a shell gives it: the status, or 128 plus the signal.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1)
}

pub fn has_crashed(status: ExitStatus) -> bool {
    status.signal().is_some()
}

/// Ends the process without running any library's destructors.
pub fn exit_at_once(status: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

/// Loads a library with every symbol bound. `is_global` lets later libraries bind to it.
///
/// # Safety
/// The library's constructors run.
pub unsafe fn load_library(path: &Path, is_global: bool) -> Result<Library, libloading::Error> {
    // SAFETY: the caller vouches for the library.
    unsafe { unix::Library::open(Some(path), RTLD_NOW | if is_global { RTLD_GLOBAL } else { 0 }) }.map(Library::from)
}

/// Starts a child that neither outlives this process nor dumps core.
pub fn spawn_disposable(command: &mut Command) -> std::io::Result<Child> {
    // SAFETY: both calls are async-signal-safe.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            Ok(())
        })
    };
    command.spawn()
}

/// Removes what libomp and libiomp5 leave behind when a process does not reach `exit`.
pub fn clear_up_after(child: &Child) {
    // SAFETY: `getuid` has no preconditions.
    let user = unsafe { libc::getuid() };
    _ = fs::remove_file(format!("/dev/shm/__KMP_REGISTERED_LIB_{}_{user}", child.id()));
}

/// Whether a read would return at once, after waiting at most `timeout` for that.
pub fn is_readable(pipe: &impl AsRawFd, timeout: Duration) -> bool {
    let mut request = libc::pollfd { fd: pipe.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: one request is passed, and one is announced.
    unsafe { libc::poll(&mut request, 1, timeout.as_millis().try_into().unwrap_or(c_int::MAX)) > 0 }
}

/// The command that started a process, as far as it can be read.
pub fn arguments_of(process: u32) -> Vec<OsString> {
    let line = fs::read(format!("/proc/{process}/cmdline")).unwrap_or_default();
    let words = line.strip_suffix(b"\0").unwrap_or(&line).split(|&byte| byte == 0);
    words.map(|word| OsStr::from_bytes(word).into()).collect()
}

/// In nanoseconds. `None` for a process that has ended or is stopped.
pub fn cpu_time_of(process: u32) -> Option<u64> {
    let status = fs::read(format!("/proc/{process}/stat")).ok()?;
    // The state follows the program's name, which may hold anything.
    let state = status.rsplit(|&byte| byte == b')').next()?.get(1)?;
    let mut clock = 0;
    // SAFETY: the call only writes the clock's number.
    let has_clock = unsafe { libc::clock_getcpuclockid(process as libc::pid_t, &mut clock) } == 0;
    (has_clock && !b"TZX".contains(state)).then(|| read_clock(clock))?
}

/// The library's clock, in nanoseconds.
pub fn now() -> Option<u64> {
    read_clock(libc::CLOCK_MONOTONIC)
}

fn read_clock(clock: libc::clockid_t) -> Option<u64> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes the time.
    (unsafe { libc::clock_gettime(clock, &mut time) } == 0)
        .then(|| time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64)
}

/// The namespace in which this process's id holds.
pub fn id_namespace() -> u64 {
    fs::metadata("/proc/self/ns/pid").map_or(0, |status| status.ino())
}

/// Where the user's jobs keep their records, unless a setting says otherwise.
pub fn jobs_directory() -> PathBuf {
    format!("/dev/shm/monomp-{}", user()).into()
}
