//! Spreading numbers, such as addresses, over a table.

/// 2^64 over the golden ratio.
pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The high bits of the result depend on all of the key.
#[inline(always)]
pub fn scatter(key: u64) -> u64 {
    key.wrapping_mul(GOLDEN)
}
