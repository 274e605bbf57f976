//! Passes a call on to a function that is chosen by name at that moment, with whatever integer arguments it has.

/// The body of a naked function that goes to `$trampoline`, with a name and `$default` in scratch registers.
macro_rules! relay {
    ($name:expr, $default:path, $trampoline:path) => {{
        #[cfg(target_arch = "x86_64")]
        core::arch::naked_asm!(
            "lea r10, [rip + 2f]; lea r11, [rip + {}]; jmp {}",
            concat!("2: .asciz \"", $name, "\""),
            sym $default,
            sym $trampoline,
        );
        #[cfg(target_arch = "aarch64")]
        core::arch::naked_asm!(
            "adr x9, 2f; adrp x10, {0}; add x10, x10, :lo12:{0}; b {1}",
            concat!("2: .asciz \"", $name, "\"\n.balign 4"),
            sym $default,
            sym $trampoline,
        );
    }};
}

/// The body of a naked function that jumps to the address that `$choose`, an `extern "C" fn(name, default)`, returns.
macro_rules! trampoline {
    ($choose:path) => {{
        // A variadic call has a count in rax.
        #[cfg(all(target_arch = "x86_64", not(windows)))]
        core::arch::naked_asm!(
            ".cfi_startproc",
            ".irp saved, rdi, rsi, rdx, rcx, r8, r9, rax", "push \\saved; .cfi_adjust_cfa_offset 8", ".endr",
            "mov rdi, r10; mov rsi, r11; call {}; mov r11, rax",
            ".irp saved, rax, r9, r8, rcx, rdx, rsi, rdi", "pop \\saved; .cfi_adjust_cfa_offset -8", ".endr",
            "jmp r11",
            ".cfi_endproc",
            sym $choose,
        );
        #[cfg(all(target_arch = "x86_64", windows))]
        core::arch::naked_asm!(
            "push rcx; push rdx; push r8; push r9; sub rsp, 40",
            "mov rcx, r10; mov rdx, r11; call {}",
            "add rsp, 40; pop r9; pop r8; pop rdx; pop rcx; jmp rax",
            sym $choose,
        );
        #[cfg(target_arch = "aarch64")]
        core::arch::naked_asm!(
            ".cfi_startproc",
            "stp x29, x30, [sp, -80]!; .cfi_def_cfa_offset 80; .cfi_offset x29, -80; .cfi_offset x30, -72",
            "stp x0, x1, [sp, 16]; stp x2, x3, [sp, 32]; stp x4, x5, [sp, 48]; stp x6, x7, [sp, 64]",
            "mov x0, x9; mov x1, x10; bl {}; mov x16, x0",
            "ldp x0, x1, [sp, 16]; ldp x2, x3, [sp, 32]; ldp x4, x5, [sp, 48]; ldp x6, x7, [sp, 64]",
            "ldp x29, x30, [sp], 80; .cfi_def_cfa_offset 0; .cfi_restore x29; .cfi_restore x30",
            "br x16",
            ".cfi_endproc",
            sym $choose,
        );
    }};
}

pub(crate) use {relay, trampoline};
