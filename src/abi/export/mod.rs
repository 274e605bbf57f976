//! The macros that declare exports. Each is declared once; its symbol versions, its Fortran twins, its
//! forwarding to an earlier copy of the library and its row in the export table all follow from that.
//!
//! Each version of each name is a stub with a forwarding slot of its own (see `sys::exports`), so a later release may
//! give names that share a body here different ones, with more arguments.

/// Declares entry points.
///
/// ```text
/// export! {
///     fn omp_set_num_threads @"OMP_1.0" | ompc_set_num_threads (count: c_int) as fortran, fortran8 { … }
/// }
/// ```
///
/// A name answers to the versions after it, the first by default, and to `VERSION`. `|` adds a name for the
/// same code. `fortran` adds `name_`, which takes every argument by reference; `fortran8` adds `name_8_`,
/// whose arguments are 64-bit integers. The body may do unsafe things: see `export_function!`.
macro_rules! export {
    ($(
        $(#[doc = $doc:literal])*
        fn $($name:ident $(@$version:literal)*)|+ ($($parameter:ident: $type:ty),* $(,)?) $(-> $result:ty)?
        $(as $($twin:ident),+)? $body:block
    )*) => {$(
        export!(@one [$($name [$($version)*])+] [$($($twin)+)?] ($($parameter: $type),*) [$($result)?] $body);
    )*};
    (@one [$first:ident $versions:tt $($name:ident [$($version:literal)*])*] [$($twin:ident)*]
        $parameters:tt $result:tt $body:block) => {
        export!(@c $first [$first $versions $($name [$($version)*])*] $parameters $result $body);
        $(export!(@$twin $first $versions $parameters $result $body);)*
    };
    (@c $first:ident [$($name:ident [$($version:literal)*])+] $parameters:tt [$($result:ty)?] $body:block) => {
        export_function!([$((stringify!($name), [$($version)* "VERSION"])),+], default "@@", missing "",
            fn $first $parameters $(-> $result)? $body);
    };
    (@fortran $name:ident [$($version:literal)*] ($($parameter:ident: $type:ty),*) [$($result:ty)?] $body:block) => {
        export_function!(
            [(concat!(stringify!($name), "_"), [$($version)* "VERSION"])],
            fn($($parameter: *const $type),*) $(-> $result)? {
                $(let $parameter = *$parameter;)*
                $body
            }
        );
    };
    (@fortran8 $name:ident [$($version:literal)*] ($($parameter:ident: $type:ty),*) [$($result:ty)?] $body:block) => {
        export_function!(
            [(concat!(stringify!($name), "_8_"), [$($version)* "VERSION"])],
            fn($($parameter: *const i64),*) $(-> $result)? {
                $(let $parameter = $crate::abi::export::narrow(*$parameter) as $type;)*
                $body
            }
        );
    };
}

/// One function under computed names, each with exactly the versions listed. `default` after the list is
/// `"@"` for a second body of a name, which serves only callers that ask for those versions.
macro_rules! export_function {
    ($names:tt, fn $($function:tt)*) => {
        export_function!($names, default "@@", missing "", fn $($function)*);
    };
    ($names:tt, default $default:literal, missing $missing:expr, fn($($parameters:tt)*) $($rest:tt)*) => {
        export_function!($names, default $default, missing $missing, fn entry($($parameters)*) $($rest)*);
    };
    ($names:tt, default $default:literal, missing $missing:expr,
        fn $function:ident($($parameter:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block) => {
        export_code!($names, default $default, missing $missing, $function,
            unsafe extern "C" fn $function($($parameter: $type),*) $(-> $result)? {
                // SAFETY: the caller keeps this entry point's ABI, so its pointers are valid for what the body
                // does with them.
                unsafe { $body }
            }
        );
    };
}

/// A variadic entry point that returns nothing: `export_variadic!(name @"V" | other => handler)`, where the
/// handler is an `extern "C" fn(Arguments)`.
macro_rules! export_variadic {
    ($($name:ident $(@$version:literal)*)|+ => $handler:path) => {
        export_code!([$((stringify!($name), [$($version)* "VERSION"])),+], default "@@", missing "", entry,
            #[unsafe(naked)]
            unsafe extern "C" fn entry() {
                $crate::sys::call::receive_variadic!($handler)
            }
        );
    };
}

/// Names that load, but end the program when called: `unsupported!("a feature": name @"V", other)`.
macro_rules! unsupported {
    ($feature:literal: $($name:ident $(@$version:literal)*),+ $(,)?) => {$(
        export_function!([(stringify!($name), [$($version)* "VERSION"])], default "@@", missing $feature, fn() {
            $crate::abi::export::refuse(stringify!($name), $feature)
        });
    )+};
}

#[cfg(not(test))]
mod forward;
pub mod strings;

use core::ffi::c_int;

/// A Fortran `integer(8)` argument, clamped to the C routine's range.
pub fn narrow(value: i64) -> c_int {
    value.clamp(c_int::MIN.into(), c_int::MAX.into()) as c_int
}

#[cold]
pub fn refuse(name: &str, feature: &str) -> ! {
    fatal!("{name} needs {feature}, which monomp does not support")
}
