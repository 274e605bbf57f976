//! Which iterations of a doacross loop have been posted.

use super::Scratch;
use crate::schedule::Space;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU64, Ordering::*};

pub struct Grid {
    dimensions: Vec<Space>,
    /// Each row, one value of the first index, runs in order on one thread, so a word can hold its progress.
    /// Otherwise each iteration has a bit.
    by_rows: bool,
    words: Scratch,
}

/// An iteration has been posted when its word, under the mask, is at least the value.
pub struct Mark {
    word: u64,
    mask: u64,
    value: u64,
    /// What its poster notifies.
    pub key: u64,
}

impl Grid {
    /// `rows_are_shared_out` says that the loop divides only the first dimension. `share` gives that many bytes.
    pub fn new(dimensions: Vec<Space>, rows_are_shared_out: bool, share: impl FnOnce(usize) -> Scratch) -> Self {
        let by_rows = rows_are_shared_out && dimensions.len() > 1;
        let iterations = dimensions.iter().fold(1u64, |product, space| product.saturating_mul(space.trips));
        let words = if by_rows && iterations != 0 { dimensions[0].trips } else { iterations.div_ceil(64) };
        Self { dimensions, by_rows, words: share((words as usize).saturating_mul(size_of::<u64>())) }
    }

    pub fn post(&self, mark: &Mark) {
        // Release: pairs with the Acquire in `is_posted`.
        match self.by_rows {
            true => self.word(mark).store(mark.value, Release),
            false => _ = self.word(mark).fetch_or(mark.value, Release),
        }
    }

    pub fn is_posted(&self, mark: &Mark) -> bool {
        // Acquire: pairs with the Release in `post`.
        self.word(mark).load(Acquire) & mark.mask >= mark.value
    }

    /// `None` for an iteration outside the loop.
    pub fn mark(&self, index: impl Fn(usize) -> i64) -> Option<Mark> {
        let mut iterations = self.dimensions.iter().enumerate().map(|(n, space)| (space.iteration_of(index(n)), space));
        let row = if self.by_rows { iterations.next()?.0? } else { 0 };
        // A row too long to count saturates only in iterations that no program lives to reach.
        let flat = iterations
            .try_fold(0u64, |flat, (at, space)| Some(flat.saturating_mul(space.trips).saturating_add(at?)))?;
        Some(match self.by_rows {
            true => Mark { word: row, mask: u64::MAX, value: flat.saturating_add(1), key: row },
            false => Mark { word: flat / 64, mask: 1 << (flat % 64), value: 1 << (flat % 64), key: flat },
        })
    }

    pub fn depth(&self) -> usize {
        self.dimensions.len()
    }

    pub fn word(&self, mark: &Mark) -> &AtomicU64 {
        // SAFETY: `new` made room for every mark.
        unsafe { &*self.words.memory().cast::<AtomicU64>().add(mark.word as usize) }
    }
}
