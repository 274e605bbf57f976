//! The state that a team shares for each construct, in a chain of blocks that grows as far as any thread runs ahead.
//!
//! A slot is all zeros before its first use, so nobody waits for a first arriver to set it up. The last thread to
//! leave a block wipes it for use further along the chain.

use super::combining::{Levels, SPANS, nodes_for};
use super::stripes::{CLAIMS, GATE, MOST_STRIPES};
use crate::sync::SMALL_TEAM;
use crate::sync::{CachePadded, Mutex};
use alloc::{boxed::Box, vec::Vec};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, Ordering::*};

/// Counters per slot, each on a line of its own.
const COUNTERS: usize = GATE as usize + 1;
const SLOTS: usize = 16;

#[derive(Default)]
pub struct Common {
    turn: AtomicU64,
    pub published: AtomicPtr<u8>,
    /// Threads that have yet to take their hold on published memory.
    pub owed: AtomicU32,
}

type Line = CachePadded<[AtomicU64; SLOTS]>;

struct Block {
    counters: [Line; COUNTERS],
    /// Only a team that is not small has these.
    marks: Box<[Line]>,
    common: [Common; SLOTS],
    next: AtomicPtr<Block>,
    /// The threads that have left the block: all of them, and in a team that is not small each group's.
    left: CachePadded<AtomicU32>,
    left_by_group: Levels<AtomicU32>,
}

impl Block {
    fn new(threads: u32) -> Self {
        let marks = (0..=CLAIMS).filter(|_| threads > SMALL_TEAM).map(|_| Line::default()).collect();
        let counters = core::array::from_fn(|_| Line::default());
        let (common, next, left) = Default::default();
        Self { counters, marks, common, next, left, left_by_group: nodes_for(threads) }
    }

    /// True for the last of the team. Only the last of a group goes on to the next count.
    fn leave(&self, [number, size]: [u32; 2]) -> bool {
        let groups = SPANS.iter().zip(&self.left_by_group).filter(|&(&span, _)| span < size);
        let counts =
            groups.map(|(span, nodes)| (&nodes[(number / span) as usize], (size - number / span * span).min(*span)));
        // AcqRel: the additions pair with each other, and order every thread's use of the block before the wipe.
        let is_last = |own, (count, all): (&CachePadded<AtomicU32>, _)| {
            (count.fetch_add(own, AcqRel) + own == all).then_some(all)
        };
        counts.chain([(&self.left, size)]).try_fold(1, is_last).is_some()
    }

    /// Relaxed: the stock's lock, a link or the start of a region publishes these.
    fn wipe(&self, threads: u32) {
        let stripes = &self.counters[..threads.min(MOST_STRIPES) as usize];
        for line in stripes.iter().chain([&self.counters[GATE as usize]]).chain(&self.marks) {
            line.iter().for_each(|word| word.store(0, Relaxed));
        }
        for common in &self.common {
            common.turn.store(0, Relaxed);
            common.published.store(null_mut(), Relaxed);
            common.owed.store(0, Relaxed);
        }
        self.next.store(null_mut(), Relaxed);
        self.left_by_group.iter().flatten().chain([&self.left]).for_each(|count| count.store(0, Relaxed));
    }
}

#[derive(Clone, Copy)]
pub struct Slot {
    block: &'static Block,
    index: usize,
}

impl Slot {
    pub fn counter(self, stripe: u32) -> &'static AtomicU64 {
        self.word_in(&self.block.counters[stripe as usize])
    }

    /// A second word for each stripe, in a team that is not small.
    pub fn mark(self, stripe: u32) -> &'static AtomicU64 {
        self.word_in(&self.block.marks[stripe as usize])
    }

    fn word_in(self, line: &'static Line) -> &'static AtomicU64 {
        // Successive slots use a stripe's two lines in turn, so that one can be fetched while the other is in use.
        &line[(self.index % 2 * (SLOTS / 2) + self.index / 2) % SLOTS]
    }

    /// The word that comes to hold `iteration` once every earlier ordered part has run. In a large team there are many,
    /// so that passing the turn disturbs few of those who wait.
    pub fn turn(self, iteration: u64, team_size: u32) -> &'static AtomicU64 {
        match team_size {
            ..=SMALL_TEAM => &self.common().turn,
            _ => self.mark((crate::hash::scatter(iteration) >> (u64::BITS - MOST_STRIPES.ilog2())) as u32),
        }
    }

    /// Starts to fetch the stripe's counter for the next construct.
    pub fn prefetch_next(self, stripe: u32) {
        crate::sys::prefetch_for_write(Self { index: self.index + 1, ..self }.counter(stripe));
    }

    pub fn common(self) -> &'static Common {
        &self.block.common[self.index % SLOTS]
    }
}

/// A thread's next slot. It has no block until the thread's first construct in the region.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    block: Option<&'static Block>,
    index: usize,
}

#[derive(Default)]
struct Stock {
    /// The start of the chain of blocks that are in use.
    oldest: Option<&'static Block>,
    spare: Vec<&'static Block>,
}

#[derive(Default)]
pub struct SlotChain {
    /// The most that its team can have.
    threads: u32,
    /// Where the region's first construct is.
    first: AtomicPtr<Block>,
    first_index: AtomicU32,
    stock: Mutex<Stock>,
}

impl SlotChain {
    pub fn new(threads: u32) -> Self {
        Self { threads, ..Self::default() }
    }

    /// `place` is the thread's number and its team's size.
    pub fn advance(&self, cursor: &mut Cursor, place: [u32; 2]) -> Slot {
        let block = match cursor.block {
            Some(block) if cursor.index < SLOTS => block,
            _ => self.change_block(cursor, place),
        };
        cursor.index += 1;
        Slot { block, index: cursor.index - 1 }
    }

    #[inline(never)]
    fn change_block(&self, cursor: &mut Cursor, place: [u32; 2]) -> &'static Block {
        let mut block = cursor.block.unwrap_or_else(|| {
            // Relaxed: written before the region began.
            cursor.index = self.first_index.load(Relaxed) as usize;
            self.follow(&self.first)
        });
        if cursor.index == SLOTS {
            let next = self.follow(&block.next);
            if block.leave(place) {
                block.wipe(self.threads);
                // This thread has yet to leave the next block, so blocks come here in the chain's order.
                self.stock.with(|stock| {
                    stock.oldest = Some(next);
                    // Linked early, it spares the team a queue at the lock. Release: pairs with the Acquire in `follow`.
                    if next.next.compare_exchange(null_mut(), (&raw const *block).cast_mut(), Release, Relaxed).is_err()
                    {
                        stock.spare.push(block);
                    }
                });
            }
            (block, cursor.index) = (next, 0);
        }
        cursor.block = Some(block);
        block
    }

    /// The block that `link` leads to, after supplying one if nobody has.
    fn follow(&self, link: &AtomicPtr<Block>) -> &'static Block {
        // SAFETY: blocks are never freed. Acquire: pairs with the Release below.
        let linked = || unsafe { link.load(Acquire).as_ref() };
        linked().unwrap_or_else(|| {
            self.stock.with(|stock| {
                linked().unwrap_or_else(|| {
                    let block = stock.spare.pop().unwrap_or_else(|| Box::leak(Box::new(Block::new(self.threads))));
                    stock.oldest.get_or_insert(block);
                    link.store((&raw const *block).cast_mut(), Release);
                    block
                })
            })
        })
    }

    /// After a join in which every thread had come this far.
    pub fn continue_from(&self, cursor: Cursor) {
        if let Some(block) = cursor.block {
            // Relaxed: the start of the next region publishes these.
            self.first.store((&raw const *block).cast_mut(), Relaxed);
            self.first_index.store(cursor.index as u32, Relaxed);
        }
    }

    /// After a join in which they had not. `settle` hears of memory on which holds are still owed.
    pub fn reset(&self, settle: impl Fn(*mut u8, u32)) {
        self.stock.with(|stock| {
            while let Some(block) = stock.oldest {
                // SAFETY: blocks are never freed.
                stock.oldest = unsafe { block.next.load(SeqCst).as_ref() };
                let owing = block.common.iter().filter(|common| common.owed.load(SeqCst) != 0);
                owing.for_each(|common| settle(common.published.load(SeqCst), common.owed.load(SeqCst)));
                block.wipe(self.threads);
                stock.spare.push(block);
            }
        });
        self.first.store(null_mut(), SeqCst);
        self.first_index.store(0, SeqCst);
    }
}
