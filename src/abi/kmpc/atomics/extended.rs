//! The x87 format: `long double` on x86-64.

use super::quad::Quad;
use crate::abi::atomic::number::{Real, Widen, arithmetic};
use core::arch::asm;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Extended {
    /// Its top bit is the integer bit, which other formats leave implicit.
    significand: u64,
    sign_and_exponent: u16,
}

/// Pushes two values, the first on top, and runs instructions that pop both.
macro_rules! x87 {
    ($top:expr, $below:expr, $($instruction:expr),+; $($operands:tt)+) => {
        // SAFETY: the operands are live, and the x87 stack is empty before and after.
        unsafe {
            asm!("fld tbyte ptr [{below}]", "fld tbyte ptr [{top}]", $($instruction),+,
                top = in(reg) &$top, below = in(reg) &$below, $($operands)+,
                out("st(0)") _, out("st(1)") _, out("st(2)") _, out("st(3)") _,
                out("st(4)") _, out("st(5)") _, out("st(6)") _, out("st(7)") _, options(nostack))
        }
    };
}

macro_rules! binary {
    ($left:expr, $instruction:literal, $right:expr) => {{
        let mut result = Extended::ZERO;
        x87!($left, $right, concat!($instruction, " st, st(1)"), "fstp tbyte ptr [{result}]", "fstp st(0)";
            result = in(reg) &mut result);
        result
    }};
}

arithmetic!(Extended, binary: "fadd" "fsub" "fmul" "fdiv");

impl Real for Extended {
    const ZERO: Self = Self { significand: 0, sign_and_exponent: 0 };

    fn is_below(self, other: Self) -> bool {
        let above: u8;
        x87!(other, self, "fucomip st, st(1)", "fstp st(0)", "seta {above}"; above = lateout(reg_byte) above);
        above != 0
    }
}

const INTEGER_BIT: u64 = 1 << 63;
const EXPONENT: u16 = 0x7fff;
/// The two formats have the same sign and exponent; binary128 has this many more bits of fraction.
const EXTRA_BITS: u32 = 49;

impl Widen<Quad> for Extended {
    fn widen(self) -> Quad {
        let fraction = u128::from(self.significand & !INTEGER_BIT);
        Quad::from_bits((u128::from(self.sign_and_exponent) << 63 | fraction) << EXTRA_BITS)
    }

    fn narrow(wide: Quad) -> Self {
        let bits = wide.to_bits();
        let (kept, dropped, half) = (bits >> EXTRA_BITS, bits % (1 << EXTRA_BITS), 1 << (EXTRA_BITS - 1));
        let rounded = if (kept >> 63) as u16 & EXPONENT == EXPONENT {
            // A NaN must stay one, wherever its payload was.
            kept | u128::from(dropped != 0) << 62
        } else {
            // To the nearest, and to even at a tie. A carry moves on into the exponent, as it should.
            kept + u128::from(dropped + kept % 2 > half)
        };
        let sign_and_exponent = (rounded >> 63) as u16;
        let integer = if sign_and_exponent & EXPONENT == 0 { 0 } else { INTEGER_BIT };
        Self { significand: rounded as u64 & !INTEGER_BIT | integer, sign_and_exponent }
    }
}
