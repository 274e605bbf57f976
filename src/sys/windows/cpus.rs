//! The CPUs that threads may use, in every processor group.
//!
//! A new thread inherits no mask from its creator, so a mask that the program gives one of its threads says nothing of
//! that thread's teams. A thread's CPUs are therefore the process's, unless the runtime itself has confined it.

use super::{errno::Errno, groups, job, tls, topology};
use alloc::vec::Vec;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::Kernel::PROCESSOR_NUMBER;
use windows_sys::Win32::System::SystemInformation::{GROUP_AFFINITY, OSVERSIONINFOW};
use windows_sys::Win32::System::Threading::*;

/// From Windows Server 2022 and Windows 11, the system itself spreads a process's threads over every group.
const FIRST_BUILD_THAT_SPREADS: u32 = 20_348;

#[link(name = "ntdll")]
unsafe extern "system" {
    fn RtlGetVersion(version: *mut OSVERSIONINFOW) -> i32;
}

/// Ascending. A process whose mask has been narrowed stays in that mask's group; any other may use them all.
pub fn allowed_to_process() -> Vec<u32> {
    Errno::preserved(|| {
        let (mut own, mut system, mut thread) = (0, 0, GROUP_AFFINITY::default());
        // SAFETY: the calls only write the masks. Both of the first are 0 once threads are in several groups.
        unsafe {
            GetProcessAffinityMask(GetCurrentProcess(), &mut own, &mut system);
            GetThreadGroupAffinity(GetCurrentThread(), &mut thread);
        }
        let narrowed = groups::numbers(&[GROUP_AFFINITY { Mask: own, ..thread }]);
        let mut cpus = topology::online();
        if cpus.last().is_none_or(|&last| last < groups::WIDTH) || own != system {
            cpus = narrowed;
        } else if let Some(limit) = job::cpus() {
            cpus.retain(|cpu| limit.contains(cpu));
        }
        if cpus.is_empty() { alloc::vec![current()] } else { cpus }
    })
}

/// Nothing binds a thread as it is loaded here.
pub use allowed_to_process as at_load;

/// The calling thread's CPUs, ascending.
pub fn allowed() -> Vec<u32> {
    let mask = |(group, bits)| GROUP_AFFINITY { Mask: bits, Group: group, Reserved: [0; 3] };
    let confined = groups::numbers(&(0..).zip(tls::block().confinement.cpus.get()).map(mask).collect::<Vec<_>>());
    if confined.is_empty() { allowed_to_process() } else { confined }
}

/// The CPUs that the teams of a thread of this process may use.
pub fn allowed_to(_thread: i32) -> Option<Vec<u32>> {
    Some(allowed_to_process())
}

/// One more than the highest number that a CPU of this machine has.
pub fn possible() -> u32 {
    topology::online().into_iter().chain(allowed_to_process()).max().map_or(1, |last| last + 1)
}

/// A thread runs in one group. Threads that are given CPUs of several take them in turn, so that each group gets as
/// many as it has of those CPUs. The first go to the group that the caller is in.
fn one_group_of(cpus: &[u32]) -> GROUP_AFFINITY {
    static TURN: AtomicUsize = AtomicUsize::new(1);
    let [first, last] = [cpus[0], cpus[cpus.len() - 1]].map(|cpu| cpu / groups::WIDTH);
    if first == last {
        return groups::mask(cpus, first);
    }
    static HOME: AtomicUsize = AtomicUsize::new(usize::MAX);
    let _ = HOME.compare_exchange(usize::MAX, (current() / groups::WIDTH) as usize, SeqCst, SeqCst);
    let start = cpus.partition_point(|cpu| ((cpu / groups::WIDTH) as usize) < HOME.load(SeqCst));
    groups::mask(cpus, cpus[(start + TURN.fetch_add(1, SeqCst)) % cpus.len()] / groups::WIDTH)
}

/// For a thread that has not yet run. An older Windows would keep it in its creator's group.
pub(super) fn give_group(thread: HANDLE) {
    let mut version = OSVERSIONINFOW { dwOSVersionInfoSize: size_of::<OSVERSIONINFOW>() as u32, ..Default::default() };
    // SAFETY: the first call fills a structure that states its size, and the second checks the handle.
    unsafe {
        RtlGetVersion(&mut version);
        if version.dwBuildNumber < FIRST_BUILD_THAT_SPREADS && GetActiveProcessorGroupCount() > 1 {
            SetThreadGroupAffinity(thread, &one_group_of(&allowed_to_process()), null_mut());
        }
    }
}

/// Lets the calling thread run on these CPUs only, and moves it if it has to.
pub fn confine_self(cpus: &[u32]) -> Result<(), Errno> {
    let mut usable = allowed_to_process();
    usable.retain(|cpu| cpus.contains(cpu));
    if usable.is_empty() {
        return Err(Errno::INVALID);
    }
    let here = groups::mask(&usable, current() / groups::WIDTH);
    let (state, mut before) = (&tls::block().confinement, GROUP_AFFINITY::default());
    let mask = if here.Mask != 0 { here } else { one_group_of(&usable) };
    // SAFETY: the call reads one mask and writes the other.
    Errno::preserved(|| Errno::check(unsafe { SetThreadGroupAffinity(GetCurrentThread(), &mask, &mut before) }))?;
    if state.before.get().Mask == 0 {
        state.before.set(before);
    }
    state.cpus.set(core::array::from_fn(|group| groups::mask(&usable, group as u32).Mask));
    Ok(())
}

/// Gives the calling thread back the CPUs that it had.
pub fn restore_self(before: &[u32]) {
    let state = &tls::block().confinement;
    if before != allowed_to_process() {
        let _ = confine_self(before);
    } else if state.before.get().Mask != 0 {
        state.cpus.take();
        // SAFETY: the call reads the mask.
        Errno::preserved(|| unsafe { SetThreadGroupAffinity(GetCurrentThread(), &state.before.take(), null_mut()) });
    }
}

/// The CPU that the calling thread is on.
pub fn current() -> u32 {
    let mut cpu = PROCESSOR_NUMBER::default();
    // SAFETY: the call only fills the structure.
    unsafe { GetCurrentProcessorNumberEx(&mut cpu) };
    u32::from(cpu.Group) * groups::WIDTH + u32::from(cpu.Number)
}
