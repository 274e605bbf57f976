//! The loader's lock.

use super::tls;
use windows_sys::Win32::System::Threading::{CRITICAL_SECTION, GetCurrentThreadId};

/// Where the thread's environment block points to the process's, and that one to the lock. Neither has moved since
/// Windows first ran on x86-64.
const PROCESS_BLOCK: usize = 0x60;
const LOADER_LOCK: usize = 0x110;

#[link(name = "ntdll")]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> bool;
}

/// Whether the process is past ending its other threads, which may have died holding any lock.
pub fn is_shutting_down() -> bool {
    RtlDllShutdownInProgress()
}

/// Whether the calling thread is in a `DllMain`, a DLL's constructor or destructor, or a thread-local's destructor.
pub fn is_locked_by_caller() -> bool {
    // SAFETY: both blocks and the lock last as long as the process. Only this thread can store its own id there.
    unsafe {
        let process = *((tls::thread_pointer() + PROCESS_BLOCK) as *const usize);
        let lock = *((process + LOADER_LOCK) as *const *const CRITICAL_SECTION);
        (&raw const (*lock).OwningThread).read_volatile().addr() == GetCurrentThreadId() as usize || is_shutting_down()
    }
}
