//! Dealing out a dynamic loop's chunks without one contended counter.
//!
//! Chunks come in order from one counter, the *gate*, until the owner of every stripe has come to the loop. The rest
//! are then dealt round robin to the stripes, which have a counter each. A thread drains its own stripe and then helps
//! with the others. So the earliest chunk that is left always has a thread on its way to it, however late the others
//! are, and an iteration may wait for an earlier one. A chunk's stripe does not depend on when the gate closed, so in a
//! loop that is repeated each thread finds most of its data in its own cache.
//!
//! Chunks are dealt singly, or in *runs* of neighbours. Threads that work side by side in memory prefetch each other's
//! lines, which makes a loop over an array two or three times slower. But under runs, iterations that wait for each other
//! take turns, and a pair that must run together may never meet.
//!
//! Where there are many stripes, each has a *mark*: the stripes that its threads know to be empty. A thread takes in
//! the marks of the stripes that it tries, nearest first, so it learns of them all in a logarithmic number of tries.
//!
//! `lastprivate` needs the final chunk to be its thread's last. That chunk is in no stripe: the first thread to find
//! them all empty claims it.
//!
//! Counters and marks are Relaxed: they only divide the iterations, and order nothing.

use super::Add;
use crate::sync::{SMALL_TEAM, nearest_first};
use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// In a larger team, neighbours share a stripe.
pub const MOST_STRIPES: u32 = 32;
/// The number of the gate among the counters.
pub const GATE: u32 = MOST_STRIPES;
/// Among the marks: where there are many stripes, it counts the threads that have tried for the final chunk.
pub const CLAIMS: u32 = MOST_STRIPES;

/// With several runs in each stripe, the chunks stay in about the program's order, and a skewed loop in balance.
const RUNS_PER_STRIPE: u64 = 4;

/// How freely a loop's chunks may be dealt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dealing {
    InOrder,
    Singly,
    InRuns,
}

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
    /// A bit for each stripe that it knows to be empty.
    empty: Cell<u64>,
    /// The chunks in a run, and those that came from the gate, once it is closed.
    run: Cell<u64>,
    gated: Cell<u64>,
    /// Below chunk `reach`, a ticket of that stripe stands for chunk `origin + ticket * stride`.
    origin: Cell<u64>,
    stride: Cell<u64>,
    reach: Cell<u64>,
    last_chunk: Cell<u64>,
}

impl Stripes {
    /// `chunks` is not 0. The first thread of each stripe owns it.
    #[inline(always)]
    pub fn begin(&self, chunks: u64, dealing: Dealing, number: u32, size: u32) {
        let count = if dealing != Dealing::InOrder && chunks < CLAIMED / 2 { size.min(MOST_STRIPES) } else { 1 };
        let (home, past_owner) =
            if count == size { (number, 0) } else { (number * count / size, number * count % size) };
        self.count.set(count);
        self.stripe.set(if count == 1 { 0 } else { GATE });
        self.home.set(home);
        self.arrival.set((past_owner < count).into());
        self.empty.set(0);
        self.run.set(if dealing == Dealing::InRuns { chunks.div_ceil(RUNS_PER_STRIPE * u64::from(count)) } else { 1 });
        self.origin.set(0);
        self.stride.set(1);
        self.reach.set(chunks - 1);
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

    pub fn stride(&self) -> u64 {
        self.stride.get()
    }

    /// The chunk that a stripe's counter stands for, if that `is_in_reach`. It cannot wrap: no loop lives to draw 2^59
    /// times.
    pub fn chunk_of(&self, ticket: u64) -> u64 {
        ticket * self.stride.get() + self.origin.get()
    }

    /// Such a chunk is ordinary too.
    pub fn is_in_reach(&self, chunk: u64) -> bool {
        chunk < self.reach.get()
    }

    pub fn is_ordinary(&self, chunk: u64) -> bool {
        chunk < self.last_chunk.get()
    }

    /// The thread's next chunk. It must not ask again after the final one, or none. `ticket` is what it has already
    /// drawn from the counter of `stripe()`, if anything.
    pub fn draw<'a>(
        &self,
        counter: impl Fn(u32) -> &'a AtomicU64,
        mark: impl Fn(u32) -> &'a AtomicU64,
        add: impl Add,
        mut ticket: Option<u64>,
    ) -> Option<u64> {
        let (count, last) = (self.count.get(), self.last_chunk.get());
        if count == 1 {
            return Some(ticket.unwrap_or_else(|| add(counter(0), 1))).filter(|&chunk| chunk <= last);
        }
        if self.stripe.get() == GATE
            && let Some(chunk) = self.pass_gate(counter(GATE), &add)
        {
            return (chunk <= last).then_some(chunk);
        }
        loop {
            let ticket = ticket.take().unwrap_or_else(|| counter(self.stripe.get()).fetch_add(1, Relaxed));
            self.seek(ticket);
            if self.chunk_of(ticket) < last {
                return Some(self.chunk_of(ticket));
            } else if ticket >= CLAIMED {
                return None;
            }
            self.empty.update(|empty| empty | 1 << self.stripe.get());
            let Some(stripe) = (if count > SMALL_TEAM { self.nearest_by_marks(&mark) } else { self.nearest_unknown() })
            else {
                let is_first = match count {
                    ..=SMALL_TEAM => counter(0).fetch_or(CLAIMED, Relaxed) < CLAIMED,
                    _ => add(mark(CLAIMS), 1) == 0,
                };
                return is_first.then_some(last);
            };
            self.stripe.set(stripe);
        }
    }

    /// The nearest stripe that is not known to be empty.
    fn nearest_unknown(&self) -> Option<u32> {
        nearest_first(self.home.get(), self.count.get()).find(|stripe| self.empty.get() >> stripe & 1 == 0)
    }

    /// The same, after an exchange of what is known.
    #[inline(never)]
    fn nearest_by_marks<'a>(&self, mark: &impl Fn(u32) -> &'a AtomicU64) -> Option<u32> {
        let own = mark(self.home.get());
        loop {
            let published = own.load(Relaxed);
            if self.empty.get() & !published != 0 {
                own.fetch_or(self.empty.get(), Relaxed);
            }
            self.empty.update(|empty| empty | published);
            let stripe = self.nearest_unknown()?;
            self.empty.update(|empty| empty | mark(stripe).load(Relaxed));
            if self.empty.get() >> stripe & 1 == 0 {
                return Some(stripe);
            }
        }
    }

    /// A chunk from the gate, which may lie past the loop's end, or `None` if the gate is closed.
    fn pass_gate(&self, gate: &AtomicU64, add: impl Add) -> Option<u64> {
        let (arrival, count) = (self.arrival.take(), u64::from(self.count.get()));
        let after = add(gate, DRAW + arrival) + DRAW + arrival;
        if after >= CLOSED {
            self.go_home((after - CLOSED) >> 32);
            return None;
        }
        // The last owner to come closes the gate, if enough chunks are left.
        let (is_last_owner, mut seen) = (arrival == 1 && after % DRAW == count, after);
        while is_last_owner && seen / DRAW + 2 * count < self.last_chunk.get().min(1 << 31) {
            let Err(now) = gate.compare_exchange(seen, CLOSED | (seen / DRAW) << 32, Relaxed, Relaxed) else {
                self.go_home(seen / DRAW);
                break;
            };
            seen = now;
        }
        Some(after / DRAW - 1)
    }

    fn go_home(&self, gated: u64) {
        self.gated.set(gated);
        self.stripe.set(self.home.get());
        self.seek(0);
    }

    /// Makes `chunk_of` hold for this ticket of the stripe, and those after it in the same run.
    fn seek(&self, ticket: u64) {
        let (run, gated, count) = (self.run.get(), self.gated.get(), u64::from(self.count.get()));
        let (round, offset) = (run * count, run * u64::from(self.stripe.get()));
        let place = ticket + gated / round * run + (gated % round).saturating_sub(offset).min(run);
        let (stride, chunk, reach) = match run {
            1 => (count, place * count + offset, u64::MAX),
            _ => (1, place / run * round + offset + place % run, place / run * round + offset + run),
        };
        self.stride.set(stride);
        self.origin.set(chunk - ticket * stride);
        self.reach.set(reach.min(self.last_chunk.get()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::vec::Vec;

    /// Runs a loop in which each chunk waits for the one before it, and only the threads in `present` ever come.
    fn run_chain(chunks: u64, dealing: Dealing, size: u32, present: impl Iterator<Item = u32>, mut order: u64) {
        let [counters, marks]: [Vec<AtomicU64>; 2] = [(); 2].map(|()| (0..=GATE).map(|_| AtomicU64::new(0)).collect());
        let begin = |number| {
            let thread = Stripes::default();
            thread.begin(chunks, dealing, number, size);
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
                    let add = |counter: &AtomicU64, amount| counter.fetch_add(amount, Relaxed);
                    // As in `Chunks`, a ticket is first tried as it stands.
                    let ticket = (thread.stripe() != GATE).then(|| add(&counters[thread.stripe() as usize], 1));
                    let (counter, mark) = (|stripe| &counters[stripe as usize], |stripe| &marks[stripe as usize]);
                    let quick = ticket.map(|ticket| thread.chunk_of(ticket)).filter(|&chunk| thread.is_in_reach(chunk));
                    *held = quick.or_else(|| thread.draw(counter, mark, add, ticket));
                    held.is_none()
                }
            };
            if has_ended {
                team.swap_remove(who);
            }
        }
        assert_eq!(done, chunks);
    }

    #[test]
    fn a_thread_has_the_same_chunks_however_late_the_last_one_comes() {
        for head_start in 0..7 {
            let counters: Vec<_> = (0..=GATE).map(|_| AtomicU64::new(0)).collect();
            let (counter, team) = (|stripe| &counters[stripe as usize], [(); 3].map(|()| Stripes::default()));
            (0..).zip(&team).for_each(|(number, thread)| thread.begin(100, Dealing::Singly, number, 3));
            let add = |counter: &AtomicU64, amount| counter.fetch_add(amount, Relaxed);
            let draw = |number: usize| team[number].draw(counter, counter, add, None).unwrap();
            core::iter::repeat_n(0, head_start).chain(0..3).for_each(|number| _ = draw(number));
            assert_eq!([2, 0, 1, 1].map(|number| draw(number) % 3), [2, 0, 1, 1]);
        }
    }

    fn any_dealing() -> impl Strategy<Value = Dealing> {
        prop::sample::select(&[Dealing::InOrder, Dealing::Singly, Dealing::InRuns][..])
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

        #[test]
        fn each_chunk_goes_to_one_thread_in_time(chunks in 1u64..1000, threads in 1u32..=256, dealing in any_dealing(), order: u64) {
            run_chain(chunks, dealing, threads, 0..threads, order);
        }

        #[test]
        fn no_chunk_waits_for_a_thread_that_never_comes(chunks in 1u64..300, threads in 2u32..=80, dealing in any_dealing(), absent: u32, order: u64) {
            let present = (0..threads).filter(|&number| number != absent % threads);
            run_chain(chunks, dealing, threads, present, order);
        }
    }
}
