//! One thread's chunks of a loop.

use super::Add;
use super::slots::Slot;
use super::stripes::{Dealing, GATE, Stripes};
use crate::schedule::{self, Method, Plan, Space};
use core::cell::Cell;
use core::ops::Range;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A guided chunk is one share of what remains. With one share a thread, as in libgomp, the first chunk of a loop whose
/// early iterations cost the most is more than a thread's part of the work.
const GUIDED_SHARES_PER_THREAD: u64 = 2;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Loop {
    pub space: Space,
    /// The bound as the program gave it. One step past the final iteration might not fit its type.
    pub end: u64,
    pub plan: Plan,
}

impl Loop {
    pub fn new(space: Space, plan: Plan) -> Self {
        Self { space, end: space.at(space.trips), plan }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Source {
    #[default]
    Exhausted,
    /// Chunks at `next`, and every `stride` after it.
    Static,
    Dynamic,
    Guided,
    /// Chunks in order from `own_counter`, in a team of one.
    Alone,
}

/// The loop that a thread is in. Counters are Relaxed: they only divide the iterations, and order nothing.
#[derive(Default)]
pub struct Chunks {
    /// The counter to draw from, in a dynamic loop that is not ordered.
    counter: Cell<Option<&'static AtomicU64>>,
    own_counter: AtomicU64,
    stripes: Stripes,
    /// Whether a counter that the whole team uses must be drawn from through `Add`.
    pub shuns_one_counter: Cell<bool>,
    /// The loop variable in the stripe's first chunk, its change from one of them to the next, and within each.
    stripe_start: Cell<u64>,
    stripe_step: Cell<u64>,
    chunk_width: Cell<u64>,
    chunk: Cell<u64>,
    pub space: Cell<Space>,
    pub end: Cell<u64>,
    source: Cell<Source>,
    ordered: Cell<bool>,
    whole_chunks: Cell<bool>,
    pub slot: Cell<Option<Slot>>,
    next: Cell<u64>,
    /// For a guided loop, the chunks before `next`.
    passed: Cell<u64>,
    /// For a guided loop, the number of shares.
    stride: Cell<u64>,
    /// The chunk whose turn the thread has yet to pass on, and how many of its ordered parts may still come.
    pub turn: Cell<(u64, u64)>,
    pub turns_left: Cell<u64>,
}

/// A chunk that is not the loop's last.
pub struct Quick {
    pub iterations: Range<u64>,
    /// The loop variable in its first iteration, and in the one after its last.
    pub values: Range<u64>,
}

impl Chunks {
    /// The next chunk, where that takes one draw. Otherwise `Member::next_chunk_after` must get the error.
    pub fn quick_chunk(&self) -> Result<Quick, Option<u64>> {
        let counter = self.counter.get().ok_or(None)?;
        let ticket =
            if core::ptr::eq(counter, &self.own_counter) { self.draw_own() } else { counter.fetch_add(1, Relaxed) };
        let chunk = self.stripes.chunk_of(ticket);
        if !self.stripes.is_in_reach(chunk) {
            return Err(Some(ticket));
        }
        // The next draw waits for this arithmetic, so it is a single multiplication.
        let first = self.stripe_start.get().wrapping_add(ticket.wrapping_mul(self.stripe_step.get()));
        Ok(Quick { iterations: self.range(chunk), values: first..first.wrapping_add(self.chunk_width.get()) })
    }

    fn prepare_quick_draws(&self, counter: &'static AtomicU64) {
        let (space, chunk) = (self.space.get(), self.chunk.get());
        self.counter.set(Some(counter));
        self.chunk_width.set(chunk.wrapping_mul(space.step));
        self.stripe_start.set(space.at(chunk.wrapping_mul(self.stripes.chunk_of(0))));
        self.stripe_step.set(self.chunk_width.get().wrapping_mul(self.stripes.stride()));
    }

    fn range(&self, chunk: u64) -> Range<u64> {
        let start = chunk * self.chunk.get();
        start..start + self.chunk.get()
    }

    fn begin_static(&self, first: Range<u64>, stride: u64) {
        self.next.set(first.start);
        self.chunk.set(first.end - first.start);
        self.stride.set(stride);
        self.source.set(if first.is_empty() { Source::Exhausted } else { Source::Static });
    }

    fn draw_static(&self) -> Option<Range<u64>> {
        let (start, trips) = (self.next.get(), self.space.get().trips);
        self.next.set(start.saturating_add(self.stride.get()));
        (start < trips).then(|| start..trips.min(start.saturating_add(self.chunk.get())))
    }

    fn draw_dynamic(&self, ticket: Option<u64>, add: impl Add) -> Option<Range<u64>> {
        let slot = self.slot.get()?;
        match self.stripes.draw(|stripe| slot.counter(stripe), |stripe| slot.mark(stripe), add, ticket) {
            Some(chunk) if self.stripes.is_ordinary(chunk) => {
                let is_shunned = self.stripes.count() == 1 && self.shuns_one_counter.get();
                // A tool hears of every chunk, which a quick draw does not report.
                if !self.ordered.get() && self.stripes.stripe() != GATE && !is_shunned && !crate::events::has_tool() {
                    self.prepare_quick_draws(slot.counter(self.stripes.stripe()));
                }
                Some(self.range(chunk))
            }
            last => {
                self.counter.set(None);
                self.source.set(Source::Exhausted);
                Some(last? * self.chunk.get()..self.space.get().trips)
            }
        }
    }

    /// Threads draw only a chunk's position, so no draw fails. Each works out the sizes for itself.
    fn draw_guided(&self, add: impl Add) -> Option<Range<u64>> {
        let (mut chunk, trips) = (self.next.get()..self.next.get(), self.space.get().trips);
        if chunk.end == trips {
            return None;
        }
        let ticket = add(self.slot.get()?.counter(0), 1);
        for _ in self.passed.replace(ticket + 1)..ticket + 1 {
            let size =
                schedule::guided_chunk(trips - chunk.end, self.stride.get(), self.chunk.get(), self.whole_chunks.get());
            chunk = chunk.end..chunk.end + size;
        }
        self.next.set(chunk.end);
        (!chunk.is_empty()).then_some(chunk)
    }

    /// Begins a loop that the thread has to itself.
    #[inline(always)]
    pub fn begin_alone(&'static self, work: Loop) {
        self.reset(work, false);
        if !work.plan.exact || work.plan.chunk >= work.space.trips {
            return self.begin_static(0..work.space.trips, work.space.trips);
        }
        self.stripes.begin(work.space.trips.div_ceil(work.plan.chunk), Dealing::InOrder, 0, 1);
        self.chunk.set(work.plan.chunk);
        self.source.set(Source::Alone);
        self.own_counter.store(0, Relaxed);
        if !crate::events::has_tool() {
            self.prepare_quick_draws(&self.own_counter);
        }
    }

    /// A locked addition would cost more than all the rest of a draw.
    fn draw_own(&self) -> u64 {
        let ticket = self.own_counter.load(Relaxed);
        self.own_counter.store(ticket + 1, Relaxed);
        ticket
    }

    fn draw_alone(&self, ticket: Option<u64>) -> Option<Range<u64>> {
        let start = ticket.unwrap_or_else(|| self.draw_own()).saturating_mul(self.chunk.get());
        let trips = self.space.get().trips;
        (start < trips).then(|| start..trips.min(start.saturating_add(self.chunk.get())))
    }

    fn reset(&self, work: Loop, ordered: bool) {
        self.counter.set(None);
        self.turns_left.set(0);
        self.space.set(work.space);
        self.end.set(work.end);
        self.ordered.set(ordered);
    }

    /// Begins a loop that is not empty, as thread `number` of `size`. Only an unordered static one has no slot.
    #[inline(always)]
    pub fn begin(&self, work: Loop, number: u64, size: u64, slot: Option<Slot>, in_order: impl FnOnce() -> bool) {
        let (trips, plan) = (work.space.trips, work.plan);
        self.reset(work, plan.ordered);
        self.slot.set(slot);
        let chunk = plan.chunk.max(plan.width.into()).min(trips);
        match plan.method {
            Method::Static if plan.chunk == 0 && plan.width == 1 => {
                return self.begin_static(schedule::block(trips, size, number), u64::MAX);
            }
            Method::Static => {
                let chunk = if plan.chunk == 0 { schedule::guided_chunk(trips, size, chunk, true) } else { chunk };
                let start = number.saturating_mul(chunk);
                return self.begin_static(start..start.saturating_add(chunk), size.saturating_mul(chunk));
            }
            Method::Dynamic => {
                let chunks = if chunk == 1 { trips } else { trips.div_ceil(chunk) };
                let freely = if plan.in_runs { Dealing::InRuns } else { Dealing::Singly };
                self.stripes.begin(
                    chunks,
                    if in_order() { Dealing::InOrder } else { freely },
                    number as u32,
                    size as u32,
                );
                self.source.set(Source::Dynamic);
                if let Some(slot) = slot.filter(|_| self.stripes.count() > 1) {
                    slot.prefetch_next(self.stripes.home());
                }
            }
            Method::Guided => {
                self.stride.set(size * GUIDED_SHARES_PER_THREAD);
                self.whole_chunks.set(plan.width > 1);
                self.next.set(0);
                self.passed.set(0);
                self.source.set(Source::Guided);
            }
        }
        self.chunk.set(chunk);
    }

    /// The next chunk. `drawn` is the ticket that `quick_chunk` could not use, if any.
    pub fn draw(&self, drawn: Option<u64>, add: impl Add) -> Option<Range<u64>> {
        let chunk = match self.source.get() {
            Source::Exhausted => None,
            Source::Static => self.draw_static(),
            Source::Dynamic => self.draw_dynamic(drawn, add),
            Source::Guided => self.draw_guided(add),
            Source::Alone => self.draw_alone(drawn),
        }?;
        if self.ordered.get() {
            self.turn.set((chunk.start, chunk.end));
            self.turns_left.set(chunk.end - chunk.start);
        }
        Some(chunk)
    }
}
