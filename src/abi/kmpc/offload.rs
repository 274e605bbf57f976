//! What libomptarget and the module of Intel's Fortran compiler ask of the host runtime.

use crate::abi::export::strings::{IntelDescriptor, pointer_to};
use crate::abi::omp::devices::uid_of;
use crate::abi::omp::interop::{describe_status, explain_absence, property_name};
use crate::settings::TargetOffload;
use crate::sys::environment;
use core::ffi::{CStr, c_char, c_int};

export! {
    fn __kmpc_get_target_offload() -> c_int {
        match crate::device::offload_policy() {
            TargetOffload::Disabled => 0,
            TargetOffload::Default => 1,
            TargetOffload::Mandatory => 2,
        }
    }

    /// No list of available devices renumbers them.
    fn __kmpc_get_offload_device_num(device: c_int) -> c_int { device }

    /// Nothing is done with a device's description, since no device is ever chosen.
    fn __kmpc_set_device_trait() {}
    fn __kmpc_getenv_device(name: *const c_char, _device: c_int) -> *const c_char { pointer_to(environment::get(CStr::from_ptr(name))) }
    fn __kmpc_get_timestamp() -> u64 { crate::sys::clock::now() }

    /// With no tool attached, both the table of callbacks and the flags that enable them are all zeros.
    fn __kmpc_get_ompt_callbacks(callbacks: &mut *const usize, enabled: &mut *const usize) {
        static ZEROS: [usize; 64] = [0; 64];
        (*callbacks, *enabled) = (ZEROS.as_ptr(), ZEROS.as_ptr());
    }
    fn omp_lib_mp_omp_get_uid_from_device_(result: &mut IntelDescriptor, device: &c_int) {
        result.point_at(uid_of(*device))
    }
    fn omp_lib_mp_omp_get_interop_type_desc_(result: &mut IntelDescriptor) { result.point_at(None) }
    fn omp_lib_mp_omp_get_interop_name_(result: &mut IntelDescriptor, _object: &usize, property: &c_int) {
        result.point_at(property_name(*property))
    }
    fn omp_lib_mp_omp_get_interop_rc_desc_(result: &mut IntelDescriptor, _object: &usize, status: &c_int) {
        result.point_at(describe_status(*status))
    }
    fn omp_lib_mp_omp_get_interop_ptr_(
        result: &mut usize, _object: &usize, property: &c_int, status: Option<&mut c_int>
    ) {
        explain_absence(*property, status);
        *result = 0;
    }
    fn omp_lib_mp_omp_get_interop_str_(
        result: &mut IntelDescriptor, _object: &usize, property: &c_int, status: Option<&mut c_int>
    ) {
        explain_absence(*property, status);
        result.point_at(None)
    }
}

// Intel's Fortran compiler gives each module an empty routine.
export_function!([("omp_lib._", ["VERSION"]), ("omp_lib_kinds._", ["VERSION"])], fn() {});
