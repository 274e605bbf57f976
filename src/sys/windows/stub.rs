//! The instructions of an export's stub. They touch no register or stack word that could hold an argument.

/// Jumps to the address in `$slot` if there is one, with the slot's own address and `$target` in scratch registers, and
/// otherwise to `$target`.
macro_rules! jump {
    ($slot:literal, $target:literal) => {
        concat!(
            "cmp qword ptr [rip + ",
            $slot,
            "], 0\nje ",
            $target,
            "\nlea r11, [rip + ",
            $slot,
            "]\nlea r10, [rip + ",
            $target,
            "]\njmp [r11]\n"
        )
    };
}

/// The body of a naked function that a slot may lead to. It passes the slot's address to `$handler`.
macro_rules! receive_slot {
    ($handler:path) => {
        core::arch::naked_asm!("mov rcx, r11", "jmp {}", sym $handler)
    };
}

/// Returns the 32-bit word `{field}` bytes into the thread's `Locals`, plus `{plus}`, if the stub's slot is empty.
/// Otherwise it falls through. The block has no fixed `{offset}` here.
macro_rules! return_local {
    () => {
        "/* {offset} */\ncmp qword ptr [rip + 8b], 0\njne 3f\nmov eax, [rip + _tls_index]\nmov r11, gs:[0x58]\n\
         mov rax, [r11 + 8 * rax]\nlea r11, [rip + monomp_locals]\nsub r11, [rip + _tls_used]\n\
         mov eax, [rax + r11 + {field}]\nadd eax, {plus}\nret\n3:\n"
    };
}

/// Returns if the stub's slot is empty, and the lock word that the first argument points to changes from 0 to `{held}`.
/// Otherwise it falls through.
macro_rules! return_if_acquired {
    () => {
        "cmp qword ptr [rip + 8b], 0\njne 3f\nxor eax, eax\nmov r11d, {held}\nlock cmpxchg [rcx], r11d\njne 3f\nret\n3:\n"
    };
}

/// If the stub's slot is empty, clears that word, and returns. If it was not `{held}`, `{wake}` is called first.
macro_rules! return_released {
    () => {
        "cmp qword ptr [rip + 8b], 0\njne 3f\nxor eax, eax\nxchg [rcx], eax\ncmp eax, {held}\njne {wake}\nret\n3:\n"
    };
}

pub(crate) use {jump, receive_slot, return_if_acquired, return_local, return_released};
