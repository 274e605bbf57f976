//! A loop's bounds, whatever their integer type.

/// The type of a loop variable. Arithmetic is done modulo 2^64, which is exact once cut back to the type.
pub trait Index: Copy + Ord {
    fn widen(self) -> u64;
    fn narrow(value: u64) -> Self;
}

macro_rules! index {
    ($($type:ty),*) => {$(
        impl Index for $type {
            fn widen(self) -> u64 {
                self as u64
            }

            fn narrow(value: u64) -> Self {
                value as Self
            }
        }
    )*};
}
index!(i32, u32, i64, u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Space {
    pub start: u64,
    pub step: u64,
    pub trips: u64,
}

#[inline(always)]
fn divide(distance: u64, stride: u64) -> u64 {
    if stride <= 1 { distance } else { distance / stride }
}

impl Space {
    pub fn counting_to(trips: u64) -> Self {
        Self { start: 0, step: 1, trips }
    }

    /// From `start` while before `end`. Going down, `step` is negative modulo 2^64.
    pub fn half_open<T: Index>(start: T, end: T, step: u64, up: bool) -> Self {
        let (low, high, stride) = if up { (start, end, step) } else { (end, start, step.wrapping_neg()) };
        let trips = if low < high { divide(high.widen().wrapping_sub(low.widen()) - 1, stride) + 1 } else { 0 };
        Self { start: start.widen(), step, trips }
    }

    /// From `first` as far as `last`. flang does not test whether a loop is empty, and passes the unsigned bounds 0
    /// and `trips - 1`, so a count that wraps to 0 in the type is 0.
    pub fn inclusive<T: Index>(first: T, last: T, step: i64) -> Self {
        let (low, high) = if step >= 0 { (first, last) } else { (last, first) };
        let distance = high.widen().wrapping_sub(low.widen());
        let trips = if low <= high { divide(distance, step.unsigned_abs()).wrapping_add(1) } else { 0 };
        let trips = trips & u64::MAX >> (64 - 8 * size_of::<T>());
        Self { start: first.widen(), step: step as u64, trips }
    }

    /// The loop variable in an iteration.
    pub fn at(&self, iteration: u64) -> u64 {
        self.start.wrapping_add(iteration.wrapping_mul(self.step))
    }

    pub fn part(&self, iterations: core::ops::Range<u64>) -> Self {
        Self { start: self.at(iterations.start), step: self.step, trips: iterations.end - iterations.start }
    }

    /// The iteration in which a signed loop variable has this value, if any is near it.
    #[inline(always)]
    pub fn iteration_of(&self, value: i64) -> Option<u64> {
        let (step, start) = (self.step as i64, self.start as i64);
        if step == 1 {
            return Some(value.wrapping_sub(start) as u64)
                .filter(|&iteration| value >= start && iteration < self.trips);
        }
        let inside = if step >= 0 { value >= start } else { value <= start };
        Some(divide(value.abs_diff(start), step.unsigned_abs())).filter(|&iteration| inside && iteration < self.trips)
    }
}
