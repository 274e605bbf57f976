//! OpenMP 6.0's questions about the memory that a set of devices can reach. Only the host's can be answered.

use super::devices::is_host;
use crate::memory::handles::{DEFAULT_SPACE, NULL_ALLOCATOR, NULL_SPACE, allocator_of, is_space};
use core::ffi::{c_int, c_void};
use core::ptr::null_mut;
use core::slice::from_raw_parts;

/// # Safety
/// `devices` is null or holds `count` numbers.
unsafe fn are_hosts(count: c_int, devices: *const c_int) -> bool {
    // SAFETY: the caller's promise.
    count > 0 && !devices.is_null() && unsafe { from_raw_parts(devices, count as usize) }.iter().copied().all(is_host)
}

fn space_if(reachable: bool, space: usize) -> usize {
    match space {
        _ if !reachable || !is_space(space) => NULL_SPACE,
        NULL_SPACE => DEFAULT_SPACE,
        _ => space,
    }
}

fn allocator_if(reachable: bool, space: usize) -> usize {
    allocator_of(space).filter(|_| reachable).unwrap_or(NULL_ALLOCATOR)
}

macro_rules! getters {
    ($($answer:ident: $($one:ident)+, $($several:ident)+, $all:ident;)+) => {$(
        $(export! { fn $one(device: c_int, space: usize) -> usize as fortran { $answer(is_host(device), space) } })+
        $(
            export! {
                fn $several(count: c_int, devices: *const c_int, space: usize) -> usize {
                    $answer(are_hosts(count, devices), space)
                }
            }
            export_function!([(concat!(stringify!($several), "_"), ["VERSION"])],
                fn(count: &c_int, devices: *const c_int, space: &usize) -> usize {
                    $answer(are_hosts(*count, devices), *space)
                });
        )+
        export! { fn $all(space: usize) -> usize as fortran { $answer(true, space) } }
    )+};
}

getters! {
    space_if: omp_get_device_memspace omp_get_device_and_host_memspace,
        omp_get_devices_memspace omp_get_devices_and_host_memspace, omp_get_devices_all_memspace;
    allocator_if: omp_get_device_allocator omp_get_device_and_host_allocator,
        omp_get_devices_allocator omp_get_devices_and_host_allocator, omp_get_devices_all_allocator;
}

export! {
    /// Each space has one resource, the host's memory.
    fn omp_get_memspace_num_resources(space: usize) -> c_int as fortran { is_space(space).into() }
    fn omp_get_submemspace(space: usize, count: c_int, resources: Option<&c_int>) -> usize {
        space_if(count == 1 && resources == Some(&0), space)
    }
    fn omp_get_submemspace_(space: &usize, count: &c_int, resources: Option<&c_int>) -> usize {
        space_if(*count == 1 && resources == Some(&0), *space)
    }

    /// Only a region on a device is given dynamic group-private memory.
    fn omp_get_dyn_gprivate_ptr | omp_get_dyn_gprivate_nofb_ptr | ompx_get_dyn_cgroup_mem() -> *mut c_void {
        null_mut()
    }
    fn omp_get_dyn_gprivate_size(_group: c_int) -> usize { 0 }
    fn omp_get_dyn_gprivate_memspace(_group: c_int) -> usize { NULL_SPACE }
}
