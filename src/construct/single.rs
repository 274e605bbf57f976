//! `single`, and handing one thread's variables or memory to the rest of the team.

use crate::events::{self, Endpoint, Event, Work, WorkKind};
use crate::sync::SMALL_TEAM;
use crate::team::{Member, Team};
use crate::workshare::{Scratch, Singles, Slot};
use core::ptr::NonNull;
use core::sync::atomic::Ordering::SeqCst;

/// The key of the event count, chosen not to be an iteration.
const PUBLISHED: u64 = u64::MAX - 2;

impl Member {
    /// True on the first thread to come here.
    #[inline(always)]
    pub fn wins_single(self) -> bool {
        if events::are_heard() {
            return events::out_of_line(move || self.report_single(self.draws_first_ticket()));
        }
        self.draws_first_ticket()
    }

    fn report_single(self, has_won: bool) -> bool {
        self.report_construct(|| Work::new(if has_won { WorkKind::SingleExecutor } else { WorkKind::SingleOther }, 1));
        if !has_won {
            self.report_construct_end();
        }
        has_won
    }

    /// Whether this thread runs a `masked` construct. If so, it then calls `end_masked`.
    pub fn begin_masked(self, filter: u32) -> bool {
        if self.number() == filter {
            self.thread.tell_tool(|| Event::Masked(Endpoint::Begin));
        }
        self.number() == filter
    }

    pub fn end_masked(self) {
        self.thread.tell_tool(|| Event::Masked(Endpoint::End));
    }

    fn draws_first_ticket(self) -> bool {
        let Some(team) = self.frame.team.get() else { return true };
        let (constructs, region) = (&team.constructs, self.frame.position.region.get());
        let ticket = region + self.frame.work.singles.replace(self.frame.work.singles.get() + 1);
        if self.size() <= SMALL_TEAM {
            return Singles::wins_in_small_team(team.next_single(), region, ticket);
        }
        let waits = (&constructs.event_count, &self.thread.tasks.waiter);
        constructs.singles.wins(team.next_single(), [region, ticket], [self.number(), self.size()], waits)
    }

    /// `None` on the winner, which must then call `end_single_copy`. The others get what it passes there.
    pub fn begin_single_copy(self) -> Option<NonNull<u8>> {
        let team = self.frame.team.get();
        let slot = team.map(|team| self.next_slot(team));
        if self.report_single(slot.is_none_or(|slot| slot.counter(0).fetch_add(1, SeqCst) == 0)) {
            self.frame.work.broadcast.set(slot);
            return None;
        }
        self.order_copy_for_tool();
        Some(self.receive(team?, slot?))
    }

    pub fn end_single_copy(self, data: *mut u8) {
        self.report_construct_end();
        if let (Some(slot), Some(team)) = (self.frame.work.broadcast.take(), self.frame.team.get()) {
            Self::publish(team, slot, data);
            self.order_copy_for_tool();
        }
    }

    /// One thread brings data, and every thread gets it.
    pub fn broadcast(self, data: Option<*mut u8>) -> *mut u8 {
        let Some(team) = self.frame.team.get() else { return data.unwrap_or_default() };
        let slot = self.next_slot(team);
        if let Some(data) = data {
            Self::publish(team, slot, data);
        }
        self.order_copy_for_tool();
        self.receive(team, slot).as_ptr()
    }

    /// Only a barrier can tell a tool that the copies come after the winner's writes.
    fn order_copy_for_tool(self) {
        if events::has_tool() {
            self.barrier();
        }
    }

    fn publish(team: &Team, slot: Slot, data: *mut u8) {
        slot.common().published.store(NonNull::new(data).unwrap_or(NonNull::dangling()).as_ptr(), SeqCst);
        team.constructs.event_count.notify(PUBLISHED);
    }

    /// The publisher is already in the construct, so not even a cancellation cuts this wait short.
    fn receive(self, team: &Team, slot: Slot) -> NonNull<u8> {
        let published = || NonNull::new(slot.common().published.load(SeqCst));
        team.constructs.event_count.until(&self.thread.tasks.waiter, PUBLISHED, || published().is_some());
        published().unwrap_or(NonNull::dangling())
    }

    /// Every thread of the team calls this, before it begins the loop that the memory is for.
    pub fn share_memory(self, size: usize, alignment: usize) -> Scratch {
        // Counted, so that the end of the region looks for holds that a cancellation left.
        self.frame.work.count_construct();
        let Some(team) = self.frame.team.get() else { return Scratch::new(size, alignment, 1) };
        let slot = self.next_slot(team);
        if slot.counter(0).fetch_add(1, SeqCst) == 0 {
            slot.common().owed.store(self.size(), SeqCst);
            Self::publish(team, slot, Scratch::new(size, alignment, self.size()).into_raw());
        }
        let memory = self.receive(team, slot);
        slot.common().owed.fetch_sub(1, SeqCst);
        // SAFETY: the memory was made with a hold for each thread of the team.
        unsafe { Scratch::from_raw(memory.as_ptr()).unwrap_unchecked() }
    }

    /// Like `share_memory`, but held until the construct ends.
    pub fn share_for_construct(self, size: usize) -> *mut u8 {
        let scratch = self.share_memory(size, 1);
        let memory = scratch.memory();
        self.frame.work.scratch.set(Some(scratch));
        memory
    }
}
