//! What a benchmark's results say of the machine.

use super::text::{from_wide, to_wide};
use libloading::os::windows::Library;
use std::ffi::{CStr, c_char};
use std::ptr::null_mut;
use windows_sys::Win32::System::Registry::{HKEY_LOCAL_MACHINE, RRF_RT_REG_SZ, RegGetValueW};

fn registry_text(key: &str, name: &str) -> Option<String> {
    let (key, name) = (to_wide(key), to_wide(name));
    let text = from_wide(|buffer, room| {
        let (top, mut size) = (HKEY_LOCAL_MACHINE, room * 2);
        // SAFETY: the names are terminated, and the buffer comes with its size in bytes.
        let error = unsafe {
            RegGetValueW(top, key.as_ptr(), name.as_ptr(), RRF_RT_REG_SZ, null_mut(), buffer.cast(), &mut size)
        };
        if error == 0 { size / 2 } else { 0 }
    });
    Some(text?.to_string_lossy().trim_matches([' ', '\0']).to_owned())
}

pub fn processor() -> Option<String> {
    registry_text(r"HARDWARE\DESCRIPTION\System\CentralProcessor\0", "ProcessorNameString")
}

/// Wine is named, because its times are not those of Windows.
pub fn kernel() -> String {
    let wine = || {
        let system = Library::open_already_loaded("ntdll.dll").ok()?;
        // SAFETY: Wine's function has this type, and returns a constant C string.
        let version =
            unsafe { CStr::from_ptr(system.get::<extern "C" fn() -> *const c_char>(b"wine_get_version").ok()?()) };
        Some(format!("Wine {}", version.to_string_lossy()))
    };
    let build = || registry_text(r"SOFTWARE\Microsoft\Windows NT\CurrentVersion", "CurrentBuildNumber");
    wine().unwrap_or_else(|| format!("Windows build {}", build().unwrap_or("unknown".into())))
}

pub fn load_average() -> Option<f64> {
    None
}
