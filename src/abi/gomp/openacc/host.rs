//! OpenACC on a machine with no accelerator. The host is the one device: it shares the program's memory, so data needs
//! no moving, and it runs each region at once on the calling thread, so no queue ever holds work.

use crate::abi::export::strings::{pointer_to, to_fortran};
use crate::device::libgomp::absence;
use crate::sys::heap;
use core::ffi::{CStr, c_char, c_int, c_void};
use core::ptr::null_mut;

/// Values of `acc_device_t`.
const CURRENT: c_int = -1;
const NONE: c_int = 0;
const DEFAULT: c_int = 1;
const HOST: c_int = 2;

fn is_host(kind: c_int) -> bool {
    matches!(kind, CURRENT | DEFAULT | HOST)
}

fn require_host(kind: c_int) {
    if kind != NONE && !is_host(kind) {
        fatal!("OpenACC device type {kind} is an accelerator, but there is none: {}", absence());
    }
}

/// A negative number asks for the default device.
fn select(number: c_int, kind: c_int) {
    require_host(kind);
    if number > 0 {
        fatal!("there is no OpenACC device {number}: {}", absence());
    }
}

fn device_number(kind: c_int) -> c_int {
    if is_host(kind) { 0 } else { -1 }
}

fn property_text(number: c_int, kind: c_int, property: c_int) -> Option<&'static CStr> {
    const NAME: c_int = 0x10001;
    const VENDOR: c_int = 0x10002;
    const DRIVER: c_int = 0x10003;
    match property {
        _ if number != 0 || !is_host(kind) => None,
        NAME => Some(c"host"),
        VENDOR => Some(c"monomp"),
        DRIVER => CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes()).ok(),
        _ => None,
    }
}

/// Exports routines with the `_h_` twins of gfortran's module, which take their arguments by reference.
macro_rules! with_fortran {
    ($(fn $name:ident($($parameter:ident),*) $(-> $result:ty)? $body:block)+) => {$(
        on_host! { fn $name @"OACC_2.0"($($parameter: c_int),*) $(-> $result)? $body }
        mod $name {
            #[allow(unused_imports, reason = "some routines name no type")]
            use super::*;
            on_host!(@body by_reference($($parameter: &c_int),*) $(-> $result)? { super::$name($(*$parameter),*) });
            relayed!(concat!(stringify!($name), "_h_"), "OACC_2.0", by_reference);
        }
    )+};
}

with_fortran! {
    fn acc_get_num_devices(kind) -> c_int { is_host(kind).into() }
    fn acc_get_device_type() -> c_int { HOST }
    fn acc_get_device_num(kind) -> c_int { device_number(kind) }
    fn acc_on_device(kind) -> c_int { matches!(kind, NONE | HOST).into() }
    fn acc_set_device_type(kind) { require_host(kind) }
    fn acc_set_device_num(number, kind) { select(number, kind) }
    fn acc_init(kind) { require_host(kind) }
    fn acc_shutdown(kind) { require_host(kind) }
    fn acc_async_test() -> c_int { 1 }
    fn acc_async_test_all() -> c_int { 1 }
    fn acc_wait() {}
    fn acc_wait_async() {}
    fn acc_wait_all() {}
    fn acc_wait_all_async() {}
}

/// The Fortran forms of data routines: for a 32-bit length, a 64-bit length and a whole array.
macro_rules! fortran_data_routines {
    ($($version:literal: $($name:ident)+;)+) => {$($(
        relayed!(concat!(stringify!($name), "_32_h_"), $version, acc_copyout);
        relayed!(concat!(stringify!($name), "_64_h_"), $version, acc_copyout);
        relayed!(concat!(stringify!($name), "_array_h_"), $version, acc_copyout);
    )+)+};
}

fortran_data_routines! {
    "OACC_2.0": acc_copyin acc_create acc_present_or_copyin acc_present_or_create acc_copyout acc_delete
        acc_update_device acc_update_self;
    "OACC_2.5": acc_copyin_async acc_create_async acc_copyout_async acc_delete_async acc_update_device_async
        acc_update_self_async acc_copyout_finalize acc_delete_finalize;
    "OACC_2.6.1": acc_copyout_finalize_async acc_delete_finalize_async;
}

on_host! {
    /// The host does not report the size of its memory, as in libgomp.
    fn acc_get_property @"OACC_2.6" | acc_get_property_h_ @"OACC_2.6"() -> usize { 0 }

    fn acc_get_property_string @"OACC_2.6"(number: c_int, kind: c_int, property: c_int) -> *const c_char {
        pointer_to(property_text(number, kind, property))
    }

    fn acc_get_property_string_h_ @"OACC_2.6"(
        number: c_int, kind: c_int, property: c_int, result: *mut c_char, length: usize
    ) {
        to_fortran(property_text(number, kind, property).unwrap_or_default().to_bytes(), result, length);
    }

    fn acc_malloc @"OACC_2.0"(size: usize) -> *mut c_void { if size == 0 { null_mut() } else { heap::malloc(size) } }
    fn acc_free @"OACC_2.0"(block: *mut c_void) { heap::free(block) }

    /// Each returns the other side's address, which is the same one.
    fn acc_copyin @"OACC_2.0" | acc_create @"OACC_2.0" | acc_present_or_copyin @"OACC_2.0"
        | acc_present_or_create @"OACC_2.0" | acc_pcopyin @"OACC_2.0.1" | acc_pcreate @"OACC_2.0.1"
        | acc_deviceptr @"OACC_2.0" | acc_hostptr @"OACC_2.0"(address: *mut c_void) -> *mut c_void {
        address
    }

    fn acc_is_present @"OACC_2.0"(address: usize, size: usize) -> c_int { (address != 0 && size != 0).into() }
    fn acc_is_present_32_h_ @"OACC_2.0"(address: usize, size: &i32) -> c_int { (address != 0 && *size != 0).into() }
    fn acc_is_present_64_h_ @"OACC_2.0"(address: usize, size: &i64) -> c_int { (address != 0 && *size != 0).into() }
    /// An array's descriptor starts with its address.
    fn acc_is_present_array_h_ @"OACC_2.0"(descriptor: &usize) -> c_int { (*descriptor != 0).into() }

    fn acc_memcpy_to_device @"OACC_2.0" | acc_memcpy_from_device @"OACC_2.0" | acc_memcpy_device @"OACC_2.6.1"
        | acc_memcpy_to_device_async @"OACC_2.5" | acc_memcpy_from_device_async @"OACC_2.5"
        | acc_memcpy_device_async @"OACC_2.6.1"(to: *mut u8, from: *const u8, size: usize) {
        to.copy_from(from, size)
    }

    fn acc_map_data @"OACC_2.0"(on_host: usize, on_device: usize) {
        if on_host != on_device {
            fatal!("acc_map_data needs a device with memory of its own, but there is none: {}", absence());
        }
    }

    /// These move data or wait for a queue.
    fn acc_copyout @"OACC_2.0" | acc_delete @"OACC_2.0" | acc_update_device @"OACC_2.0" | acc_update_self @"OACC_2.0"
        | acc_unmap_data @"OACC_2.0" | acc_async_wait @"OACC_2.0.1" | acc_async_wait_all @"OACC_2.0.1"
        | acc_copyin_async @"OACC_2.5" | acc_create_async @"OACC_2.5" | acc_copyout_async @"OACC_2.5"
        | acc_delete_async @"OACC_2.5" | acc_update_device_async @"OACC_2.5" | acc_update_self_async @"OACC_2.5"
        | acc_copyout_finalize @"OACC_2.5" | acc_copyout_finalize_async @"OACC_2.5"
        | acc_delete_finalize @"OACC_2.5" | acc_delete_finalize_async @"OACC_2.5"
        | acc_attach @"OACC_2.6" | acc_attach_async @"OACC_2.6" | acc_detach @"OACC_2.6" | acc_detach_async @"OACC_2.6"
        | acc_detach_finalize @"OACC_2.6" | acc_detach_finalize_async @"OACC_2.6"() {}

    /// And so do these directives.
    fn GOACC_data_start @"GOACC_2.0" | GOACC_data_end @"GOACC_2.0" | GOACC_enter_exit_data @"GOACC_2.0"
        | GOACC_update @"GOACC_2.0" | GOACC_wait @"GOACC_2.0" | GOACC_declare @"GOACC_2.0.1"
        | GOACC_enter_data @"GOACC_2.0.2" | GOACC_exit_data @"GOACC_2.0.2"() {}

    /// The arguments after these say how to map the data and how many gangs to launch.
    fn GOACC_parallel @"GOACC_2.0" | GOACC_parallel_keyed @"GOACC_2.0.1"(
        _flags: c_int, region: unsafe extern "C" fn(*mut c_void), _count: usize, addresses: *mut c_void
    ) {
        region(addresses)
    }

    fn GOACC_get_num_threads @"GOACC_2.0"() -> c_int { 1 }
    fn GOACC_get_thread_num @"GOACC_2.0"() -> c_int { 0 }

    /// Probes for CUDA and for the profiling interface find nothing.
    fn acc_get_current_cuda_device @"OACC_2.0" | acc_get_current_cuda_context @"OACC_2.0"
        | acc_get_cuda_stream @"OACC_2.0" | acc_prof_lookup @"OACC_2.5.1"() -> *mut c_void {
        null_mut()
    }

    /// The status of a device that has no streams.
    fn acc_set_cuda_stream @"OACC_2.0"() -> c_int { -1 }
}

/// The host has no events to report.
macro_rules! profiling_routines {
    ($($name:ident)+) => {$(
        on_host!(@body $name() {
            let name = stringify!($name);
            fatal!("{name} needs the OpenACC profiling interface, which only a device has: {}", absence())
        });
        relayed!(stringify!($name), "OACC_2.5.1", $name, missing "the OpenACC profiling interface");
    )+};
}

profiling_routines!(acc_prof_register acc_prof_unregister acc_register_library);
