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
        // Windows passes and returns it through memory, as it does any large structure.
        #[cfg(windows)]
        entry!(plain $name, $($function)+);
        #[cfg(unix)]
        export_code!([($name, ["VERSION"])], default "@@", missing "", entry, through_memory! { $($function)+ });
    };
    (quad_pair $name:expr, $($function:tt)+) => {
        #[cfg(target_arch = "x86_64")]
        entry!(plain $name, $($function)+);
        #[cfg(target_arch = "aarch64")]
        entry!(long_double $name, $($function)+);
    };
}

/// For the conventions that Rust cannot express, `entry` is a shim. It hands `body` room for the result, and the
/// addresses where a `_Quad` operand and any other would be.
#[cfg(unix)]
macro_rules! through_memory {
    (fn($at:ident: $type:ty $(, $operand:ident: $wide:ty $(, $flag:ident)?)?) $(-> $result:ty)? $body:block) => {
        type Output = through_memory!(@or_unit $($result)?);

        unsafe extern "C" fn body(
            result: *mut Output,
            _quad: *const Quad,
            $at: *mut $type,
            _flag: i32,
            _other: *const LongDouble,
        ) {
            // SAFETY: `entry` passes aligned room for the result, and the caller passed an operand of this type.
            unsafe {
                $(
                    let is_quad = core::any::TypeId::of::<$wide>() == core::any::TypeId::of::<Quad>();
                    let $operand: $wide = if is_quad { *_quad.cast() } else { *_other.cast() };
                    $(let $flag = _flag;)?
                )?
                let value = $body;
                result.write(value)
            }
        }

        #[unsafe(naked)]
        unsafe extern "C" fn entry() {
            shim!(Output)
        }
    };
    (@or_unit) => { () };
    (@or_unit $result:ty) => { $result };
}

/// `long double` is passed on the stack and returned in the x87 registers. A `_Quad` comes in xmm0.
#[cfg(all(unix, target_arch = "x86_64"))]
macro_rules! shim {
    ($result:ty) => {
        core::arch::naked_asm!(
            ".cfi_startproc",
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
            body = sym body,
            parts = const size_of::<$result>() / size_of::<LongDouble>(),
        )
    };
}

/// A complex `long double` is passed and returned in q0 and q1, where Rust would use memory.
#[cfg(target_arch = "aarch64")]
macro_rules! shim {
    ($result:ty) => {
        core::arch::naked_asm!(
            ".cfi_startproc",
            "stp x29, x30, [sp, -48]!",
            ".cfi_def_cfa_offset 48",
            ".cfi_offset x29, -48",
            ".cfi_offset x30, -40",
            "mov x29, sp",
            "add x0, sp, 16",
            "stp q0, q1, [x0]",
            "mov x1, x0",
            "mov x4, x0",
            "bl {body}",
            "ldp q0, q1, [sp, 16]",
            "ldp x29, x30, [sp], 48",
            ".cfi_def_cfa_offset 0",
            "ret",
            ".cfi_endproc",
            body = sym body,
        )
    };
}
