//! `_vcomp_atomic_OPERATION_TYPE`, and the reductions, in which each thread adds its part to the total atomically.

use crate::abi::atomic::number::operation;
use crate::abi::atomic::place;

/// # Safety
/// As for `place::modify`.
#[inline(never)]
unsafe fn update<T: Copy>(at: *mut T, operand: T, operation: fn(T, T) -> T) {
    // SAFETY: the caller's promise.
    unsafe { place::modify(at, &|value| operation(value, operand)) };
}

/// Each row is the suffix and the type, and for each operation its name here and in `operation`.
macro_rules! atomics {
    ($($($suffix:literal $type:ty),+ => $operations:tt;)+) => {$($(atomics!(@type $suffix $type, $operations);)+)+};
    (@type $suffix:literal $type:ty, [$($name:literal $operation:ident)+]) => {$(
        export_function!([(concat!("_vcomp_atomic_", $name, "_", $suffix), ["VERSION"])],
            fn(at: *mut $type, operand: $type) { update(at, operand, operation::$operation) });
    )+};
}

atomics! {
    "i1" i8, "i2" i16, "i4" i32, "i8" i64 =>
        ["add" add "sub" sub "mul" mul "div" div "and" andb "or" orb "xor" xor "shl" shl "shr" shr];
    "ui1" u8, "ui2" u16, "ui4" u32, "ui8" u64 => ["div" div "shr" shr];
    "r4" f32, "r8" f64 => ["add" add "sub" sub "mul" mul "div" div];
}

/// The second byte of the flags is the operator. Signed and unsigned integers give the same bits.
macro_rules! reductions {
    ($($($suffix:literal)|+ $type:ty => $($code:literal $operation:ident)*;)+) => {$(
        export_function!([$((concat!("_vcomp_reduction_", $suffix), ["VERSION"])),+],
            fn(flags: u32, total: *mut $type, part: $type) {
                const FALSE: $type = 0 as $type;
                update(total, part, match flags >> 8 & 0xf {
                    0 | 1 => operation::add,
                    2 => operation::mul,
                    $($code => operation::$operation,)*
                    6 => |left, right| (left != FALSE && right != FALSE).into(),
                    7 => |left, right| (left != FALSE || right != FALSE).into(),
                    code => fatal!("a reduction has operator {code}, which monomp does not support for its type"),
                })
            });
    )+};
}

reductions! {
    "i1" | "u1" i8 => 3 andb 4 orb 5 xor;
    "i2" | "u2" i16 => 3 andb 4 orb 5 xor;
    "i4" | "u4" i32 => 3 andb 4 orb 5 xor;
    "i8" | "u8" i64 => 3 andb 4 orb 5 xor;
    "r4" f32 =>;
    "r8" f64 =>;
}
