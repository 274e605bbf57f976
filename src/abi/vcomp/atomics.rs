//! `_vcomp_atomic_OPERATION_TYPE`, and the reductions, to which each thread brings its part without waiting.

use crate::abi::atomic::number::operation;
use crate::abi::atomic::place;
use crate::process::current_member;
use core::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// # Safety
/// As for `place::modify`.
#[inline(never)]
unsafe fn update<T: Copy>(at: *mut T, operand: T, operation: fn(T, T) -> T) {
    // SAFETY: the caller's promise.
    unsafe { place::modify(at, &|value| operation(value, operand)) };
}

/// The last thread to come combines the parts in the order of the threads' numbers, as in Microsoft's runtime. So a
/// floating-point total is the same on every run.
///
/// # Safety
/// As for `place::modify`. Every thread of the team makes the same call, and `T` is no wider than 64 bits.
unsafe fn update_in_order<T: Copy>(total: *mut T, part: T, operation: fn(T, T) -> T) {
    let member = current_member();
    let size = member.size() as usize;
    if size == 1 {
        // SAFETY: the caller's promise.
        return unsafe { update(total, part, operation) };
    }
    let memory = member.share_memory(size_of::<u64>() + size * size_of::<T>(), align_of::<u64>());
    // SAFETY: the memory is a zeroed count and a place for each thread. The count orders the writes before the reads.
    unsafe {
        let arrived = AtomicU64::from_ptr(memory.memory().cast());
        let parts = memory.memory().add(size_of::<u64>()).cast::<T>();
        parts.add(member.number() as usize).write(part);
        if arrived.fetch_add(1, SeqCst) + 1 == size as u64 {
            let parts = core::slice::from_raw_parts(parts, size);
            place::modify(total, &|value| parts.iter().copied().fold(value, operation));
        }
    }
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
    ($($($suffix:literal)|+ $type:ty => $update:ident $($code:literal $operation:ident)*;)+) => {$(
        export_function!([$((concat!("_vcomp_reduction_", $suffix), ["VERSION"])),+],
            fn(flags: u32, total: *mut $type, part: $type) {
                const FALSE: $type = 0 as $type;
                $update(total, part, match flags >> 8 & 0xf {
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
    "i1" | "u1" i8 => update 3 andb 4 orb 5 xor;
    "i2" | "u2" i16 => update 3 andb 4 orb 5 xor;
    "i4" | "u4" i32 => update 3 andb 4 orb 5 xor;
    "i8" | "u8" i64 => update 3 andb 4 orb 5 xor;
    "r4" f32 => update_in_order;
    "r8" f64 => update_in_order;
}
