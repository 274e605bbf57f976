//! Dealing out a dynamic loop's chunks without one contended counter.
//!
//! Chunk `c` belongs to stripe `c % stripes`, and each stripe has a counter. A thread drains its own stripe and
//! then helps with the others. So chunks still start in about the program's order, and the earliest one left
//! always has a thread on its way to it.

use core::cell::Cell;

/// What one draw gave.
#[derive(Debug, PartialEq, Eq)]
pub enum Draw {
    Chunk(u64),
    /// Draw again, from `stripe()`.
    MovedOn,
    /// This thread gets the final chunk, and then no more.
    Last,
    Done,
}

#[derive(Default)]
pub struct Stripes {
    count: Cell<u32>,
    stripe: Cell<u32>,
    untried: Cell<u32>,
    last_chunk: Cell<u64>,
    /// `lastprivate` needs the final chunk to be its thread's last, so whoever draws it saves it for the end.
    holds_last: Cell<bool>,
}

impl Stripes {
    /// `chunks` is not 0.
    #[inline(always)]
    pub fn begin(&self, chunks: u64, count: u32, thread: u32) {
        self.count.set(count);
        self.stripe.set(if thread < count { thread } else { thread % count });
        self.untried.set(count - 1);
        self.last_chunk.set(chunks - 1);
        self.holds_last.set(false);
    }

    #[inline(always)]
    pub fn stripe(&self) -> u32 {
        self.stripe.get()
    }

    pub fn count(&self) -> u32 {
        self.count.get()
    }

    pub fn last_chunk(&self) -> u64 {
        self.last_chunk.get()
    }

    /// The chunk that a stripe's counter stands for. It cannot wrap: no loop lives to draw 2^61 times.
    #[inline(always)]
    pub fn chunk_of(&self, ticket: u64) -> u64 {
        ticket * u64::from(self.count.get()) + u64::from(self.stripe.get())
    }

    #[inline(always)]
    pub fn is_ordinary(&self, chunk: u64) -> bool {
        chunk < self.last_chunk.get()
    }

    #[inline(always)]
    pub fn settle(&self, chunk: u64) -> Draw {
        if self.is_ordinary(chunk) {
            return Draw::Chunk(chunk);
        }
        self.holds_last.update(|held| held || chunk == self.last_chunk.get());
        if self.untried.get() == 0 {
            return if self.holds_last.get() { Draw::Last } else { Draw::Done };
        }
        self.untried.update(|count| count - 1);
        self.stripe.update(|stripe| if stripe + 1 == self.count.get() { 0 } else { stripe + 1 });
        Draw::MovedOn
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::vec::Vec;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

        #[test]
        fn each_chunk_goes_to_one_thread(chunks in 1u64..3000, threads in 1u32..=256, stripes in 1u32..=8, mut order: u64) {
            let stripes = stripes.min(threads);
            let (mut counters, mut runs) = (vec![0; stripes as usize], vec![0; chunks as usize]);
            let mut team: Vec<_> = (0..threads).map(|_| Stripes::default()).collect();
            (0..threads).zip(&team).for_each(|(number, thread)| thread.begin(chunks, stripes, number));
            while !team.is_empty() {
                order = order.wrapping_mul(6364136223846793005).wrapping_add(1);
                let who = (order >> 33) as usize % team.len();
                let counter = &mut counters[team[who].stripe() as usize];
                *counter += 1;
                match team[who].settle(team[who].chunk_of(*counter - 1)) {
                    Draw::Chunk(chunk) => {
                        prop_assert!(chunk + 1 < chunks, "the final chunk must be its thread's last");
                        runs[chunk as usize] += 1;
                    }
                    Draw::MovedOn => {}
                    Draw::Last => runs[team.swap_remove(who).last_chunk() as usize] += 1,
                    Draw::Done => drop(team.swap_remove(who)),
                }
            }
            prop_assert!(runs.iter().all(|&count| count == 1));
        }
    }
}
