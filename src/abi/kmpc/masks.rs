//! Intel's affinity masks. A mask is a pointer to an ascending list of CPUs, passed by reference.

use crate::config;
use crate::process::current_thread;
use crate::sys::{cpus, errno::Errno};
use alloc::{boxed::Box, vec::Vec};
use core::ffi::c_int;

type Mask = *mut Option<Box<Vec<u32>>>;

/// Affinity is disabled, there is no mask, or no CPU can have this number.
const IMPOSSIBLE: c_int = -1;
/// The CPU is not among the process's.
const NOT_OURS: c_int = -2;

/// Runs `action` on the mask's list.
///
/// # Safety
/// `mask` is null, or points to null or to what `kmp_create_affinity_mask` stored.
unsafe fn with(mask: Mask, action: impl FnOnce(&mut Vec<u32>) -> c_int) -> c_int {
    // SAFETY: the caller vouches for the pointer.
    let list = unsafe { mask.as_mut() }.and_then(Option::as_deref_mut);
    list.filter(|_| !config::get().settings.affinity.disabled).map_or(IMPOSSIBLE, action)
}

fn usable(cpu: c_int) -> Result<u32, c_int> {
    match u32::try_from(cpu) {
        Ok(cpu) if config::get().cpus.binary_search(&cpu).is_ok() => Ok(cpu),
        Ok(cpu) if cpu < cpus::possible() => Err(NOT_OURS),
        _ => Err(IMPOSSIBLE),
    }
}

fn put(list: &mut Vec<u32>, cpu: c_int, present: bool) -> c_int {
    match usable(cpu).map(|cpu| (cpu, list.binary_search(&cpu))) {
        Err(code) => return code,
        Ok((cpu, Err(index))) if present => list.insert(index, cpu),
        Ok((_, Ok(index))) if !present => drop(list.remove(index)),
        Ok(_) => {}
    }
    0
}

fn holds(list: &[u32], cpu: c_int) -> c_int {
    match usable(cpu) {
        Ok(cpu) => list.binary_search(&cpu).is_ok().into(),
        Err(NOT_OURS) => 0,
        Err(code) => code,
    }
}

fn apply(cpus: &[u32]) -> c_int {
    current_thread().binding.set_for_application(cpus).map_or_else(|Errno(code)| code, |()| 0)
}

export! {
    fn kmp_create_affinity_mask | kmp_create_affinity_mask_ (mask: Mask) { mask.write(Some(Box::default())) }
    fn kmp_destroy_affinity_mask | kmp_destroy_affinity_mask_ (mask: Mask) { drop(mask.as_mut().and_then(Option::take)) }
    fn kmp_set_affinity | kmp_set_affinity_ (mask: Mask) -> c_int { with(mask, |list| apply(list)) }
    fn kmp_get_affinity | kmp_get_affinity_ (mask: Mask) -> c_int {
        with(mask, |list| {
            *list = cpus::allowed();
            0
        })
    }
    fn kmp_get_affinity_max_proc() -> c_int as fortran {
        if config::get().settings.affinity.disabled { 0 } else { cpus::possible() as c_int }
    }
    fn kmp_set_affinity_mask_proc | kmpc_set_affinity_mask_proc (cpu: c_int, mask: Mask) -> c_int {
        with(mask, |list| put(list, cpu, true))
    }
    fn kmp_unset_affinity_mask_proc | kmpc_unset_affinity_mask_proc (cpu: c_int, mask: Mask) -> c_int {
        with(mask, |list| put(list, cpu, false))
    }
    fn kmp_get_affinity_mask_proc | kmpc_get_affinity_mask_proc (cpu: c_int, mask: Mask) -> c_int {
        with(mask, |list| holds(list, cpu))
    }
    fn kmp_set_affinity_mask_proc_(cpu: *const c_int, mask: Mask) -> c_int { with(mask, |list| put(list, *cpu, true)) }
    fn kmp_unset_affinity_mask_proc_(cpu: *const c_int, mask: Mask) -> c_int { with(mask, |list| put(list, *cpu, false)) }
    fn kmp_get_affinity_mask_proc_(cpu: *const c_int, mask: Mask) -> c_int { with(mask, |list| holds(list, *cpu)) }
    fn kmp_set_thread_affinity_mask_initial() -> c_int {
        let config = config::get();
        if config.settings.affinity.disabled { IMPOSSIBLE } else { apply(&config.mask) }
    }
}
