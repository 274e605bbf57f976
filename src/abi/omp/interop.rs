//! Interoperability with a device's own runtime. The host has none, so an object is `omp_interop_none` or a vendor's.

use super::devices::{number, require, text_at};
use crate::abi::export::strings::{pointer_to, to_gfortran};
use crate::device::{self, libgomp};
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

/// What the vendor's routine of that name says of an object, if the object is a vendor's.
unsafe fn ask(routine: &str, object: usize, property: c_int, status: &mut c_int) -> Option<usize> {
    let vendor = (object != NONE).then(device::devices)??.vendor;
    // SAFETY: each routine takes the first few of these, and the program vouches for the object.
    unsafe { vendor.try_call(routine, &[object, property as usize, (&raw mut *status) as usize]) }
}

/// A property's value. No value is 0, whether an integer, a pointer or a string was asked for.
pub unsafe fn value(routine: &str, object: usize, property: c_int, status: Option<&mut c_int>) -> usize {
    let mut vendors = 0;
    // SAFETY: the program vouches for the object.
    let value = unsafe { ask(routine, object, property, &mut vendors) };
    let absence = if property_name(property).is_some() { EMPTY } else { OUT_OF_RANGE };
    if let Some(status) = status {
        *status = if value.is_some() { vendors } else { absence };
    }
    value.unwrap_or(0)
}

pub unsafe fn text(object: usize, property: c_int, status: Option<&mut c_int>) -> Option<&'static CStr> {
    // SAFETY: the program vouches for the object, and the routine returns null or a string.
    unsafe { text_at(value("omp_get_interop_str", object, property, status)) }
}

pub unsafe fn type_name(object: usize, property: c_int) -> Option<&'static CStr> {
    // SAFETY: as in `text`.
    unsafe { text_at(ask("omp_get_interop_type_desc", object, property, &mut 0)?) }
}

export! {
    /// Only the standard properties are known.
    fn omp_get_num_interop_properties @"GOMP_5.1.3" | omp_get_num_interop_properties_() -> c_int { 0 }

    fn omp_get_interop_int @"GOMP_5.1.3"(object: usize, property: c_int, status: Option<&mut c_int>) -> usize {
        value("omp_get_interop_int", object, property, status)
    }
    fn omp_get_interop_ptr @"GOMP_5.1.3" | omp_get_interop_ptr_ | __kmpc_get_interop_ptr(
        object: usize, property: c_int, status: Option<&mut c_int>
    ) -> usize {
        value("omp_get_interop_ptr", object, property, status)
    }
    fn omp_get_interop_str @"GOMP_5.1.3" | __kmpc_get_interop_str(
        object: usize, property: c_int, status: Option<&mut c_int>
    ) -> *const c_char {
        pointer_to(text(object, property, status))
    }
    fn omp_get_interop_int_(object: &usize, property: &c_int, status: Option<&mut c_int>) -> usize {
        value("omp_get_interop_int", *object, *property, status)
    }
    fn omp_get_interop_name @"GOMP_5.1.3" | __kmpc_get_interop_name(_object: usize, property: c_int) -> *const c_char {
        pointer_to(property_name(property))
    }
    fn omp_get_interop_type_desc @"GOMP_5.1.3" | __kmpc_get_interop_type_desc(
        object: usize, property: c_int
    ) -> *const c_char {
        pointer_to(type_name(object, property))
    }
    fn omp_get_interop_rc_desc @"GOMP_5.1.3" | __kmpc_get_interop_rc_desc(
        _object: usize, status: c_int
    ) -> *const c_char {
        pointer_to(describe_status(status))
    }
    fn GOMP_interop @"GOMP_5.1.3"(
        device: c_int,
        init_count: c_int, to_init: *const *mut usize, kinds: usize, preferences: usize,
        use_count: c_int, to_use: usize,
        destroy_count: c_int, to_destroy: *const *mut usize,
        flags: c_uint, dependences: *const usize
    ) {
        const NOWAIT: c_uint = 1;
        if init_count > 0 {
            require(device);
        }
        if let Some(devices) = libgomp::devices() {
            // libgomp cannot wait for the program's tasks, so the construct is never deferred.
            let scheduler = current_member().scheduler();
            crate::abi::depend::gnu::start_after(scheduler, scheduler.empty_task(Flags::UNDEFERRED), dependences);
            let words = [
                number(device) as usize, init_count as usize, to_init as usize, kinds, preferences,
                use_count as usize, to_use, destroy_count as usize, to_destroy as usize,
            ];
            devices.vendor.must_call("GOMP_interop", &words);
            return;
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
            fn(start: &mut *const c_char, length: &mut usize, $($parameter: $type),*) {
                to_gfortran($text, start, length)
            });
        export_function!([($name, ["VERSION"])], default "@", missing "",
            fn($($parameter: $type),*) -> *const c_char { pointer_to($text) });
    )+};
}

fortran_strings! {
    "omp_get_interop_name_"(_object: usize, property: c_int) { property_name(property) }
    "omp_get_interop_rc_desc_"(_object: usize, status: c_int) { describe_status(status) }
    "omp_get_interop_type_desc_"(object: usize, property: c_int) { type_name(object, property) }
    "omp_get_interop_str_"(object: usize, property: c_int, status: Option<&mut c_int>) {
        text(object, property, status)
    }
}
