//! This process, its children and the user's others.

use super::text::from_wide;
use libloading::Library;
use libloading::os::windows::{self, LOAD_WITH_ALTERED_SEARCH_PATH};
use std::ffi::OsString;
use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use windows_sys::Win32::Foundation::{FILETIME, STILL_ACTIVE};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetExitCodeProcess, GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
    QueryFullProcessImageNameW, TerminateProcess,
};

/// An anonymous pipe cannot be waited for.
const PIPE_INTERVAL: Duration = Duration::from_millis(10);

pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}

/// An exception's code has its two top bits set.
pub fn has_crashed(status: ExitStatus) -> bool {
    exit_code(status).cast_unsigned() >> 28 == 0xc
}

pub fn exit_at_once(status: i32) -> ! {
    // SAFETY: the handle is this process's own.
    unsafe { TerminateProcess(GetCurrentProcess(), status.cast_unsigned()) };
    std::process::abort()
}

/// # Safety
/// The library's constructors run.
pub unsafe fn load_library(path: &Path, _is_global: bool) -> Result<Library, libloading::Error> {
    // SAFETY: the caller vouches for the library.
    unsafe { windows::Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }.map(Library::from)
}

/// Starts a child that ends with this process, as it would if it had taken this one's place. Its own children go on.
pub fn spawn_tied(command: &mut Command) -> io::Result<Child> {
    static JOB: LazyLock<Option<OwnedHandle>> = LazyLock::new(|| {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
        // SAFETY: the result is null or a handle that nothing else owns, and the limits come with their size.
        unsafe {
            let job = OwnedHandle::try_from(HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null()))).ok()?;
            let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
            SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size);
            Some(job)
        }
    });
    let child = command.spawn()?;
    if let Some(job) = &*JOB {
        // SAFETY: both handles are open.
        unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) };
    }
    Ok(child)
}

pub fn spawn_disposable(command: &mut Command) -> io::Result<Child> {
    // SAFETY: the call only sets flags, which children inherit: a crash then opens no dialog.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
    spawn_tied(command)
}

/// libomp registers itself in its process's environment, which ends with it.
pub fn clear_up_after(_child: &Child) {}

/// Leaves Ctrl-C and Ctrl-Break to the children, which the console tells too.
pub fn outlive_interrupts() {
    extern "system" fn ignore(_event: u32) -> i32 {
        1
    }
    // SAFETY: the handler has the signature that the console calls it with. Unlike a null one, it is not inherited.
    unsafe { SetConsoleCtrlHandler(Some(ignore), 1) };
}

pub fn is_readable(pipe: &impl AsRawHandle, timeout: Duration) -> bool {
    let start = Instant::now();
    loop {
        let mut waiting = 0;
        // SAFETY: the handle is open, and the call only writes the count. It fails once the pipe is closed.
        let is_open =
            unsafe { PeekNamedPipe(pipe.as_raw_handle(), null_mut(), 0, null_mut(), &mut waiting, null_mut()) };
        if is_open == 0 || waiting > 0 {
            return true;
        }
        let Some(left) = timeout.checked_sub(start.elapsed()) else { return false };
        std::thread::sleep(left.min(PIPE_INTERVAL));
    }
}

pub fn open_process(process: u32, access: u32) -> io::Result<OwnedHandle> {
    // SAFETY: the result is null or a handle that nothing else owns.
    let handle = unsafe { HandleOrNull::from_raw_handle(OpenProcess(access, 0, process)) };
    handle.try_into().map_err(|_| io::Error::last_os_error())
}

/// The program alone: Windows documents no way to read another process's arguments.
pub fn arguments_of(process: u32) -> Vec<OsString> {
    let Ok(process) = open_process(process, PROCESS_QUERY_LIMITED_INFORMATION) else { return Vec::new() };
    // SAFETY: the handle is open, and the buffer comes with its size.
    let program = from_wide(|buffer, mut size| unsafe {
        if QueryFullProcessImageNameW(process.as_raw_handle(), 0, buffer, &mut size) == 0 { 0 } else { size }
    });
    Vec::from_iter(program)
}

pub fn cpu_time_of(process: u32) -> Option<u64> {
    let process = open_process(process, PROCESS_QUERY_LIMITED_INFORMATION).ok()?;
    let (mut status, [mut start, mut end, mut kernel, mut user]) = (0, [FILETIME::default(); 4]);
    // SAFETY: the handle is open, and the calls only write their results.
    let is_known = unsafe {
        GetExitCodeProcess(process.as_raw_handle(), &mut status) != 0
            && GetProcessTimes(process.as_raw_handle(), &mut start, &mut end, &mut kernel, &mut user) != 0
    };
    let nanoseconds = |time: FILETIME| (u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)) * 100;
    (is_known && status.cast_signed() == STILL_ACTIVE).then(|| nanoseconds(kernel) + nanoseconds(user))
}

pub fn now() -> Option<u64> {
    let (mut ticks, mut each_second) = (0, 0);
    // SAFETY: the calls only write their results.
    unsafe { (QueryPerformanceCounter(&mut ticks), QueryPerformanceFrequency(&mut each_second)) };
    (i128::from(ticks) * 1_000_000_000).checked_div(each_second.into())?.try_into().ok()
}

pub fn id_namespace() -> u64 {
    0
}

/// The user's own folder for monomp's files.
pub fn data_directory() -> PathBuf {
    let local = std::env::var_os("LOCALAPPDATA").map(PathBuf::from).filter(|path| path.is_absolute());
    local.unwrap_or_else(std::env::temp_dir).join("monomp")
}

pub fn jobs_directory() -> PathBuf {
    data_directory().join("balance")
}
