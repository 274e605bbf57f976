//! The state that a team shares for each construct, in a chain of blocks that grows as far as any thread runs ahead.
//!
//! A slot is all zeros before its first use, so nobody waits for a first arriver to set it up. The last thread to
//! leave a block wipes it for use further along the chain.

use crate::sync::{CachePadded, Mutex};
use alloc::{boxed::Box, vec::Vec};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, Ordering::*};

/// Counters per slot, each on a line of its own.
const COUNTERS: usize = super::stripes::GATE as usize + 1;
const SLOTS: usize = 16;

#[derive(Default)]
pub struct Common {
    /// The first iteration whose ordered part has not run.
    pub turn: AtomicU64,
    pub published: AtomicPtr<u8>,
    /// Threads that have yet to take their hold on published memory.
    pub owed: AtomicU32,
}

#[derive(Default)]
struct Block {
    counters: [CachePadded<[AtomicU64; SLOTS]>; COUNTERS],
    common: [Common; SLOTS],
    next: AtomicPtr<Block>,
    left: AtomicU32,
}

impl Block {
    /// Relaxed: the stock's lock, or the start of a region, publishes these.
    fn wipe(&self) {
        self.counters.iter().flat_map(|line| line.iter()).for_each(|counter| counter.store(0, Relaxed));
        for common in &self.common {
            common.turn.store(0, Relaxed);
            common.published.store(null_mut(), Relaxed);
            common.owed.store(0, Relaxed);
        }
        self.next.store(null_mut(), Relaxed);
        self.left.store(0, Relaxed);
    }
}

#[derive(Clone, Copy)]
pub struct Slot {
    block: &'static Block,
    index: usize,
}

impl Slot {
    pub fn counter(self, stripe: u32) -> &'static AtomicU64 {
        // Successive slots use a stripe's two lines in turn, so that one can be fetched while the other is in use.
        &self.block.counters[stripe as usize][(self.index % 2 * (SLOTS / 2) + self.index / 2) % SLOTS]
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
    /// Where the region's first construct is.
    first: AtomicPtr<Block>,
    first_index: AtomicU32,
    stock: Mutex<Stock>,
}

impl SlotChain {
    pub fn advance(&self, cursor: &mut Cursor, team_size: u32) -> Slot {
        let block = match cursor.block {
            Some(block) if cursor.index < SLOTS => block,
            _ => self.change_block(cursor, team_size),
        };
        cursor.index += 1;
        Slot { block, index: cursor.index - 1 }
    }

    #[inline(never)]
    fn change_block(&self, cursor: &mut Cursor, team_size: u32) -> &'static Block {
        let mut block = cursor.block.unwrap_or_else(|| {
            // Relaxed: written before the region began.
            cursor.index = self.first_index.load(Relaxed) as usize;
            self.follow(&self.first)
        });
        if cursor.index == SLOTS {
            let next = self.follow(&block.next);
            // AcqRel among these: every thread's use of the block comes before the wipe.
            if block.left.fetch_add(1, AcqRel) + 1 == team_size {
                block.wipe();
                // This thread has yet to leave the next block, so blocks come here in the chain's order.
                self.stock.with(|stock| {
                    stock.spare.push(block);
                    stock.oldest = Some(next);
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
                    let block = stock.spare.pop().unwrap_or_else(|| Box::leak(Box::default()));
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
                block.wipe();
                stock.spare.push(block);
            }
        });
        self.first.store(null_mut(), SeqCst);
        self.first_index.store(0, SeqCst);
    }
}
