//! Exports as ELF has them: versioned symbols, each a stub with a forwarding slot, and a table of them all.
//!
//! The table is the ELF section `monomp_exports`.

#[cfg(not(test))]
pub use super::super::common::export_table::rows_from;
use core::ffi::c_void;
use core::sync::atomic::AtomicPtr;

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
                    export_symbol!(row $name, ["VERSION"], "{target}", "0", ""),
                    concat!(".size \"", $name, "@@VERSION\", {size}"),
                    target = sym VALUE,
                    size = const size_of::<$type>(),
                );
            }
        };
    };
}

/// The assembly for one name: a stub and a slot for each version, and a row in the table.
#[cfg(not(test))]
macro_rules! export_symbol {
    (code $name:expr, [$first:literal $($version:literal)*], $default:literal, $shortcut:expr, $missing:expr) => {
        concat!(
            export_symbol!(slots "7:"),
            ".p2align 5\n6:\n",
            export_symbol!(stub concat!("\"", $name, $default, $first, "\""), $shortcut),
            $(export_symbol!(stub concat!("\"", $name, "@", $version, "\""), $shortcut),)*
            export_symbol!(row $name, [$first $($version)*], "6b", "7b - .", $missing),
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
    (row $name:expr, [$($version:literal)+], $address:literal, $slots:literal, $missing:expr) => {
        concat!(
            ".pushsection monomp_exports, \"aR\", %progbits\n",
            ".long ", $address, " - .\n.long ", $slots, "\n",
            ".asciz \"", $name, "\"\n.asciz \"", $($version, " ",)+ "\"\n.asciz \"", $missing, "\"\n",
            ".popsection\n",
        )
    };
}

/// Makes a function the library's constructor, and defines `monomp_first_copy`.
#[cfg(not(test))]
macro_rules! on_load {
    ($function:path) => {
        #[used]
        #[unsafe(link_section = ".init_array")]
        static CONSTRUCTOR: extern "C" fn() = $function;
        core::arch::global_asm!(
            ".pushsection .bss.monomp_first_copy, \"aw\", %nobits",
            ".globl \"monomp_first_copy@@VERSION\"",
            ".type \"monomp_first_copy@@VERSION\", %gnu_unique_object",
            ".size \"monomp_first_copy@@VERSION\", 8",
            ".balign 8",
            "\"monomp_first_copy@@VERSION\": .zero 8",
            ".popsection",
        );
    };
}

unsafe extern "C" {
    safe static monomp_first_copy: AtomicPtr<c_void>;
}

/// The word through which the copies of the library in a process find the first.
pub fn first_copy() -> &'static AtomicPtr<c_void> {
    let listed = || (!super::c_library::HAS_UNIQUE_SYMBOLS).then(|| super::modules::symbol("monomp_first_copy"))?;
    // SAFETY: the export is such a word, and no copy is ever unloaded.
    listed().map_or(&monomp_first_copy, |word| unsafe { &*(word as *const AtomicPtr<c_void>) })
}
