//! What libomptarget and the module of Intel's Fortran compiler ask of the host runtime.

use crate::abi::export::strings::{IntelDescriptor, pointer_to};
use crate::abi::omp::devices::uid_of;
use crate::abi::omp::interop::{self, describe_status, property_name};
use crate::device::libomptarget;
use crate::settings::TargetOffload;
use crate::sys::environment;
use core::ffi::{CStr, c_char, c_int};

export! {
    fn __kmpc_get_target_offload() -> c_int {
        match libomptarget::policy() {
            TargetOffload::Disabled => 0,
            TargetOffload::Default => 1,
            TargetOffload::Mandatory => 2,
        }
    }

    /// No list of available devices renumbers them.
    fn __kmpc_get_offload_device_num(device: c_int) -> c_int { device }

    /// No device is chosen by its description.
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
    fn omp_lib_mp_omp_get_interop_type_desc_(result: &mut IntelDescriptor, object: &usize, property: &c_int) {
        result.point_at(interop::type_name(*object, *property))
    }
    fn omp_lib_mp_omp_get_interop_name_(result: &mut IntelDescriptor, _object: &usize, property: &c_int) {
        result.point_at(property_name(*property))
    }
    fn omp_lib_mp_omp_get_interop_rc_desc_(result: &mut IntelDescriptor, _object: &usize, status: &c_int) {
        result.point_at(describe_status(*status))
    }
    fn omp_lib_mp_omp_get_interop_ptr_(result: &mut usize, object: &usize, property: &c_int, status: Option<&mut c_int>) {
        *result = interop::value("omp_get_interop_ptr", *object, *property, status)
    }
    fn omp_lib_mp_omp_get_interop_str_(
        result: &mut IntelDescriptor, object: &usize, property: &c_int, status: Option<&mut c_int>
    ) {
        result.point_at(interop::text(*object, *property, status))
    }
}

// A call to libomptarget comes here first, since programs name the runtime before it. No linker sees this version.
export_function!([("__tgt_register_lib", ["VERS1.0"])], default "@", missing "", fn(images: usize) {
    libomptarget::register(images)
});

// Intel's Fortran compiler gives each module an empty routine.
export_function!([("omp_lib._", ["VERSION"]), ("omp_lib_kinds._", ["VERSION"])], fn() {});
