//! The modules that the process has loaded, and their exports.

pub use super::pe::Module;
use alloc::{vec, vec::Vec};
use core::ptr::null_mut;
use windows_sys::Win32::Foundation::{FreeLibrary, HMODULE};
use windows_sys::Win32::System::Diagnostics::Debug::RtlPcToFileHeader;
use windows_sys::Win32::System::LibraryLoader::{GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GetModuleHandleExW};
use windows_sys::Win32::System::ProcessStatus::K32EnumProcessModules;
use windows_sys::Win32::System::Threading::GetCurrentProcess;

pub fn reset_in_child() {}

/// In the order of loading. The call can fail while another thread changes the list.
fn loaded() -> Vec<HMODULE> {
    const TRIES: usize = 8;
    let mut handles = vec![null_mut(); 256];
    for _ in 0..TRIES {
        let (room, mut needed) = (size_of_val(&*handles) as u32, 0);
        // SAFETY: the pointer and size come from one vector.
        if unsafe { K32EnumProcessModules(GetCurrentProcess(), handles.as_mut_ptr(), room, &mut needed) } != 0 {
            handles.resize(needed as usize / size_of::<HMODULE>(), null_mut());
            if needed <= room {
                break;
            }
        }
    }
    handles
}

/// The first answer that `ask` gives, in the order of loading.
pub fn find<R>(mut ask: impl FnMut(&Module) -> Option<R>) -> Option<R> {
    loaded().into_iter().filter(|handle| !handle.is_null()).find_map(|handle| {
        let mut held = null_mut();
        // SAFETY: the call checks the address. The reference that it takes keeps the module loaded meanwhile.
        unsafe {
            (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, handle.cast(), &mut held) != 0).then_some(())?;
            let answer = ask(&Module::at(held as usize));
            FreeLibrary(held);
            answer
        }
    })
}

/// What `ask` says of the module whose code is at an address. The caller is running that code, or is about to.
pub fn containing<R>(address: usize, mut ask: impl FnMut(&Module) -> R) -> Option<R> {
    let mut base = null_mut();
    // SAFETY: the call only writes the base, and a module whose code is in use stays loaded.
    unsafe { (!RtlPcToFileHeader(address as *const _, &mut base).is_null()).then(|| ask(&Module::at(base as usize))) }
}

/// The first definition of a symbol in any module.
pub fn symbol(name: &str) -> Option<usize> {
    find(|module| module.address_of(name.as_bytes()))
}
