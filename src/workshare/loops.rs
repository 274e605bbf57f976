//! Handing out a loop's chunks, and taking turns at its ordered part.

use super::slots::Slot;
use super::stripes::{GATE, MOST_STRIPES, Stripes};
use crate::events::Event;
use crate::schedule::{self, Method, Plan, Space};
use core::sync::atomic::{AtomicU64, Ordering::*};
use crate::team::Member;
use core::cell::Cell;
use core::ops::Range;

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
}

/// The loop that a thread is in. Counters are Relaxed: they only divide the iterations, and order nothing.
#[derive(Default)]
pub struct Chunks {
    /// The counter to draw from, in a dynamic loop that is not ordered.
    counter: Cell<Option<&'static AtomicU64>>,
    stripes: Stripes,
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
    slot: Cell<Option<Slot>>,
    next: Cell<u64>,
    /// For a guided loop, the chunks before `next`.
    passed: Cell<u64>,
    /// For a guided loop, the number of shares.
    stride: Cell<u64>,
    /// The chunk whose turn the thread has yet to pass on, and how many of its ordered parts may still come.
    turn: Cell<(u64, u64)>,
    turns_left: Cell<u64>,
}

/// A chunk that is not the loop's last.
pub struct Quick {
    iterations: Range<u64>,
    /// The loop variable in its first iteration, and in the one after its last.
    pub values: Range<u64>,
}

impl Chunks {
    /// The next chunk, where that takes one draw. Otherwise `Member::next_chunk_after` must get the error.
    #[inline(always)]
    pub fn quick_chunk(&self) -> Result<Quick, Option<u64>> {
        let ticket = self.counter.get().ok_or(None)?.fetch_add(1, Relaxed);
        let chunk = self.stripes.chunk_of(ticket);
        if !self.stripes.is_ordinary(chunk) {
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
        self.stripe_step.set(self.chunk_width.get().wrapping_mul(self.stripes.count().into()));
    }

    #[inline(always)]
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

    fn draw_dynamic(&self, ticket: Option<u64>) -> Option<Range<u64>> {
        let slot = self.slot.get()?;
        match self.stripes.draw(|stripe| slot.counter(stripe), ticket) {
            Some(chunk) if self.stripes.is_ordinary(chunk) => {
                if !self.ordered.get() && self.stripes.stripe() != GATE {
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
    fn draw_guided(&self) -> Option<Range<u64>> {
        let (mut chunk, trips) = (self.next.get()..self.next.get(), self.space.get().trips);
        if chunk.end == trips {
            return None;
        }
        let ticket = self.slot.get()?.counter(0).fetch_add(1, Relaxed);
        for _ in self.passed.replace(ticket + 1)..ticket + 1 {
            let size =
                schedule::guided_chunk(trips - chunk.end, self.stride.get(), self.chunk.get(), self.whole_chunks.get());
            chunk = chunk.end..chunk.end + size;
        }
        self.next.set(chunk.end);
        (!chunk.is_empty()).then_some(chunk)
    }
}

impl Member {
    /// Every thread of the team calls this with the same loop.
    pub fn begin_loop(self, Loop { space, end, plan }: Loop) {
        let (state, trips) = (&self.frame.work.current, space.trips);
        let (number, size) = (u64::from(self.number()), u64::from(self.size()));
        state.counter.set(None);
        state.turns_left.set(0);
        state.space.set(space);
        state.end.set(end);
        let Some(team) = self.frame.team.get().filter(|_| trips != 0) else {
            state.ordered.set(false);
            let chunk = if plan.exact { plan.chunk.min(trips) } else { trips };
            return state.begin_static(0..chunk, chunk);
        };
        state.ordered.set(plan.ordered);
        state.slot.set((plan.ordered || plan.method != Method::Static).then(|| self.next_slot(team)));
        let chunk = plan.chunk.max(plan.width.into()).min(trips);
        match plan.method {
            Method::Static if plan.chunk == 0 && plan.width == 1 => {
                return state.begin_static(schedule::block(trips, size, number), u64::MAX);
            }
            Method::Static => {
                let chunk = if plan.chunk == 0 { schedule::guided_chunk(trips, size, chunk, true) } else { chunk };
                let start = number.saturating_mul(chunk);
                return state.begin_static(start..start.saturating_add(chunk), size.saturating_mul(chunk));
            }
            Method::Dynamic => {
                // Most iterations of a doacross loop wait for the one before, so stripes would gain nothing.
                let in_order = plan.monotonic || self.is_in_doacross();
                let stripes = if in_order { 1 } else { MOST_STRIPES.min(size as u32) };
                state.stripes.begin(if chunk == 1 { trips } else { trips.div_ceil(chunk) }, stripes, number as u32);
                state.source.set(Source::Dynamic);
                state.slot.get().filter(|_| stripes > 1).inspect(|slot| slot.prefetch_next(state.stripes.home()));
            }
            Method::Guided => {
                state.stride.set(size * plan.dialect.guided_shares_per_thread());
                state.whole_chunks.set(plan.width > 1);
                state.next.set(0);
                state.passed.set(0);
                state.source.set(Source::Guided);
            }
        }
        state.chunk.set(chunk);
        self.thread.tasks.waiter.events.emit(|| Event::DynamicLoop);
    }

    /// The next iterations for this thread. The thread that gets the final one gets no more.
    #[inline(always)]
    pub fn next_chunk(self) -> Option<Range<u64>> {
        self.frame
            .work
            .current
            .quick_chunk()
            .map_or_else(|drawn| self.next_chunk_after(drawn), |chunk| Some(chunk.iterations))
    }

    #[inline(never)]
    pub fn next_chunk_after(self, drawn: Option<u64>) -> Option<Range<u64>> {
        let state = &self.frame.work.current;
        self.pass_turn_if_owed();
        let chunk = match state.source.get() {
            Source::Exhausted => None,
            Source::Static => state.draw_static(),
            Source::Dynamic => state.draw_dynamic(drawn),
            Source::Guided => state.draw_guided(),
        }?;
        if state.ordered.get() {
            state.turn.set((chunk.start, chunk.end));
            state.turns_left.set(chunk.end - chunk.start);
        }
        Some(chunk)
    }

    #[inline(always)]
    pub(super) fn finish_loop(self) {
        self.pass_turn_if_owed();
        self.frame.work.doacross.take();
    }

    /// Waits until every earlier iteration has run, or gone past, its ordered part.
    pub fn begin_ordered(self) {
        let state = &self.frame.work.current;
        if let Some(slot) = state.slot.get().filter(|_| state.turns_left.get() != 0) {
            let (start, _) = state.turn.get();
            // Acquire: pairs with the Release in `pass_turn`.
            self.await_turn(start, || slot.common().turn.load(Acquire) == start);
        }
    }

    /// An iteration has at most one ordered part, so after the chunk's last the turn can pass at once.
    pub fn end_ordered(self) {
        let turns_left = &self.frame.work.current.turns_left;
        match turns_left.get() {
            0 => {}
            1 => self.pass_turn(),
            left => turns_left.set(left - 1),
        }
    }

    #[inline(always)]
    fn pass_turn_if_owed(self) {
        if self.frame.work.current.turns_left.get() != 0 {
            self.begin_ordered();
            self.pass_turn();
        }
    }

    fn pass_turn(self) {
        let state = &self.frame.work.current;
        state.turns_left.set(0);
        if let (Some(slot), Some(team)) = (state.slot.get(), self.frame.team.get()) {
            let (_, end) = state.turn.get();
            // Release: pairs with the Acquire in `begin_ordered`.
            slot.common().turn.store(end, Release);
            team.event_count.notify(end);
        }
    }
}
