//! Exports as PE has them: plain names, each a stub with a forwarding slot, and a table of them all.
//!
//! The table is the section `.monomp`. A name has only its default version here, so its row lists only that one.

use super::{modules, thread};
pub use crate::sys::common::export_table::rows_from;
use core::ffi::c_void;
use core::sync::atomic::AtomicPtr;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
};
use windows_sys::Win32::System::SystemServices::{DLL_PROCESS_ATTACH, DLL_THREAD_DETACH};

/// Exports `$function`, which the item defines; backtraces show that name. `shortcut` is assembly that each stub
/// begins with, and its operands. A body that serves only old symbol versions has no callers here.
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
                core::arch::global_asm!(
                    ".if {is_default}",
                    $(export_symbol!(code $name, $shortcut, $missing),)+
                    ".endif",
                    is_default = const ($default.len() == "@@".len()) as u8,
                    target = sym $function,
                    $($operands)*
                );
            }
        };
    };
}

/// Exports a variable: `export_data!("omp_null_allocator", usize, 0)`.
macro_rules! export_data {
    ($name:expr, $type:ty, $value:expr) => {
        const _: () = {
            // An alias must be assembled with the variable that it names, so both share a module.
            #[allow(unused_imports)]
            mod export {
                use super::*;
                static mut VALUE: $type = $value;
                core::arch::global_asm!(
                    export_symbol!(declare $name, ",data"),
                    concat!(".set ", $name, ", {target}"),
                    export_symbol!(row $name, "{target}", "0", ""),
                    target = sym VALUE,
                );
            }
        };
    };
}

/// The assembly for one name: its slot, its stub, and its row in the table.
macro_rules! export_symbol {
    (code $name:expr, $shortcut:expr, $missing:expr) => {
        concat!(
            ".section .bss$monomp_slots, \"bw\"\n.balign 8\n8: .zero 8\n",
            export_symbol!(declare $name, ""),
            ".section .text$monomp_stubs, \"xr\"\n.p2align 5\n",
            $name, ":\n", $shortcut, $crate::sys::stub::jump!("8b", "{target}"),
            export_symbol!(row $name, $name, "8b - .", $missing),
        )
    };
    (declare $name:expr, $kind:literal) => {
        concat!(".section .drectve, \"yn\"\n.ascii \" -export:", $name, $kind, "\"\n.text\n.globl ", $name, "\n")
    };
    (row $name:expr, $address:expr, $slot:literal, $missing:expr) => {
        concat!(
            ".section .monomp$m, \"dr\"\n.long ", $address, " - .\n.long ", $slot, "\n",
            ".asciz \"", $name, "\"\n.asciz \"VERSION \"\n.asciz \"", $missing, "\"\n.text\n",
        )
    };
}

/// Has a function called as the library is loaded.
macro_rules! on_load {
    ($function:path) => {
        // `no_mangle` would export the name, and a DLL that is linked against this one could take it for its own.
        core::arch::global_asm!(".text", ".globl DllMain", "DllMain: jmp {}", sym dll_main);

        extern "system" fn dll_main(_module: usize, reason: u32, _: usize) -> i32 {
            $crate::sys::exports::notify(reason, $function);
            1
        }
    };
}

/// The body of `DllMain`. Nothing is done as the process ends: see `loader::is_shutting_down`.
pub fn notify(reason: u32, on_load: extern "C" fn()) {
    match reason {
        DLL_PROCESS_ATTACH => {
            let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
            // Workers outlive a FreeLibrary.
            // SAFETY: the address is in this library, and the handle goes to a temporary.
            unsafe { GetModuleHandleExW(flags, on_load as *const u16, &mut core::ptr::null_mut()) };
            on_load();
        }
        DLL_THREAD_DETACH => thread::end(),
        _ => {}
    }
}

// The linker sorts a section's parts by what follows the `$`.
core::arch::global_asm!(
    ".section .monomp$a, \"dr\"\n.globl __start_monomp_exports\n__start_monomp_exports:",
    ".section .monomp$z, \"dr\"\n.globl __stop_monomp_exports\n__stop_monomp_exports: .zero 12",
    export_symbol!(declare "monomp_first_copy", ",data"),
    ".bss\n.balign 8\nmonomp_first_copy: .zero 8\n.text",
);

/// The word `monomp_first_copy` of the copy of the library that was loaded first.
pub fn first_copy() -> &'static AtomicPtr<c_void> {
    static ALONE: AtomicPtr<c_void> = AtomicPtr::new(core::ptr::null_mut());
    // SAFETY: the export is such a word, and the first copy is never unloaded.
    modules::symbol("monomp_first_copy").map_or(&ALONE, |word| unsafe { &*(word as *const AtomicPtr<c_void>) })
}
