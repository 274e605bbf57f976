//! Dealing out a dynamic loop's chunks without one contended counter.
//!
//! Chunks come in order from one counter, the *gate*, until the owner of every stripe has come to the loop. The rest
//! are then dealt round robin to the stripes, which have a counter each. A thread drains its own stripe and then helps
//! with the others. So the earliest chunk that is left always has a thread on its way to it, however late the others
//! are, and an iteration may wait for an earlier one.
//!
//! `lastprivate` needs the final chunk to be its thread's last. That chunk is in no stripe: the first thread to find
//! them all empty claims it.
//!
//! Counters are Relaxed: they only divide the iterations, and order nothing.

use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub const MOST_STRIPES: u32 = 8;
/// The number of the gate among the counters.
pub const GATE: u32 = MOST_STRIPES;

/// The gate counts the owners that have come in its low 16 bits, and draws above those.
const DRAW: u64 = 1 << 16;
/// A closed gate has this bit, and the stripes' first chunk from bit 32. Each thread adds to it once more at most.
const CLOSED: u64 = 1 << 63;
/// In the counter of one stripe: the final chunk is taken. No loop with as many chunks has stripes.
const CLAIMED: u64 = 1 << 47;

#[derive(Default)]
pub struct Stripes {
    count: Cell<u32>,
    /// The counter to draw from: a stripe, or `GATE`.
    stripe: Cell<u32>,
    /// The stripe that it starts with, and what it has yet to add to the gate's count of owners.
    home: Cell<u32>,
    arrival: Cell<u64>,
    untried: Cell<u32>,
    /// The first chunk of the stripe that it draws from.
    first_chunk: Cell<u64>,
    last_chunk: Cell<u64>,
}

impl Stripes {
    /// `chunks` is not 0, and the threads numbered below `count` own a stripe each.
    #[inline(always)]
    pub fn begin(&self, chunks: u64, count: u32, thread: u32) {
        let count = if chunks < CLAIMED / 2 { count } else { 1 };
        self.count.set(count);
        self.stripe.set(if count == 1 { 0 } else { GATE });
        self.home.set(if thread < count { thread } else { thread % count });
        self.arrival.set((thread < count).into());
        self.untried.set(count - 1);
        self.first_chunk.set(0);
        self.last_chunk.set(chunks - 1);
    }

    pub fn stripe(&self) -> u32 {
        self.stripe.get()
    }

    pub fn home(&self) -> u32 {
        self.home.get()
    }

    pub fn count(&self) -> u32 {
        self.count.get()
    }

    /// The chunk that a stripe's counter stands for. It cannot wrap: no loop lives to draw 2^61 times.
    pub fn chunk_of(&self, ticket: u64) -> u64 {
        ticket * u64::from(self.count.get()) + self.first_chunk.get()
    }

    pub fn is_ordinary(&self, chunk: u64) -> bool {
        chunk < self.last_chunk.get()
    }

    /// The thread's next chunk. It must not ask again after the final one, or none. `ticket` is what it has already
    /// drawn from the counter of `stripe()`, if anything.
    pub fn draw<'a>(&self, counter: impl Fn(u32) -> &'a AtomicU64, mut ticket: Option<u64>) -> Option<u64> {
        let (count, last) = (self.count.get(), self.last_chunk.get());
        if self.stripe.get() == GATE
            && let Some(chunk) = self.pass_gate(counter(GATE))
        {
            return (chunk <= last).then_some(chunk);
        }
        loop {
            let ticket = ticket.take().unwrap_or_else(|| counter(self.stripe.get()).fetch_add(1, Relaxed));
            let chunk = self.chunk_of(ticket);
            if chunk < last || count == 1 {
                return (chunk <= last).then_some(chunk);
            } else if ticket >= CLAIMED {
                return None;
            } else if self.untried.get() == 0 {
                return (counter(0).fetch_or(CLAIMED, Relaxed) < CLAIMED).then_some(last);
            }
            self.untried.update(|untried| untried - 1);
            let (stripe, base) = (self.stripe.get(), self.first_chunk.get() - u64::from(self.stripe.get()));
            self.move_to(if stripe + 1 == count { 0 } else { stripe + 1 }, base);
        }
    }

    /// A chunk from the gate, which may lie past the loop's end, or `None` if the gate is closed.
    fn pass_gate(&self, gate: &AtomicU64) -> Option<u64> {
        let added = DRAW + self.arrival.take();
        let after = gate.fetch_add(added, Relaxed) + added;
        if after >= CLOSED {
            self.move_to(self.home.get(), (after - CLOSED) >> 32);
            return None;
        }
        let (next, count) = (after / DRAW, u64::from(self.count.get()));
        // If another draw comes between, that thread tries in turn.
        if after % DRAW == count
            && next + 2 * count < self.last_chunk.get().min(1 << 31)
            && gate.compare_exchange(after, CLOSED | next << 32, Relaxed, Relaxed).is_ok()
        {
            self.move_to(self.home.get(), next);
        }
        Some(next - 1)
    }

    fn move_to(&self, stripe: u32, base: u64) {
        self.stripe.set(stripe);
        self.first_chunk.set(base + u64::from(stripe));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::vec::Vec;

    /// Runs a loop in which each chunk waits for the one before it, and only the threads in `present` ever come.
    fn run_chain(chunks: u64, stripes: u32, present: impl Iterator<Item = u32>, mut order: u64) {
        let counters: Vec<AtomicU64> = (0..=GATE).map(|_| AtomicU64::new(0)).collect();
        let begin = |number| {
            let thread = Stripes::default();
            thread.begin(chunks, stripes, number);
            (thread, None)
        };
        let (mut team, mut done): (Vec<(Stripes, Option<u64>)>, _) = (present.map(begin).collect(), 0);
        while !team.is_empty() {
            let can_go_on: Vec<_> =
                (0..team.len()).filter(|&who| team[who].1.is_none_or(|held| held <= done)).collect();
            assert!(!can_go_on.is_empty(), "nobody is on the way to chunk {done}");
            order = order.wrapping_mul(6364136223846793005).wrapping_add(1);
            let who = can_go_on[(order >> 33) as usize % can_go_on.len()];
            let (thread, held) = &mut team[who];
            let has_ended = match held.take() {
                Some(chunk) => {
                    assert_eq!(chunk, done, "a chunk was dealt twice");
                    done += 1;
                    done == chunks
                }
                None => {
                    *held = thread.draw(|stripe| &counters[stripe as usize], None);
                    held.is_none()
                }
            };
            if has_ended {
                team.swap_remove(who);
            }
        }
        assert_eq!(done, chunks);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

        #[test]
        fn each_chunk_goes_to_one_thread_in_time(chunks in 1u64..1000, threads in 1u32..=256, stripes in 1u32..=8, order: u64) {
            run_chain(chunks, stripes.min(threads), 0..threads, order);
        }

        #[test]
        fn no_chunk_waits_for_a_thread_that_never_comes(chunks in 1u64..300, threads in 2u32..=20, absent: u32, order: u64) {
            let present = (0..threads).filter(|&number| number != absent % threads);
            run_chain(chunks, threads.min(MOST_STRIPES), present, order);
        }
    }
}
