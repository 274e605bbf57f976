//! The instructions of an export's stub. They touch no register or stack word that could hold an argument.
#![cfg(not(test))]

/// Jumps to the address in `$slot` if there is one, with the slot's own address and `$target` in scratch registers,
/// and otherwise to `$target`.
#[cfg(target_arch = "x86_64")]
macro_rules! jump {
    ($slot:literal, $target:literal) => {
        concat!(
            concat!("cmp qword ptr [rip + ", $slot, "], 0\nje ", $target, "\n"),
            concat!("lea r10, [rip + ", $target, "]\nlea r11, [rip + ", $slot, "]\njmp [r11]\n"),
        )
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! jump {
    ($slot:literal, $target:literal) => {
        concat!(
            concat!("adrp x17, ", $slot, "\nadd x17, x17, :lo12:", $slot, "\nldr x16, [x17]\n"),
            concat!("cbnz x16, 2f\nb ", $target, "\n"),
            concat!("2: adrp x15, ", $target, "\nadd x15, x15, :lo12:", $target, "\nbr x16\n"),
        )
    };
}

/// The body of a naked function that a slot may lead to. It passes the slot's address to `$handler`.
macro_rules! receive_slot {
    ($handler:path) => {{
        #[cfg(target_arch = "x86_64")]
        core::arch::naked_asm!("mov rdi, r11", "jmp {}", sym $handler);
        #[cfg(target_arch = "aarch64")]
        core::arch::naked_asm!("mov x0, x17", "b {}", sym $handler);
    }};
}

/// Returns the 32-bit word `{field}` bytes into the thread's `Locals`, plus `{plus}`, if `{offset}`, which is
/// `tls::STATIC_OFFSET`, is known. Otherwise it falls through.
#[cfg(target_arch = "x86_64")]
macro_rules! return_local {
    () => {
        "mov rax, [rip + {offset}]\ntest rax, rax\njz 3f\nmov eax, fs:[rax + {field}]\n\
         .if {plus}\nadd eax, {plus}\n.endif\nret\n3:\n"
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! return_local {
    () => {
        "adrp x16, {offset}\nldr x16, [x16, :lo12:{offset}]\ncbz x16, 3f\nmrs x17, tpidr_el0\nadd x16, x16, x17\n\
         ldr w0, [x16, {field}]\nadd w0, w0, {plus}\nret\n3:\n"
    };
}

/// Returns if the stub's slot is empty, and the lock word that the first argument points to changes from 0 to `{held}`.
/// Otherwise it falls through. On x86-64 the jump to the routine's body would add a quarter to such a call.
#[cfg(target_arch = "x86_64")]
macro_rules! return_if_acquired {
    () => {
        "cmp qword ptr [rip + 8b], 0\njne 3f\nxor eax, eax\nmov r11d, {held}\nlock cmpxchg [rdi], r11d\njne 3f\nret\n3:\n"
    };
}

/// If the stub's slot is empty, clears that word, and returns. If it was not `{held}`, `{wake}` is called first.
#[cfg(target_arch = "x86_64")]
macro_rules! return_released {
    () => {
        "cmp qword ptr [rip + 8b], 0\njne 3f\nxor eax, eax\nxchg [rdi], eax\ncmp eax, {held}\njne {wake}\nret\n3:\n"
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! return_if_acquired {
    () => {
        "// {held}\n"
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! return_released {
    () => {
        "// {held} {wake}\n"
    };
}

pub(crate) use {jump, receive_slot, return_if_acquired, return_local, return_released};
