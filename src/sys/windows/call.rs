//! Calls with any number of word-sized arguments, in Microsoft's convention.

use core::arch::naked_asm;

/// The arguments of a variadic call, the fixed ones included. Above a narrow one, the rest of its word is garbage.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Arguments(*const usize);

impl Arguments {
    /// # Safety
    /// The call is still in progress, and has more than `index` arguments or `index` is below 6.
    #[inline(always)]
    pub unsafe fn get(self, index: usize) -> usize {
        // SAFETY: by the contract above. The words beyond a short call's arguments are in its callers' frames.
        unsafe { *self.address_of(index) }
    }

    /// The later arguments follow it there.
    pub fn address_of(self, index: usize) -> *const usize {
        self.0.wrapping_add(index)
    }
}

/// The body of a naked function that calls `$handler`, an `extern "C" fn(Arguments)`. The caller leaves room for the
/// four registers just below the other arguments, so storing them there makes one array.
macro_rules! receive_variadic {
    ($handler:path) => {
        core::arch::naked_asm!(
            ".seh_proc {handler}",
            "sub rsp, 40; .seh_stackalloc 40; .seh_endprologue",
            "mov [rsp + 48], rcx; mov [rsp + 56], rdx; mov [rsp + 64], r8; mov [rsp + 72], r9",
            "lea rcx, [rsp + 48]; call {handler}",
            // An unwinder takes a return address that is at the epilogue to be inside it.
            "nop; add rsp, 40; ret",
            ".seh_endproc",
            handler = sym $handler,
        )
    };
}

pub(crate) use receive_variadic;

/// Calls `function(first, second, rest[0], …, rest[count - 1])`.
///
/// # Safety
/// The function takes those arguments, and `count` is at least 2.
#[unsafe(naked)]
pub unsafe extern "C" fn spread(first: usize, second: usize, rest: *const usize, count: usize, function: usize) {
    naked_asm!(
        ".seh_proc {own}",
        "push rbp; .seh_pushreg rbp; mov rbp, rsp; .seh_setframe rbp, 0; .seh_endprologue",
        // An odd count on the stack would misalign it. Pushing also touches each guard page in turn.
        "test r9b, 1; jz 3f; push rax; jmp 3f",
        "2: dec r9; push qword ptr [r8 + 8 * r9]",
        "3: cmp r9, 2; ja 2b",
        "sub rsp, 32; mov r9, [r8 + 8]; mov r8, [r8]",
        "call qword ptr [rbp + 48]",
        "nop; lea rsp, [rbp]; pop rbp; ret",
        ".seh_endproc",
        own = sym spread,
    );
}

/// Calls `function(words[0], …, words[count - 1])`.
///
/// # Safety
/// The function takes those arguments, and `count` is at least 4.
pub unsafe fn apply(function: usize, words: *const usize, count: usize) {
    // SAFETY: by the contract above.
    unsafe { spread(*words, *words.add(1), words.add(2), count - 2, function) }
}
