//! The atomics that know only a size: compare-and-swap, updates through a callback, and the lock itself.

use crate::abi::atomic::place::{acquire, locked, modify, read, release};
use core::ffi::{c_int, c_void};
use core::{ptr::copy, slice::from_raw_parts};

/// Computes `*result = *left OP *right`.
type Combine = unsafe extern "C" fn(result: *mut c_void, left: *mut c_void, right: *mut c_void);

/// Returns the value from before.
///
/// # Safety
/// As for `modify`.
unsafe fn compare_and_swap<T: Copy + Eq>(at: *mut T, expected: T, desired: T) -> T {
    // SAFETY: the caller's promise.
    unsafe { modify(at, &|value| if value == expected { desired } else { value }).before }
}

macro_rules! words {
    ($($size:literal: $type:ty),+) => {$(
        export_function!([(concat!("__kmpc_atomic_", $size), ["VERSION"])],
            fn(_location: usize, _thread: c_int, at: *mut $type, operand: *mut c_void, combine: Combine) {
                modify(at, &|mut value| {
                    let mut result: $type = 0;
                    combine((&raw mut result).cast(), (&raw mut value).cast(), operand);
                    result
                });
            });
        words!(@swap "bool_" $size "_cas", |before, expected: $type, desired| -> bool { before == expected });
        words!(@swap "val_" $size "_cas", |before, expected: $type, desired| -> $type { before });
        words!(@swap "bool_" $size "_cas_cpt", |before, expected: $type, desired, captured| -> bool {
            if before != expected {
                captured.write_unaligned(before);
            }
            before == expected
        });
        words!(@swap "val_" $size "_cas_cpt", |before, expected: $type, desired, captured| -> $type {
            captured.write_unaligned(if before == expected { desired } else { before });
            before
        });
    )+};
    (@swap $($name:literal)+, |$before:ident, $expected:ident: $type:ty, $desired:ident $(, $captured:ident)?|
        -> $result:ty $body:block) => {
        export_function!([(concat!("__kmpc_atomic_", $($name),+), ["VERSION"])],
            fn(_location: usize, _thread: c_int, at: *mut $type, $expected: $type, $desired: $type
                $(, $captured: *mut $type)?) -> $result {
                let $before = compare_and_swap(at, $expected, $desired);
                $body
            });
    };
}

words!(1: i8, 2: i16, 4: i32, 8: i64);

/// Evaluates `$word` with `$type` as the integer of `$size` bytes, or `$other` under the lock if there is none.
macro_rules! by_size {
    ($size:expr, $type:ident => $word:expr, _ => $other:expr) => {
        by_size!($size, $type, $word, $other, 1 u8 2 u16 4 u32 8 u64)
    };
    ($size:expr, $type:ident, $word:expr, $other:expr, $($bytes:literal $integer:ty)+) => {
        match $size {
            $($bytes => {
                type $type = $integer;
                $word
            })+
            _ => locked(|| $other),
        }
    };
}

export! {
    fn __kmpc_atomic_10 | __kmpc_atomic_16 | __kmpc_atomic_20 | __kmpc_atomic_32(
        _location: usize, _thread: c_int, at: *mut c_void, operand: *mut c_void, combine: Combine
    ) {
        locked(|| combine(at, at, operand))
    }

    fn __kmpc_atomic_start() { acquire() }
    fn __kmpc_atomic_end() { release() }

    /// These three have the arguments of libatomic's generic routines. Every ordering is served as `seq_cst`.
    fn __kmpc___atomic_load_n(size: usize, at: *const u8, result: *mut u8, _order: c_int) {
        by_size!(size, Word => result.cast::<Word>().write_unaligned(read(at.cast())), _ => copy(at, result, size))
    }

    fn __kmpc___atomic_store_n(size: usize, at: *mut u8, value: *const u8, _order: c_int) {
        by_size!(size, Word => _ = modify(at.cast(), &|_| value.cast::<Word>().read_unaligned()),
            _ => copy(value, at, size))
    }

    fn __kmpc___atomic_compare_exchange_n(
        size: usize, at: *mut u8, expected: *mut u8, desired: *const u8, _weak: bool, _success: c_int, _failure: c_int
    ) -> bool {
        by_size!(size, Word => {
            let guess = expected.cast::<Word>().read_unaligned();
            let before = compare_and_swap(at.cast(), guess, desired.cast::<Word>().read_unaligned());
            if before != guess {
                expected.cast::<Word>().write_unaligned(before);
            }
            before == guess
        }, _ => {
            let matched = from_raw_parts(at, size) == from_raw_parts(expected, size);
            if matched { copy(desired, at, size) } else { copy(at, expected, size) }
            matched
        })
    }
}
