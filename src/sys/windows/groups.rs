//! Processor groups. A CPU's number is 64 times its group plus its bit in that group's mask, as in libomp.

use alloc::vec::Vec;
use windows_sys::Win32::System::SystemInformation::GROUP_AFFINITY;

pub const WIDTH: u32 = 64;

/// The CPUs of the masks, in their order.
pub fn numbers<'a>(masks: impl IntoIterator<Item = &'a GROUP_AFFINITY>) -> Vec<u32> {
    let of_one = |&GROUP_AFFINITY { Mask: mask, Group: group, .. }| {
        (0..WIDTH).filter(move |bit| mask >> bit & 1 == 1).map(move |bit| u32::from(group) * WIDTH + bit)
    };
    masks.into_iter().flat_map(of_one).collect()
}

/// Those of the CPUs that are in a group.
pub fn mask(cpus: &[u32], group: u32) -> GROUP_AFFINITY {
    let bits = cpus.iter().filter(|&cpu| cpu / WIDTH == group).fold(0, |bits, cpu| bits | 1 << (cpu % WIDTH));
    GROUP_AFFINITY { Mask: bits, Group: group as u16, Reserved: [0; 3] }
}
