//! The system's accounts of CPU time and paging. Times are in nanoseconds.

use super::clock::{self, Times};
use super::{groups, pages};
pub use crate::sys::common::accounts::Paging;
use alloc::vec::Vec;
use core::ffi::c_void;
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::SystemInformation::GetSystemTimePreciseAsFileTime;
use windows_sys::Win32::System::Threading::{GetActiveProcessorGroupCount, GetCurrentProcess};
use windows_sys::Win32::System::WindowsProgramming::SYSTEM_PROCESSOR_PERFORMANCE_INFORMATION as Performance;

const PROCESSOR_PERFORMANCE: u32 = 8;

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtQuerySystemInformation(class: u32, answer: *mut c_void, room: u32, used: *mut u32) -> i32;
    fn NtQuerySystemInformationEx(
        class: u32,
        query: *const u16,
        size: u32,
        answer: *mut c_void,
        room: u32,
        used: *mut u32,
    ) -> i32;
}

/// For each CPU, the time that it has spent idle, and in total. Zeros where that is not known.
pub fn by_cpu() -> Vec<[u64; 2]> {
    // SAFETY: the call has no preconditions.
    let (count, mut cpus) = (unsafe { GetActiveProcessorGroupCount() }, Vec::new());
    for group in 0..count {
        let (mut rows, mut used) = ([Performance::default(); groups::WIDTH as usize], 0);
        let (answer, room) = (rows.as_mut_ptr().cast(), size_of_val(&rows) as u32);
        // SAFETY: the pointer and size come from one array, which a failure leaves zero.
        unsafe {
            match count {
                1 => NtQuerySystemInformation(PROCESSOR_PERFORMANCE, answer, room, &mut used),
                _ => NtQuerySystemInformationEx(PROCESSOR_PERFORMANCE, &group, 2, answer, room, &mut used),
            }
        };
        cpus.resize(usize::from(group) * rows.len(), [0; 2]);
        // The kernel's time takes in the idle time.
        let times = |row: &Performance| [row.IdleTime, row.KernelTime + row.UserTime].map(|time| 100 * time as u64);
        cpus.extend(rows.iter().take(used as usize / size_of::<Performance>()).map(times));
    }
    cpus
}

/// The same, summed over these CPUs.
pub fn of_cpus(cpus: &[u32]) -> (u64, u64) {
    crate::sys::common::accounts::sum(&by_cpu(), cpus)
}

/// Windows does not count the time that a thread has waited for a CPU.
pub fn of_thread(_thread: i32) -> Option<(u64, u64)> {
    None
}

/// Windows counts faults that needed the disk with the others.
pub fn paging() -> Paging {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the pointer and size are of one structure.
    unsafe { K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size_of_val(&counters) as u32) };
    let peak_pages = (counters.PeakWorkingSetSize / pages::size()) as u64;
    Paging { faults: counters.PageFaultCount.into(), peak_pages, system_time: Times::of_process().system }
}

/// The time since the process was created.
pub fn age() -> Option<u64> {
    let mut now = FILETIME::default();
    // SAFETY: the call only writes the time.
    unsafe { GetSystemTimePreciseAsFileTime(&mut now) };
    u64::try_from(clock::nanoseconds(now).wrapping_sub(Times::of_process().created) as i64).ok()
}
