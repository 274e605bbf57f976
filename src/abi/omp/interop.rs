//! Interoperability with a device's own runtime. The host has none, so every object is `omp_interop_none`.

use super::devices::is_available;
use crate::abi::export::strings::{pointer_to, to_gfortran};
use crate::process::current_member;
use crate::task::Flags;
use core::ffi::{CStr, c_char, c_int, c_uint};

const NONE: usize = 0;

/// The properties, from -1 down.
pub const PROPERTIES: [&CStr; 9] = [
    c"fr_id",
    c"fr_name",
    c"vendor",
    c"vendor_name",
    c"device_num",
    c"platform",
    c"device",
    c"device_context",
    c"targetsync",
];

pub const EMPTY: c_int = -1;
pub const OUT_OF_RANGE: c_int = -2;

pub fn property_name(property: c_int) -> Option<&'static CStr> {
    PROPERTIES.get(usize::try_from(!property).ok()?).copied()
}

pub fn describe_status(status: c_int) -> Option<&'static CStr> {
    Some(match status {
        1 => c"the property has no value",
        0 => c"success",
        EMPTY => c"the object is omp_interop_none",
        OUT_OF_RANGE => c"there is no such property",
        -3 => c"the property is an integer",
        -4 => c"the property is a pointer",
        -5 => c"the property is a string",
        -6 => c"an error of another kind",
        _ => return None,
    })
}

/// Says why a property cannot be read.
pub fn explain_absence(property: c_int, status: Option<&mut c_int>) {
    if let Some(status) = status {
        *status = if property_name(property).is_some() { EMPTY } else { OUT_OF_RANGE };
    }
}

export! {
    fn omp_get_num_interop_properties @"GOMP_5.1.3" | omp_get_num_interop_properties_() -> c_int { 0 }

    /// No value is 0, whether an integer, a pointer or a string was asked for.
    fn omp_get_interop_int @"GOMP_5.1.3" | omp_get_interop_ptr @"GOMP_5.1.3" | omp_get_interop_str @"GOMP_5.1.3"
        | omp_get_interop_ptr_ | __kmpc_get_interop_ptr | __kmpc_get_interop_str(
        _object: usize, property: c_int, status: Option<&mut c_int>
    ) -> usize {
        explain_absence(property, status);
        0
    }
    fn omp_get_interop_int_(_object: &usize, property: &c_int, status: Option<&mut c_int>) -> isize {
        explain_absence(*property, status);
        0
    }
    fn omp_get_interop_name @"GOMP_5.1.3" | __kmpc_get_interop_name(_object: usize, property: c_int) -> *const c_char {
        pointer_to(property_name(property))
    }
    fn omp_get_interop_type_desc @"GOMP_5.1.3" | __kmpc_get_interop_type_desc() -> *const c_char { pointer_to(None) }
    fn omp_get_interop_rc_desc @"GOMP_5.1.3" | __kmpc_get_interop_rc_desc(
        _object: usize, status: c_int
    ) -> *const c_char {
        pointer_to(describe_status(status))
    }
    fn GOMP_interop @"GOMP_5.1.3"(
        device: c_int,
        init_count: c_int, to_init: *const *mut usize, _kinds: *const c_int, _preferences: *const *const c_char,
        _use_count: c_int, _to_use: *const usize,
        destroy_count: c_int, to_destroy: *const *mut usize,
        flags: c_uint, dependences: *const usize
    ) {
        const NOWAIT: c_uint = 1;
        if init_count > 0 {
            is_available(device);
        }
        if !dependences.is_null() {
            let (scheduler, flags) = (current_member().scheduler(), Flags::UNDEFERRED.when(flags & NOWAIT == 0));
            crate::abi::depend::gnu::start_after(scheduler, scheduler.empty_task(flags), dependences);
        }
        for (count, objects) in [(init_count, to_init), (destroy_count, to_destroy)] {
            (0..count as isize).for_each(|index| **objects.offset(index) = NONE);
        }
    }
}

/// gfortran takes these strings as character pointers, and LLVM's and Intel's libraries return them as C does.
macro_rules! fortran_strings {
    ($($name:literal($($parameter:ident: $type:ty),*) $text:block)+) => {$(
        export_function!([($name, ["GOMP_5.1.3"])],
            fn(start: &mut *const c_char, length: &mut usize, _object: usize, $($parameter: $type),*) {
                to_gfortran($text, start, length)
            });
        export_function!([($name, ["VERSION"])], default "@", missing "",
            fn(_object: usize, $($parameter: $type),*) -> *const c_char { pointer_to($text) });
    )+};
}

fortran_strings! {
    "omp_get_interop_name_"(property: c_int) { property_name(property) }
    "omp_get_interop_rc_desc_"(status: c_int) { describe_status(status) }
    "omp_get_interop_type_desc_"() { None }
    "omp_get_interop_str_"(property: c_int, status: Option<&mut c_int>) {
        explain_absence(property, status);
        None
    }
}
