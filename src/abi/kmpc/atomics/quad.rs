//! IEEE binary128: `_Quad`, and `long double` on aarch64.
//!
//! Stable Rust has no such type, but both architectures pass it as they pass a 16-byte vector, and the compiler's
//! support library, which is linked in, does its arithmetic.

use crate::abi::atomic::number::{Real, Widen, arithmetic};
#[cfg(target_arch = "aarch64")]
use core::arch::aarch64::uint8x16_t as Vector;
#[cfg(all(unix, target_arch = "x86_64"))]
use core::arch::x86_64::__m128i as Vector;
use core::mem::transmute;

/// On Windows it is passed and returned through memory, as any structure of its size is.
#[cfg(windows)]
#[derive(Clone, Copy)]
#[repr(C)]
struct Vector(u128);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Quad(Vector);

impl Quad {
    pub const fn from_bits(bits: u128) -> Self {
        // SAFETY: both are 16 bytes, with no invalid values.
        Self(unsafe { transmute::<u128, Vector>(bits) })
    }

    pub fn to_bits(self) -> u128 {
        // SAFETY: as above.
        unsafe { transmute::<Vector, u128>(self.0) }
    }
}

/// Calls a routine of the support library. An `extern` block may not mention vectors, so its type is given here.
macro_rules! support {
    ($name:ident($($argument:expr => $type:ty),+) -> $result:ty) => {{
        unsafe extern "C" {
            fn $name();
        }
        type Routine = unsafe extern "C" fn($($type),+) -> $result;
        // SAFETY: this is the routine's real signature, and it is defined for every argument.
        unsafe { transmute::<unsafe extern "C" fn(), Routine>($name)($($argument),+) }
    }};
}

macro_rules! binary {
    ($left:expr, $name:ident, $right:expr) => {
        support!($name($left => Quad, $right => Quad) -> Quad)
    };
}

arithmetic!(Quad, binary: __addtf3 __subtf3 __multf3 __divtf3);

impl Real for Quad {
    const ZERO: Self = Self::from_bits(0);

    fn is_below(self, other: Self) -> bool {
        support!(__lttf2(self => Quad, other => Quad) -> i32) < 0
    }
}

macro_rules! conversions {
    ($($($type:ty)|+: $between:ty, $widen:ident, $narrow:ident;)+) => {$($(
        impl Widen<Quad> for $type {
            fn widen(self) -> Quad {
                support!($widen(<$between>::from(self) => $between) -> Quad)
            }

            fn narrow(wide: Quad) -> Self {
                support!($narrow(wide => Quad) -> $between) as $type
            }
        }
    )+)+};
}

conversions! {
    i8 | i16 | i32 | i64 | u8 | u16 | u32 | u64: i128, __floattitf, __fixtfti;
    f32: f32, __extendsftf2, __trunctfsf2;
    f64: f64, __extenddftf2, __trunctfdf2;
}
