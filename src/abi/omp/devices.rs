//! Device numbers and names.

use crate::abi::export::narrow;
use crate::abi::export::strings::{from_c, from_fortran, pointer_to, to_gfortran};
use crate::device::{self, Device, INITIAL_DEVICE};
use crate::process::current_thread;
use core::ffi::{CStr, c_char, c_int};

pub const LLVM_INVALID_DEVICE: c_int = -2;
pub const GNU_INVALID_DEVICE: c_int = -4;
pub const GNU_DEFAULT_DEVICE: c_int = -5;
/// What libgomp calls the host.
const HOST_UID: &CStr = c"OMP_INITIAL_DEVICE";

fn resolve(device: c_int) -> c_int {
    if device == GNU_DEFAULT_DEVICE { device::default(current_thread()) } else { device }
}

pub fn is_host(device: c_int) -> bool {
    device::is_host(resolve(device))
}

pub fn require(device: c_int) -> Option<Device> {
    device::require(resolve(device))
}

/// The number that every release of a vendor's library takes for the device.
pub fn number(device: c_int) -> c_int {
    match resolve(device) {
        INITIAL_DEVICE => device::count(),
        number => number,
    }
}

/// # Safety
/// The address is 0, or that of a string that a vendor's library keeps.
pub unsafe fn text_at(address: usize) -> Option<&'static CStr> {
    // SAFETY: the caller's promise.
    (address != 0).then(|| unsafe { CStr::from_ptr(address as *const c_char) })
}

pub fn uid_of(device: c_int) -> Option<&'static CStr> {
    match device::find(resolve(device))? {
        Device::Host => Some(HOST_UID),
        // SAFETY: the routine takes a device, and returns null or a string.
        Device::Other(vendor) => unsafe {
            text_at(vendor.call("omp_get_uid_from_device", &[number(device) as usize])?)
        },
    }
}

fn device_of(uid: &[u8], invalid: c_int) -> c_int {
    let has_it = |&device: &c_int| uid_of(device).is_some_and(|known| known.to_bytes() == uid);
    core::iter::once(INITIAL_DEVICE).chain(0..device::count()).find(has_it).unwrap_or(invalid)
}

export! {
    fn omp_get_num_devices @"OMP_4.0"() -> c_int as fortran { device::count() }
    fn omp_get_initial_device @"OMP_4.5"() -> c_int as fortran { device::count() }
    fn omp_get_device_num @"OMP_5.0.2"() -> c_int as fortran { device::count() }
    fn omp_is_initial_device @"OMP_4.0"() -> c_int as fortran { 1 }
    fn omp_get_default_device @"OMP_4.0"() -> c_int as fortran { device::default(current_thread()) }
    fn omp_set_default_device @"OMP_4.0"(device: c_int) as fortran, fortran8 {
        let device = resolve(device);
        current_thread().change_icvs(|icvs| icvs.default_device = device);
    }
    fn omp_get_uid_from_device @"GOMP_6.0" @"OMP_6.0" | __kmpc_get_uid_from_device(device: c_int) -> *const c_char {
        pointer_to(uid_of(device))
    }
    fn omp_get_uid_from_device_8_ @"GOMP_6.0"(start: &mut *const c_char, length: &mut usize, device: i64) {
        to_gfortran(uid_of(narrow(device)), start, length)
    }

    /// Every task is run by a thread of its own team.
    fn omp_is_free_agent | omp_is_free_agent_ | omp_ancestor_is_free_agent | omp_ancestor_is_free_agent_() -> c_int {
        0
    }
}

// The vendors differ on the invalid device's number, and on how Fortran gets a string. Only the version tells.
export_function!([("omp_get_device_from_uid", ["GOMP_6.0"])], fn(uid: *const c_char) -> c_int {
    device_of(from_c(uid), GNU_INVALID_DEVICE)
});
export_function!([("omp_get_device_from_uid", ["OMP_6.0" "VERSION"])], default "@", missing "",
    fn(uid: *const c_char) -> c_int { device_of(from_c(uid), LLVM_INVALID_DEVICE) });
export_function!([("omp_get_device_from_uid_", ["GOMP_6.0"])], fn(uid: *const c_char, length: usize) -> c_int {
    device_of(from_fortran(uid, length).trim_ascii_end(), GNU_INVALID_DEVICE)
});
export_function!([("omp_get_device_from_uid_", ["OMP_6.0" "VERSION"])], default "@", missing "",
fn(uid: *const c_char, length: u32) -> c_int {
    device_of(from_fortran(uid, length as usize).trim_ascii_end(), LLVM_INVALID_DEVICE)
});
export_function!([("omp_get_uid_from_device_", ["GOMP_6.0"])],
    fn(start: &mut *const c_char, length: &mut usize, device: c_int) { to_gfortran(uid_of(device), start, length) });
export_function!([("omp_get_uid_from_device_", ["OMP_6.0" "VERSION"])], default "@", missing "",
    fn(device: c_int) -> *const c_char { pointer_to(uid_of(device)) });
