//! The loader's lock, and what the loader tells the library.

use super::{thread, tls};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
};
use windows_sys::Win32::System::SystemServices::{DLL_PROCESS_ATTACH, DLL_THREAD_DETACH};
use windows_sys::Win32::System::Threading::CRITICAL_SECTION;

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
    let owner = unsafe {
        let process = *((tls::thread_pointer() + PROCESS_BLOCK) as *const usize);
        let lock = *((process + LOADER_LOCK) as *const *const CRITICAL_SECTION);
        (&raw const (*lock).OwningThread).read_volatile()
    };
    owner.addr() == thread::id() as usize || is_shutting_down()
}

/// The body of `DllMain`. Nothing is done as the process ends: see `is_shutting_down`.
pub fn notify(reason: u32, on_load: extern "C" fn()) {
    match reason {
        DLL_PROCESS_ATTACH => {
            let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
            // Workers outlive a FreeLibrary.
            // SAFETY: the address is in this library, and the handle goes to a temporary.
            unsafe { GetModuleHandleExW(flags, on_load as *const u16, &mut core::ptr::null_mut()) };
            on_load();
        }
        DLL_THREAD_DETACH => thread::end(),
        _ => {}
    }
}
