//! Loops whose iterations wait for named earlier ones.

use super::Scratch;
use crate::schedule::Space;
use crate::team::Member;
use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::{AtomicU64, Ordering::*};

pub(super) struct Grid {
    dimensions: Vec<Space>,
    /// Each row, one value of the first index, runs in order on one thread, so a word can hold its progress.
    /// Otherwise each iteration has a bit.
    by_rows: bool,
    words: Scratch,
}

/// An iteration has been posted when its word, under the mask, is at least the value.
struct Mark {
    word: u64,
    mask: u64,
    value: u64,
    /// What its poster rings for.
    key: u64,
}

impl Grid {
    /// `None` for an iteration outside the loop.
    fn mark(&self, index: impl Fn(usize) -> i64) -> Option<Mark> {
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

    fn word(&self, mark: &Mark) -> &AtomicU64 {
        // SAFETY: `begin_doacross` made room for every mark.
        unsafe { &*self.words.memory().cast::<AtomicU64>().add(mark.word as usize) }
    }
}

impl Member {
    /// Comes before `begin_loop`. `rows_are_shared_out` says that the loop divides only the first dimension.
    pub fn begin_doacross(self, dimensions: impl Iterator<Item = Space>, rows_are_shared_out: bool) {
        if self.frame.team.get().is_none() {
            return;
        }
        let dimensions: Vec<Space> = dimensions.collect();
        let by_rows = rows_are_shared_out && dimensions.len() > 1;
        let iterations = dimensions.iter().fold(1u64, |product, space| product.saturating_mul(space.trips));
        let words = if by_rows && iterations != 0 { dimensions[0].trips } else { iterations.div_ceil(64) };
        let words = self.share_memory((words as usize).saturating_mul(size_of::<u64>()), 1);
        self.frame.work.doacross.set(Some(Box::new(Grid { dimensions, by_rows, words })));
    }

    pub(super) fn is_in_doacross(self) -> bool {
        let grid = self.frame.work.doacross.take();
        let is_in = grid.is_some();
        self.frame.work.doacross.set(grid);
        is_in
    }

    pub fn end_doacross(self) {
        self.frame.work.doacross.take();
    }

    /// `index` gives the loop variable of each dimension.
    pub fn post_iteration(self, index: impl Fn(usize) -> i64) {
        self.with_mark(index, |grid, mark| {
            // Release: pairs with the Acquire in `await_iteration`.
            match grid.by_rows {
                true => grid.word(&mark).store(mark.value, Release),
                false => _ = grid.word(&mark).fetch_or(mark.value, Release),
            }
            self.frame.team.get().inspect(|team| team.event_count.notify(mark.key));
        });
    }

    pub fn await_iteration(self, index: impl Fn(usize) -> i64) {
        self.with_mark(index, |grid, mark| {
            self.await_turn(mark.key, || grid.word(&mark).load(Acquire) & mark.mask >= mark.value);
        });
    }

    fn with_mark(self, index: impl Fn(usize) -> i64, action: impl FnOnce(&Grid, Mark)) {
        let grid = self.frame.work.doacross.take();
        if let Some(grid) = &grid
            && let Some(mark) = grid.mark(index)
        {
            action(grid, mark);
        }
        self.frame.work.doacross.set(grid);
    }
}
