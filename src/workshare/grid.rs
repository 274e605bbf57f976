//! Which iterations of a doacross loop have been posted.
//!
//! A *row* is one value of the first index, in a loop that has others. Neighbouring rows run at the same time on
//! different threads, so they are dealt to *lanes* that share no cache line.

use super::Scratch;
use crate::schedule::Space;
use alloc::vec::Vec;
use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::*};

const WORDS_PER_LINE: u64 = 16;
/// A thread mostly waits for its own row and those just before.
const ROWS_REMEMBERED: usize = 4;
/// About a dozen transfers of a cache line.
const LONGEST_LAG: u64 = 64;

pub struct Grid {
    dimensions: Vec<Space>,
    /// Each row runs in order on one thread, so a word can hold its progress. Otherwise each iteration has a bit.
    by_rows: bool,
    /// There are `1 << lane_bits` lanes.
    lane_bits: u32,
    words_per_lane: u64,
    words_per_row: u64,
    words: Scratch,
    /// Pauses that a thread can afford to fall behind by. Each is about the shortest iteration, so the whole team's
    /// still fit in a row.
    pub lag: u64,
    /// Words, and what this thread knows them to hold at least. A look at one takes the line from its poster.
    known: [Cell<(u64, u64)>; ROWS_REMEMBERED],
}

/// An iteration has been posted when its word, under the mask, is at least the value.
pub struct Mark {
    row: u64,
    word: u64,
    mask: u64,
    value: u64,
    /// What its poster notifies.
    pub key: u64,
}

impl Grid {
    /// `rows_are_shared_out` says that the loop divides only the first dimension. `share` gives that many bytes.
    pub fn new(
        dimensions: Vec<Space>,
        rows_are_shared_out: bool,
        team_size: u32,
        share: impl FnOnce(usize) -> Scratch,
    ) -> Self {
        let has_rows = dimensions.len() > 1;
        let columns = dimensions.iter().skip(has_rows.into()).fold(1u64, |all, space| all.saturating_mul(space.trips));
        let (by_rows, rows) = (rows_are_shared_out && has_rows, if has_rows { dimensions[0].trips } else { 1 });
        let lanes = rows.min(2 * u64::from(team_size)).next_power_of_two();
        let words_per_row = if by_rows { columns.min(1) } else { columns.div_ceil(64) };
        let words_per_lane =
            rows.div_ceil(lanes).saturating_mul(words_per_row).div_ceil(WORDS_PER_LINE).saturating_mul(WORDS_PER_LINE);
        let words = share((words_per_lane.saturating_mul(lanes) as usize).saturating_mul(size_of::<u64>()));
        let (lane_bits, known) = (lanes.ilog2(), Default::default());
        let lag = if has_rows { LONGEST_LAG.min(columns / u64::from(team_size)) } else { 0 };
        Self { dimensions, by_rows, lane_bits, words_per_lane, words_per_row, words, lag, known }
    }

    fn known(&self, mark: &Mark) -> &Cell<(u64, u64)> {
        &self.known[mark.row as usize % ROWS_REMEMBERED]
    }

    pub fn post(&self, mark: &Mark) {
        // Release: pairs with the Acquire in `is_posted`.
        match self.by_rows {
            true => self.word(mark).store(mark.value, Release),
            false => _ = self.word(mark).fetch_or(mark.value, Release),
        }
        self.known(mark).set((mark.word, mark.value));
    }

    pub fn is_known_posted(&self, mark: &Mark) -> bool {
        let (word, held) = self.known(mark).get();
        word == mark.word && held & mark.mask >= mark.value
    }

    pub fn is_posted(&self, mark: &Mark) -> bool {
        // Acquire: pairs with the Release in `post`.
        self.known(mark).set((mark.word, self.word(mark).load(Acquire)));
        self.is_known_posted(mark)
    }

    /// `None` for an iteration outside the loop.
    #[inline(always)]
    pub fn mark(&self, index: impl Fn(usize) -> i64) -> Option<Mark> {
        let (row, column) = match &*self.dimensions {
            [only] => (0, only.iteration_of(index(0))?),
            [outer, inner] => (outer.iteration_of(index(0))?, inner.iteration_of(index(1))?),
            all => {
                // A row too long to count saturates only in iterations that no program lives to reach.
                let column = (1..all.len()).try_fold(0u64, |column, n| {
                    Some(column.saturating_mul(all[n].trips).saturating_add(all[n].iteration_of(index(n))?))
                });
                (all.first()?.iteration_of(index(0))?, column?)
            }
        };
        let (lane, depth) = (row & !(u64::MAX << self.lane_bits), row >> self.lane_bits);
        let (first, bit) = (lane * self.words_per_lane + depth * self.words_per_row, 1 << (column % 64));
        Some(match self.by_rows {
            true => Mark { row, word: first, mask: u64::MAX, value: column.saturating_add(1), key: row },
            false => Mark { row, word: first + column / 64, mask: bit, value: bit, key: 64 * first + column },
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
