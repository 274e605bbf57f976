//! Arithmetic as C does it, for each type that an atomic can have.
#![forbid(unsafe_code)]

pub trait Arithmetic: Copy {
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
}

pub trait Real: Arithmetic {
    const ZERO: Self;
    /// False when either is a NaN.
    fn is_below(self, other: Self) -> bool;
}

pub trait Shift {
    fn shl(self, count: Self) -> Self;
    fn shr(self, count: Self) -> Self;
}

/// Conversion to and from the type of a wider operand.
pub trait Widen<Wide>: Copy {
    fn widen(self) -> Wide;
    fn narrow(wide: Wide) -> Self;
}

impl<T: Copy> Widen<T> for T {
    fn widen(self) -> T {
        self
    }

    fn narrow(wide: T) -> T {
        wide
    }
}

/// Implements `Arithmetic` from what each operation is called, and a template that applies it.
macro_rules! arithmetic {
    ($type:ty, $apply:ident: $add:tt $sub:tt $mul:tt $div:tt) => {
        impl $crate::abi::atomic::number::Arithmetic for $type {
            arithmetic!(@methods $apply: add $add sub $sub mul $mul div $div);
        }
    };
    (@methods $apply:ident: $($method:ident $operation:tt)+) => {$(
        fn $method(self, other: Self) -> Self {
            $apply!(self, $operation, other)
        }
    )+};
}
pub(crate) use arithmetic;

macro_rules! infix {
    ($left:expr, $operator:tt, $right:expr) => { $left $operator $right };
}

macro_rules! method {
    ($left:expr, $method:ident, $right:expr) => {
        $left.$method($right)
    };
}

macro_rules! ordered {
    ($($type:ty)+) => {$(
        impl Real for $type {
            const ZERO: Self = 0 as $type;

            fn is_below(self, other: Self) -> bool {
                self < other
            }
        }
    )+};
}

macro_rules! integers {
    ($($type:ty)+) => {$(
        arithmetic!($type, method: wrapping_add wrapping_sub wrapping_mul wrapping_div);

        // C shifts a narrow integer as an `int`, so a count beyond its own width is no error.
        impl Shift for $type {
            fn shl(self, count: Self) -> Self {
                self.unbounded_shl(count as u32)
            }

            fn shr(self, count: Self) -> Self {
                self.unbounded_shr(count as u32)
            }
        }
    )+};
}

macro_rules! through_double {
    ($($type:ty: $between:ty),+) => {$(
        impl Widen<f64> for $type {
            fn widen(self) -> f64 {
                self as f64
            }

            fn narrow(wide: f64) -> Self {
                wide as $between as $type
            }
        }
    )+};
}

ordered!(i8 i16 i32 i64 f32 f64);
integers!(i8 i16 i32 i64 u8 u16 u32 u64);
arithmetic!(f32, infix: + - * /);
arithmetic!(f64, infix: + - * /);
through_double!(i8: i64, i16: i64, i32: i64, i64: i64, f32: f32);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Complex<T> {
    real: T,
    imaginary: T,
}

impl<T: Real> Arithmetic for Complex<T> {
    fn add(self, other: Self) -> Self {
        Self { real: self.real.add(other.real), imaginary: self.imaginary.add(other.imaginary) }
    }

    fn sub(self, other: Self) -> Self {
        Self { real: self.real.sub(other.real), imaginary: self.imaginary.sub(other.imaginary) }
    }

    fn mul(self, other: Self) -> Self {
        Self {
            real: self.real.mul(other.real).sub(self.imaginary.mul(other.imaginary)),
            imaginary: self.real.mul(other.imaginary).add(self.imaginary.mul(other.real)),
        }
    }

    /// Smith's method, which does not overflow by squaring the divisor.
    fn div(self, other: Self) -> Self {
        let (Self { real: a, imaginary: b }, Self { real: c, imaginary: d }) = (self, other);
        let magnitude = |part: T| operation::max(part, T::ZERO.sub(part));
        if magnitude(c).is_below(magnitude(d)) {
            let ratio = c.div(d);
            let scale = c.mul(ratio).add(d);
            return Self { real: a.mul(ratio).add(b).div(scale), imaginary: b.mul(ratio).sub(a).div(scale) };
        }
        // A divisor of zero gives infinities, not the NaN of 0 / 0.
        let ratio = if T::ZERO.is_below(magnitude(c)) { d.div(c) } else { d };
        let scale = d.mul(ratio).add(c);
        Self { real: b.mul(ratio).add(a).div(scale), imaginary: b.sub(a.mul(ratio)).div(scale) }
    }
}

impl Widen<Complex<f64>> for Complex<f32> {
    fn widen(self) -> Complex<f64> {
        Complex { real: self.real.into(), imaginary: self.imaginary.into() }
    }

    fn narrow(wide: Complex<f64>) -> Self {
        Self { real: wide.real as f32, imaginary: wide.imaginary as f32 }
    }
}

/// The operations, under the names that the entry points give them.
pub mod operation {
    use super::{Arithmetic, Real, Shift};
    use core::ops::{BitAnd, BitOr, BitXor, Not};

    macro_rules! operations {
        (|$left:ident, $right:ident| $($name:ident [$($bound:tt)+] $value:expr;)+) => {$(
            pub fn $name<T: $($bound)+>($left: T, $right: T) -> T {
                $value
            }
        )+};
    }

    operations! { |left, right|
        add [Arithmetic] left.add(right);
        sub [Arithmetic] left.sub(right);
        mul [Arithmetic] left.mul(right);
        div [Arithmetic] left.div(right);
        min [Real] if right.is_below(left) { right } else { left };
        max [Real] if left.is_below(right) { right } else { left };
        shl [Shift] left.shl(right);
        shr [Shift] left.shr(right);
        andb [BitAnd<Output = T>] left & right;
        orb [BitOr<Output = T>] left | right;
        xor [BitXor<Output = T>] left ^ right;
        neqv [BitXor<Output = T>] left ^ right;
        eqv [BitXor<Output = T> + Not<Output = T>] left ^ !right;
        andl [Real + Eq + From<bool>] (left != T::ZERO && right != T::ZERO).into();
        orl [Real + Eq + From<bool>] (left != T::ZERO || right != T::ZERO).into();
    }
}
