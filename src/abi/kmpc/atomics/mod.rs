//! The `__kmpc_atomic_*` family. A name is a type, an operation, a form and, for a wider operand, that operand's type:
//! `__kmpc_atomic_fixed4_sub_cpt_rev_fp` does `x = operand - x` on an `int` with a `_Quad`, and captures the result.
#![allow(improper_ctypes_definitions, reason = "`Quad` is a vector in order to be passed as one")]

#[macro_use]
mod convention;
#[cfg(target_arch = "x86_64")]
mod extended;
mod quad;
mod untyped;

use crate::abi::atomic::number::{Complex, Widen, operation};
use crate::abi::atomic::place::{self, Change};
#[cfg(target_arch = "x86_64")]
use extended::Extended as LongDouble;
use quad::Quad;
#[cfg(target_arch = "aarch64")]
type LongDouble = Quad;

/// Each row is a convention (see `entry!`), the variable's type, the operand's, and the operations in each form.
macro_rules! atomics {
    ($($convention:ident $name:ident: $type:ty, $suffix:literal $operand:ty
        => $($form:ident($($operation:ident)+))+;)+) => {
        $($($(atomics!(@$form $convention, concat!("__kmpc_atomic_", stringify!($name), "_", stringify!($operation)),
            $suffix, $type, $operand, $operation);)+)+)+
    };
    (@read $convention:ident, $name:expr, $suffix:literal, $type:ty, $operand:ty, $operation:ident) => {
        entry!($convention $name, fn(at: $type) -> $type { place::read(at) });
    };
    (@write $convention:ident, $name:expr, $suffix:literal, $type:ty, $operand:ty, $operation:ident) => {
        entry!($convention $name, fn(at: $type, value: $operand) { place::modify(at, &|_| value); });
    };
    (@swap $convention:ident, $name:expr, $suffix:literal, $type:ty, $operand:ty, $operation:ident) => {
        entry!($convention $name, fn(at: $type, value: $operand) -> $type { place::modify(at, &|_| value).before });
    };
    (@count $convention:ident, $name:expr, $suffix:literal, $type:ty, $operand:ty, $operation:ident) => {
        entry!($convention $name, fn(at: $type, amount: $operand) { place::add(at, amount); });
        entry!($convention concat!($name, "_cpt"), fn(at: $type, amount: $operand, wants_new) -> $type {
            place::add(at, amount).captured(wants_new)
        });
    };
    (@update $convention:ident, $name:expr, $suffix:literal, $type:ty, $operand:ty, $operation:ident) => {
        entry!($convention concat!($name, $suffix), fn(at: $type, operand: $operand) {
            update(at, operand, operation::$operation, false);
        });
    };
    (@capture $convention:ident, $name:expr, $suffix:literal, $type:ty, $operand:ty, $operation:ident) => {
        atomics!(@update $convention, $name, $suffix, $type, $operand, $operation);
        entry!($convention concat!($name, "_cpt", $suffix), fn(at: $type, operand: $operand, wants_new) -> $type {
            update(at, operand, operation::$operation, false).captured(wants_new)
        });
    };
    (@reverse $convention:ident, $name:expr, $suffix:literal, $type:ty, $operand:ty, $operation:ident) => {
        atomics!(@capture $convention, $name, $suffix, $type, $operand, $operation);
        entry!($convention concat!($name, "_rev", $suffix), fn(at: $type, operand: $operand) {
            update(at, operand, operation::$operation, true);
        });
        entry!($convention concat!($name, "_cpt_rev", $suffix), fn(at: $type, operand: $operand, wants_new) -> $type {
            update(at, operand, operation::$operation, true).captured(wants_new)
        });
    };
    (@integer $($signed:ident: $signed_type:ty, $unsigned:ident: $unsigned_type:ty;)+) => {$(
        atomics! {
            plain $signed: $signed_type, "" $signed_type => read(rd) write(wr) swap(swp) count(add)
                capture(mul min max andb orb xor andl orl eqv neqv) reverse(sub div shl shr);
            plain $signed: $signed_type, "_float8" f64 => update(mul div);
            plain $signed: $signed_type, "_fp" Quad => capture(add mul) reverse(sub div);
            plain $unsigned: $unsigned_type, "" $unsigned_type => reverse(div shr);
            plain $unsigned: $unsigned_type, "_fp" Quad => capture(add mul) reverse(sub div);
        }
    )+};
}

// `capture` and `count` include the plain update, and `reverse` includes both.
atomics! { @integer
    fixed1: i8, fixed1u: u8; fixed2: i16, fixed2u: u16; fixed4: i32, fixed4u: u32; fixed8: i64, fixed8u: u64;
}
atomics! {
    plain float4: f32, "" f32 => read(rd) write(wr) swap(swp) capture(add mul min max) reverse(sub div);
    plain float4: f32, "_float8" f64 => update(add sub mul div);
    plain float4: f32, "_fp" Quad => capture(add mul) reverse(sub div);
    plain float8: f64, "" f64 => read(rd) write(wr) swap(swp) capture(add mul min max) reverse(sub div);
    plain float8: f64, "_fp" Quad => capture(add mul) reverse(sub div);
    long_double float10: LongDouble, "" LongDouble =>
        read(rd) write(wr) swap(swp) capture(add mul min max) reverse(sub div);
    long_double float10: LongDouble, "_fp" Quad => capture(add mul) reverse(sub div);
    plain float16: Quad, "" Quad => read(rd) write(wr) swap(swp) capture(add mul min max) reverse(sub div);
    result_by_pointer cmplx4: Complex<f32>, "" Complex<f32> => swap(swp) capture(add mul) reverse(sub div);
    plain cmplx4: Complex<f32>, "" Complex<f32> => read(rd) write(wr);
    plain cmplx4: Complex<f32>, "_cmplx8" Complex<f64> => update(add sub mul div);
    plain cmplx8: Complex<f64>, "" Complex<f64> => read(rd) write(wr) swap(swp) capture(add mul) reverse(sub div);
    long_double cmplx10: Complex<LongDouble>, "" Complex<LongDouble> =>
        read(rd) write(wr) swap(swp) capture(add mul) reverse(sub div);
    quad_pair cmplx16: Complex<Quad>, "" Complex<Quad> =>
        read(rd) write(wr) swap(swp) capture(add mul) reverse(sub div);
}

/// Updates a variable by arithmetic in the operand's type, as C's usual conversions do. Inlined into hundreds of
/// entry points, it would be a tenth of the library.
///
/// # Safety
/// As for `place::modify`.
#[inline(never)]
unsafe fn update<T: Widen<W>, W: Copy>(at: *mut T, operand: W, operation: fn(W, W) -> W, reversed: bool) -> Change<T> {
    let compute = |value: T| match reversed {
        false => T::narrow(operation(value.widen(), operand)),
        true => T::narrow(operation(operand, value.widen())),
    };
    // SAFETY: the caller's promise.
    unsafe { place::modify(at, &compute) }
}
