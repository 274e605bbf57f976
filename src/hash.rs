//! Spreading numbers, such as addresses, over a table.

/// 2^64 over the golden ratio.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The high bits of the result depend on all of the key.
pub fn scatter(key: u64) -> u64 {
    key.wrapping_mul(GOLDEN)
}

/// So do the low bits, which a hash table uses too.
pub fn fold(key: u64) -> u64 {
    let product = u128::from(key) * u128::from(GOLDEN);
    product as u64 ^ (product >> 64) as u64
}
