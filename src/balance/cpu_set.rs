//! A set of CPUs. The program shares this file.

use alloc::vec::Vec;
use core::fmt;

/// Linux cannot be built for more.
const MOST_CPUS: usize = 8192;

/// Bit `n % 64` of word `n / 64` is CPU `n`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CpuSet(Vec<u64>);

impl CpuSet {
    pub fn of(cpus: &[u32]) -> Self {
        let mut set = Self::default();
        cpus.iter().for_each(|&cpu| set.insert(cpu as usize));
        set
    }

    pub fn insert(&mut self, cpu: usize) {
        self.0.resize(self.0.len().max(cpu / 64 + 1), 0);
        self.0[cpu / 64] |= 1 << (cpu % 64);
    }

    pub fn insert_all(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    pub fn contains(&self, cpu: usize) -> bool {
        self.word(cpu / 64) >> (cpu % 64) & 1 != 0
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// One more than any CPU in the set.
    pub fn bound(&self) -> usize {
        64 * self.0.len()
    }

    /// The lowest CPU that is not in `other`.
    pub fn first_outside(&self, other: &Self) -> Option<usize> {
        let mut words = self.0.iter().enumerate().map(|(index, word)| (index, word & !other.word(index)));
        words.find(|&(_, word)| word != 0).map(|(index, word)| 64 * index + word.trailing_zeros() as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.bound()).filter(|&cpu| self.contains(cpu))
    }

    /// Reads what `Display` writes, unless the set is empty.
    pub fn parse(text: &str) -> Option<Self> {
        let mut set = Self::default();
        for word in text.split(',') {
            set.0.push(u64::from_str_radix(word, 16).ok().filter(|_| set.bound() < MOST_CPUS)?);
        }
        (set.count() != 0).then_some(set)
    }
}

/// The words in hexadecimal, the lowest first, with commas between them.
impl fmt::Display for CpuSet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let separators = core::iter::once("").chain(core::iter::repeat(","));
        separators.zip(&self.0).try_for_each(|(separator, word)| write!(out, "{separator}{word:x}"))
    }
}
