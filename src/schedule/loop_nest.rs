//! The iteration space of a collapsed nest of loops, whose bounds may depend on outer loops.

use alloc::{vec, vec::Vec};

const AT_MOST: i32 = 0;
const AT_LEAST: i32 = 1;
const NOT_EQUAL: i32 = 2;
const BELOW: i32 = 3;
const ABOVE: i32 = 4;

/// A C integer type: 0 to 7 are `uint8_t`, `int8_t`, `uint16_t` and so on.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct IntegerType(u32);

impl IntegerType {
    /// The value that the low bits of `bits` have in this type.
    fn value(self, bits: u64) -> i128 {
        let unused = 64 - (8 << (self.0 / 2 % 4));
        if self.0 % 2 == 1 { ((bits << unused) as i64 >> unused).into() } else { (bits << unused >> unused).into() }
    }
}

/// `constant + factor * outer`, in the type of the bounds.
#[derive(Clone, Copy)]
#[repr(C)]
struct Bound {
    constant: u64,
    factor: u64,
}

/// `for (i = start; i COMPARISON end; i += step)`, laid out as compilers pass it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Loop {
    bounds_type: IntegerType,
    variable_type: IntegerType,
    comparison: i32,
    /// Which loop's variable the bounds depend on.
    outer: u32,
    start: Bound,
    end: Bound,
    step: u64,
    trip_count: u64,
}

impl Loop {
    fn step(&self) -> i128 {
        IntegerType(self.bounds_type.0 | 1).value(self.step)
    }

    fn depends_on(&self, level: usize) -> bool {
        self.outer as usize == level && self.bounds_type.value(self.start.factor | self.end.factor) != 0
    }

    /// `point` holds the variables of the outer loops.
    fn evaluate(&self, bound: Bound, point: &[u64]) -> u64 {
        let outer = point.get(self.outer as usize).copied().unwrap_or(0);
        bound.constant.wrapping_add(bound.factor.wrapping_mul(outer))
    }

    /// The variable's value in iteration `index`, extended to 64 bits.
    fn variable(&self, index: u64, point: &[u64]) -> u64 {
        let bits = self.evaluate(self.start, point).wrapping_add(index.wrapping_mul(self.step() as u64));
        self.variable_type.value(bits) as u64
    }

    /// What to add to the end to make it inclusive.
    fn end_adjustment(&self) -> i128 {
        match self.comparison {
            BELOW => -1,
            ABOVE => 1,
            NOT_EQUAL => -self.step().signum(),
            _ => 0,
        }
    }

    fn trips(&self, point: &[u64]) -> u64 {
        let start = self.bounds_type.value(self.variable(0, point));
        let distance = self.bounds_type.value(self.evaluate(self.end, point)) + self.end_adjustment() - start;
        match self.step() {
            0 => fatal!("a collapsed loop has a step of 0"),
            step if distance.signum() == -step.signum() => 0,
            step => (distance / step + 1) as u64,
        }
    }

    /// Rewrites the comparison as `<=` or `>=`, which is how the caller goes on to read the bounds.
    pub fn make_inclusive(&mut self) {
        self.end.constant = self.bounds_type.value(self.end.constant.wrapping_add(self.end_adjustment() as u64)) as u64;
        self.comparison = if self.step() > 0 { AT_MOST } else { AT_LEAST };
    }

    /// This loop, with constant bounds.
    pub fn between(self, first: u64, last: u64) -> Self {
        Self { start: Bound { constant: first, factor: 0 }, end: Bound { constant: last, factor: 0 }, ..self }
    }
}

/// Records each loop's trip count, and returns their product.
pub fn measure_rectangle(nest: &mut [Loop]) -> u64 {
    nest.iter_mut().fold(1, |total, level| {
        level.trip_count = level.trips(&[]);
        level.make_inclusive();
        total.wrapping_mul(level.trip_count)
    })
}

/// The variables in iteration `index` of a nest that has been measured.
pub fn locate_in_rectangle(nest: &[Loop], mut index: u64, point: &mut [u64]) {
    for (level, variable) in nest.iter().zip(point).rev() {
        let trips = level.trip_count.max(1);
        *variable = level.variable(index % trips, &[]);
        index /= trips;
    }
}

/// Whether every iteration of the loop at `depth` holds as many inner iterations as any other.
fn is_uniform(nest: &[Loop], depth: usize) -> bool {
    !nest[depth + 1..].iter().any(|inner| inner.depends_on(depth))
}

/// The iterations of the loops from `depth` inwards, when the outer variables are as in `point`.
fn count(nest: &[Loop], depth: usize, point: &mut [u64]) -> u64 {
    let Some(level) = nest.get(depth) else { return 1 };
    let trips = level.trips(&point[..depth]);
    if is_uniform(nest, depth) {
        return if trips == 0 { 0 } else { trips.wrapping_mul(count(nest, depth + 1, point)) };
    }
    (0..trips).fold(0, |total, index| {
        point[depth] = level.variable(index, &point[..depth]);
        total.wrapping_add(count(nest, depth + 1, point))
    })
}

/// The variables in iteration `index`, which exists.
fn locate(nest: &[Loop], mut index: u64) -> Vec<u64> {
    let mut point = vec![0; nest.len()];
    for (depth, level) in nest.iter().enumerate() {
        let mut trip = 0;
        if is_uniform(nest, depth) {
            let inner = count(nest, depth + 1, &mut point);
            (trip, index) = (index / inner, index % inner);
        }
        loop {
            point[depth] = level.variable(trip, &point[..depth]);
            let Some(rest) = index.checked_sub(count(nest, depth + 1, &mut point)) else { break };
            (trip, index) = (trip + 1, rest);
        }
    }
    point
}

/// A run of iterations, from one point to another in the order of the sequential nest.
pub struct Share {
    pub first: Vec<u64>,
    pub last: Vec<u64>,
    pub ends_nest: bool,
}

/// One thread's part of an even split, if it has any.
pub fn share(nest: &[Loop], thread: u64, threads: u64) -> Option<Share> {
    let total = count(nest, 0, &mut vec![0; nest.len()]);
    let core::ops::Range { start, end } = super::split::block(total, threads, thread);
    (start < end).then(|| Share { first: locate(nest, start), last: locate(nest, end - 1), ends_nest: end == total })
}
