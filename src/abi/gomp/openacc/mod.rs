//! OpenACC. If libgomp has a device, every call goes to it as it is. Otherwise `host` answers.

/// Exports a name that leads to libgomp's routine, or else to `$on_host`.
macro_rules! relayed {
    ($name:expr, $version:literal, $on_host:path $(, missing $missing:literal)?) => {
        export_code!([($name, [$version "VERSION"])], default "@@", missing concat!($($missing)?), entry,
            #[unsafe(naked)]
            unsafe extern "C" fn entry() {
                $crate::sys::relay::relay!($name, $on_host, $crate::abi::gomp::openacc::trampoline)
            }
        );
    };
}

/// Like `export!`, for what the host does. The parameters are only those that it needs.
macro_rules! on_host {
    ($(
        $(#[doc = $doc:literal])*
        fn $first:ident @$first_version:literal $(| $name:ident @$version:literal)*
        ($($parameter:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block
    )*) => {$(
        on_host!(@body $first($($parameter: $type),*) $(-> $result)? $body);
        relayed!(stringify!($first), $first_version, $first);
        $(relayed!(stringify!($name), $version, $first);)*
    )*};
    (@body $name:ident $parameters:tt $(-> $result:ty)? $body:block) => {
        #[allow(unused_unsafe, non_snake_case, clippy::macro_metavars_in_unsafe)]
        unsafe extern "C" fn $name $parameters $(-> $result)? {
            // SAFETY: the caller keeps this entry point's ABI, so its pointers are valid for what the body does.
            unsafe { $body }
        }
    };
}

mod host;

use crate::device::libgomp;
use core::ffi::{CStr, c_char};

#[unsafe(naked)]
unsafe extern "C" fn trampoline() {
    crate::sys::relay::trampoline!(choose)
}

unsafe extern "C" fn choose(name: *const c_char, on_host: usize) -> usize {
    libgomp::for_openacc().map_or(on_host, |libgomp| {
        // SAFETY: `relay!` passes a constant string.
        let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
        libgomp.0.routine(&name).unwrap_or_else(|| libgomp.refuse(&name))
    })
}
