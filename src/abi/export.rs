//! The macros that declare exports. Each is declared once; its symbol versions, its Fortran twins, its
//! forwarding to an earlier copy of the library and its row in the export table all follow from that.
//!
//! Each version of each name is a stub with a forwarding slot of its own (see `sys/stub.rs`), so a later release may
//! give names that share a body here different ones, with more arguments.
//!
//! The table is the ELF section `monomp_exports`: packed records, each holding two 32-bit offsets (from the
//! field itself to the code, and to the slots, one for each version, or 0 for data) and three C strings: the name,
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

/// Exports `$function`, which the item defines; backtraces show that name. `shortcut` is assembly that each stub
/// begins with, and its operands.
macro_rules! export_code {
    ($names:tt, default $default:literal, missing $missing:expr, $function:ident, $item:item) => {
        export_code!($names, default $default, missing $missing, shortcut("",), $function, $item);
    };
    ([$(($name:expr, $versions:tt)),+], default $default:literal, missing $missing:expr,
        shortcut($shortcut:expr, $($operands:tt)*), $function:ident, $item:item) => {
        const _: () = {
            #[allow(unused_unsafe, unused_imports, non_snake_case)]
            #[allow(clippy::too_many_arguments, clippy::macro_metavars_in_unsafe)]
            mod export {
                use super::*;
                $item
                #[cfg(not(test))]
                core::arch::global_asm!(
                    ".pushsection .text.monomp_stubs, \"ax\", %progbits",
                    ".cfi_startproc",
                    $(export_symbol!(code $name, $versions, $default, $shortcut, $missing),)+
                    ".cfi_endproc",
                    ".popsection",
                    target = sym $function,
                    $($operands)*
                );
            }
        };
    };
}

/// Exports a variable, under `VERSION`: `export_data!("omp_null_allocator", usize, 0)`.
macro_rules! export_data {
    ($name:expr, $type:ty, $value:expr) => {
        const _: () = {
            // An alias must be assembled with the variable that it names, so both share a module.
            #[allow(unused_imports)]
            mod export {
                use super::*;
                static mut VALUE: $type = $value;
                #[cfg(not(test))]
                core::arch::global_asm!(
                    export_symbol!(declare concat!("\"", $name, "@@VERSION\""), "%object"),
                    concat!(".set \"", $name, "@@VERSION\", {target}"),
                    export_symbol!(row $name, ["VERSION"], "0", ""),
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

/// The assembly for one name: a stub and a slot for each version, and a row in the table.
#[cfg(not(test))]
macro_rules! export_symbol {
    (code $name:expr, [$first:literal $($version:literal)*], $default:literal, $shortcut:expr, $missing:expr) => {
        concat!(
            export_symbol!(slots "7:"),
            export_symbol!(stub concat!("\"", $name, $default, $first, "\""), $shortcut),
            $(export_symbol!(stub concat!("\"", $name, "@", $version, "\""), $shortcut),)*
            export_symbol!(row $name, [$first $($version)*], "7b - .", $missing),
        )
    };
    (stub $symbol:expr, $shortcut:expr) => {
        concat!(
            export_symbol!(slots "8: .zero 8"),
            export_symbol!(declare $symbol, "%function"),
            // Across a 32-byte boundary, the shortest routines take half as long again.
            ".p2align 5\n", $symbol, ":\n", $shortcut, $crate::sys::stub::jump!("8b", "{target}"),
            ".size ", $symbol, ", . - ", $symbol, "\n",
        )
    };
    (slots $line:literal) => {
        concat!(".pushsection .bss.monomp_slots, \"aw\", %nobits\n.balign 8\n", $line, "\n.popsection\n")
    };
    (declare $symbol:expr, $kind:literal) => {
        concat!(".globl ", $symbol, "\n.type ", $symbol, ", ", $kind, "\n")
    };
    (row $name:expr, [$($version:literal)+], $slots:literal, $missing:expr) => {
        concat!(
            ".pushsection monomp_exports, \"aR\", %progbits\n",
            ".long {target} - .\n.long ", $slots, "\n",
            ".asciz \"", $name, "\"\n.asciz \"", $($version, " ",)+ "\"\n.asciz \"", $missing, "\"\n",
            ".popsection\n",
        )
    };
}

use core::ffi::c_int;

/// A Fortran `integer(8)` argument, clamped to the C routine's range.
pub fn narrow(value: i64) -> c_int {
    value.clamp(c_int::MIN.into(), c_int::MAX.into()) as c_int
}

#[cold]
pub fn refuse(name: &str, feature: &str) -> ! {
    fatal!("{name} needs {feature}, which monomp does not support")
}
