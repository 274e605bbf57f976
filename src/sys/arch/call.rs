//! Calls with any number of word-sized arguments, which stable Rust can neither receive nor make.

use core::arch::naked_asm;

/// How many arguments travel in registers.
pub const IN_REGISTERS: usize = if cfg!(target_arch = "x86_64") { 6 } else { 8 };

/// The arguments of a variadic call, the fixed ones included.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Arguments {
    registers: *const usize,
    stack: *const usize,
}

impl Arguments {
    /// # Safety
    /// The call is still in progress, and has more than `index` arguments or `index` is below `IN_REGISTERS`.
    #[inline(always)]
    pub unsafe fn get(self, index: usize) -> usize {
        // SAFETY: by the contract above.
        unsafe { if index < IN_REGISTERS { *self.registers.add(index) } else { *self.stack.add(index - IN_REGISTERS) } }
    }
}

/// The body of a naked function that calls `$handler`, an `extern "C" fn(Arguments)`.
#[cfg(target_arch = "x86_64")]
macro_rules! receive_variadic {
    ($handler:path) => {
        core::arch::naked_asm!(
            ".cfi_startproc",
            "sub rsp, 56", ".cfi_adjust_cfa_offset 56",
            "mov [rsp], rdi", "mov [rsp + 8], rsi", "mov [rsp + 16], rdx",
            "mov [rsp + 24], rcx", "mov [rsp + 32], r8", "mov [rsp + 40], r9",
            "mov rdi, rsp", "lea rsi, [rsp + 64]", "call {handler}",
            "add rsp, 56", ".cfi_adjust_cfa_offset -56", "ret",
            ".cfi_endproc",
            handler = sym $handler,
        )
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! receive_variadic {
    ($handler:path) => {
        core::arch::naked_asm!(
            ".cfi_startproc",
            "stp x29, x30, [sp, -80]!", ".cfi_def_cfa_offset 80", ".cfi_offset x29, -80", ".cfi_offset x30, -72",
            "mov x29, sp",
            "stp x0, x1, [sp, 16]", "stp x2, x3, [sp, 32]", "stp x4, x5, [sp, 48]", "stp x6, x7, [sp, 64]",
            "add x0, sp, 16", "add x1, sp, 80", "bl {handler}",
            "ldp x29, x30, [sp], 80", ".cfi_def_cfa_offset 0", ".cfi_restore x29", ".cfi_restore x30", "ret",
            ".cfi_endproc",
            handler = sym $handler,
        )
    };
}

pub(crate) use receive_variadic;

/// Calls `function(first, second, rest[0], …, rest[count - 1])`.
///
/// # Safety
/// The function takes those arguments, and `count` is at least 6.
#[unsafe(naked)]
pub unsafe extern "C" fn spread(first: usize, second: usize, rest: *const usize, count: usize, function: usize) {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        ".cfi_startproc",
        "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
        "mov rbp, rsp; .cfi_def_cfa_register rbp",
        "mov r11, r8; mov r10, rdx",
        // An odd count on the stack would misalign it.
        "test cl, 1; jz 3f; push rax; jmp 3f",
        "2: dec rcx; push qword ptr [r10 + 8 * rcx]",
        "3: cmp rcx, 4; ja 2b",
        "mov rdx, [r10]; mov rcx, [r10 + 8]; mov r8, [r10 + 16]; mov r9, [r10 + 24]",
        "call r11",
        "leave; .cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset x29, -16; .cfi_offset x30, -8",
        "mov x29, sp; .cfi_def_cfa_register x29",
        "mov x16, x4; mov x9, x2; sub x10, x3, 6",
        // Room for an even count keeps the stack aligned.
        "add x11, x10, 1; and x11, x11, -2; sub sp, sp, x11, lsl 3",
        "add x12, x9, 48; b 3f",
        "2: sub x10, x10, 1; ldr x13, [x12, x10, lsl 3]; str x13, [sp, x10, lsl 3]",
        "3: cbnz x10, 2b",
        "ldp x2, x3, [x9]; ldp x4, x5, [x9, 16]; ldp x6, x7, [x9, 32]",
        "blr x16",
        "mov sp, x29",
        "ldp x29, x30, [sp], 16; .cfi_def_cfa sp, 0; .cfi_restore x29; .cfi_restore x30",
        "ret",
        ".cfi_endproc",
    );
}
