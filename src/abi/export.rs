//! The macros that declare exports. Each is declared once; its symbol versions, its Fortran twins, its
//! forwarding to an earlier copy of the library and its row in the export table all follow from that.
//!
//! The table is the ELF section `monomp_exports`: packed records, each holding two 32-bit offsets (from the
//! field itself to the code, and to the forwarding slot, which is 0 for data) and three C strings: the name,
//! its versions with a space after each and the default first, and the missing feature (empty if it works).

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
        export!(@c [$first $versions $($name [$($version)*])*] $parameters $result $body);
        $(export!(@$twin $first $versions $parameters $result $body);)*
    };
    (@c [$($name:ident [$($version:literal)*])+] $parameters:tt [$($result:ty)?] $body:block) => {
        export_function!([$((stringify!($name), [$($version)* "VERSION"])),+], fn $parameters $(-> $result)? $body);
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
    ($names:tt, default $default:literal, missing $missing:expr,
        fn($($parameter:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block) => {
        export_code!($names, default $default, missing $missing,
            unsafe extern "C" fn entry($($parameter: $type),*) $(-> $result)? {
                // SAFETY: the caller keeps this entry point's ABI, so its pointers are valid for what the body
                // does with them. A forwarding slot holds the same entry point in another copy of the library.
                unsafe {
                    if let Some(first) = FORWARD.target() {
                        $crate::sys::rarely();
                        let first: unsafe extern "C" fn($($type),*) $(-> $result)? = core::mem::transmute(first);
                        return first($($parameter),*);
                    }
                    $body
                }
            }
        );
    };
}

/// A variadic entry point that returns nothing: `export_variadic!(name @"V" | other => handler)`, where the
/// handler is an `extern "C" fn(Arguments)`.
macro_rules! export_variadic {
    ($($name:ident $(@$version:literal)*)|+ => $handler:path) => {
        export_code!([$((stringify!($name), [$($version)* "VERSION"])),+], default "@@", missing "",
            #[unsafe(naked)]
            unsafe extern "C" fn entry() {
                $crate::sys::call::receive_variadic!(FORWARD, $handler)
            }
        );
    };
}

/// Exports the function `entry`, which must itself go to `FORWARD`'s target when there is one.
macro_rules! export_code {
    ([$(($name:expr, $versions:tt)),+], default $default:literal, missing $missing:expr, $entry:item) => {
        const _: () = {
            // An alias must be assembled with the code that it names, so both share a module.
            #[allow(unused_unsafe, unused_imports, clippy::too_many_arguments, clippy::macro_metavars_in_unsafe)]
            mod export {
                use super::*;
                static FORWARD: $crate::abi::export::Forward = $crate::abi::export::Forward::new();
                $entry
                #[cfg(not(test))]
                core::arch::global_asm!(
                    $(export_symbol!($name, $versions, $default, "%function", "{forward} - .", $missing),)+
                    target = sym entry,
                    forward = sym FORWARD,
                );
            }
        };
    };
}

/// Exports a variable, under `VERSION`: `export_data!("omp_null_allocator", usize, 0)`.
macro_rules! export_data {
    ($name:expr, $type:ty, $value:expr) => {
        const _: () = {
            #[allow(unused_imports)]
            mod export {
                use super::*;
                static mut VALUE: $type = $value;
                #[cfg(not(test))]
                core::arch::global_asm!(
                    export_symbol!($name, ["VERSION"], "@@", "%object", "0", ""),
                    concat!(".size \"", $name, "@@VERSION\", {size}"),
                    target = sym VALUE,
                    size = const size_of::<$type>(),
                );
            }
        };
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

/// The assembly for one name: an alias of `{target}` for each version, and a row in the table.
#[cfg(not(test))]
macro_rules! export_symbol {
    ($name:expr, [$first:literal $($version:literal)*], $default:literal, $kind:literal, $slot:literal, $missing:expr) => {
        concat!(
            export_symbol!(@alias concat!("\"", $name, $default, $first, "\""), $kind),
            $(export_symbol!(@alias concat!("\"", $name, "@", $version, "\""), $kind),)*
            ".pushsection monomp_exports, \"aR\", %progbits\n",
            ".long {target} - .\n.long ", $slot, "\n",
            ".asciz \"", $name, "\"\n.asciz \"", $first, " ", $($version, " ",)* "\"\n.asciz \"", $missing, "\"\n",
            ".popsection",
        )
    };
    (@alias $symbol:expr, $kind:literal) => {
        concat!(".globl ", $symbol, "\n.type ", $symbol, ", ", $kind, "\n.set ", $symbol, ", {target}\n")
    };
}

use core::ffi::{c_int, c_void};
use core::ptr::{NonNull, null_mut};
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// Where an entry point's calls go when another copy of the library was loaded first.
#[repr(transparent)]
pub struct Forward(AtomicPtr<c_void>);

impl Forward {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(null_mut()))
    }

    #[inline(always)]
    pub fn target(&self) -> Option<NonNull<c_void>> {
        // Relaxed: written only by `set`, while the loader's lock keeps every caller away.
        NonNull::new(self.0.load(Relaxed))
    }

    pub fn set(&self, target: *mut c_void) {
        // Relaxed: see `target`.
        self.0.store(target, Relaxed);
    }
}

/// A Fortran `integer(8)` argument, clamped to the C routine's range.
pub fn narrow(value: i64) -> c_int {
    value.clamp(c_int::MIN.into(), c_int::MAX.into()) as c_int
}

#[cold]
pub fn refuse(name: &str, feature: &str) -> ! {
    fatal!("{name} needs {feature}, which monomp does not support")
}
