//! The calling conventions of the typed atomics. Each takes a source location and a thread id, which it ignores, then
//! the variable's address, and perhaps an operand and a flag that chooses which value to capture.

/// Exports one atomic: `entry!(CONVENTION NAME, fn(at: TYPE, operand: TYPE, flag) -> TYPE { … })`.
macro_rules! entry {
    (plain $name:expr,
        fn($at:ident: $type:ty $(, $operand:ident: $wide:ty $(, $flag:ident)?)?) $(-> $result:ty)? $body:block) => {
        export_function!([($name, ["VERSION"])],
            fn(_location: usize, _thread: i32, $at: *mut $type $(, $operand: $wide $(, $flag: i32)?)?)
            $(-> $result)? $body);
    };
    (result_by_pointer $name:expr,
        fn($at:ident: $type:ty, $operand:ident: $wide:ty $(, $flag:ident)?) -> $result:ty $body:block) => {
        export_function!([($name, ["VERSION"])],
            fn(_location: usize, _thread: i32, $at: *mut $type, $operand: $wide,
                result: *mut $result $(, $flag: i32)?) {
                result.write_unaligned($body)
            });
    };
    (result_by_pointer $($without_result:tt)+) => { entry!(plain $($without_result)+); };
    (long_double $name:expr, $($function:tt)+) => {
        #[cfg(target_arch = "x86_64")]
        export_code!([($name, ["VERSION"])], default "@@", missing "", x87_entry! { $($function)+ });
        #[cfg(not(target_arch = "x86_64"))]
        entry!(plain $name, $($function)+);
    };
}

/// x86-64 passes `long double` on the stack and returns it in the x87 registers, which Rust cannot express. So `entry`
/// hands `body` the addresses of the operand and of room for the result. A `_Quad` operand comes in xmm0.
#[cfg(target_arch = "x86_64")]
macro_rules! x87_entry {
    (fn($at:ident: $type:ty $(, $operand:ident: $wide:ty $(, $flag:ident)?)?) $(-> $result:ty)? $body:block) => {
        type Output = x87_entry!(@or_unit $($result)?);

        unsafe extern "C" fn body(
            result: *mut Output,
            _in_register: *const Quad,
            $at: *mut $type,
            _flag: i32,
            _on_stack: *const LongDouble,
        ) {
            // SAFETY: `entry` passes aligned room for the result, and the caller passed an operand of this type.
            unsafe {
                $(
                    let in_register = core::any::TypeId::of::<$wide>() == core::any::TypeId::of::<Quad>();
                    let $operand: $wide = if in_register { *_in_register.cast() } else { *_on_stack.cast() };
                    $(let $flag = _flag;)?
                )?
                let value = $body;
                result.write(value)
            }
        }

        #[unsafe(naked)]
        unsafe extern "C" fn entry() {
            core::arch::naked_asm!(
                ".cfi_startproc",
                "mov rax, [rip + {forward}]",
                "test rax, rax",
                "jz 2f",
                "jmp rax",
                "2:",
                "lea r8, [rsp + 8]",
                "sub rsp, 56",
                ".cfi_adjust_cfa_offset 56",
                "mov rdi, rsp",
                "lea rsi, [rsp + 32]",
                "movaps [rsi], xmm0",
                "call {body}",
                ".if {parts} == 2",
                "fld tbyte ptr [rsp + 16]",
                ".endif",
                ".if {parts} >= 1",
                "fld tbyte ptr [rsp]",
                ".endif",
                "add rsp, 56",
                ".cfi_adjust_cfa_offset -56",
                "ret",
                ".cfi_endproc",
                forward = sym FORWARD,
                body = sym body,
                parts = const size_of::<Output>() / size_of::<LongDouble>(),
            )
        }
    };
    (@or_unit) => { () };
    (@or_unit $result:ty) => { $result };
}
