//! Handing out a loop's chunks, and taking turns at its ordered part.

use crate::events::{self, Event, MutexKind, MutexStep, Work, WorkKind};
use crate::schedule::Method;
use crate::team::Member;
use crate::workshare::{Chunks, Loop};
use core::ops::Range;
use core::sync::atomic::Ordering::{Acquire, Release};

impl Member {
    pub fn chunks(self) -> &'static Chunks {
        &self.frame.work.chunks
    }

    /// Every thread of the team calls this with the same loop.
    pub fn begin_loop(self, work: Loop) {
        self.report_construct(|| {
            let kind = match work.plan.method {
                _ if work.plan.is_sections => WorkKind::Sections,
                Method::Static => WorkKind::StaticLoop,
                Method::Dynamic => WorkKind::DynamicLoop,
                Method::Guided => WorkKind::GuidedLoop,
            };
            Work { kind, count: work.space.trips, is_runtime: work.plan.is_runtime }
        });
        let Some(team) = self.frame.team.get().filter(|_| work.space.trips != 0) else {
            return self.chunks().begin_alone(work);
        };
        let is_static = work.plan.method == Method::Static;
        self.frame.work.has_fixed_turns.set(is_static);
        let slot = (work.plan.ordered || !is_static).then(|| self.next_slot(team));
        // Most iterations of a doacross loop wait for the one before, so stripes would gain nothing.
        let in_order = || work.plan.monotonic || self.is_in_doacross();
        self.chunks().begin(work, self.number().into(), self.size().into(), slot, in_order);
        if !is_static {
            self.chunks().shuns_one_counter.set(self.combiner_above(super::MOST_AT_A_COUNTER).is_some());
        }
    }

    /// The next iterations for this thread. The thread that gets the final one gets no more.
    pub fn next_chunk(self) -> Option<Range<u64>> {
        self.chunks().quick_chunk().map_or_else(|drawn| self.next_chunk_after(drawn), |chunk| Some(chunk.iterations))
    }

    #[inline(never)]
    pub fn next_chunk_after(self, drawn: Option<u64>) -> Option<Range<u64>> {
        self.pass_turn_if_owed();
        let chunk = self.chunks().draw(drawn, |counter, amount| self.add(counter, amount));
        match &chunk {
            Some(chunk) => self.report_chunk(chunk),
            None => self.report_construct_end(),
        }
        chunk
    }

    #[inline(always)]
    pub(super) fn report_chunk(self, chunk: &Range<u64>) {
        if events::has_tool() && !chunk.is_empty() {
            self.thread.tell_tool(|| Event::Chunk { start: chunk.start, count: chunk.end - chunk.start });
        }
    }

    /// Ends a loop, sections or scope construct, without its barrier.
    #[inline(always)]
    pub fn end_construct(self) {
        self.pass_turn_if_owed();
        self.report_construct_end();
        self.frame.work.doacross.take();
        self.frame.work.scratch.take();
    }

    pub fn begin_ordered(self) {
        if !events::are_heard() {
            return self.await_own_turn();
        }
        events::out_of_line(move || {
            self.report_ordered(MutexStep::Acquire { is_test: false });
            self.await_own_turn();
            self.report_ordered(MutexStep::Acquired { is_test: false });
        });
    }

    /// Waits until every earlier iteration has run, or gone past, its ordered part.
    fn await_own_turn(self) {
        if let Some(slot) = self.chunks().slot.get().filter(|_| self.chunks().turns_left.get() != 0) {
            let (start, _) = self.chunks().turn.get();
            let turn = slot.turn(start, self.size());
            // Acquire: pairs with the Release in `pass_turn`.
            self.await_turn(start, || turn.load(Acquire) == start);
        }
    }

    #[cold]
    fn report_ordered(self, step: MutexStep) {
        self.thread.emit(|| Event::Mutex { kind: MutexKind::Ordered, step, address: self.thread.team_id() });
    }

    /// An iteration has at most one ordered part, so after the chunk's last the turn can pass at once.
    pub fn end_ordered(self) {
        if events::are_heard() {
            self.report_ordered(MutexStep::Released);
        }
        match self.chunks().turns_left.get() {
            0 => {}
            1 => self.pass_turn(),
            left => self.chunks().turns_left.set(left - 1),
        }
    }

    #[inline(always)]
    fn pass_turn_if_owed(self) {
        if self.chunks().turns_left.get() != 0 {
            self.await_own_turn();
            self.pass_turn();
        }
    }

    fn pass_turn(self) {
        self.chunks().turns_left.set(0);
        if let (Some(slot), Some(team)) = (self.chunks().slot.get(), self.frame.team.get()) {
            let (_, end) = self.chunks().turn.get();
            // Release: pairs with the Acquire in `await_own_turn`.
            slot.turn(end, self.size()).store(end, Release);
            team.constructs.event_count.notify(end);
        }
    }
}
