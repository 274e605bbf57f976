//! The stack frames at the border between the program and the runtime, which tools need to tell the two apart.

use core::arch::naked_asm;

/// Calls `function` with seven words, from a frame whose frame pointer is in `mark` meanwhile. Afterwards `mark` is 0.
///
/// # Safety
/// The function takes no more than those arguments.
#[unsafe(naked)]
pub unsafe extern "C" fn call(mark: *mut usize, function: usize, arguments: &[usize; 7]) {
    #[cfg(all(target_arch = "x86_64", not(windows)))]
    naked_asm!(
        ".cfi_startproc",
        "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
        "mov rbp, rsp; .cfi_def_cfa_register rbp",
        "mov [rdi], rbp; mov r11, rsi; mov r10, rdx",
        "push rdi; push qword ptr [r10 + 48]",
        "mov rdi, [r10]; mov rsi, [r10 + 8]; mov rdx, [r10 + 16]",
        "mov rcx, [r10 + 24]; mov r8, [r10 + 32]; mov r9, [r10 + 40]",
        "call r11",
        "mov rax, [rbp - 8]; mov qword ptr [rax], 0",
        "leave; .cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    );
    #[cfg(all(target_arch = "x86_64", windows))]
    naked_asm!(
        ".seh_proc {own}",
        "push rbp; .seh_pushreg rbp; mov rbp, rsp; .seh_setframe rbp, 0; .seh_endprologue",
        "mov [rcx], rbp; mov r11, rdx; mov r10, r8",
        "push rcx; push qword ptr [r10 + 48]; push qword ptr [r10 + 40]; push qword ptr [r10 + 32]; sub rsp, 32",
        "mov rcx, [r10]; mov rdx, [r10 + 8]; mov r8, [r10 + 16]; mov r9, [r10 + 24]",
        "call r11",
        "mov rax, [rbp - 8]; mov qword ptr [rax], 0",
        "leave; ret",
        ".seh_endproc",
        own = sym call,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, -32]!; .cfi_def_cfa_offset 32; .cfi_offset x29, -32; .cfi_offset x30, -24",
        "mov x29, sp; str x0, [sp, 16]",
        "str x29, [x0]; mov x16, x1; mov x9, x2",
        "ldp x0, x1, [x9]; ldp x2, x3, [x9, 16]; ldp x4, x5, [x9, 32]; ldr x6, [x9, 48]",
        "blr x16",
        "ldr x9, [sp, 16]; str xzr, [x9]",
        "ldp x29, x30, [sp], 32; .cfi_def_cfa_offset 0; .cfi_restore x29; .cfi_restore x30",
        "ret",
        ".cfi_endproc",
    );
}

/// What a call leaves on the stack, directly below the caller's own frame.
#[repr(C)]
pub struct Record {
    pub frame_pointer: usize,
    pub return_address: usize,
}

/// The body of a naked function that an export's slot may lead to. It shows the call to `$handler`, an
/// `extern "C" fn(&Record)`, and goes on to the export's own code with every integer argument as it was.
#[cfg(all(target_arch = "x86_64", not(windows), not(test)))]
macro_rules! show_call {
    ($handler:path) => {
        core::arch::naked_asm!(
            ".cfi_startproc",
            "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
            "mov rbp, rsp; .cfi_def_cfa_register rbp",
            "push rdi; push rsi; push rdx; push rcx; push r8; push r9; push r10; push rax",
            "mov rdi, rbp; call {handler}",
            "pop rax; pop r10; pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi",
            "pop rbp; .cfi_def_cfa rsp, 8",
            "jmp r10",
            ".cfi_endproc",
            handler = sym $handler,
        )
    };
}

#[cfg(all(target_arch = "x86_64", windows, not(test)))]
macro_rules! show_call {
    ($handler:path) => {
        core::arch::naked_asm!(
            "push rbp; mov rbp, rsp",
            "push rdx; push rcx; push r8; push r9; push r10; push rax",
            "mov rcx, rbp; sub rsp, 32; call {handler}; add rsp, 32",
            "pop rax; pop r10; pop r9; pop r8; pop rcx; pop rdx; pop rbp",
            "jmp r10",
            handler = sym $handler,
        )
    };
}

#[cfg(all(target_arch = "aarch64", not(test)))]
macro_rules! show_call {
    ($handler:path) => {
        core::arch::naked_asm!(
            ".cfi_startproc",
            "stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset x29, -16; .cfi_offset x30, -8",
            "mov x29, sp; .cfi_def_cfa_register x29",
            "stp x0, x1, [sp, -80]!; stp x2, x3, [sp, 16]; stp x4, x5, [sp, 32]; stp x6, x7, [sp, 48]",
            "stp x8, x15, [sp, 64]",
            "mov x0, x29; bl {handler}",
            "ldp x8, x16, [sp, 64]",
            "ldp x6, x7, [sp, 48]; ldp x4, x5, [sp, 32]; ldp x2, x3, [sp, 16]; ldp x0, x1, [sp], 80",
            "ldp x29, x30, [sp], 16; .cfi_def_cfa sp, 0; .cfi_restore x29; .cfi_restore x30",
            "br x16",
            ".cfi_endproc",
            handler = sym $handler,
        )
    };
}

#[cfg(not(test))]
pub(crate) use show_call;
